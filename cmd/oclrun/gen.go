package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/gen"
)

type generator struct {
	source
	output, prefix string
	check          bool
}

func (a *app) genCommand() *cobra.Command {
	g := new(generator)
	c := &cobra.Command{
		Use:   "gen FILE.cl",
		Short: "Write a typed Go function for each kernel, for go:generate",
		Long: `Write FILE_cl.go, in the package of the file's folder. It has the source with its
includes, a Go struct for each C struct that a kernel takes, and a typed function
for each kernel, so that a wrong argument fails to compile.`,
		Example: `  oclrun gen bodies.cl
  oclrun gen kernels/bodies.cl -I include -D TILE=16 --output bodies_cl.go --check`,
		Args: cobra.MatchAll(needsFile, cobra.ExactArgs(1)),
		RunE: func(c *cobra.Command, args []string) error {
			g.file = args[0]
			return g.run(c.Context(), a)
		},
	}
	g.addTextFlags(c)
	f := c.Flags()
	f.StringVarP(&g.output, "output", "o", "", "write this `FILE`, in the package of its folder, instead of FILE_cl.go")
	f.StringVar(&g.prefix, "prefix", "", "begin each Go name with this `WORD`")
	f.BoolVar(&g.check, "check", false, "write nothing, and fail if the Go file is not up to date")
	return c
}

func (g *generator) run(ctx context.Context, a *app) error {
	name := cmp.Or(g.output, strings.TrimSuffix(g.file, filepath.Ext(g.file))+"_cl.go")
	if base := filepath.Base(name); filepath.Ext(base) != ".go" || base[0] == '_' || base[0] == '.' {
		return fmt.Errorf("%s would be no part of a package; give --output a name that ends in .go, and begins with neither _ nor a dot", name)
	}
	old, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")) // as Git may check it out on Windows
	if len(old) > 0 && !bytes.HasPrefix(old, []byte(gen.Header)) {
		return fmt.Errorf("%s was not written by oclrun gen, and is left as it is; remove it, or give --output", name)
	}
	text, err := g.generate(a, name)
	switch {
	case err != nil || bytes.Equal(old, text):
		return err
	case g.check:
		return fmt.Errorf("%s is stale or missing; run go generate, or this command without --check", name)
	}
	path, err := destination(name)
	if err != nil {
		return err
	}
	return replaceFiles(ctx, file{path, text})
}

// lineDirective matches those that the expansion of includes adds, and would add again.
var lineDirective = regexp.MustCompile(`(?m)^#line \d+ ".*"\n`)

func (g *generator) generate(a *app, output string) ([]byte, error) {
	in := gen.Input{File: filepath.Base(g.file), Prefix: g.prefix}
	text, err := g.text()
	if err != nil {
		return nil, err
	}
	in.Source = strings.TrimPrefix(lineDirective.ReplaceAllString(text, ""), "\n") // the line of the macros, if there are none
	if in.Kernels, err = g.signatures(a, gen.UsesNumeric(in.Source)); err != nil {
		return nil, err
	}
	if output, err = filepath.Abs(output); err != nil {
		return nil, err
	}
	if in.Package, err = gen.ReadPackage(output); err != nil {
		return nil, err
	}
	return gen.Generate(in)
}

// signatures builds the source with numeric as double, whatever the device and the environment prefer, so that the
// output is the same everywhere. A float64 serves either precision.
func (g *generator) signatures(a *app, usesNumeric bool) ([]gen.Kernel, error) {
	g.precisions = []string{oclrun.Best.String()}
	rt, err := g.open(false)
	if err != nil {
		return nil, err
	}
	defer rt.Close()
	if usesNumeric && rt.Precision() != oclrun.Double {
		return nil, fmt.Errorf("the source uses numeric, whose Go types are found in double precision, and %s has none; "+
			"choose another with --device", rt.Device().Name)
	}
	built, err := g.kernels(rt)
	if err != nil {
		return nil, err
	}
	a.noteWarnings(built[0])
	kernels := make([]gen.Kernel, len(built))
	for i, k := range built {
		kernels[i] = gen.Kernel{Name: k.Name(), Params: k.Params()}
	}
	return kernels, nil
}
