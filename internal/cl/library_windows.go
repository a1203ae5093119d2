package cl

import "syscall"

func openLibrary() (lookup func(name string) (uintptr, error), err error) {
	library, err := syscall.LoadLibrary("OpenCL.dll")
	if err != nil {
		return nil, err
	}
	return func(name string) (uintptr, error) { return syscall.GetProcAddress(library, name) }, nil
}

// FlushPrinted does nothing: here each driver prints through a C library of its own.
func FlushPrinted() {}
