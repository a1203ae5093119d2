package oclrun

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/transfer"
)

var (
	// ErrClosed reports the use of a Runtime, a Program or a Buffer after its Close.
	ErrClosed = gate.ErrClosed

	// ErrOutOfMemory reports that device memory could not be had, even after the pool was emptied and dropped Buffers
	// were freed. The error that wraps it gives the sizes. The runtime still works.
	ErrOutOfMemory = pool.ErrOutOfMemory

	// ErrDeviceLost reports that the device has failed, usually because a kernel accessed memory out of bounds.
	// Nothing works on that runtime any more but Close.
	ErrDeviceLost = transfer.ErrDeviceLost
)

// An ArgError says why an argument cannot be passed faithfully, and what would work. The call has changed none of
// the caller's memory. Only if what is refused is a result, too large for its Go type, have Buffers been written.
type ArgError struct {
	Kernel string
	Param  string // the parameter's name; "" for a surplus argument
	Index  int    // the parameter's position, from 0
	Decl   string // its declaration, such as "local float *tile"
	Got    string // the Go type that was passed; "" if there was none
	Err    error  // the reason and the remedy
}

// Error names the kernel and the parameter, and gives the reason.
func (e *ArgError) Error() string {
	where, got := "", ""
	if e.Decl != "" {
		where = fmt.Sprintf("parameter %d (%s): ", e.Index, e.Decl)
	}
	if e.Got != "" {
		got = "got " + shorten(e.Got) + "; "
	}
	return fmt.Sprintf("oclrun: kernel %s: %s%s%s", e.Kernel, where, got, shorten(fmt.Sprint(e.Err)))
}

// shorten leaves out the middle of a text that a very large type has made too long to read.
func shorten(text string) string {
	const half = 2500
	if len(text) <= 2*half {
		return text
	}
	return strings.ToValidUTF8(text[:half]+" ... "+text[len(text)-half:], "")
}

// Unwrap returns the reason.
func (e *ArgError) Unwrap() error { return e.Err }

// A BuildError says why a source does not compile.
type BuildError struct {
	Log string // all that the compiler said, with the user's own files and line numbers
	Err error  // the driver's status, if the source got as far as the driver
}

var errorLine = regexp.MustCompile(`(?m)^(\S.*: )?(fatal )?error: .*$`)

// Error gives the first few errors in the log.
func (e *BuildError) Error() string {
	const most = 5
	lines := errorLine.FindAllString(e.Log, -1)
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more in the BuildError's Log", len(lines)-most))
	}
	return "oclrun: build failed: " + cmp.Or(strings.Join(lines, "\n\t"), e.Log, fmt.Sprint(e.Err))
}

// Unwrap returns the driver's status.
func (e *BuildError) Unwrap() error { return e.Err }

// wrap returns err, which may be nil, as a caller is given it: as one of this package's types, or with what was being done.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	var refused *engine.Refusal
	if errors.As(err, &refused) {
		return (*ArgError)(refused)
	}
	var failed *build.Error
	if errors.As(err, &failed) {
		return &BuildError{Log: failed.Log, Err: failed.Err}
	}
	return fmt.Errorf("oclrun: %s: %w", doing, err)
}
