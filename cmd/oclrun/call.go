package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/ocl"
)

const argumentHelp = `Arguments go by the names of the parameters:

  a=2.5                   a number; an integer may be an expression, as in n=size
  x=1,2,3                 an array, a vector, or a struct's numbers in order
  p='{"id":7,"v":[1,2]}'  JSON, as --json prints it
  x=@data.csv             a table, row by row
  x=@data.csv:height      columns of it, by name or by number from 1
  x=@data.npy             a NumPy array (or .bin: bare bytes)
  img=@photo.png          a picture, for an image or a pointer (:gray, :rgb, :rgba)
  y=zeros:1024            so many elements; zeros:640,480 for a picture
  x=random:size           floats from 0 to 1, integers from 0 to 99
  y=null                  a NULL pointer
  tmp=local:256           local memory; or local-per-item:1
  s=linear,normalized     a sampler: nearest or linear; edge, border, repeat or mirror

A count is an expression, which may use the macros, size (all work-items), size0 to size2,
and, with --group, group and group0 to group2.`

// A call is what run, bench and tune have in common: a kernel, its range and its arguments, as yet in words.
type call struct {
	source
	words         []string
	sizes, groups []string // bench takes several sizes, and tune several groups
	offset        string
	pad           bool
	decimal       string
	seed          uint64

	app    *app
	parser argument.Parser
}

// command completes c for a call, which it gives to do.
func (l *call) command(a *app, c *cobra.Command, do func(*cobra.Command) error) *cobra.Command {
	c.Long += "\n\n" + argumentHelp
	c.Args, c.ValidArgsFunction = needsFile, l.completeWords
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := l.begin(a, args); err != nil {
			return err
		}
		return do(c)
	}
	f := c.Flags()
	f.SortFlags = false
	f.StringArrayVarP(&l.sizes, "size", "n", nil, "the work-items, as `N[,N,N]`")
	f.StringArrayVarP(&l.groups, "group", "g", nil, "the work-group, as `N[,N,N]`")
	f.StringVar(&l.offset, "offset", "", "the first global id, as `N[,N,N]`")
	f.BoolVar(&l.pad, "pad", false, "round the size up to whole groups, for a kernel that tests its index")
	l.addFlags(c)
	f.StringVar(&l.decimal, "decimal", "", "the decimal `MARK` of CSV files that do not show it: point or comma")
	f.Uint64Var(&l.seed, "seed", 1, "the seed `N` of whatever is random")
	complete(c, "decimal", oneOf("point", "comma"))
	return c
}

func (l *call) begin(a *app, args []string) error {
	mark, ok := map[string]byte{"": 0, "point": '.', ".": '.', "comma": ',', ",": ','}[l.decimal]
	if !ok {
		return fmt.Errorf("--decimal: %q is not a mark; use point or comma", l.decimal)
	}
	if len(l.sizes) == 0 {
		return errors.New("give the number of work-items, as in --size 1024 or --size 640,480")
	}
	l.app, l.file, l.words = a, args[0], args[1:]
	l.parser = argument.Parser{Decimal: mark, Seed: l.seed, Note: a.note}
	return nil
}

// A shape is a range, and the names that it gives to expressions.
type shape struct {
	ocl.Range
	size  []int
	names argument.Names
}

// shape works out a range. group may be "".
func (l *call) shape(size, group string, defines map[string]any) (shape, error) {
	s := shape{names: integers(defines)}
	var err error
	if s.size, err = s.define("size", size); err != nil {
		return s, err
	}
	if s.Range = ocl.Dim(s.size...); l.pad {
		s.Range = s.Pad()
	}
	if group != "" {
		sizes, err := s.define("group", group)
		if s.Range = s.Group(sizes...); err != nil {
			return s, err
		}
	}
	if l.offset != "" {
		offsets, err := s.define("offset", l.offset)
		if s.Range = s.Offset(offsets...); err != nil {
			return s, err
		}
	}
	return s, nil
}

// define reads a flag's sizes, and gives them its name.
func (s shape) define(flag, text string) ([]int, error) {
	sizes, err := s.names.Sizes(text)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	s.names[flag] = array.Count(sizes)
	for d, n := range sizes {
		s.names[flag+strconv.Itoa(d)] = n
	}
	return sizes, nil
}

func (l *call) arguments(k *oclrun.Kernel, s shape) ([]argument.Argument, error) {
	return l.parser.Parse(k, l.words, s.names)
}
