package oclrun

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// Code is what can be run: a source with exactly one kernel, which the default runtime builds once, or a built kernel.
type Code interface{ string | *Kernel }

// Size is the work-items to run a kernel on: a number of them, or a range.
type Size interface{ int | ocl.Range }

// Run runs a kernel with one argument for each parameter, and returns when its results are in them.
//
// A scalar, vector or struct parameter takes a Go value. A global or constant pointer takes a slice, a Go pointer, a
// Buffer, a gonum vector or matrix, or nil; it is read back unless it is const or wrapped in [ocl.In]. A local pointer
// takes an [ocl.LocalSpec], an image an image.Image or an [ocl.Image], and a sampler an [ocl.Sampler].
//
// Values are converted where that keeps their meaning. Otherwise the error is an [*ArgError], and the arguments are unchanged.
func Run[K Code, S Size](kernel K, size S, args ...any) error {
	k, c, err := prepare(kernel, size, args)
	if c == nil {
		return err
	}
	return k.program.runtime.scheduler.Run(c)
}

// prepare checks a call and returns it ready to run. It returns no call if there is an error or the range is empty.
func prepare[K Code, S Size](kernel K, size S, args []any) (*Kernel, *move.Call, error) {
	k, c, err := begin(kernel)
	if err != nil {
		return nil, nil, err
	}
	c, err = k.bind(c, requestOf(size), args)
	return k, c, err
}

// begin looks a kernel up, and returns a call of it that has no arguments yet.
func begin[K Code](kernel K) (*Kernel, *move.Call, error) {
	source, isSource := any(&kernel).(*string) // by pointer, or the string would be copied to the heap
	for {
		var k *Kernel
		if isSource {
			var err error
			if k, err = onlyKernel(*source); err != nil {
				return nil, nil, err
			}
		} else if k = *any(&kernel).(**Kernel); k.isZero() {
			return nil, nil, errors.New("oclrun: the Kernel is nil or the zero value; get one from Runtime.Kernel or Program.Kernel")
		}
		c, err := k.handle.NewCall(len(k.info.Params))
		runtime.KeepAlive(k) // or the collector could close the program first
		if err == nil {
			return k, c, nil
		}
		if !isSource || !errors.Is(err, move.ErrProgramClosed) { // which means that it has just left the cache
			return nil, nil, explain(k.info, nil, err)
		}
	}
}

func onlyKernel(source string) (*Kernel, error) {
	rt, err := Default()
	if err != nil {
		return nil, err
	}
	p, err := rt.cached(source, false)
	if err != nil {
		return nil, err
	}
	return p.Kernel("")
}

func requestOf[S Size](size S) grid.Request {
	if n, ok := any(size).(int); ok {
		return grid.Request{Size: grid.ExtentOf(n)}
	}
	return grid.Range(any(size).(ocl.Range)).Open()
}

// bind gives c its range and arguments. If that fails or the range is empty, it frees c and returns no call.
func (k *Kernel) bind(c *move.Call, request grid.Request, args []any) (*move.Call, error) {
	if c.Err = request.Check(); c.Err != nil {
		return nil, c.Free()
	}
	empty := request.Size.Count() == 0
	if c.Err = k.signature.Bind(c, args, empty); c.Err == nil {
		c.Err = k.resolve(c, request)
	}
	if c.Err == nil && empty {
		c.Err = c.Validate()
	}
	if c.Err != nil || empty {
		return nil, c.Free()
	}
	return c, nil
}

// Call runs a kernel that follows the convention of R's oclRun, and returns its output. Parameter 0 is the output, a
// writable pointer that a []T fits, which is allocated here with size elements. Parameter 1, an integer, receives size.
// args are for the other parameters. The range is size, unless the last of args is an [ocl.Range].
func Call[T any, K Code](kernel K, size int, args ...any) ([]T, error) {
	var out []T
	err := callWith(kernel, reflect.TypeFor[T](), size, args, func(*Runtime, *pack.Plan) (any, error) {
		out = make([]T, size)
		return out, nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// CallBuffer is Call with the output left on the device, stored as parameter 0's type.
func CallBuffer[T any, K Code](kernel K, size int, args ...any) (*Buffer[T], error) {
	var out *Buffer[T]
	err := callWith(kernel, reflect.TypeFor[T](), size, args, func(rt *Runtime, plan *pack.Plan) (_ any, err error) {
		out, err = newBuffer[T](rt, size, plan, (*move.Buffer).Zero)
		return out, err
	})
	if err != nil {
		_ = out.Close() // which could only repeat the call's failure
		return nil, err
	}
	return out, nil
}

// callWith runs a kernel by R's convention. allocate returns the output, zeroed.
func callWith[K Code](kernel K, elem reflect.Type, size int, args []any, allocate func(*Runtime, *pack.Plan) (any, error)) error {
	k, c, err := begin(kernel)
	if err != nil {
		return err
	}
	request, ranged := requestOf(size), false
	if last := len(args) - 1; last >= 0 {
		if r, ok := args[last].(ocl.Range); ok {
			request, ranged, args = requestOf(r), true, args[:last]
		}
	}
	var out any
	plan, err := k.outputPlan(c, elem, size, ranged, len(args))
	if err == nil {
		out, err = allocate(k.program.runtime, plan)
	}
	if c.Err = err; err != nil {
		return c.Free()
	}
	if _, resident := out.(AnyBuffer); !resident {
		out = ocl.Out(out) // there is no need to send zeros
	}
	if c, err = k.bind(c, request, append([]any{out, size}, args...)); c == nil {
		return err
	}
	return k.program.runtime.scheduler.Run(c)
}

// outputPlan checks that k follows R's convention, and returns how size elements serve as its output.
func (k *Kernel) outputPlan(c *move.Call, elem reflect.Type, size int, ranged bool, others int) (*pack.Plan, error) {
	const convention = "Call is for kernels that begin (global T *output, int count); use Run for any other"
	switch params := k.info.Params; {
	case len(params) < 1 || params[0].Space != spec.Global || !params[0].Writable:
		return nil, arg.Errorf(0, convention)
	case len(params) < 2 || params[1].Space != spec.Private || !params[1].Type.Kind.IsInteger():
		return nil, arg.Errorf(1, convention)
	case others != len(params)-2:
		return nil, arg.Errorf(min(others+2, len(params)), "Call passes the output and the count itself, which leaves %d "+
			"parameters, and it was given %d arguments; to pass them all yourself, use Run", len(params)-2, others)
	case size < 0:
		return nil, fmt.Errorf("the size %d is negative", size)
	}
	c.Args[0].Got = reflect.SliceOf(elem)
	plan, err := k.signature.Plan(0, elem)
	if err != nil {
		return nil, arg.Blame(0, err)
	}
	t := k.info.Params[0].Type
	if plan.Narrow != nil {
		return nil, arg.Errorf(0, "%v; use Call[%s]", plan.Narrow, t.GoType())
	}
	if plan.Group > 1 && !ranged {
		return nil, arg.Errorf(0, "%d work-items would each write a %v into room for one number; use Call[%s], or give the range",
			size, t, t.GoType())
	}
	if bytes, most := plan.Size(size, elem), int(k.program.runtime.info.MaxAlloc); bytes > most {
		return nil, fmt.Errorf("%w: the output takes %d bytes, and the device allows %d in one buffer", ErrOutOfMemory, bytes, most)
	}
	return plan, nil
}
