package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/spec"
)

// A listing says how an array is printed.
type listing bool

const (
	flatLists   listing = false // as one list, whatever its shape
	nestedLists listing = true  // with a level of lists for each axis
)

// produce calls run, and then saves and prints what that has written.
func (a *app) produce(ctx context.Context, arguments []argument.Argument, saves []saving, how listing, run func() error) error {
	shown, w := outputs(arguments), a.stdout
	piped := slices.ContainsFunc(saves, saving.isPiped)
	if piped { // the standard output holds that array alone
		w = a.stderr
		shown = slices.DeleteFunc(shown, func(a argument.Argument) bool {
			return slices.ContainsFunc(saves, func(s saving) bool { return s.from.Param.Name == a.Param.Name })
		})
	}
	if err := a.keepingStdoutIf(a.json || piped, run); err != nil {
		return err
	}
	// Each is tried whatever becomes of the other, since the result may have taken long.
	return errors.Join(a.save(ctx, saves), a.printOutputs(w, shown, how))
}

// outputs returns the arguments that may be written.
func outputs(arguments []argument.Argument) []argument.Argument {
	return slices.DeleteFunc(slices.Clone(arguments), func(a argument.Argument) bool { return !a.Param.Writable || !a.HasArray() })
}

func (a *app) printOutputs(to io.Writer, outputs []argument.Argument, how listing) error {
	w, before := bufio.NewWriter(to), "{" // Flush reports any failure to write
	for _, output := range outputs {
		values, err := output.Array()
		if err != nil {
			return err
		}
		if how == flatLists {
			values.Shape = []int{values.Len()}
		}
		if a.json {
			fmt.Fprintf(w, "%s\n  %q: ", before, output.Param.Name)
			writeWhole(w, values)
		} else {
			fmt.Fprintf(w, "%s\n", shortened(output.Param.Name+" = ", values))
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
	if len(a.Shape) == 0 {
		_, _ = w.Write(a.AppendJSON(w.AvailableBuffer(), 0))
		return
	}
	_ = w.WriteByte('[')
	for i := range a.Shape[0] {
		if i > 0 {
			_ = w.WriteByte(',')
		}
		writeWhole(w, a.Row(i))
	}
	_ = w.WriteByte(']')
}

// shortened returns the label, and all of a short array or the ends of a long one. Rows and structs take a line each.
func shortened(label string, a array.Array) []byte {
	s := summary{text: []byte(label)}
	if s.add(a, len(label)); s.cut {
		return fmt.Appendf(s.text, " (%s elements)", script.FormatShape(a.Shape))
	}
	return s.text
}

// A summary is the text for an array.
type summary struct {
	text []byte
	cut  bool // something has been left out
}

// add appends an array whose bracket stands in the given column.
func (s *summary) add(a array.Array, column int) {
	const mostNumbers, mostRows, ends = 32, 16, 4
	if len(a.Shape) == 0 {
		s.text = a.AppendText(s.text, 0)
		return
	}
	n, between := a.Shape[0], " "
	cut := n > 2*ends && n*len(array.Fields(a.Elem)) > mostNumbers
	if len(a.Shape) > 1 {
		cut, between = n > mostRows, "\n"+strings.Repeat(" ", column+1)
	} else if a.Elem.Kind == spec.Struct {
		between = "\n     "
	}
	s.text, s.cut = append(s.text, '['), s.cut || cut
	for i := 0; i < n; i++ {
		if i > 0 {
			s.text = append(s.text, between...)
		}
		if cut && i == ends {
			s.text, i = append(s.text, "..."+between...), n-ends
		}
		s.add(a.Row(i), column+1)
	}
	s.text = append(s.text, ']')
}
