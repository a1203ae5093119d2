// Package fft has the kernels of num's Fourier transforms. A transform of any length, over any axes, is a few passes over
// memory, each of which makes many short transforms.
package fft

import (
	"reflect"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A Transform says what to compute.
type Transform struct {
	Rank, Count int                 // of the dimensions, and of the axes
	Dims        [script.MaxAxes]int // of the signal. None is 0.
	Axes        [script.MaxAxes]int // to transform. They differ.
	Inverse     bool
	Half        bool // the signal is real, and its spectrum has n/2+1 elements on the last of the axes
}

// A problem is all that a plan depends on.
type problem struct {
	Transform
	layout
	shape  shape
	types  types // from and to are those of the operands
	real   bool  // the source is real
	pairs  bool  // the real signal begins at an even place in its Buffer
	scheme compute.Scheme
	group  int
}

// A plan is the steps of a transform, and the elements that they need in each slot.
type plan struct {
	steps []step
	needs [slots]int
}

// A step is a pass that is ready to launch.
type step struct {
	pass
	launch
	numbers []any // the arguments that are not integers
}

// Run admits the operation, and sets dst to the transform of src. They have been checked, and may overlap. It computes in the
// wider of their floats.
func Run(op compute.Op, t Transform, dst, src compute.Array) error {
	kind := dst.Kind
	if src.Kind == spec.Float64 {
		kind = src.Kind
	}
	p := problem{Transform: t, shape: shapeOf(op.Device, kind), scheme: op.Scheme(), group: op.GroupSize()}
	p.types = types{real: kind, from: src.Kind, to: dst.Kind}
	p.real, p.overlap, p.same = !compute.IsComplex(src.Data.Elem), src.Overlaps(dst), same(src, dst)
	signal := src
	if t.Inverse {
		signal = dst
	}
	_, skip := signal.Data.Widen(compute.Alignment)
	p.pairs = skip%2 == 0
	if compute.IsComplex(dst.Data.Elem) && dst.Kind == kind && op.Reaches(dst) {
		p.room = dst.N
	}
	plan, err := engine.Memo(op.Operation, p, problem.plan)
	if err != nil {
		return err
	}
	return plan.run(op, kind, dst, src)
}

// same reports whether a and b are the same elements, both real or both complex.
func same(a, b compute.Array) bool { return a.Data.Elem == b.Data.Elem && a.Data.Same(&b.Data) }

func shapeOf(d compute.Device, kind spec.Kind) shape {
	size := compute.SizeOf(kind)
	if d.IsGPU() {
		return gpuShape{d.GroupSize(), size, min(d.Scheme().TileBytes(), grid.FloorPow2(d.LocalMemory*2/3))}
	}
	return cpuShape{max(d.RegisterBytes()/size, 4), d.Traits.Has(trait.Simulated)}
}

func (p problem) plan() (*plan, error) {
	passes := p.passes()
	all := &plan{needs: p.assign(passes)}
	for i, pass := range passes {
		t := types{p.types.real, p.types.real, p.types.real, p.scheme.PlaceKind(pass.lines() * pass.size)}
		if pass.from.slot == source {
			t.from = p.types.from
		}
		if i == len(passes)-1 {
			t.to = p.types.to
		}
		twiddle, chirp := turn(pass.period), turn(2*pass.n)
		sign := map[bool]float64{false: 1, true: -1}
		all.steps = append(all.steps, step{pass, p.launch(&pass, t), []any{
			[4]uint64{twiddle[0], twiddle[1], chirp[0], chirp[1]},
			[4]float64{sign[pass.flipsFrom], 1 / pass.divisor, sign[pass.flipsTo] / pass.divisor},
		}})
	}
	return all, nil
}

func (p problem) launch(pass *pass, t types) launch {
	if pass.mode == untangles {
		return launch{variant: untangler{t}, size: ocl.Dim(pass.lines()).Group(p.group).Pad()}
	}
	return p.shape.launch(pass, t)
}

// run gets every kernel and all the scratch memory before the first launch, so that dst is unchanged if either fails.
func (p *plan) run(op compute.Op, kind spec.Kind, dst, src compute.Array) (err error) {
	kernels := make([]*engine.Kernel, len(p.steps))
	for i := range p.steps {
		if kernels[i], err = compute.KernelFor(op, p.steps[i].variant, variant.source, "pass"); err != nil {
			return err
		}
	}
	elem := reflect.TypeFor[complex64]()
	if kind == spec.Float64 {
		elem = reflect.TypeFor[complex128]()
	}
	bytes := (p.needs[spare] + p.needs[secondSpare] + p.needs[filter]) * int(elem.Size())
	pipeline, arrays := op.NewPipeline(0, bytes), [slots]compute.Array{source: src, result: dst}
	for s := spare; s < slots; s++ {
		if p.needs[s] > 0 {
			arrays[s] = pipeline.NewLike(compute.Array{Shape: compute.Shape{N: p.needs[s]}, Kind: kind, Data: operand.Array{Elem: elem}})
		}
	}
	for i := range p.steps {
		s := &p.steps[i]
		pipeline.Launch(kernels[i], s.launch.size, func(c compute.Call) compute.Call { return s.arguments(c, &arrays) })
	}
	return pipeline.Err
}

// arguments passes the step's arguments. A part of a Buffer is passed with the elements before it, so that it needs no copy.
func (s *step) arguments(c compute.Call, arrays *[slots]compute.Array) compute.Call {
	from, to, filterArray := arrays[s.from.slot], arrays[s.to.slot], compute.Array{}
	inPlace, fromSkip, toSkip := same(from, to), 0, 0
	from.Data, fromSkip = from.Data.Widen(compute.Alignment)
	to.Data, toSkip = to.Data.Widen(compute.Alignment)
	fromSkip, toSkip = fromSkip>>compute.Flag(s.from.paired), toSkip>>compute.Flag(s.to.paired)
	if c = c.Array(from); inPlace || to.OnDevice() {
		c = c.Array(to)
	} else {
		c = c.Output(to)
	}
	if s.mode&convolves != 0 {
		filterArray = arrays[filter]
	}
	c = c.Array(filterArray).Ints(fromSkip, s.from.length, s.from.step, toSkip, s.to.length, s.to.step)
	return c.Ints(s.lines(), s.inner, s.columns, s.n, s.row, s.fold).Values(s.numbers...).Values(s.more...)
}
