package build

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trait"
)

func recursionError(function string) *Error {
	return &Error{Log: "error: the function " + function + " is recursive, which OpenCL C forbids and this driver cannot run; " +
		"write it as a loop, with an array for a stack if need be"}
}

// recursiveFunction names a recursive function that some kernel leads to, or returns "".
func (b *builder) recursiveFunction() string {
	var anyOne, deep string
	recursions := b.prober.Declarations.Recursions()
	for _, name := range slices.Sorted(maps.Keys(recursions)) {
		anyOne, deep = cmp.Or(anyOne, recursions[name].Any), cmp.Or(deep, recursions[name].Deep)
	}
	return cmp.Or(deep, anyOne)
}

// checkRecursion keeps a recursive source from a compiler that would crash on it.
func (b *builder) checkRecursion() error {
	if !b.traits.Has(trait.CrashesOnRecursion) || b.recursiveFunction() == "" {
		return nil
	}
	if err := b.prober.CheckConditions(); err != nil {
		return err
	}
	if function := b.recursiveFunction(); function != "" {
		return recursionError(function)
	}
	return nil
}

// nameRecursion adds the function's name to the log of a build that failed for recursion. Intel's does not give it.
func (b *builder) nameRecursion(log string) string {
	if function := b.recursiveFunction(); function != "" && strings.Contains(strings.ToLower(log), "recursi") {
		return recursionError(function).Log + "\n" + log
	}
	return log
}

// runnable returns the kernels that the driver can run, and adds the others to refused.
func (b *builder) runnable(infos []cl.KernelInfo, refused map[string]*Error) []cl.KernelInfo {
	recursions := b.prober.Declarations.Recursions()
	return slices.DeleteFunc(infos, func(info cl.KernelInfo) bool {
		name := b.asWritten(info.Name)
		if function := recursions[name].Deep; function != "" && b.traits.Has(trait.BreaksDeepRecursion) {
			refused[name] = recursionError(function)
		} else if info.Missing {
			refused[name] = &Error{Err: cl.InvalidKernelName, Log: "error: the driver has built the kernel " + name + " and cannot load it. " +
				"Oclgrind lacks some built-in functions, and some instructions that its optimizer produces, as for a rotation " +
				"of bits; build with the flag -cl-opt-disable, or use another driver"}
		}
		return refused[name] != nil
	})
}
