package oclrun

import (
	"context"
	"reflect"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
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
	return RunContext(context.Background(), kernel, size, args...)
}

// RunContext is Run for a call that is dropped if ctx ends before its launch. It then returns ctx's error at once, and has
// changed nothing. A launch cannot be stopped, so after that RunContext waits for it, and returns its result.
// A call with arguments in [ocl.Split] stops between pieces, with an error that wraps ctx's and says how far it got.
func RunContext[K Code, S Size](ctx context.Context, kernel K, size S, args ...any) error {
	c, err := begin(ctx, kernel)
	if err != nil {
		return err
	}
	return c.Bind(requestOf(size), args).Run()
}

// Spread is RunContext on several devices at once. kernels has one kernel, built on each of their runtimes. The arguments in
// [ocl.Split] go to the devices in pieces, as fast as each takes them, and the others go once to each. A Buffer belongs to one
// runtime, and so cannot be spread.
//
// If a device fails, the error names it, and the others stop after the pieces that they have launched.
func Spread[S Size](ctx context.Context, kernels []*Kernel, size S, args ...any) error {
	inner := make([]*engine.Kernel, len(kernels))
	for i, k := range kernels {
		inner[i] = k.inner()
	}
	return engine.Spread(ctx, inner, requestOf(size), args)
}

// begin looks a kernel up, and returns a call of it that has no arguments yet.
func begin[K Code](ctx context.Context, kernel K) (*engine.Call, error) {
	source, isSource := any(&kernel).(*string) // by pointer, or the string would be copied to the heap
	if !isSource {
		return (*any(&kernel).(**Kernel)).inner().Begin(ctx)
	}
	rt, err := Default()
	if err != nil {
		return nil, err
	}
	return rt.inner().Begin(ctx, *source)
}

func requestOf[S Size](size S) grid.Request {
	if n, ok := any(size).(int); ok {
		return grid.Request{Size: grid.ExtentOf(n)}
	}
	return grid.Range(any(size).(ocl.Range)).Open()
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
		out, err = newBuffer[T](rt, size, plan, nil)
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
	c, err := begin(context.Background(), kernel)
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
	plan, err := c.PlanOutput(match.Output{Elem: elem, Len: size, Ranged: ranged, Others: len(args)})
	if err == nil {
		out, err = allocate((*Runtime)(c.Runtime()), plan)
	}
	if err != nil {
		return c.End(err)
	}
	if _, resident := out.(AnyBuffer); !resident {
		out = ocl.Out(out) // there is no need to send zeros
	}
	return c.Bind(request, append([]any{out, size}, args...)).Run()
}
