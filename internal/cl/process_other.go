//go:build !linux

package cl

// The drivers that are known to disturb the process, and to need larger stacks, run on Linux.

func keepSignals() (restore func()) { return func() {} }

func widenStacks() (restore func()) { return func() {} }

func watchSignals() (stop func()) { return func() {} }
