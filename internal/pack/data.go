package pack

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/spec"
)

// Data is host memory, with the plan that gives its form on the device.
type Data struct {
	View
	Plan *Plan
	// Share, unless it is zero, is the part of the view that counts. Messages still number elements from the view's start.
	Share Share
}

// A Share is Units of a plan's units, after the First so many.
type Share struct{ First, Units int }

// Units returns the number of the plan's units in the data.
func (d *Data) Units() int {
	if d.Share != (Share{}) {
		return d.Share.Units
	}
	return d.View.Size() / d.Plan.GoSize
}

// Size returns the number of bytes on the device.
func (d *Data) Size() int { return d.Units() * d.Plan.DevSize }

// Plain returns the host's memory if it is, as it stands, what the device should hold; otherwise nil.
func (d *Data) Plain() []byte {
	if !d.Plan.Identity || d.rows != 1 {
		return nil
	}
	all := unsafe.Slice((*byte)(d.base), d.rowBytes)
	switch {
	case d.Share == Share{}:
		return all
	case d.Share.Units == 0:
		return nil
	}
	return all[d.Share.First*d.Plan.GoSize:][:d.Size()]
}

// Grain returns the number of bytes at whose multiples the device's form may be cut into pieces.
func (d *Data) Grain() int {
	if d.Plain() != nil {
		return 1
	}
	return d.Plan.DevSize
}

// A Visitor is handed the device's form of some data piece by piece, in any order and from several goroutines at
// once. offset is the piece's position in bytes.
type Visitor interface {
	Visit(piece []byte, offset int) error
}

// The sizes of data from which its pieces are better kept out of the cache.
var (
	streamSends  = 1 << 20
	streamStores = 8 << 20
)

func copyOf(streams bool) func(dst, src []byte) {
	if streams {
		return stream
	}
	return func(dst, src []byte) { copy(dst, src) }
}

// A Sender fills each piece from the data.
type Sender Data

// Visit implements Visitor.
func (s *Sender) Visit(piece []byte, offset int) error {
	d := (*Data)(s)
	if plain := d.Plain(); plain != nil {
		copyOf(d.rowBytes >= streamSends)(piece, plain[offset:][:len(piece)])
		return nil
	}
	if d.Plan.padded {
		clear(piece)
	}
	return d.convert(piece, offset, true)
}

// Validate returns the error that sending the data would.
func (d *Data) Validate() error {
	if !d.Plan.SendChecks {
		return nil
	}
	return d.resend(0, d.Size(), func([]byte, int) error { return nil })
}

var scratchPool = sync.Pool{New: func() any { return new([16 << 10]byte) }}

// scratch returns room for at least one unit of the given size, and for a whole number of them.
func scratch(unit int) (room []byte, done func()) {
	block := scratchPool.Get().(*[16 << 10]byte)
	if room = block[:len(block)/unit*unit]; len(room) == 0 {
		room = make([]byte, unit)
	}
	return room, func() { scratchPool.Put(block) }
}

// resend works out again what was sent for a range of the device's bytes, a little at a time.
func (d *Data) resend(offset, size int, use func(piece []byte, offset int) error) error {
	room, done := scratch(d.Plan.DevSize)
	defer done()
	for end := offset + size; offset < end; offset += len(room) {
		piece := room[:min(len(room), end-offset)]
		if err := (*Sender)(d).Visit(piece, offset); err != nil {
			return err
		}
		if err := use(piece, offset); err != nil {
			return err
		}
	}
	return nil
}

// A Checker refuses a piece that holds a value which the data's Go type cannot. It changes nothing.
type Checker Data

// Visit implements Visitor.
func (c *Checker) Visit(piece []byte, offset int) error {
	p := c.Plan
	room, done := scratch(p.GoSize)
	defer done()
	host, device := run{unsafe.Pointer(&room[0]), p.GoSize}, run{unsafe.Pointer(&piece[0]), p.DevSize}
	for first, total, most := 0, len(piece)/p.DevSize, len(room)/p.GoSize; first < total; first += most {
		if err := p.convert(host, device.skip(first), min(most, total-first), c.Share.First+offset/p.DevSize+first, false); err != nil {
			return err
		}
	}
	return nil
}

// A Receiver stores each piece in the data.
//
// Where sending rounded the data, and the kernel has changed none of it, the caller's bits must stay: many pointers
// that are only read are not declared const. So a piece is held back for as long as all that has come is as it was sent.
type Receiver struct {
	data    *Data
	changed atomic.Bool
	mu      sync.Mutex
	held    [][2]int // offset and size
}

// Reset makes r store into d. sent says that the device was given d's present contents.
func (r *Receiver) Reset(d *Data, sent bool) {
	r.data, r.held = d, r.held[:0]
	r.changed.Store(!sent || !d.Plan.Rounds)
}

var errChanged = fmt.Errorf("changed")

// Visit implements Visitor.
func (r *Receiver) Visit(piece []byte, offset int) error {
	if !r.changed.Load() && r.data.resend(offset, len(piece), func(sent []byte, at int) error {
		if !bytes.HasPrefix(piece[at-offset:], sent) {
			return errChanged
		}
		return nil
	}) == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.held = append(r.held, [2]int{offset, len(piece)})
		return nil
	}
	if !r.changed.Load() { // a store would send the cache line back and forth between the goroutines
		r.changed.Store(true)
	}
	return r.data.store(piece, offset)
}

// Finish stores the pieces that were held back, if any other has changed, and lets go of the data.
func (r *Receiver) Finish() error {
	d := r.data
	r.data = nil
	if !r.changed.Load() {
		return nil
	}
	for _, piece := range r.held {
		if err := d.resend(piece[0], piece[1], d.store); err != nil {
			return err
		}
	}
	return nil
}

func (d *Data) store(piece []byte, offset int) error {
	if plain := d.Plain(); plain != nil {
		copyOf(d.rowBytes >= streamStores)(plain[offset:][:len(piece)], piece)
		return nil
	}
	return d.convert(piece, offset, false)
}

// convert fills a piece from the data, or the data from a piece, row by row.
func (d *Data) convert(piece []byte, offset int, send bool) error {
	p := d.Plan
	perRow, stride := d.rowBytes/p.GoSize, p.GoSize
	if perRow == 1 { // a column is one run
		perRow, stride = d.rows, d.stride
	}
	device := run{unsafe.Pointer(unsafe.SliceData(piece)), p.DevSize}
	first, total := d.Share.First+offset/p.DevSize, len(piece)/p.DevSize
	for done := 0; done < total; {
		row, column := (first+done)/perRow, (first+done)%perRow
		n := min(perRow-column, total-done)
		host := run{unsafe.Add(d.base, row*d.stride+column*stride), stride}
		if err := p.convert(host, device.skip(done), n, first+done, send); err != nil {
			return err
		}
		done += n
	}
	return nil
}

// convert converts n units, of which the first is the data's unit number first.
func (p *Plan) convert(host, device run, n, first int, send bool) error {
	if len(p.steps) == 1 && !p.padded {
		if s := p.steps[0]; s.n*sizeOf(s.goKind) == host.stride { // nothing but numbers, on both sides
			return s.apply(run{host.at, sizeOf(s.goKind)}, run{device.at, sizeOf(s.devKind)}, n*s.n, send).in(first, s.n)
		}
	}
	// Step by step over a block that stays in the cache: each loop is then long, and has one type.
	block := max(1, (16<<10)/max(p.GoSize, p.DevSize))
	for done := 0; done < n; done += block {
		for i := range p.steps {
			if err := p.steps[i].sweep(host.skip(done), device.skip(done), min(block, n-done), first+done, send); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweep applies the step to n units, along the units or along its own numbers, whichever is longer.
func (s *step) sweep(host, device run, n, first int, send bool) error {
	host.at, device.at = unsafe.Add(host.at, s.goAt), unsafe.Add(device.at, s.devAt)
	hostLanes, deviceLanes := run{host.at, sizeOf(s.goKind)}, run{device.at, sizeOf(s.devKind)}
	if s.n > n {
		for i := range n {
			hostLanes.at, deviceLanes.at = host.skip(i).at, device.skip(i).at
			if bad := s.apply(hostLanes, deviceLanes, s.n, send); bad != nil {
				return bad.in(first+i, s.n)
			}
		}
		return nil
	}
	for lane := range s.n {
		host.at, device.at = hostLanes.skip(lane).at, deviceLanes.skip(lane).at
		if bad := s.apply(host, device, n, send); bad != nil {
			return bad.in(first, 1)
		}
	}
	return nil
}

func (s *step) apply(host, device run, n int, send bool) *rangeError {
	if send {
		if i := s.send(device, host, n); i >= 0 {
			return &rangeError{i, s.member, numberAt(host.skip(i), s.goKind), s.devKind.String(), send}
		}
	} else if i := s.read(host, device, n); i >= 0 {
		return &rangeError{i, s.member, numberAt(device.skip(i), s.devKind), goTypes[s.goKind].String(), send}
	}
	return nil
}

// A rangeError is a number that does not fit.
type rangeError struct {
	index         int
	member        string
	value, target string
	sending       bool
}

// in turns the number's index in a loop into its unit's index in the data.
func (e *rangeError) in(first, perUnit int) error {
	if e == nil {
		return nil
	}
	e.index = first + e.index/perUnit
	return e
}

func (e *rangeError) Error() string {
	where := fmt.Sprintf("element %d", e.index)
	if e.member != "" {
		where += ", member " + strings.TrimPrefix(e.member, ".") + ","
	}
	if e.sending {
		return fmt.Sprintf("%s is %s, which is outside the range of %s; use a wider type on the device", where, e.value, e.target)
	}
	return fmt.Sprintf("%s is %s on the device, which is outside the range of %s; use a wider Go type", where, e.value, e.target)
}

// GoType returns the Go type of a kind of number or bool.
func GoType(k spec.Kind) reflect.Type { return goTypes[k] }

var goTypes = [...]reflect.Type{
	spec.Bool: reflect.TypeFor[bool](), spec.Float16: halfType,
	spec.Int8: reflect.TypeFor[int8](), spec.Int16: reflect.TypeFor[int16](),
	spec.Int32: reflect.TypeFor[int32](), spec.Int64: reflect.TypeFor[int64](),
	spec.Uint8: reflect.TypeFor[uint8](), spec.Uint16: reflect.TypeFor[uint16](),
	spec.Uint32: reflect.TypeFor[uint32](), spec.Uint64: reflect.TypeFor[uint64](),
	spec.Float32: reflect.TypeFor[float32](), spec.Float64: reflect.TypeFor[float64](),
}

func numberAt(r run, kind spec.Kind) string {
	return fmt.Sprint(reflect.NewAt(goTypes[kind], r.at).Elem())
}
