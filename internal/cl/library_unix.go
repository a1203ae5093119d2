//go:build !windows

package cl

import (
	"cmp"
	"runtime"

	"github.com/ebitengine/purego"
)

// openLibrary opens the library at a path, or with a name that the system's loader knows, or else the system's own.
func openLibrary(named string) (lookup func(name string) (uintptr, error), err error) {
	name := "libOpenCL.so.1"
	if runtime.GOOS == "darwin" {
		name = "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	// Without this, Intel's runtime replaces Go's signal handlers when it creates a context.
	callLibc("setenv", func(f *frame) []uintptr { return []uintptr{f.text("CL_DISABLE_STACK_TRACE"), f.text("1"), 0} })

	defer keepSignals()()
	scope, err := purego.Dlopen(cmp.Or(named, name), purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, err
	}
	if named == "" { // `oclgrind CMD` preloads its own entry points, and crashes if some calls bypass them
		scope = purego.RTLD_DEFAULT
	}
	return func(name string) (uintptr, error) { return purego.Dlsym(scope, name) }, nil
}

// FlushPrinted empties the C library's buffers. Intel's driver and Oclgrind leave a kernel's printf there, unless it goes
// to a terminal, and a Go program ends without writing them.
func FlushPrinted() { callLibc("fflush", func(*frame) []uintptr { return []uintptr{0} }) }

// callLibc calls a C library function that returns zero on success, and reports whether it exists and did.
func callLibc(name string, args func(*frame) []uintptr) bool {
	addr, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err != nil {
		return false
	}
	f := begin(nil)
	defer f.end()
	result, _, _ := purego.SyscallN(addr, args(f)...)
	return int32(result) == 0
}
