// Package compiled runs the plans that package script compiles: those of scripts, of Eval and of the reductions.
package compiled

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unique"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/internal/trait"
)

// rowGroup is the work-items that keep a row in their registers, where there are enough of those.
const rowGroup = 1024

// DeviceOf describes an operation's device to the compiler.
func DeviceOf(op compute.Op) script.Device {
	d := script.Device{
		GPU: op.IsGPU(), Units: op.ComputeUnits, Group: op.GroupSize(), LargestGroup: op.GroupSize(), Double: op.Double,
		PTX: op.Traits.Has(trait.PTX), Simulated: op.Traits.Has(trait.Simulated), Memory: min(op.MemoryLimit(), op.MaxAlloc),
	}
	if op.Traits.Has(trait.ManyRegisters) && op.TakesTiles() && min(op.MaxGroupSize, op.MaxGroupSizes[0]) >= rowGroup {
		d.LargestGroup = rowGroup
	}
	return d
}

// An Execution is one run of a plan.
type Execution struct {
	Op       compute.Op
	Plan     *script.Plan
	Memories []Memory // the variables', of which some may be unused. The scratch memory follows while the steps run.
	Numbers  []any    // the values of the variables that are numbers, by their places

	late    []int            // the late numbers of a script.Flat
	kernels []*engine.Kernel // for each step
	whole   bool             // no step runs in pieces, so one that fails has written nothing
}

// A Memory is what a kernel gets one pointer to.
type Memory struct {
	compute.Array
	Name    string
	Written bool
	Pointer bool // it is one number, which may need converting

	kept     bool          // its contents must be sent although a step overwrites its variable
	overlaps bool          // it shares some of the host's memory with another, so the engine copies it
	copy     compute.Array // on the device, if the steps work on that
}

// Reset empties the execution for another run, and keeps the memory of its lists.
func (x *Execution) Reset() {
	clear(x.Memories)
	clear(x.Numbers)
	clear(x.kernels)
	x.Op, x.Plan, x.Memories, x.whole = compute.Op{}, nil, x.Memories[:0], false
}

func sourceOf(text unique.Handle[string]) (string, error) { return text.Value(), nil }

// Build gets all the kernels, so that none is refused after another has written.
func (x *Execution) Build() (err error) {
	x.kernels = slices.Grow(x.kernels[:0], len(x.Plan.Steps))[:len(x.Plan.Steps)]
	for i := range x.Plan.Steps {
		if step := &x.Plan.Steps[i]; step.Product == nil {
			x.kernels[i], err = compute.KernelFor(x.Op, x.Plan.Source, sourceOf, step.Kernel)
		} else {
			plan := x.product(step.Product)
			_, err = plan.Build(x.Op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// product plans a step's product. data has the memories of A, B and C, unless the plan is not to be computed.
func (x *Execution) product(p *script.Product, data ...compute.Array) matmul.Plan {
	var operands [3]compute.Matrix
	for i, m := range [...]script.Matrix{p.A, p.B, p.C} {
		if operands[i] = (compute.Matrix{Rows: m.Rows, Cols: m.Cols, Transposed: m.Transposed, Offset: m.Offset}); data != nil {
			operands[i].Data = data[i]
		}
	}
	return matmul.Product{Kind: p.Kind, A: operands[0], B: operands[1], C: operands[2], Alpha: 1}.Plan(x.Op.Device)
}

// A usage is how the steps use a memory.
type usage struct {
	steps         int
	needsContents bool // the first does
	writtenWhole  bool // one writes it that could not do so in pieces
}

func (x *Execution) usageOf(memory int) (u usage) {
	for i := len(x.Plan.Steps) - 1; i >= 0; i-- {
		step := &x.Plan.Steps[i]
		if at := slices.IndexFunc(step.Arrays, func(a script.Argument) bool { return a.Memory == memory }); at >= 0 {
			a := step.Arrays[at]
			u = usage{u.steps + 1, !a.Overwritten, u.writtenWhole || a.Written && a.PerGroup == 0}
		}
	}
	return u
}

// Travels reports whether a memory is copied for each launch that is given it.
func (x *Execution) Travels(m *Memory) bool {
	return !m.OnDevice() && m.Data.Elem != nil &&
		(!x.Op.Reaches(m.Array) || m.Data.Host.Size() > x.Op.MaxAlloc || m.overlaps || x.Op.Guarded())
}

// Bytes returns the device memory that the scratch memory takes, and that which the host's arrays take if they go whole.
func (x *Execution) Bytes() (scratch, host int) {
	for _, s := range x.Plan.Scratch {
		scratch += s.Len * compute.SizeOf(s.Kind)
	}
	workspace := 0
	for i := range x.Plan.Steps {
		if p := x.Plan.Steps[i].Product; p != nil {
			plan := x.product(p)
			workspace = max(workspace, plan.Room()*compute.SizeOf(p.Kind))
		}
	}
	for i := range x.Memories {
		if m := &x.Memories[i]; x.Travels(m) {
			host += m.Data.Host.Size()
		}
	}
	return scratch + workspace, host
}

// Run runs the steps, in an operation that has been admitted. The last may not have ended when it returns.
func (x *Execution) Run() error {
	variables := len(x.Memories)
	err := x.allocate()
	for i := 0; i < len(x.Plan.Steps) && err == nil; i++ {
		err = x.step(i)
	}
	clear(x.Memories[variables:])
	x.Memories = x.Memories[:variables]
	for i := 0; i < variables && err == nil; i++ {
		if m := &x.Memories[i]; m.Written && m.copy.OnDevice() {
			err = x.Op.Read(m.Data.Host, m.copy.Data)
		}
	}
	if errors.Is(err, oclrun.ErrOutOfMemory) {
		err = fmt.Errorf("%w (%s)", err, x.describeSizes())
	}
	return err
}

func (x *Execution) describeSizes() string {
	var sizes []string
	for i := range x.Memories {
		if m := &x.Memories[i]; x.Travels(m) {
			sizes = append(sizes, fmt.Sprintf("%s takes %d bytes", m.Name, m.Data.Host.Size()))
		}
	}
	scratch, _ := x.Bytes()
	return strings.Join(append(sizes, fmt.Sprintf("the scratch memory takes %d bytes", scratch)), ", ")
}

// allocate makes the scratch memory. If the device has room for everything, a host array that several steps use gets a copy
// there. If it has not, scratch memory that can be written in pieces is the host's.
func (x *Execution) allocate() (err error) {
	if len(x.Plan.Steps) < 2 && len(x.Plan.Scratch) == 0 {
		return nil
	}
	scratch, host := x.Bytes()
	room, variables := scratch+host <= min(x.Op.FreeMemory()*3/4, x.Op.MaxAlloc), 0
	for i := range x.Memories {
		m := &x.Memories[i]
		if variables += m.N; !room || !x.Travels(m) || m.Pointer {
			continue
		}
		u := x.usageOf(i)
		if u.steps < 2 {
			continue
		}
		if m.copy, err = x.Op.NewLike(m.Array); err == nil && u.needsContents {
			err = x.Op.Initialize(m.copy.Data, m.Data.Host)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range x.Plan.Scratch {
		a := compute.Array{Shape: compute.Shape{N: s.Len}, Kind: s.Kind}
		// Go ends the program if it has no memory, so the host gives no more than the variables have.
		if !room && s.Len <= variables && !x.usageOf(len(x.Memories)).writtenWhole {
			a.Data, _, err = operand.Of(reflect.MakeSlice(reflect.SliceOf(pack.GoType(s.Kind)), s.Len, s.Len).Interface(), true)
		} else {
			a, err = x.Op.NewArray(s.Kind, s.Len)
		}
		if err != nil {
			return err
		}
		x.Memories = append(x.Memories, Memory{Array: a})
	}
	return nil
}
