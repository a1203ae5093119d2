package launch

import (
	"bytes"
	"errors"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/match"
)

// An instance is a cl_kernel, with the arguments that it holds. Not to set those again saves a tenth of a chain of short
// launches on NVIDIA's driver.
type instance struct {
	kernel cl.Kernel
	held   []heldArg
}

type heldArg struct {
	known bool
	ref   cl.Ref
	local int
	bytes []byte
}

func newInstance(p cl.Program, info *build.Kernel) (*instance, error) {
	kernel, err := p.NewKernel(info.Symbol)
	if err == nil && info.Placeholder {
		if err = kernel.SetBytes(0, make([]byte, 4)); err != nil {
			kernel.Release()
		}
	}
	return &instance{kernel, make([]heldArg, len(info.Params))}, err
}

// set gives the kernel an argument for every parameter.
func (in *instance) set(args []match.Arg, refs []cl.Ref) (err error) {
	for i := range args {
		a, held := &args[i], &in.held[i]
		switch {
		case held.known && held.ref == refs[i] && held.local == a.LocalBytes && bytes.Equal(held.bytes, a.Bytes):
			continue
		case a.Kind == match.Value:
			err = in.kernel.SetBytes(i, a.Bytes)
		case a.Kind == match.Local:
			err = in.kernel.SetLocal(i, a.LocalBytes)
		default:
			if err = in.kernel.SetRef(i, refs[i]); a.Kind == match.Null && errors.Is(err, cl.InvalidMemObject) { // as clvk says
				err = arg.Errorf(i, "this driver takes no NULL pointer; pass a slice of one element, and tell the kernel by another "+
					"argument not to use it")
			}
		}
		if *held = (heldArg{err == nil, refs[i], a.LocalBytes, append(held.bytes[:0], a.Bytes...)}); err != nil {
			return err
		}
	}
	return nil
}
