package match

import (
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/spec"
)

// An Output is what oclrun.Call knows before it allocates a kernel's first argument.
type Output struct {
	Elem   reflect.Type
	Len    int
	Ranged bool // the caller has given the range
	Others int  // arguments that the caller has given
}

// Output checks that the kernel follows the convention of R's oclRun, and returns how the elements serve as its output.
func (s *Signature) Output(out Output) (*pack.Plan, error) {
	const convention = "Call is for kernels that begin (global T *output, int count); use Run for any other"
	switch params := s.params; {
	case len(params) < 1 || params[0].Space != spec.Global || !params[0].Writable:
		return nil, arg.Errorf(0, convention)
	case len(params) < 2 || params[1].Space != spec.Private || !params[1].Type.Kind.IsInteger():
		return nil, arg.Errorf(1, convention)
	case out.Others != len(params)-2:
		return nil, arg.Errorf(min(out.Others+2, len(params)), "Call passes the output and the count itself, which leaves %d "+
			"parameters, and it was given %d arguments; to pass them all yourself, use Run", len(params)-2, out.Others)
	case out.Len < 0:
		return nil, fmt.Errorf("the size %d is negative", out.Len)
	}
	plan, err := s.params[0].plan(out.Elem)
	switch t := s.params[0].Type; {
	case err != nil:
	case plan.Narrow != nil:
		err = fmt.Errorf("%w; use Call[%s]", plan.Narrow, t.GoType())
	case plan.Group > 1 && !out.Ranged:
		err = fmt.Errorf("%d work-items would each write a %v into room for one number; use Call[%s], or give the range", out.Len, t, t.GoType())
	}
	if err != nil {
		return nil, &arg.Error{Index: 0, Got: reflect.SliceOf(out.Elem), Err: err}
	}
	if bytes, most := plan.Size(out.Len, out.Elem), s.device.MaxAlloc; bytes > most {
		return nil, fmt.Errorf("%w: the output takes %d bytes, and the device allows %d in one buffer", pool.ErrOutOfMemory, bytes, most)
	}
	return plan, nil
}
