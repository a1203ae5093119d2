package move

import (
	"bytes"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
)

// An instance is a cl_kernel, with the arguments that it holds, so that a repeated call need not set them again.
type instance struct {
	kernel     cl.Kernel
	held       []heldArg
	generation uint64  // in which held is good
	shapes     []shape // in which it has been seen to run, the latest last
}

// A shape is what PoCL compiles a kernel for.
type shape struct {
	group        [3]int
	offset, wide bool
}

const maxShapes = 32

func shapeOf(r *grid.Launch) shape {
	return shape{r.Group, r.Offset != [3]int{}, max(r.Size[0], r.Size[1], r.Size[2]) >= math.MaxUint16}
}

func (in *instance) hasRun(r *grid.Launch) bool { return slices.Contains(in.shapes, shapeOf(r)) }

func (in *instance) noteRun(r *grid.Launch) {
	in.shapes = append(in.shapes[len(in.shapes)/maxShapes:], shapeOf(r))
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
