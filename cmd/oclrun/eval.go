package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/eval"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/num"
)

const evalHelp = `Run a script in index notation, and print what it writes with = or +=. A result
that is not given takes its shape and its type from the script. Long arrays are
shortened; --json and --save give them whole. SCRIPT is the text, or @FILE.

Values go by the names in the script, and keep their shapes:

  a=2.5                   a number
  x=1,2,3                 an array
  x='[[1,2],[3,4]]'       JSON, as --json prints it
  x=@data.csv             a table: x[row,column]
  x=@data.csv:height      columns of it, by name or by number from 1
  x=@data.npy             a NumPy array, in its own type
  img=@photo.png:rgb      a picture: img[row,column,channel] (or :gray, :rgba)
  x=@-                    a table on the standard input; @npy:- and @png:- for the others
  y=zeros:1024            so many elements; zeros:640,480 is 480 rows of 640
  y=zeros:shape(x)        in the shape of x; len(x) and dim(x, 0) are counts
  x=random:1024           floats from 0 to 1

Numbers are floats, unless the script needs integers, as in a subscript.`

type evaluator struct {
	target
	valueFlags
	saves   []string
	explain bool

	app *app
}

func (a *app) evalCommand() *cobra.Command {
	e := &evaluator{app: a}
	c := &cobra.Command{
		Use:   "eval SCRIPT [flags] name=value...",
		Short: "Run a script in index notation, and print what it writes",
		Long:  evalHelp,
		Example: `  oclrun eval 'm[c] = mean[r](x[r,c])' x=@table.csv --json
  oclrun eval 'total[key[r]] += x[r]' key=0,1,0 x=1.5,2,4 total=zeros:2
  oclrun eval @blur.txt src=@photo.png:gray --save dst=out.png`,
		Args:              needsScript,
		ValidArgsFunction: completeVariables,
		RunE: func(c *cobra.Command, args []string) error {
			return inEvalTerms(e.run(c.Context(), args[0], args[1:], c.InOrStdin()))
		},
	}
	c.Flags().SortFlags = false
	addSaveFlag(c, &e.saves)
	c.Flags().BoolVar(&e.explain, "explain", false, "describe the shapes, the kernels and the scratch memory, and run nothing")
	e.addDeviceFlag(c)
	e.addPrecisionFlag(c, "floats")
	e.addValueFlags(c)
	return c
}

func needsScript(c *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return fmt.Errorf("give the script first, in single quotes: %s", c.UseLine())
	case len(args) > 1 && slices.Contains([]string{"=", "+=", ":="}, args[1]):
		return errors.New("put the whole script in single quotes, as in oclrun eval 'y = 2 * x' x=1,2,3")
	case args[0] == "@-" && slices.ContainsFunc(args[1:], argument.ReadsStdin):
		return errors.New("the standard input cannot hold both the script and a value; put one in a file")
	}
	return nil
}

func (e *evaluator) run(ctx context.Context, word string, words []string, stdin io.Reader) error {
	parser, err := e.newParser(e.app)
	if err != nil {
		return err
	}
	parser.Stdin = sync.OnceValues(func() ([]byte, error) { return io.ReadAll(stdin) })
	code, script, err := readScript(word, stdin)
	if err != nil {
		return err
	}
	rt, err := e.open(false)
	if err != nil {
		return err
	}
	defer rt.Close()
	limits := argument.Limits{Float: engine.Numeric(rt.Precision() == oclrun.Double), Bytes: rt.Device().MaxAlloc}
	variables, err := script.Variables(&parser, words, limits)
	if err != nil {
		return err
	}
	return e.do(ctx, rt, code, variables)
}

func (e *evaluator) do(ctx context.Context, rt *oclrun.Runtime, code string, variables []argument.Argument) error {
	saves, err := e.app.planSaves(e.saves, variables, nil)
	if err != nil {
		return err
	}
	vars := num.Vars{}
	for _, v := range variables {
		vars[v.Param.Name] = v.Value
	}
	if e.explain {
		return e.app.explainScript(rt, code, vars)
	}
	return e.app.produce(ctx, variables, saves, nestedLists, func() error { return num.Do(ctx, rt, code, vars) })
}

func (a *app) explainScript(rt *oclrun.Runtime, code string, vars num.Vars) error {
	text, err := num.Explain(rt, code, vars)
	if err != nil {
		return err
	} else if a.json {
		return a.printJSON(map[string]string{"explanation": text})
	}
	_, err = fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n"))
	return err
}

// readScript returns the script that is the word itself, or is in @FILE or @-.
func readScript(word string, stdin io.Reader) (code string, script *eval.Script, err error) {
	code = word
	if path, isFile := strings.CutPrefix(word, "@"); isFile {
		if code, err = readText(path, stdin); err != nil {
			return "", nil, fmt.Errorf("reading the script: %w", err)
		}
	}
	script, err = eval.Parse(code)
	if _, statErr := os.Stat(word); err != nil && statErr == nil {
		err = fmt.Errorf("to read the script from a file, write @%s", word)
	}
	return code, script, err
}

func readText(path string, stdin io.Reader) (_ string, err error) {
	var data []byte
	if path == "-" {
		data, err = io.ReadAll(stdin)
	} else {
		data, err = os.ReadFile(argument.ExpandHome(path))
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return string(data), err
}
