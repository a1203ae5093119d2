package script

// This file makes the statement for Eval, or for one of num's reductions.

import (
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A Flat stores or reduces an expression whose arrays are all one matrix, or one list, with no gaps. It leaves out what changes
// from call to call, and is comparable, so that a plan is found quickly and serves many lengths.
//
// The plan's variables are the result, those of the factors in order, and an Operator's identity. Each has the memory of
// the same number, which for a number is unused, and the scratch memory follows. The memories may overlap.
type Flat struct {
	// Factors are multiplied, if the second has code. They then have one Kind.
	Factors [2]expr.Typed
	// Rows is at least the number of rows, or of a list's elements; see [RowsFor]. A transpose needs the number itself.
	// Cols is that of a row's, or -1 for a list.
	Rows, Cols int
	// Shifted says that the arrays need not begin where their memories do.
	Shifted bool

	Reduction Reduction
	Operator  string // an expression in a and b, for Custom
	Columns   bool   // each is reduced, and not each row; or, with no Reduction, each is stored as a row
	Result    spec.Kind
	// InParts lets a list's Sum leave a result for each part, which the caller adds up.
	InParts bool
}

// A Reduction is one that a Flat has. With none, it stores each element.
type Reduction string

// The reductions. Those of a script have the same meaning, but for the type of the result.
const (
	Sum      Reduction = "sum"
	Min      Reduction = "min"
	Max      Reduction = "max"
	ArgMin   Reduction = "argmin"
	ArgMax   Reduction = "argmax"
	Mean     Reduction = "mean"
	Variance Reduction = "variance"
	Norm     Reduction = "norm"
	Custom   Reduction = "operator"
)

// The places of a Flat's late numbers, which are given at each run and not when it is compiled.
const (
	LateRows   = iota // the number of rows
	LateBase          // the index i of the first element
	LateStarts        // from here on, where each variable begins in its memory
)

// RowsFor returns the Rows of a Flat for so many: one of four between each power of two and the next.
func RowsFor(rows int) int {
	return max(grid.RoundUp(rows, 1<<max(bits.Len(uint(rows))-3, 0)), 1)
}

// A flattener makes a Flat's terms.
type flattener struct {
	reduction
	Flat
	all   []*index // the rows and, for a matrix, the columns
	place int      // of the next variable
}

// Compile returns the plan for a Flat. Its factors must have been checked.
func (f Flat) Compile(d Device) (_ *Plan, err error) {
	defer catch(&err)
	c := &flattener{reduction: reduction{checker: &checker{program: program{builder: newBuilder(nil, spec.Opaque, d)}}}, Flat: f, place: 1}
	if c.all = []*index{c.indexOver("r", Size{f.Rows, LateRows, 1})}; f.Cols >= 0 {
		c.all = append(c.all, c.staticIndex("c", 0, f.Cols))
	}
	x := c.factor(f.Factors[0])
	if f.Factors[1].Code != "" {
		y, wrapping := c.factor(f.Factors[1]), either(x.kind.IsFloat(), x.kind, spec.Uint64)
		x = c.convert(c.apply("a * b", c.convert(x, wrapping), c.convert(y, wrapping)), x.kind)
	}
	s := statement{indices: c.all, values: []*term{x}}
	if f.Reduction != "" {
		along := either(f.Columns, 0, len(c.all)-1)
		c.indices, s.indices = c.all[along:along+1], slices.Delete(slices.Clone(c.all), along, along+1)
		if s.values[0] = c.reduced(x); f.InParts {
			s = c.inParts(s)
		}
	} else if f.Columns {
		s.indices = []*index{c.all[1], c.all[0]}
	}
	c.memories, s.targets = c.place, []*term{c.element(0, f.Result, s.indices)}
	plan := c.plan(c.lower([]statement{c.builder.over(s)}))
	plan.Results = lengthOfAll(s.indices)
	return plan, nil
}

// element returns the element of a variable that is an array over the indices.
func (c *flattener) element(place int, kind spec.Kind, indices []*index) *term {
	dims := counts(indices)
	m := &memory{kind: kind, number: place, length: grid.Product(dims), start: c.integer(0)}
	if c.Shifted {
		m.start = c.lateSize(Size{Late: LateStarts + place, Per: 1})
	}
	a := c.view(array{memory: m, dims: dims, strides: rowMajor(dims, 1)})
	c.variables = append(c.variables, &variable{parts: []*array{a}})
	return c.load(a, c.atAll(indices)...)
}

// variable returns the value of the next variable.
func (c *flattener) variable(kind spec.Kind, isArray bool) *term {
	if c.place++; isArray {
		return c.element(c.place-1, kind, c.all)
	}
	return c.term(head{op: opNumber, kind: kind, number: NumberArgument{Variable: c.place - 1, Kind: kind}})
}

func (c *flattener) factor(t expr.Typed) *term {
	tree, operands := parsed(t.Code), map[string]expr.Operand{}
	var args []*term
	for i, name := range tree.Names {
		if kind, isArray, isVariable := t.Variable(i); isVariable {
			args = append(args, c.variable(kind, isArray))
		} else if name == expr.Index {
			args = append(args, c.apply("a + b", c.position(c.all), c.lateSize(Size{Late: LateBase, Per: 1})))
		} else {
			continue
		}
		operands[name] = expr.Operand{Number: len(args) - 1, Kind: args[len(args)-1].kind, Index: name == expr.Index}
	}
	return c.applyFormula(c.formula(tree.Over(operands), t.Setting(), expr.Use{To: t.Kind}), args...)
}

// inParts returns the statement that stores the parts of a sum, if that would be cut.
func (c *flattener) inParts(s statement) statement {
	total := s.values[0]
	if span := c.spanFor(total, nil, true); span > 0 {
		number := c.indexOver("part", total.index.length().over(span))
		return statement{indices: []*index{number}, values: []*term{c.ofPart(sum, total.index, total.args[0], number, span)}}
	}
	return s
}
