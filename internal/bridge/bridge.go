// Package bridge gives the packages above the root (num, bench and the command) a way to the insides of its types
// that is no part of the public API. The root fills in the functions as it is initialized. Each any stands for a
// type of the root's, which this package cannot name.
package bridge

import (
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/ocl"
)

var (
	// Device returns the device of an *oclrun.Runtime, or an error if that is nil or the zero value.
	Device func(runtime any) (*move.Device, error)

	// Timed is oclrun.Run on an *oclrun.Kernel, with a wait after each phase.
	Timed func(kernel any, size ocl.Range, args []any) (move.Phases, error)

	// Snapshot checks a call of an *oclrun.Kernel as Run would, and saves the arguments that it may change.
	Snapshot func(kernel any, size ocl.Range, args []any) (*move.Snapshot, error)

	// ImageUse returns the suffixes, such as "f" or "ui", of the read_image and write_image functions that an
	// *oclrun.Kernel applies to a parameter.
	ImageUse func(kernel any, param int) []string
)
