package cl

import (
	"errors"
	"fmt"
	"sync"
)

// ErrNoDevice reports that the OpenCL library, or any device behind it, is missing.
var ErrNoDevice = errors.New("no OpenCL device found. Install a driver: your GPU maker's, or one for the CPU " +
	"(Debian, Ubuntu: sudo apt-get install pocl-opencl-icd; Fedora: sudo dnf install pocl; " +
	"Windows: Intel's CPU Runtime for OpenCL; macOS has one built in)")

var load = sync.OnceValue(func() error {
	lookup, err := openLibrary()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoDevice, err)
	}
	for _, fn := range functions {
		if fn.addr, err = lookup(fn.name); err != nil {
			return fmt.Errorf("%w: the OpenCL library is older than version 1.2: %w", ErrNoDevice, err)
		}
	}
	return nil
})
