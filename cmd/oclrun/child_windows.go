package main

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives a child a process group, which a console's Ctrl-C does not reach, and its orders.
func detach(c *exec.Cmd, orders *os.File) {
	c.Stdin, c.SysProcAttr = orders, &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func ordersPipe() *os.File { return os.Stdin }

// killGroup ends only the leader, since Windows cannot signal a group.
func killGroup(leader int) {
	if p, err := os.FindProcess(leader); err == nil {
		_ = p.Kill() // it fails if the process has ended
		_ = p.Release()
	}
}
