package move

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/order"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
)

// A Call is one launch with its checked arguments. It keeps the device and the program open until Free.
type Call struct {
	Kernel *Kernel
	Args   []Arg
	Launch grid.Launch
	Turns  []order.Turn // at the Buffers among the arguments
	Job    bool         // nobody waits for it, so its failure is left on its Buffers
	Phases *Phases      // if not nil, the call is timed
	Err    error        // a failure, not yet explained

	// Light says that the call needs no memory of its own but BundleBytes, and so may share a batch. Route sets both.
	Light       bool
	BundleBytes int

	moving []*Arg // those that need more than to be handed to the kernel; Route lists them
	values []byte // the by-value arguments
	blocks []pool.Block
}

// Phases are the times of a call's parts.
type Phases struct{ Upload, Kernel, Download time.Duration }

// A Kind is a class of argument.
type Kind uint8

// The kinds of argument.
const (
	Null     Kind = iota
	Value         // Bytes
	Local         // LocalBytes of local memory
	Host          // Data
	Resident      // Buffer, laid out by Data.Plan
	Alias         // the same memory as argument Same
	Picture       // Image, with its pixels in Data
	Sampling      // Sampler
)

// An Arg is an argument that has been checked against its parameter.
type Arg struct {
	Kind  Kind
	Index int
	Got   reflect.Type // what the caller passed, for messages

	Bytes      []byte
	LocalSpec  arg.Local
	LocalBytes int
	Data       pack.Data
	Buffer     *Buffer
	Same       int
	Image      *Image
	Sampler    Sampler

	Marker   arg.Direction
	Receive  bool // it is read back
	Private  bool // the kernel must get a copy
	Constant bool // it is in the constant address space
	Elem     int  // bytes in an element of the parameter
	Align    int  // that the kernel may assume

	placement
}

// sent reports whether the kernel sees the argument's contents, and not zeros or what happens to be there.
func (a *Arg) sent() bool { return a.Marker < arg.Out }

type path uint8

const (
	unplaced path = iota
	shared
	bundled
	borrowed // in a block from the pool: staged or copied
	inPlace  // a Buffer's own memory
)

// A placement is where an argument is on the device.
type placement struct {
	path   path
	size   int
	base   cl.Mem // the data is at offset in base
	offset int
	margin int        // guarded bytes on each side
	mem    cl.Mem     // what the kernel is given
	owned  bool       // mem is released when the call ends
	part   *part      // that mem is
	pinned *Pinned    // that holds the host's data
	smp    cl.Sampler // of a Sampling argument
}

var calls = sync.Pool{New: func() any { return new(Call) }}

// NewCall returns a call of k with n blank arguments.
func (k *Kernel) NewCall(n int) (*Call, error) {
	if err := k.program.device.Enter(); err != nil {
		return nil, err
	}
	if !k.program.gate.Enter() {
		k.program.device.Leave()
		return nil, ErrProgramClosed
	}
	c := calls.Get().(*Call)
	c.Kernel, c.Args = k, slices.Grow(c.Args, n)[:n]
	return c, nil
}

// Room returns size zeroed bytes, for a by-value argument.
func (c *Call) Room(size int) []byte {
	start := len(c.values)
	c.values = append(c.values, make([]byte, size)...) // earlier arguments keep the old array, if this outgrows it
	return c.values[start:]
}

// Free ends the call, and returns its failure as explained.
func (c *Call) Free() error {
	err, program := c.failure(), c.Kernel.program
	for i := range c.Args {
		if pinned := c.Args[i].pinned; pinned != nil {
			pinned.gate.Leave()
		}
	}
	clear(c.Args)
	clear(c.Turns)
	*c = Call{Args: c.Args[:0], Turns: c.Turns[:0], moving: c.moving[:0], values: c.values[:0], blocks: c.blocks[:0]}
	calls.Put(c)
	program.gate.Leave()
	program.device.Leave()
	return err
}

func (c *Call) failure() error {
	if c.Err == nil {
		return nil
	}
	return c.Kernel.explain(c)
}

// Validate returns the error that converting the arguments would.
func (c *Call) Validate() error {
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == Host && a.sent() {
			if err := a.Data.Validate(); err != nil {
				return arg.Blame(i, err)
			}
		}
	}
	return nil
}

// Admit gives the call its place in line at its Buffers, and keeps the pinned memory that it uses from being freed.
func (d *Device) Admit(c *Call) {
	c.Turns = c.Turns[:0]
	for i := range c.Args {
		switch a := &c.Args[i]; {
		case a.Kind == Resident:
			c.Turns = order.Add(c.Turns, &a.Buffer.storage.turns, c.Job || a.Receive || a.needsRelayout())
		case (a.Kind == Host || a.Kind == Picture) && a.pinned == nil:
			a.pinned = enterPinned(a.Data.View)
		}
	}
	d.Line.Admit(c.Turns)
}

// Await waits for the turn of a call that is no job.
func (d *Device) Await(c *Call) {
	for d.Line.Await(c.Turns); !c.turnsSuffice(); d.Line.Await(c.Turns) {
		d.Line.Finish(c.Turns)
		d.Admit(c)
	}
}

// turnsSuffice is false if, while the call waited to read a Buffer, another laid the Buffer out anew.
func (c *Call) turnsSuffice() bool {
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == Resident && a.needsRelayout() &&
			slices.ContainsFunc(c.Turns, func(t order.Turn) bool { return t.Resource == &a.Buffer.storage.turns && !t.Exclusive }) {
			return false
		}
	}
	return true
}

func (a *Arg) needsRelayout() bool { return a.Data.Plan.Layout != a.Buffer.Plan().Layout }
