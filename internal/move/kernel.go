package move

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/gate"
)

// A Program owns a built program and the instances of its kernels.
type Program struct {
	device  *Device
	handle  cl.Program
	gate    gate.Gate
	kernels []*Kernel
}

// A Kernel is one kernel of a Program. A cl_kernel holds its arguments, so each launch borrows an instance of its own.
type Kernel struct {
	Prints bool // it may call printf; set before its first call

	program   *Program
	instances stock[*instance]
	cost      atomic.Int64
	explain   func(*Call) error
}

// Adopt makes the device own a program. The caller has entered the device.
func (d *Device) Adopt(handle cl.Program) *Program {
	p := &Program{device: d, handle: handle}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.programs[p] = struct{}{}
	return p
}

// AddKernel returns the kernel that the driver calls symbol. placeholder says that its one parameter is not the
// user's, and gets NULL. explain turns the failure of a call into what its caller is told. The program must not be in use yet.
func (p *Program) AddKernel(symbol string, placeholder bool, explain func(*Call) error) *Kernel {
	k := &Kernel{program: p, explain: explain}
	k.instances.init(maxLanes, func() (*instance, error) { return newInstance(p.handle, symbol, placeholder) })
	k.cost.Store(math.MaxInt32) // until it is known, two seconds
	p.kernels = append(p.kernels, k)
	return k
}

// Close releases the program once the calls under way have ended. The channel is closed then.
func (p *Program) Close() <-chan struct{} {
	return p.gate.Close(func() {
		for _, k := range p.kernels {
			for _, instance := range k.instances.idle {
				instance.kernel.Release()
			}
		}
		p.handle.Release()
		p.device.mu.Lock()
		defer p.device.mu.Unlock()
		delete(p.device.programs, p)
	})
}

// ErrProgramClosed is the ErrClosed of a program.
var ErrProgramClosed = fmt.Errorf("the program is %w", ErrClosed)

// Cost returns about how long the kernel's latest call took.
func (k *Kernel) Cost() time.Duration { return time.Duration(k.cost.Load()) }
