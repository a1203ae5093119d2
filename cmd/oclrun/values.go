package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

// valueFlags say how the values in name=value are read.
type valueFlags struct {
	decimal, missing string
	seed             uint64
}

func (v *valueFlags) addValueFlags(c *cobra.Command) {
	f := c.Flags()
	f.StringVar(&v.decimal, "decimal", "", "the decimal `MARK` of CSV files that do not show it: point or comma")
	f.StringVar(&v.missing, "missing", "", "the `NUMBER`, such as nan, for the empty and NA cells of CSV files")
	f.Uint64Var(&v.seed, "seed", 1, "the seed `N` of whatever is random")
	complete(c, "decimal", oneOf("point", "comma"))
}

func (v *valueFlags) newParser(a *app) (argument.Parser, error) {
	mark, ok := map[string]byte{"": 0, "point": '.', ".": '.', "comma": ',', ",": ','}[v.decimal]
	if !ok {
		return argument.Parser{}, fmt.Errorf("--decimal: %q is not a mark; use point or comma", v.decimal)
	}
	if v.missing != "" && !array.IsNumber(v.missing) {
		return argument.Parser{}, fmt.Errorf("--missing: %q is not a number; give what to read in place of a missing value, such as nan or 0", v.missing)
	}
	return argument.Parser{Decimal: mark, Missing: v.missing, Seed: v.seed, Note: a.note}, nil
}
