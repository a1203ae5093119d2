package move

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/pool"
)

// In guard mode a kernel works on a copy of each argument that lies between two margins. The margins are filled with
// a mark before the launch, and compared with it after.

// minMargin is the least width of a margin, in bytes, for kernels that touch more than an element per work-item.
const minMargin = 16 << 10

func (d *Device) guards(a *Arg) bool { return d.guard && !a.Constant }

// marginFor returns a margin that is as wide as an element for each work-item, and keeps the data aligned.
func (d *Device) marginFor(a *Arg, launch *grid.Launch) int {
	if !d.guards(a) {
		return 0
	}
	device := d.Context.Device
	reach := min(grid.Mul(launch.Reach(), a.Elem), device.MaxAlloc) // more is refused in any case
	return grid.RoundUp(reach+max(minMargin, 4*a.Elem), device.BaseAlign)
}

// blockSize returns the room that the argument needs, margins included. An empty one needs some, so as not to be NULL.
func (a *Arg) blockSize() int {
	if a.margin == 0 {
		return max(a.size, 1)
	}
	return grid.RoundUp(a.size, 16) + 2*a.margin
}

func (d *Device) blameGuard(err error) error {
	if d.guard && errors.Is(err, pool.ErrOutOfMemory) {
		return fmt.Errorf("%w (guard mode adds two margins to each argument, each an element for every work-item)", err)
	}
	return err
}

// A mark fills an argument's margins. Read as floats of any width it is a moderate number, which arithmetic changes
// as it would not a NaN or a huge one. No byte of it is 0, 1 or 255, and each argument has its own, so that copying
// one margin into another shows.
type mark [4]byte

func (a *Arg) mark() mark { return mark{0x25 + byte(a.Index%191), 0x41, 0x93 + byte(a.Index%41), 0x3F} }

func (l *lane) markMargins(a *Arg) error {
	if a.margin == 0 {
		return nil
	}
	m, after := a.mark(), (a.offset+a.size)&^15 // the data is written later, over the start of this
	if err := l.fill(a.base, 0, a.margin, m[:]); err != nil {
		return err
	}
	return l.fill(a.base, after, a.blockSize()-after, m[:])
}

func (l *lane) checkMargins(a *Arg) error {
	if a.margin == 0 {
		return nil
	}
	m := a.mark()
	marks := bytes.Repeat(m[:], 1025)
	for _, span := range [][2]int{{0, a.offset}, {a.offset + a.size, a.blockSize()}} {
		if err := l.inspect(a.base, span[0], span[1]-span[0], 1, &marginCheck{a, span[0], marks}); err != nil {
			return err
		}
	}
	return nil
}

// A marginCheck looks for a change in the margin that begins at start.
type marginCheck struct {
	arg   *Arg
	start int
	marks []byte // the mark, many times over
}

// Visit implements pack.Visitor.
func (m *marginCheck) Visit(piece []byte, offset int) error {
	at := m.start + offset
	want := m.marks[at%len(mark{}):]
	for part := range slices.Chunk(piece, len(m.marks)-len(mark{})) {
		if !bytes.HasPrefix(want, part) {
			i := 0
			for part[i] == want[i] {
				i++
			}
			return m.arg.overrun(at + i - m.arg.offset)
		}
		at += len(part)
	}
	return nil
}

// overrun describes a write at a byte offset from the argument's start.
func (a *Arg) overrun(offset int) error {
	if offset < 0 {
		offset -= a.Elem - 1 // round down
	}
	return fmt.Errorf("the kernel wrote at index %d, outside the %d elements that it was given; test the index in the "+
		"kernel, or pass a range that fits", offset/a.Elem, a.size/a.Elem)
}
