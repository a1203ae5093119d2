// Package cl binds the part of OpenCL 1.2 that oclrun uses. It loads the library at run time, so it needs neither cgo
// nor headers. Every handle is counted, and a device's calls can be sent through a Layer, for the tests.
package cl

import (
	"sync"
	"unsafe"
)

// A function is an entry point of the OpenCL library.
type function struct {
	name string
	addr uintptr
}

// functions lists what load must find.
var functions []*function

func declare(name string) *function {
	fn := &function{name: name}
	functions = append(functions, fn)
	return fn
}

// A frame is the heap memory of one call. The driver is given integer addresses, which Go would not update if a stack
// moved, so whatever a call points to is either a field of its frame or forced onto the heap by ref. Frames are
// pooled: a call allocates nothing.
type frame struct {
	device  *Device // nil before there is one
	current Call
	args    [12]uintptr
	refs    [6]unsafe.Pointer
	nrefs   int
	status  Status
	handle  uintptr
	sizes   [3][3]uintptr
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func begin(d *Device) *frame {
	f := frames.Get().(*frame)
	f.device = d
	return f
}

func (f *frame) end() {
	clear(f.refs[:f.nrefs])
	f.nrefs = 0
	frames.Put(f)
}

// ref returns the address of *p, which stays put and alive until the frame ends.
func ref[T any](f *frame, p *T) uintptr {
	f.refs[f.nrefs] = unsafe.Pointer(p)
	f.nrefs++
	return uintptr(unsafe.Pointer(p))
}

func (f *frame) bytes(b []byte) uintptr { return ref(f, unsafe.SliceData(b)) }

func (f *frame) text(s string) uintptr { return f.bytes(append([]byte(s), 0)) }

// triple passes v as a size_t[3], stored in the given slot of the frame.
func (f *frame) triple(slot int, v [3]int) uintptr {
	f.sizes[slot] = [3]uintptr{uintptr(v[0]), uintptr(v[1]), uintptr(v[2])}
	return ref(f, &f.sizes[slot])
}

// invoke makes a call whose n arguments are in f.args.
func (f *frame) invoke(fn *function, n int, status *Status) error {
	f.current = Call{Name: fn.name, Args: f.args[:n], addr: fn.addr, status: status}
	layer := Direct
	if f.device != nil {
		layer = f.device.Layer
	}
	if status := layer(&f.current); status != Success {
		return &Error{Call: fn.name, Status: status}
	}
	return nil
}

// call invokes a function that returns a status.
func (f *frame) call(fn *function, args ...uintptr) error {
	return f.invoke(fn, copy(f.args[:], args), nil)
}

// create invokes a function that returns a value and writes its status through a last argument, which create adds.
func (f *frame) create(fn *function, args ...uintptr) (uintptr, error) {
	n := copy(f.args[:], args)
	f.status = Success
	f.args[n] = ref(f, &f.status)
	err := f.invoke(fn, n+1, &f.status)
	return f.current.Result, err
}

// A querier is one of the clGet…Info functions, applied to the object that it describes. Its first failure is kept
// in err, and later questions get zero values, so a run of questions needs one check.
type querier struct {
	device *Device
	fn     *function
	object []uintptr
	err    error
}

func query(d *Device, fn *function, object ...uintptr) *querier {
	return &querier{device: d, fn: fn, object: object}
}

func (q *querier) get(name uintptr, dst []byte) (size uintptr) {
	if q.err != nil {
		return 0
	}
	f := begin(q.device)
	defer f.end()
	q.err = f.call(q.fn, append(q.object[:len(q.object):len(q.object)], name, uintptr(len(dst)), f.bytes(dst), ref(f, &size))...)
	return size
}

// list asks a question whose answer is an array of T.
func list[T any](q *querier, name uintptr) []T {
	var one T
	values := make([]T, q.get(name, nil)/unsafe.Sizeof(one))
	if len(values) > 0 {
		q.get(name, asBytes(values))
	}
	return values
}

// value asks a question whose answer is a T.
func value[T any](q *querier, name uintptr) T {
	var v [1]T
	q.get(name, asBytes(v[:]))
	return v[0]
}

func (q *querier) text(name uintptr) string {
	b := list[byte](q, name)
	for len(b) > 0 && b[len(b)-1] == 0 {
		b = b[:len(b)-1]
	}
	return string(b)
}

func (q *querier) uint(name uintptr) int  { return int(value[uint32](q, name)) }
func (q *querier) size(name uintptr) int  { return int(value[uint64](q, name)) }
func (q *querier) flag(name uintptr) bool { return q.uint(name) != 0 }

// asBytes views a non-empty slice of plain values as the memory that the driver fills.
func asBytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0]))
}
