//go:build !linux

package build

// checkLinker knows only where PoCL looks for its linker on Linux.
func checkLinker() error { return nil }
