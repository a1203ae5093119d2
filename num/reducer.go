package num

import (
	_ "embed"
	"errors"
	"fmt"
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

var (
	//go:embed operators.cl
	operatorsCL string
	//go:embed reduce.cl
	reduceCL string
)

const (
	// leaf is the number of vectors that are combined in a row, before the pairwise tree begins.
	leaf = 16
	// groupsPerUnit keeps a GPU's memory busy, and leaves few parts to merge.
	groupsPerUnit = 4
	// The most vectors that one work-item takes. A GPU keeps a state in registers for each doubling.
	cpuRun, gpuRun = 4096, 256
)

// A layout says which elements of a source are reduced together: each of its rows, or each of its columns.
type layout struct {
	lines, length int
	columns       bool
}

// A reducer is the kernels for one method, source and type of result.
type reducer struct {
	variant
	op       operation
	how      Op
	identity any
	most     int // elements of the source that one launch takes
}

// A variant is all that the source of a reducer depends on.
type variant struct {
	method
	src, times     compute.Formula // of the source that is reduced
	out, widest    spec.Kind
	lanes, group   int
	longest        int  // cpuRun or gpuRun
	across         bool // the lanes are of different lines
	whole          bool // there is one line, and each group is one team
	gpu, simulated bool
}

func (op operation) reducer(how Op, p pass, out spec.Kind) (r reducer, err error) {
	if how == nil {
		return r, errors.New("the Op is nil; pass one such as OpSum, or one from Operator")
	}
	v := variant{out: out, widest: op.WidestFloat(), gpu: op.IsGPU(), simulated: op.Traits.Has(trait.Simulated)}
	if v.method, err = how.plan(op.Device, p.src.Kind, out, p.length); err != nil {
		return r, err
	}
	src := p.src.As(v.elem)
	switch {
	case !v.gpu:
		v.lanes, v.group, v.longest, v.across = compute.CPUVector/max(src.Widest(), compute.SizeOf(v.state)), 1, cpuRun, p.columns
	case p.lines == 1:
		v.lanes, v.group, v.longest, v.whole = compute.GPUVector/src.Widest(), op.GroupSize(), gpuRun, true
	default: // later lines are not aligned for vectors
		v.lanes, v.group, v.longest = 1, op.GroupSize(), gpuRun
	}
	if v.src = src.Formula; src.Times != nil {
		v.times = src.Times.Formula
	}
	r = reducer{v, op, how, v.identity, max(op.ReducePiece(&src), p.lines)}
	r.method.identity = nil // it is an argument, and as a NaN would make a key that no cache finds or forgets
	if v.code != "" {       // a mistake in it is reported even if there is nothing to reduce
		_, err = engine.Memo(op.Operation, r.variant, variant.source)
	}
	return r, err
}

func (v variant) source() (string, error) {
	text, err := compute.VectorText(v.src, v.times, v.lanes)
	if err != nil {
		return "", err
	}
	operator, err := v.customFunctions(v.lanes, v.widest == spec.Float64)
	wide := expr.Common(spec.Int64, v.elem)
	return compute.Join(compute.Shaped(v.gpu, compute.Defines{
		v.macro: true, "FIELDS": v.fields, "A": v.state, "AV": expr.TypeName(v.state, v.lanes),
		"WIDE_V": expr.TypeName(wide, v.lanes), "A_MAX": fmt.Sprintf("((A)%vL)", limits[expr.Mask(v.state)][1]),
		"OUT": v.out, "OUT_IS_FLOAT": v.out.IsFloat(), "SRC_IS_FLOAT": v.elem.IsFloat(), "REAL": v.widest,
		"GROUP": v.group, "ACROSS": v.across, "WHOLE": v.whole, "LEAF": leaf, "DEPTH": bits.Len(uint(v.longest / leaf)),
		"SIMULATED": v.simulated,
	}), text, operator, operatorsCL, reduceCL), err
}

// A division shares a layout out among work-groups.
type division struct {
	team   int // work-items that share a part
	blocks int // groups that it takes to cover the lines
	span   int // elements in a part
	parts  int // of each line
}

// teamFor returns a team that gives each member a few of n items. Where neighbouring lines are neighbours in memory, it
// leaves room in the group for a warp of them.
func (r reducer) teamFor(n, lines int, columns bool) int {
	most := r.group
	if columns {
		most = max(r.group/min(grid.CeilPow2(lines), 32), 1)
	}
	return min(grid.CeilPow2(n/8), most)
}

func (r reducer) divide(l layout) (d division) {
	if d.team = r.teamFor(l.length, l.lines, l.columns); r.whole {
		d.team = r.group
	}
	d.blocks, d.span = compute.CeilDiv(l.lines, r.group/d.team), r.longest*r.lanes
	switch {
	case r.across: // short parts, so that the next columns find their rows in the cache
		d.blocks, d.span = compute.CeilDiv(l.lines, r.lanes), max(r.longest/compute.CeilDiv(l.lines, r.lanes), 256)
	case r.group > 1:
		parts, stride := compute.CeilDiv(groupsPerUnit*r.op.ComputeUnits, d.blocks), d.team*r.lanes*leaf
		d.span = stride * min(max(compute.CeilDiv(l.length, parts*stride), 1), r.longest/leaf)
	}
	d.parts = max(compute.CeilDiv(l.length, d.span), 1)
	return d
}

// A pass is one reading of a source.
type pass struct {
	layout
	src   compute.Source
	means compute.Array // for a variance
}

// launch leaves the states of the pass's parts after the done that states has. first is the index of its first element.
func (r reducer) launch(p pass, states compute.Array, first, done int) error {
	k, err := compute.KernelFor(r.op.Op, r.variant, variant.source, "reduce")
	if err != nil {
		return err
	}
	c, d := r.op.Begin(k), r.divide(p.layout)
	if states.OnDevice() {
		c.Array(states)
	} else {
		c.Output(states)
	}
	c.Array(p.means).Values(r.identity).Ints(p.lines, p.length, compute.Flag(p.columns), d.team, d.span, first, done)
	return c.Source(&p.src).Launch(ocl.Dim(d.blocks*r.group, d.parts))
}

// merge combines each line's partial results into one. Unless out is the zero array, it gets the lines' final results.
func (r reducer) merge(l layout, states compute.Array, parts int, out compute.Array) error {
	k, err := compute.KernelFor(r.op.Op, r.variant, variant.source, "merge")
	if err != nil {
		return err
	}
	team, unfit := r.teamFor(parts, l.lines, true), []int32{0}
	c := r.op.Begin(k).Output(out).Array(compute.ArrayOf(unfit)).Array(states).Values(r.identity).Ints(l.lines, parts, team, l.length, compute.Flag(out.N > 0))
	if err := c.Launch(ocl.Dim(compute.CeilDiv(l.lines, r.group/team) * r.group)); err != nil || unfit[0] == 0 {
		return err
	}
	return fmt.Errorf("the result does not fit in %v; ask for a type that holds it", match.TypeOf(r.out))
}

// cut returns the ranges of the source that are launched one after another, and the parts of each line whose states are kept
// at once. Those of all the ranges are merged as one tree, unless they would take much memory.
func (r reducer) cut(p pass) (ranges [][2]int, room int) {
	if p.src.N <= r.most { // with no elements, each line's result is the identity
		return [][2]int{{0, p.src.N}}, r.divide(p.layout).parts
	}
	grain, largest, total := p.src.Grain(), 0, 0
	if p.columns {
		grain = p.lines
	}
	for lo, hi := range compute.Pieces(p.src.N, grain, r.most) {
		parts := r.divide(layout{p.lines, (hi - lo) / p.lines, p.columns}).parts
		ranges, largest, total = append(ranges, [2]int{lo, hi}), max(largest, parts), total+parts
	}
	return ranges, min(total, 1+max(largest, r.most/(4*p.lines*r.fields)))
}

// memory returns the device memory that reduce takes. It has room for a variance's means, and for their states too.
func (r reducer) memory(p pass) int {
	_, room := r.cut(p)
	return r.op.Copies(r.most) + (2*room*r.fields+1)*p.lines*compute.SizeOf(r.state)
}

// reduce stores the result of each line in dst. Rows must be one, or fit in one piece.
func (r reducer) reduce(p pass, dst compute.Array) (err error) {
	mark := r.op.Mark()
	if r.how == OpVariance {
		if p.means, err = r.means(p); err != nil {
			return err
		}
	}
	ranges, room := r.cut(p)
	states, err := r.op.NewArray(r.state, room*p.lines*r.fields)
	if err != nil {
		return err
	}
	done := 0
	for _, at := range ranges {
		piece := pass{layout{p.lines, (at[1] - at[0]) / p.lines, p.columns}, p.src.Slice(at[0], at[1]), p.means}
		parts := r.divide(piece.layout).parts
		if done+parts > room {
			if err := r.merge(p.layout, states, done, compute.Array{}); err != nil {
				return err
			}
			done = 1
		}
		if err := r.launch(piece, states, at[0]/p.lines, done); err != nil {
			return err
		}
		done += parts
	}
	if err := r.merge(p.layout, states, done, dst); err != nil {
		return err
	}
	return r.op.Free(mark)
}

// means returns the mean of each line, in scratch memory.
func (r reducer) means(p pass) (compute.Array, error) {
	means, err := r.op.NewArray(r.state, p.lines)
	if err == nil {
		r, err = r.op.reducer(OpMean, p, r.state)
	}
	if err != nil {
		return means, err
	}
	return means, r.reduce(p, means)
}
