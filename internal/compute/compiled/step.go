package compiled

import (
	"context"
	"reflect"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/ocl"
)

// current returns where a memory's contents are while the steps run.
func (m *Memory) current() compute.Array {
	if m.copy.OnDevice() {
		return m.copy
	}
	return m.Array
}

func (x *Execution) step(i int) error {
	step := &x.Plan.Steps[i]
	if p := step.Product; p != nil {
		mark := x.Op.Mark()
		plan := x.product(p, x.Memories[p.A.Memory].current(), x.Memories[p.B.Memory].current(), x.Memories[p.C.Memory].current())
		if err := plan.Compute(x.Op, new(compute.Array)); err != nil {
			return err
		}
		return x.Op.Free(mark)
	}
	splits := x.splits(step)
	c := x.pass(x.Op.Call(x.kernels[i]), step, splits)
	size, groups := x.rangeOf(step)
	if !step.Faults {
		return c.Launch(size)
	}
	const each = len(script.Fault{})
	faults := make([]int32, each)
	if splits {
		faults = make([]int32, each*groups)
		c.Split(compute.ArrayOf(faults).Data, arg.Declared, each)
	} else {
		c.Array(compute.ArrayOf(faults).Data, arg.Declared)
	}
	err := c.Ints(compute.Flag(splits)).Launch(size)
	for ; len(faults) > 0 && err == nil; faults = faults[each:] {
		err = x.Plan.Err(script.Fault(faults))
	}
	return err
}

// rangeOf returns a step's range, and the groups along its last dimension.
func (x *Execution) rangeOf(step *script.Step) (size ocl.Range, groups int) {
	across, down := step.Groups[0].With(x.late), step.Groups[1].With(x.late)
	if down == 0 {
		return ocl.Dim(across * step.Group), across
	}
	return ocl.Dim(across*step.Group, down), down
}

// splits reports whether a step runs in pieces. It does if all that it writes can be cut, and it has a host array that is copied,
// or a host array beside a part of a Buffer, which may be.
func (x *Execution) splits(step *script.Step) bool {
	travels, host, part := false, false, false
	for _, a := range step.Arrays {
		if m := &x.Memories[a.Memory]; a.PerGroup > 0 && !m.copy.OnDevice() {
			travels, host, part = travels || x.Travels(m), host || !m.OnDevice(), part || m.OnDevice() && !m.Data.Whole()
		} else if a.Written && a.PerGroup == 0 {
			return false
		}
	}
	return !x.whole && (travels || host && part)
}

// pass gives a call a step's arguments, but for the faults.
func (x *Execution) pass(c *engine.Call, step *script.Step, splits bool) *engine.Call {
	for _, a := range step.Arrays {
		m := &x.Memories[a.Memory]
		data, direction := m.current().Data, arg.Declared
		if a.Overwritten && !m.kept {
			direction = arg.Overwritten
		}
		if perGroup := a.PerGroup; splits && perGroup > 0 && (a.Written || m.kept || !data.Whole()) {
			if compute.IsComplex(data.Elem) {
				perGroup /= 2
			}
			c.Split(data, direction, perGroup)
		} else {
			c.Array(data, direction)
		}
	}
	for _, n := range step.Numbers {
		c.Values(x.Number(n))
	}
	for _, s := range step.Sizes {
		c.Ints(s.With(x.late))
	}
	if step.Bounded {
		c.Bounded()
	}
	return c
}

// Number returns the value of a kernel's parameter.
func (x *Execution) Number(n script.NumberArgument) any {
	value := x.Numbers[n.Variable]
	if r := reflect.ValueOf(value); r.CanComplex() {
		return []float64{real(r.Complex()), imag(r.Complex())}[n.Part]
	}
	return value
}

// IsOneLaunch reports whether the plan is no more than a call of a kernel.
func (x *Execution) IsOneLaunch() bool {
	steps := x.Plan.Steps
	return len(steps) == 1 && steps[0].Product == nil && !steps[0].Faults && len(x.Plan.Scratch) == 0
}

// StartLaunch starts such a plan as a job of its own, without the operation.
func (x *Execution) StartLaunch(ctx context.Context) (*engine.Job, error) {
	c, err := x.kernels[0].Begin(ctx)
	if err != nil {
		return nil, err
	}
	step := &x.Plan.Steps[0]
	size, _ := x.rangeOf(step)
	return x.pass(c, step, x.splits(step)).Bind(grid.Range(size).Open(), nil).Start()
}
