package engine

import (
	"errors"
	"reflect"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/memory"
)

// A Refusal says which argument of which kernel cannot be passed. It converts to oclrun.ArgError.
type Refusal struct {
	Kernel, Param string
	Index         int
	Decl, Got     string
	Err           error
}

func (r *Refusal) Error() string { return r.Err.Error() }

// explain returns the failure of a call of k, whose arguments were these, as its caller is told.
func (k *Kernel) explain(args []match.Arg, err error) error {
	wrap, doing := k.program.runtime.config.Wrap, "kernel "+k.info.Name
	var refused *arg.Error
	if !errors.As(err, &refused) || isDriverError(err) {
		return wrap(doing, memory.Classify(err))
	}
	r := &Refusal{Kernel: k.info.Name, Index: refused.Index, Err: refused.Err}
	if r.Index < len(k.info.Params) {
		p := k.info.Params[r.Index]
		r.Param, r.Decl = p.Name, p.String()
		if resolved := p.Type.String(); resolved != p.Type.Name {
			r.Decl += ", where " + p.Type.Name + " is " + resolved
		}
	}
	got := refused.Got
	if r.Index < len(args) {
		got = args[r.Index].Got
	}
	if got == reflect.TypeFor[arg.Raw]() {
		r.Got = "ocl.Raw"
	} else if got != nil {
		r.Got = got.String()
	}
	return wrap(doing, r)
}

func isDriverError(err error) bool { return errors.As(err, new(cl.Status)) }
