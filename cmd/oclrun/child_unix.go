//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives a child a process group and its orders. It shares the standard input, which may be one of its files.
func detach(c *exec.Cmd, orders *os.File) {
	c.Stdin, c.ExtraFiles, c.SysProcAttr = os.Stdin, []*os.File{orders}, &syscall.SysProcAttr{Setpgid: true}
}

func ordersPipe() *os.File { return os.NewFile(3, "orders") } // the first of ExtraFiles

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) } // it fails if all have ended
