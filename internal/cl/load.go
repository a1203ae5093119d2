package cl

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// ErrNoDevice reports that the OpenCL library, or any device behind it, is missing.
var ErrNoDevice = errors.New("no OpenCL device found. Install a driver: your GPU maker's, or one for the CPU " +
	"(Debian, Ubuntu: sudo apt-get install pocl-opencl-icd; Fedora: sudo dnf install pocl; " +
	"Windows: Intel's CPU Runtime for OpenCL; macOS has one built in)")

var load = sync.OnceValue(func() error {
	named := os.Getenv("OCLRUN_LIBRARY")
	remedy := "if the OpenCL library is elsewhere, set $OCLRUN_LIBRARY to its full path"
	if named != "" {
		remedy = fmt.Sprintf("$OCLRUN_LIBRARY is %s; unset it, or give the OpenCL library's full path", named)
	}
	lookup, err := openLibrary(named)
	if err != nil {
		return fmt.Errorf("%w: %w (%s)", ErrNoDevice, err, remedy)
	}
	for _, fn := range functions {
		if fn.addr, err = lookup(fn.name); err != nil {
			return fmt.Errorf("%w: the library has no %s, so it is not OpenCL 1.2 or later (%s)", ErrNoDevice, fn.name, remedy)
		}
	}
	return nil
})
