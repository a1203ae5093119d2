package compute

import "github.com/oclrun/oclrun/internal/engine"

// A Program is a small value that holds all that the text of some kernels depends on. The runtime finds the kernels by that
// value, and so asks for the text only once.
type Program interface {
	comparable
	Text() string
}

// KernelOf returns the named kernel of a program. It is [KernelFor] as a step of a pipeline.
func KernelOf[P Program](p *Pipeline, program P, name string) (k *engine.Kernel) {
	if p.Err == nil {
		k, p.Err = KernelFor(p.Op, program, textOf[P], name)
	}
	return k
}

func textOf[P Program](program P) (string, error) { return program.Text(), nil }
