package compute

import (
	"math"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// An Op is one call of an exported function. It checks its operands, is admitted, and then launches its kernels.
type Op struct {
	*engine.Operation
	Device
}

// AdmitWhole waits for the operation's turn. Its launches get the operands whole, and it takes so many bytes of scratch memory.
func (op Op) AdmitWhole(scratch int) error { return op.Admit(op.Copies(math.MaxInt) + scratch) }

// NewArray returns n undefined elements of a kind, on the device.
func (op Op) NewArray(kind spec.Kind, n int) (Array, error) {
	plan, err := pack.Native(pack.GoType(kind))
	if err != nil {
		return Array{}, err
	}
	data, err := op.Scratch(pack.GoType(kind), n, plan)
	return Array{Shape{N: n}, kind, data}, err
}

// NewLike returns scratch memory that can be copied to and from a.
func (op Op) NewLike(a Array) (Array, error) {
	if a.Data.Elem == nil {
		return op.NewArray(a.Kind, a.N)
	}
	plan, err := pack.Native(a.Data.Elem)
	if err != nil {
		return Array{}, err
	} else if a.OnDevice() {
		plan = a.Data.Storage.Plan()
	}
	data, err := op.Scratch(a.Data.Elem, a.N, plan)
	return Array{Shape{N: a.N}, a.Kind, data}, err
}
