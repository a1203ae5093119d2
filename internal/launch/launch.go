// Package launch owns built programs, and puts a bound call of one of their kernels on a queue.
package launch

import (
	"fmt"
	"math"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/freelist"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/match"
)

// A Program owns a built program and the instances of its kernels.
type Program struct {
	Kernels []Kernel // in the order of the build's

	handle   cl.Program
	gate     gate.Gate
	released func(*Program)
}

// A Kernel is one kernel of a Program. A cl_kernel holds its arguments, so each launch borrows an instance of its own.
type Kernel struct{ instances *freelist.List[*instance] }

// NewProgram takes over a build's handle. released is called once that has been released.
func NewProgram(built *build.Program, released func(*Program)) *Program {
	p := &Program{handle: built.Handle, released: released}
	for i := range built.Kernels {
		create := func() (*instance, error) { return newInstance(p.handle, &built.Kernels[i]) }
		p.Kernels = append(p.Kernels, Kernel{freelist.New(math.MaxInt, create)})
	}
	return p
}

// ErrProgramClosed is the gate.ErrClosed of a program.
var ErrProgramClosed = fmt.Errorf("the program is %w", gate.ErrClosed)

// Enter keeps the program open until Leave.
func (p *Program) Enter() error {
	if !p.gate.Enter() {
		return ErrProgramClosed
	}
	return nil
}

// HasGlobals reports whether the program has variables that last from one launch to the next.
func (p *Program) HasGlobals() bool { return p.handle.HasGlobals() }

// Leave ends an Enter.
func (p *Program) Leave() { p.gate.Leave() }

// Close releases the program once the calls under way have ended. The channel is closed then.
func (p *Program) Close() <-chan struct{} {
	return p.gate.Close(func() {
		for _, k := range p.Kernels {
			k.instances.Release(func(in *instance) { in.kernel.Release() })
		}
		p.handle.Release()
		p.released(p)
	})
}

// Enqueue launches a call. refs has what the kernel gets for each pointer, image and sampler.
func (k Kernel) Enqueue(q *cl.Queue, call *match.Call, refs []cl.Ref) error {
	in, err := k.instances.Get()
	if err != nil {
		return err
	}
	defer k.instances.Put(in)
	if err := in.set(call.Args, refs); err != nil {
		return err
	}
	r := &call.Launch
	if err := q.Launch(in.kernel, r.Dims, r.Offset, r.Size, r.Group); err != nil || r.Rest == 0 {
		return err
	}
	return q.Launch(in.kernel, 1, [3]int{r.RestOffset}, [3]int{r.Rest, 1, 1}, [3]int{1, 1, 1})
}
