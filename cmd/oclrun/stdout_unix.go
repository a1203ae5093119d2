//go:build unix

package main

import (
	"errors"
	"os"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// keepingStdoutIf calls do. If a program is to read the standard output, what kernels print meanwhile, which drivers
// write straight to its descriptor, goes to the standard error.
func (a *app) keepingStdoutIf(forProgram bool, do func() error) error {
	if !forProgram || a.stdout != os.Stdout {
		return flushing(do)
	}
	saved, err := unix.Dup(unix.Stdout)
	if err != nil {
		return err
	}
	if err = unix.Dup2(unix.Stderr, unix.Stdout); err == nil {
		err = flushing(do)
	}
	return errors.Join(err, unix.Dup2(saved, unix.Stdout), unix.Close(saved))
}

// flushing calls do, and then empties the C library's buffers. Intel's driver and Oclgrind leave a kernel's printf
// there, unless it goes to a terminal, and a Go program ends without writing them.
func flushing(do func() error) error {
	err := do()
	if fflush, missing := purego.Dlsym(purego.RTLD_DEFAULT, "fflush"); missing == nil {
		purego.SyscallN(fflush, 0)
	}
	return err
}
