package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

type runner struct {
	call
	tuned   *tunedCall
	saves   []string
	noGuard bool
}

func (a *app) runCommand() *cobra.Command {
	r := new(runner)
	c := r.command(a, &cobra.Command{
		Use:   "run FILE --size N[,N,N] [flags] name=value...",
		Short: "Run a kernel, and print what it may have written",
		Long: `Run a kernel, and print what it may have written. Long arrays are shortened;
--json and --save give them whole. A write outside an argument is an error.`,
		Example: `  oclrun run saxpy.cl --size 3 y=1,2,3 x=4,5,6 a=2.5
  oclrun run sum.cl --size 1024 sums=zeros:4 v=@data.csv:height tmp=local:256
  oclrun run blur.cl --size 640,480 src=@photo.png dst=zeros:640,480 --save dst=out.png`,
	}, func(c *cobra.Command) error { return r.run(c.Context()) })
	r.tuned = newTunedCall(&r.call, c)
	c.Flags().StringArrayVar(&r.saves, "save", nil, "save an array, as `name=FILE` (.npy, .csv or .png); - is CSV on the standard output, and npy:- and png:- the others")
	c.Flags().BoolVar(&r.noGuard, "no-guard", false, "do not look for writes outside the arguments, which takes memory and time")
	return c
}

func (r *runner) run(ctx context.Context) error {
	if len(r.sizes) > 1 || len(r.groups) > 1 {
		return errors.New("give one --size and one --group, with commas between dimensions; bench and tune compare several")
	}
	if r.noGuard {
		if err := overrideGuard(); err != nil {
			return err
		}
	}
	rt, err := r.open(!r.noGuard && os.Getenv("OCLRUN_GUARD") == "") // if that is set, it decides
	if err != nil {
		return err
	}
	defer rt.Close()
	k, s, err := r.tuned.prepare(rt, r.sizes[0])
	if err != nil {
		return err
	}
	return r.launch(ctx, k, s)
}

func (r *runner) launch(ctx context.Context, k *oclrun.Kernel, s shape) error {
	arguments, err := r.arguments(k, s)
	if err != nil {
		return err
	}
	saves, err := r.app.planSaves(r.saves, arguments, s.size)
	if err != nil {
		return err
	}
	shown, w := outputs(arguments), r.app.stdout
	piped := slices.IndexFunc(saves, saving.isPiped)
	if piped >= 0 { // the standard output holds that array alone
		w = r.app.stderr
		shown = slices.DeleteFunc(shown, func(a argument.Argument) bool {
			return slices.ContainsFunc(saves, func(s saving) bool { return s.from.Param.Name == a.Param.Name })
		})
	}
	run := func() error { return oclrun.Run(k, s.Range, argument.Values(arguments)...) }
	if err := r.app.keepingStdoutIf(r.app.json || piped >= 0, run); err != nil {
		return err
	}
	// Each is tried whatever becomes of the other, since the result may have taken long.
	return errors.Join(r.app.save(ctx, saves), r.app.printOutputs(w, shown))
}

// outputs returns the arguments that the kernel may write.
func outputs(arguments []argument.Argument) []argument.Argument {
	return slices.DeleteFunc(slices.Clone(arguments), func(a argument.Argument) bool { return !a.Param.Writable || !a.HasArray() })
}

func (a *app) printOutputs(to io.Writer, outputs []argument.Argument) error {
	w, before := bufio.NewWriter(to), "{" // Flush reports any failure to write
	for _, output := range outputs {
		values, err := output.Array()
		if err != nil {
			return err
		}
		if a.json {
			fmt.Fprintf(w, "%s\n  %q: ", before, output.Param.Name)
			writeWhole(w, values)
		} else {
			fmt.Fprintf(w, "%s = %s\n", output.Param.Name, shortened(values))
		}
		before = ","
	}
	if a.json && len(outputs) == 0 {
		fmt.Fprintln(w, "{}")
	} else if a.json {
		fmt.Fprintln(w, "\n}")
	}
	return w.Flush()
}

func writeWhole(w *bufio.Writer, a array.Array) {
	fmt.Fprint(w, "[")
	for i := range a.Len() {
		element := w.AvailableBuffer()
		if i > 0 {
			element = append(element, ',')
		}
		_, _ = w.Write(a.AppendJSON(element, i))
	}
	fmt.Fprint(w, "]")
}

// shortened returns all of a short array, and the ends of a long one. Structs take a line each.
func shortened(a array.Array) []byte {
	const mostNumbers, ends = 32, 4
	n, text, between := a.Len(), []byte("["), " "
	cut := n > 2*ends && n*len(array.Fields(a.Elem)) > mostNumbers
	if a.Elem.Kind == spec.Struct {
		between = "\n     "
	}
	for i := 0; i < n; i++ {
		if i > 0 {
			text = append(text, between...)
		}
		if cut && i == ends {
			text, i = append(text, "..."+between...), n-ends
		}
		text = a.AppendText(text, i)
	}
	if text = append(text, ']'); cut {
		text = fmt.Appendf(text, " (%d elements)", n)
	}
	return text
}
