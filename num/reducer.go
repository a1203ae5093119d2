package num

import (
	_ "embed"
	"errors"
	"fmt"
	"math/bits"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/match"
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
	// reducePieceBytes is enough to hide the wait at the end of a piece of host arrays.
	reducePieceBytes = 128 << 20
)

// A layout says which elements of a source are reduced together: each of its rows, or each of its columns.
type layout struct {
	lines, length int
	columns       bool
}

// A reducer is the kernels for one method, source and type of result.
type reducer struct {
	variant
	rt     *oclrun.Runtime
	source string
}

// A variant is all that the source of a reducer depends on.
type variant struct {
	method
	text           string // of the source that is reduced
	out, widest    spec.Kind
	lanes, group   int
	longest        int  // cpuRun or gpuRun
	across         bool // the lanes are of different lines
	whole          bool // there is one line, and each group is one team
	gpu, simulated bool
}

func newReducer(rt *oclrun.Runtime, op Op, src source, l layout, out spec.Kind) (r reducer, err error) {
	if op == nil {
		return r, errors.New("the Op is nil; pass one such as OpSum, or one from Operator")
	}
	v := variant{out: out, widest: widestFloat(rt), gpu: isGPU(rt), simulated: hardware(rt).Platform.Simulated()}
	if v.method, err = op.plan(rt, src.kind, out, l.length); err != nil {
		return r, err
	}
	switch src = src.as(v.elem); {
	case !v.gpu:
		v.lanes, v.group, v.longest, v.across = cpuVector/max(src.widest(), sizeOf(v.state)), 1, cpuRun, l.columns
	case l.lines == 1:
		v.lanes, v.group, v.longest, v.whole = gpuVector/src.widest(), groupSize(rt), gpuRun, true
	default: // later lines are not aligned for vectors
		v.lanes, v.group, v.longest = 1, groupSize(rt), gpuRun
	}
	v.text = src.vectorText(v.lanes)
	key := v
	key.identity = nil // it is an argument, and as a NaN would make a key that no cache finds or forgets
	text, err := joinOnce(key, v.join)
	return reducer{v, rt, text}, err
}

func (v variant) join() (string, error) {
	operator, err := v.customFunctions(v.lanes, v.widest == spec.Float64)
	wide := expr.Common(spec.Int64, v.elem)
	return join(shaped(v.gpu, defines{
		v.macro: true, "FIELDS": v.fields, "A": v.state, "AV": expr.TypeName(v.state, v.lanes),
		"WIDE_V": expr.TypeName(wide, v.lanes), "A_MAX": fmt.Sprintf("((A)%vL)", limits[expr.Mask(v.state)][1]),
		"OUT": v.out, "OUT_IS_FLOAT": v.out.IsFloat(), "SRC_IS_FLOAT": v.elem.IsFloat(), "REAL": v.widest,
		"GROUP": v.group, "ACROSS": v.across, "WHOLE": v.whole, "LEAF": leaf, "DEPTH": bits.Len(uint(v.longest / leaf)),
		"SIMULATED": v.simulated,
	}), v.text, operator, operatorsCL, reduceCL), err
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
		most = max(r.group/min(powerFrom(lines), 32), 1)
	}
	return min(powerFrom(n/8), most)
}

func (r reducer) divide(l layout) (d division) {
	if d.team = r.teamFor(l.length, l.lines, l.columns); r.whole {
		d.team = r.group
	}
	d.blocks, d.span = ceilDiv(l.lines, r.group/d.team), r.longest*r.lanes
	switch {
	case r.across: // short parts, so that the next columns find their rows in the cache
		d.blocks, d.span = ceilDiv(l.lines, r.lanes), max(r.longest/ceilDiv(l.lines, r.lanes), 256)
	case r.group > 1:
		parts, stride := ceilDiv(groupsPerUnit*hardware(r.rt).ComputeUnits, d.blocks), d.team*r.lanes*leaf
		d.span = stride * min(max(ceilDiv(l.length, parts*stride), 1), r.longest/leaf)
	}
	d.parts = max(ceilDiv(l.length, d.span), 1)
	return d
}

// A pass is one reading of a source.
type pass struct {
	layout
	src   source
	means any // for a variance
}

// reducePiece returns the most elements of src that one call takes. Unlike mapPiece it does not depend on the memory that
// is free, since the result depends on the pieces.
func reducePiece(rt *oclrun.Runtime, src source) int {
	return pieceWithin(min(reducePieceBytes, hardware(rt).MaxAlloc, moverOf(rt).Limit/8), src.arrays())
}

// launch leaves the states of the pass's parts after the done that states has. first is the index of its first element.
func (r reducer) launch(p pass, states any, first, done int) error {
	k, err := r.rt.Kernel(r.source, "reduce")
	if err != nil {
		return err
	}
	d := r.divide(p.layout)
	args := []any{states, p.means, r.identity, p.lines, p.length, p.columns, d.team, d.span, first, done}
	return oclrun.Run(k, ocl.Dim(d.blocks*r.group, d.parts), append(args, p.src.args()...)...)
}

// merge makes one part of so many. If out is not nil, it gets the results.
func (r reducer) merge(l layout, states array, parts int, out any) error {
	k, err := r.rt.Kernel(r.source, "merge")
	if err != nil {
		return err
	}
	team, unfit := r.teamFor(parts, l.lines, true), []int32{0}
	size := ocl.Dim(ceilDiv(l.lines, r.group/team) * r.group)
	if err := oclrun.Run(k, size, out, unfit, states.arg(), r.identity, l.lines, parts, team, l.length); err != nil || unfit[0] == 0 {
		return err
	}
	return fmt.Errorf("the result does not fit in %v; ask for a type that holds it", match.TypeOf(r.out))
}

// cut returns the ranges of the source that are launched one after another, the most parts that one of them has, and how
// many they have together.
func (r reducer) cut(p pass, most int) (ranges [][2]int, largest, total int) {
	grain := p.src.grain()
	if p.columns {
		grain = p.lines
	}
	for lo, hi := range pieces(p.src.n, grain, most) {
		parts := r.divide(layout{p.lines, (hi - lo) / p.lines, p.columns}).parts
		ranges, largest, total = append(ranges, [2]int{lo, hi}), max(largest, parts), total+parts
	}
	if ranges == nil { // each line's result is the identity
		return [][2]int{{0, 0}}, 1, 1
	}
	return ranges, largest, total
}

// run stores the result of each line in dst. Rows must be one, or fit in one piece.
func (r reducer) run(p pass, dst array) (err error) {
	most := max(reducePiece(r.rt, p.src), p.lines)
	ranges, largest, total := r.cut(p, most)
	// The parts of all the pieces are merged as one tree, unless they would take much memory.
	room := min(total, 1+max(largest, most/(4*p.lines*r.fields)))
	var memory scratch
	defer memory.free(&err)
	states, err := memory.take(r.rt, r.state, room*p.lines*r.fields)
	if err != nil {
		return err
	}
	done := 0
	for _, at := range ranges {
		piece := pass{layout: layout{p.lines, (at[1] - at[0]) / p.lines, p.columns}, means: p.means}
		parts := r.divide(piece.layout).parts
		if done+parts > room {
			if err := r.merge(p.layout, states, done, nil); err != nil {
				return err
			}
			done = 1
		}
		if piece.src, err = p.src.slice(at[0], at[1]); err != nil {
			return err
		}
		if err := r.launch(piece, states.arg(), at[0]/p.lines, done); err != nil {
			return err
		}
		done += parts
	}
	return r.merge(p.layout, states, done, dst.writeOnly())
}

// reduceLines stores in dst what op makes of each line of src. Rows must be one, or fit in one piece.
func reduceLines(rt *oclrun.Runtime, dst array, src source, l layout, op Op) (err error) {
	r, err := newReducer(rt, op, src, l, dst.kind)
	if err != nil {
		return err
	}
	var memory scratch
	defer memory.free(&err)
	p := pass{layout: l, src: src}
	if op == OpVariance {
		means, err := memory.take(rt, r.state, l.lines)
		if err != nil {
			return err
		}
		if err := reduceLines(rt, means, src, l, OpMean); err != nil {
			return err
		}
		p.means = means.arg()
	}
	return r.run(p, dst)
}
