package ocl

import "github.com/oclrun/oclrun/internal/arg"

// An Arg is an argument with a word on how to pass it. In, Out, Split, AsBytes and Raw make one.
type Arg arg.Marker

// In sends v and does not read it back. The caller's memory never changes, even if the kernel writes to it.
func In(v any) Arg { return Arg(arg.Mark(v, arg.In)) }

// Out does not send v: the kernel sees zeros, and v is read back.
func Out(v any) Arg { return Arg(arg.Mark(v, arg.Out)) }

// Split is the caller's promise that v divides evenly among the work-items, or the groups, of the range's last dimension, and
// that each touches only its own share. That is false of a stencil's input. The call may then run in pieces: overlapped with
// its transfers, larger than the device's memory, cancellable between pieces, and with oclrun.Spread on several devices.
//
// The kernel sees the ids and sizes of the whole range. If one argument is Split, each that is read back must be. It
// combines with In and Out, in either order.
func Split(v any) Arg { return Arg(arg.MarkSplit(v)) }

// AsBytes passes a slice or a Buffer of plain data as it lies in memory, for any global or constant pointer: a uchar*
// that the kernel casts, say. Nothing is converted. It combines with In and Out, in either order.
func AsBytes(v any) Arg { return Arg(arg.MarkAsBytes(v)) }

// Raw passes b as it is, for any by-value or pointer parameter: a union, say. Only the size is checked. For a pointer,
// b is sent and read back as a slice would be, and may be wrapped in In or Out.
func Raw(b []byte) Arg { return Arg(arg.Mark(arg.Raw(b), arg.Declared)) }
