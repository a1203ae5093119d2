//go:build !unix

package main

// keepingStdoutIf calls do. Here a driver prints through its own C library, which cannot be redirected from outside.
func (a *app) keepingStdoutIf(_ bool, do func() error) error { return do() }
