//go:build unix

package main

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// keepingStdoutIf calls do. If a program is to read the standard output, what kernels print meanwhile, which drivers
// write straight to its descriptor, goes to the standard error.
func (a *app) keepingStdoutIf(forProgram bool, do func() error) error {
	if !forProgram || a.stdout != os.Stdout {
		return do()
	}
	saved, err := unix.Dup(unix.Stdout)
	if err != nil {
		return err
	}
	if err = unix.Dup2(unix.Stderr, unix.Stdout); err == nil {
		err = do()
	}
	return errors.Join(err, unix.Dup2(saved, unix.Stdout), unix.Close(saved))
}
