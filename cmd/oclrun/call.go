package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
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
  y=zeros:shape           in the shape of --size; zeros:shape(x) in that of x
  x=random:size           floats from 0 to 1, integers from 0 to 99
  y=null                  a NULL pointer
  tmp=local:256           local memory; or local-per-item:1
  s=linear,normalized     a sampler: nearest or linear; edge, border, repeat or mirror

A count is an expression, which may use the macros, size (all work-items), size0 to size2,
and, with --group, group and group0 to group2. len(x) counts the elements of an array, and
dim(x, 0) its rows. --size may use those too, or be shape(x): a work-item for each element.`

// A call is what run, bench and tune have in common: a kernel, its range and its arguments, as yet in words.
type call struct {
	source
	valueFlags
	words         []string
	sizes, groups []string // bench takes several sizes, and tune several groups
	offset        string
	pad           bool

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
	l.addValueFlags(c)
	return c
}

func (l *call) begin(a *app, args []string) (err error) {
	if l.parser, err = l.newParser(a); err != nil {
		return err
	}
	if len(l.sizes) == 0 {
		return errors.New("give the number of work-items, as in --size 1024 or --size 640,480")
	}
	l.app, l.file, l.words = a, args[0], args[1:]
	return nil
}

// A shape is a range, and the names that it gives to expressions.
type shape struct {
	ocl.Range
	size, group []int
	names       argument.Names
	substitute  func(string) (string, error) // puts numbers in place of len(x) and the like
}

// asksForArrays reports whether the range, or any of more, depends on an array, which only a kernel's types can read.
func (l *call) asksForArrays(more ...string) bool {
	return argument.AsksForArrays(slices.Concat(l.sizes, l.groups, more, []string{l.offset})...)
}

// newShape returns a shape that has only the names of the macros.
func (l *call) newShape(k *oclrun.Kernel, config bench.Config) shape {
	names := integers(l.macros(config))
	return shape{names: names, substitute: func(text string) (string, error) { return l.parser.Substitute(k, l.words, names, text) }}
}

// shapeOf works out the range of a configuration, whose group, if it has one, stands for --group. k may be nil, unless
// the call asks for arrays.
func (l *call) shapeOf(k *oclrun.Kernel, size string, config bench.Config) (s shape, err error) {
	s = l.newShape(k, config)
	if s.size, err = s.define("size", size); err != nil {
		return s, err
	}
	if s.Range = ocl.Dim(s.size...); l.pad {
		s.Range = s.Pad()
	}
	if group := l.groupOf(config); group != "" {
		s.group, err = s.define("group", group)
		if s.Range = s.Group(s.group...); err != nil {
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

func (l *call) groupOf(config bench.Config) string {
	return cmp.Or(joinSizes(config.Group, ","), first(l.groups))
}

// flagsFor returns the flags by which run and bench take a configuration.
func (l *call) flagsFor(config bench.Config) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(config.Defines)) {
		words = append(words, "-D", fmt.Sprintf("%s=%v", name, config.Defines[name]))
	}
	if group := l.groupOf(config); group != "" {
		words = append(words, "--group", group)
	}
	return shellWords(words)
}

// evaluate gives an expression, with numbers for its arrays' lengths, to a method of the shape's names.
func evaluate[T any](s shape, flag, text string, method func(string) (T, error)) (value T, err error) {
	if text, err = s.substitute(text); err == nil {
		value, err = method(text)
	}
	if err != nil {
		err = fmt.Errorf("--%s: %w", flag, err)
	}
	return value, err
}

// define reads a flag's sizes, and gives them its name.
func (s shape) define(flag, text string) ([]int, error) {
	sizes, err := evaluate(s, flag, text, s.names.Sizes)
	if err != nil {
		return nil, err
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
