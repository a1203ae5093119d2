package oclrun

import (
	"slices"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/spec"
)

// A Kernel is a built kernel, ready for Run. Any number of goroutines may run it at once.
type Kernel engine.Kernel

func (k *Kernel) inner() *engine.Kernel { return (*engine.Kernel)(k) }

func (k *Kernel) isZero() bool { return k.inner().Info() == nil }

// Name returns the kernel's name.
func (k *Kernel) Name() string {
	if k.isZero() {
		return ""
	}
	return k.inner().Info().Name
}

// Params describes the kernel's parameters, with their types as the device's compiler lays them out. The result is
// the caller's own copy.
func (k *Kernel) Params() []spec.Param {
	if k.isZero() {
		return nil
	}
	copies := map[*spec.Type]*spec.Type{}
	params := make([]spec.Param, len(k.inner().Info().Params))
	for i, p := range k.inner().Info().Params {
		params[i] = p.Param
		params[i].Type = copyType(p.Type, copies)
	}
	return params
}

func copyType(t *spec.Type, copies map[*spec.Type]*spec.Type) *spec.Type {
	if t == nil || copies[t] != nil {
		return copies[t]
	}
	c := *t
	c.Elem, c.Members = copyType(t.Elem, copies), slices.Clone(t.Members)
	for i, m := range c.Members {
		c.Members[i].Type = copyType(m.Type, copies)
	}
	copies[t] = &c
	return &c
}

// Runtime returns the runtime that built the kernel.
func (k *Kernel) Runtime() *Runtime {
	if k.isZero() {
		return nil
	}
	return (*Runtime)(k.inner().Program().Runtime())
}

// Precision returns the precision that the kernel was built with: Single or Double.
func (k *Kernel) Precision() Precision {
	if k.isZero() {
		return 0
	}
	return precisionOf(k.inner().Program().Double())
}

// Warnings returns what the compiler had to say about the kernel's source.
func (k *Kernel) Warnings() string {
	if k.isZero() {
		return ""
	}
	return k.inner().Program().Warnings()
}
