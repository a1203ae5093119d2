package match

import (
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
)

// A Call is a launch with its checked arguments. It is built by Reset, an Add for each argument, and Finish. After that it
// does not change, and the layers below only read it.
type Call struct {
	Args   []Arg
	Launch grid.Launch

	split     bool // an argument is Split
	ambiguous int  // if not 0, one more than the index of an argument that could be divided in two ways

	signature *Signature
	given     int        // arguments, surplus ones too
	err       error      // the first refusal
	values    []byte     // the by-value arguments
	integer   int64      // AddInt's, which reflection can reach here without allocating
	resolved  resolution // that Launch is the result of
}

// A resolution is all that the launch of a call depends on, unless it has local arguments or a stride that is an
// argument. Calls are reused, usually for the same.
type resolution struct {
	signature *Signature
	request   grid.Request
}

// A Kind is a class of argument.
type Kind uint8

// The kinds of argument.
const (
	Null     Kind = iota
	Value         // Bytes
	Local         // LocalBytes of local memory
	Host          // Array, in the host's memory, converted by Plan
	Resident      // Array, in a Buffer, laid out by Plan
	Alias         // the same memory as argument Same
	Picture       // Image, with its pixels in Array
	Sampling      // Sampler
)

// An Arg is an argument that has been checked against its parameter.
type Arg struct {
	Kind  Kind
	Index int
	Got   reflect.Type // what the caller passed, for messages

	Bytes      []byte
	LocalBytes int
	Array      operand.Array
	Plan       *pack.Plan
	Size       int // bytes of Array on the device
	Same       int
	Image      *Image
	Sampler    Sampler

	Direction arg.Direction
	Receive   bool // it is read back
	Private   bool // the kernel must get a copy
	Constant  bool // it is in the constant address space
	Elem      int  // bytes in an element of the parameter
	Align     int  // that the kernel may assume

	// In a piece of a call, an argument may be a share: Size bytes of Array, after Before of them.
	IsShare bool
	Before  int
	Reach   int // if not 0, the bytes that guard mode watches on each side

	local          arg.Local
	asBytes, split bool
	groupBytes     int // of a Split argument, those that a work-group has
}

// Sent reports whether the kernel sees the argument's contents, and not zeros or what happens to be there.
func (a *Arg) Sent() bool { return a.Direction < arg.Out }

// Data returns the memory of a Host or Picture argument.
func (a *Arg) Data() pack.Data {
	data := pack.Data{View: a.Array.Host, Plan: a.Plan}
	if a.IsShare {
		data.Share = pack.Share{First: a.Before / a.Plan.DevSize, Units: a.Size / a.Plan.DevSize}
	}
	return data
}

// An Image describes the device's side of an image argument.
type Image struct {
	Type   cl.ImageType
	Flags  cl.MemFlags
	Format cl.ImageFormat
	Size   [3]int
	// Stored, if not nil, must be called once the argument's Array holds the kernel's result. It draws that copy into the
	// caller's image.
	Stored func() error

	original pack.View // the memory that Stored writes to, as far as is known
}

// A Sampler is the value of a sampler argument.
type Sampler struct {
	Normalized, Linear bool
	Addressing         cl.Addressing
}

// Reset empties c, and makes it a call of s. With nil, c lets go of its arguments.
func (c *Call) Reset(s *Signature) {
	clear(c.Args)
	c.Args, c.signature, c.given, c.err, c.values = c.Args[:0], s, 0, nil, c.values[:0]
	c.split, c.ambiguous = false, 0
}

// next returns the next argument, blank, with its parameter. It returns nil if there is none, or one has been refused.
func (c *Call) next() (*Arg, *param) {
	if c.given++; c.err != nil || c.given > len(c.signature.params) {
		return nil, nil
	}
	c.Args = slices.Grow(c.Args, 1)[:c.given] // Reset has cleared it
	c.Args[c.given-1].Index = c.given - 1
	return &c.Args[c.given-1], &c.signature.params[c.given-1]
}

// Add gives the next parameter any value that oclrun.Run takes.
func (c *Call) Add(value any) {
	if a, p := c.next(); a != nil {
		c.err = arg.Blame(a.Index, p.bind(c, a, value))
	}
}

// AddArray gives the next parameter, a pointer, an array.
func (c *Call) AddArray(array operand.Array, direction arg.Direction) {
	if a, p := c.next(); a != nil {
		a.Direction, a.Receive = direction, p.Writable && direction != arg.In
		c.err = arg.Blame(a.Index, p.bindArray(a, array))
	}
}

// AddInt gives the next parameter, a scalar, an integer.
func (c *Call) AddInt(n int) {
	if a, p := c.next(); a != nil {
		c.integer, a.Kind, a.Bytes = int64(n), Value, c.room(p.Type.Size)
		c.err = arg.Blame(a.Index, pack.Value(a.Bytes, p.Type, reflect.ValueOf(&c.integer).Elem()))
	}
}

// room returns size zeroed bytes, for a by-value argument.
func (c *Call) room(size int) []byte {
	start := len(c.values)
	c.values = append(c.values, make([]byte, size)...) // earlier arguments keep the old array, if this outgrows it
	return c.values[start:]
}

// Finish gives the call its range, and returns the reason to refuse it, if there is one.
func (c *Call) Finish(request grid.Request) error {
	s := c.signature
	if err := request.Check(); err != nil {
		return err
	}
	if n := len(s.params); c.given < n {
		return arg.Errorf(c.given, "it has no argument: the kernel has %d parameters, and the call gives %d", n, c.given)
	} else if c.given > n {
		return arg.Errorf(n, "the kernel has %d parameters, and the call gives %d arguments; pass one for each", n, c.given)
	}
	if c.err != nil {
		return c.err
	}
	hasLocal := false
	for i := range c.Args {
		a := &c.Args[i]
		if hasLocal = hasLocal || a.Kind == Local; a.Receive && a.Size == 0 && request.Size.Count() > 0 {
			return arg.Errorf(i, "it is empty, and the kernel may write to it; give it its length, pass nil for NULL, or wrap it in ocl.In")
		}
	}
	if err := s.separate(c.Args); err != nil {
		return err
	}
	if err := c.resolve(request, hasLocal); err != nil || !c.split {
		return err
	}
	return c.divide(request)
}

// resolve sets the launch, unless it is what the Call had before.
func (c *Call) resolve(request grid.Request, hasLocal bool) error {
	s := c.signature
	if c.resolved.signature == s && c.resolved.request == request {
		return nil
	}
	c.resolved.signature = nil
	err := s.resolve(c, request)
	if err == nil && !hasLocal && !s.kernel.Groups.UsesArguments() {
		c.resolved = resolution{s, request}
	}
	return err
}

// Validate returns the error that converting the arguments would.
func (c *Call) Validate() error {
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == Host && a.Sent() && a.Plan.SendChecks {
			data := a.Data()
			if err := data.Validate(); err != nil {
				return arg.Blame(i, err)
			}
		}
	}
	return nil
}

var seed = maphash.MakeSeed()

// Hash returns a hash of the range and the by-value arguments. It is never 0.
func (c *Call) Hash() uint64 {
	return (maphash.Bytes(seed, c.values) ^ maphash.Comparable(seed, c.Launch)) | 1
}
