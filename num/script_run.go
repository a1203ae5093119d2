package num

// This file runs the steps of a script's plan.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/ocl"
)

// An execution is one run of a script.
type execution struct {
	op        operation
	variables []script.Variable // for each of the script's names
	bindings  []binding         // likewise
	memories  []memory          // the variables', of which some may be unused, and then the scratch memory
	plan      *script.Plan
	kernels   []*engine.Kernel // for each step
	undo      []func()         // that make the results which have been sized empty again
}

// end returns the script's failure.
func (x *execution) end(failure error) error {
	if failure != nil {
		for _, undo := range x.undo {
			undo()
		}
	}
	return failure
}

func sourceOf(text unique.Handle[string]) (string, error) { return text.Value(), nil }

// build gets all the kernels, so that none is refused after another has written.
func (x *execution) build() (err error) {
	x.kernels = make([]*engine.Kernel, len(x.plan.Steps))
	for i := range x.plan.Steps {
		if step := &x.plan.Steps[i]; step.Product == nil {
			x.kernels[i], err = compute.KernelFor(x.op.Op, x.plan.Source, sourceOf, step.Kernel)
		} else {
			plan := x.product(step.Product)
			_, err = plan.Build(x.op.Op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// product plans a step's product. data has the memories of A, B and C, unless the plan is not to be computed.
func (x *execution) product(p *script.Product, data ...compute.Array) matmul.Plan {
	var operands [3]compute.Matrix
	for i, m := range [...]script.Matrix{p.A, p.B, p.C} {
		if operands[i] = (compute.Matrix{Rows: m.Rows, Cols: m.Cols, Transposed: m.Transposed, Offset: m.Offset}); data != nil {
			operands[i].Data = data[i]
		}
	}
	return matmul.Product{Kind: p.Kind, A: operands[0], B: operands[1], C: operands[2], Alpha: 1}.Plan(x.op.Device)
}

// use adds the variables to the operation.
func (x *execution) use() error {
	for i := range x.memories {
		if m := &x.memories[i]; m.Data.Elem != nil {
			if err := x.op.Use(m.Data, m.written); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
	}
	return nil
}

// uses returns the number of steps that use a memory, and whether the first needs its contents.
func (x *execution) uses(memory int) (steps int, needsContents bool) {
	for i := len(x.plan.Steps) - 1; i >= 0; i-- {
		step := &x.plan.Steps[i]
		if at := slices.IndexFunc(step.Arrays, func(a script.Argument) bool { return a.Memory == memory }); at >= 0 {
			steps, needsContents = steps+1, !step.Arrays[at].Overwritten
		}
	}
	return steps, needsContents
}

// travels reports whether a memory is copied for each launch that is given it.
func (x *execution) travels(m *memory) bool {
	return !m.OnDevice() && m.Data.Elem != nil && (!x.op.Reaches(m.Array) || m.Data.Host.Size() > x.op.MaxAlloc)
}

// bytes returns the device memory that the scratch memory takes, and that which the host's arrays take if they go whole.
func (x *execution) bytes() (scratch, host int) {
	for _, s := range x.plan.Scratch {
		scratch += s.Len * compute.SizeOf(s.Kind)
	}
	workspace := 0
	for i := range x.plan.Steps {
		if p := x.plan.Steps[i].Product; p != nil {
			plan := x.product(p)
			workspace = max(workspace, plan.Room()*compute.SizeOf(p.Kind))
		}
	}
	for i := range x.memories {
		if m := &x.memories[i]; x.travels(m) {
			host += m.Data.Host.Size()
		}
	}
	return scratch + workspace, host
}

// run admits the operation, and runs the steps.
func (x *execution) run() error {
	scratch, host := x.bytes()
	err := x.op.Admit(scratch + host)
	if err == nil {
		err = x.op.Commit()
	}
	variables, copyBack := len(x.memories), func() {}
	if err == nil {
		copyBack = x.protectGaps()
		err = x.allocate(scratch+host <= x.op.FreeMemory()*3/4)
	}
	for i := 0; i < len(x.plan.Steps) && err == nil; i++ {
		err = x.step(i)
	}
	for i := 0; i < variables && err == nil; i++ {
		if m := &x.memories[i]; m.written && m.copy.OnDevice() {
			err = x.op.Read(m.Data.Host, m.copy.Data)
		}
	}
	if err == nil {
		copyBack()
	} else if errors.Is(err, oclrun.ErrOutOfMemory) {
		err = fmt.Errorf("%w (%s)", err, x.describeSizes(x.memories[:variables], scratch))
	}
	return err
}

// needsProtection reports whether a memory would be read back over elements that are no variable's.
func (x *execution) needsProtection(m *memory) bool { return m.gaps && m.written && x.travels(m) }

// protectGaps has the steps work on clones of such memories. It returns a function that copies the variables back from them.
func (x *execution) protectGaps() (copyBack func()) {
	copyBack = func() {}
	for i := range x.memories {
		m := &x.memories[i]
		if !x.needsProtection(m) {
			continue
		}
		original, clone, others := m.Data.Host, m.Data.Host.Clone(), copyBack
		m.Data.Host, copyBack = clone, func() {
			others()
			for j, b := range x.bindings {
				if b.written && x.variables[j].Memory == i {
					b.data.Host.CopyFrom(clone, original)
				}
			}
		}
	}
	return copyBack
}

func (x *execution) describeSizes(memories []memory, scratch int) string {
	var sizes []string
	for i := range memories {
		if m := &memories[i]; x.travels(m) {
			sizes = append(sizes, fmt.Sprintf("%s takes %d bytes", m.name, m.Data.Host.Size()))
		}
	}
	return strings.Join(append(sizes, fmt.Sprintf("the script's scratch memory takes %d bytes", scratch)), ", ") +
		"; a host array goes in pieces only in some statements, such as y[r,c] = f(x[r,c]) and sums of whole axes"
}

// allocate makes the scratch memory. If there is room, a host array that several steps use gets a copy on the device.
func (x *execution) allocate(room bool) (err error) {
	for i := range x.memories {
		m := &x.memories[i]
		if !room || !x.travels(m) || m.pointer || m.Data.Host.Size() > x.op.MaxAlloc {
			continue
		}
		steps, needsContents := x.uses(i)
		if steps < 2 {
			continue
		}
		if m.copy, err = x.op.NewLike(m.Array); err == nil && needsContents {
			err = x.op.Initialize(m.copy.Data, m.Data.Host)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range x.plan.Scratch {
		a, err := x.op.NewArray(s.Kind, s.Len)
		if err != nil {
			return err
		}
		x.memories = append(x.memories, memory{Array: a})
	}
	return nil
}

// current returns where a memory's contents are while the steps run.
func (m *memory) current() compute.Array {
	if m.copy.OnDevice() {
		return m.copy
	}
	return m.Array
}

func (x *execution) step(i int) error {
	step := &x.plan.Steps[i]
	if p := step.Product; p != nil {
		mark := x.op.Mark()
		plan := x.product(p, x.memories[p.A.Memory].current(), x.memories[p.B.Memory].current(), x.memories[p.C.Memory].current())
		if err := plan.Compute(x.op.Op, new(compute.Array)); err != nil {
			return err
		}
		return x.op.Free(mark)
	}
	c := x.pass(x.op.Call(x.kernels[i]), step)
	if !step.Faults {
		return c.Launch(rangeOf(step))
	}
	fault := new(script.Fault)
	if err := c.Array(compute.ArrayOf(fault[:]).Data, arg.Declared).Launch(rangeOf(step)); err != nil {
		return err
	}
	return x.plan.Err(*fault)
}

func rangeOf(step *script.Step) ocl.Range {
	if step.Groups[1] == 0 {
		return ocl.Dim(step.Groups[0] * step.Group)
	}
	return ocl.Dim(step.Groups[0]*step.Group, step.Groups[1])
}

// splits reports whether a step runs in pieces: it has a host array to send so, and all that it writes can be cut too.
func (x *execution) splits(step *script.Step) (splits bool) {
	for _, a := range step.Arrays {
		if a.Written && a.PerGroup == 0 {
			return false
		}
		m := &x.memories[a.Memory]
		splits = splits || a.PerGroup > 0 && !m.copy.OnDevice() && x.travels(m)
	}
	return splits && !step.Faults
}

// pass gives a call a step's arguments, but for the Fault.
func (x *execution) pass(c *engine.Call, step *script.Step) *engine.Call {
	splits := x.splits(step)
	for _, a := range step.Arrays {
		data, direction := x.memories[a.Memory].current().Data, arg.Declared
		if a.Overwritten {
			direction = arg.Overwritten
		}
		if perGroup := a.PerGroup; splits && perGroup > 0 && (a.Written || !data.OnDevice()) {
			if isComplex(data.Elem) {
				perGroup /= 2
			}
			c.Split(data, direction, perGroup)
		} else {
			c.Array(data, direction)
		}
	}
	for _, n := range step.Numbers {
		c.Values(x.number(n))
	}
	if step.Bounded {
		c.Bounded()
	}
	return c.Ints(step.Sizes...)
}

// isOneLaunch reports whether the script is no more than a call of a kernel.
func (x *execution) isOneLaunch() bool {
	steps := x.plan.Steps
	return len(steps) == 1 && steps[0].Product == nil && !steps[0].Faults && len(x.plan.Scratch) == 0 && len(x.undo) == 0 &&
		!slices.ContainsFunc(x.memories, func(m memory) bool { return x.needsProtection(&m) })
}

func (x *execution) startLaunch(ctx context.Context) (*engine.Job, error) {
	c, err := x.kernels[0].Begin(ctx)
	if err != nil {
		return nil, err
	}
	step := &x.plan.Steps[0]
	return x.pass(c, step).Bind(grid.Range(rangeOf(step)).Open(), nil).Start()
}
