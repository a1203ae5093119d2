package move

import (
	"bytes"

	"github.com/oclrun/oclrun/internal/cl"
)

// An instance is a cl_kernel, with the arguments that it holds, so that a repeated call need not set them again.
type instance struct {
	kernel     cl.Kernel
	held       []heldArg
	generation uint64 // in which held is good
}

type heldArg struct {
	word  uintptr // a handle, or a size of local memory
	bytes []byte
}

func newInstance(p cl.Program, symbol string, placeholder bool) (*instance, error) {
	kernel, err := p.NewKernel(symbol)
	if err == nil && placeholder {
		if err = kernel.SetHandle(0, 0); err != nil {
			kernel.Release()
		}
	}
	return &instance{kernel: kernel}, err
}

// set gives the kernel an argument for every parameter.
func (in *instance) set(args []Arg) (err error) {
	generation := cl.Generation()
	known := len(in.held) == len(args) && in.generation == generation
	for len(in.held) < len(args) {
		in.held = append(in.held, heldArg{})
	}
	in.generation = generation
	for i := range args {
		a, held := &args[i], &in.held[i]
		word := uintptr(a.mem) | uintptr(a.smp) | uintptr(a.LocalBytes) // at most one is set
		if a.Kind == Alias {
			word = uintptr(args[a.Same].mem)
		}
		switch {
		case known && held.word == word && bytes.Equal(held.bytes, a.Bytes):
			continue
		case a.Kind == Value:
			err = in.kernel.SetBytes(i, a.Bytes)
		case a.Kind == Local:
			err = in.kernel.SetLocal(i, a.LocalBytes)
		default:
			err = in.kernel.SetHandle(i, word)
		}
		if err != nil {
			in.held = nil
			return err
		}
		held.word, held.bytes = word, append(held.bytes[:0], a.Bytes...)
	}
	return nil
}
