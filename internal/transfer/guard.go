package transfer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/pool"
)

// In guard mode a kernel works on a copy of each argument that lies between two margins. The margins are filled with
// a mark before the launch, and compared with it after. No one mark serves both for writes and for reads: a read shows best as
// a NaN, and a NaN stays as it is under y[i] *= 2. So a trial launch looks for writes, and the real one has margins of NaN.

// minMargin is the least width of a margin, in bytes, for kernels that touch more than an element per work-item.
const minMargin = 16 << 10

func (m *Mover) guards(a *match.Arg) bool { return m.guard && !a.Constant }

// marginFor returns a margin that is as wide as an element for each work-item, and keeps the data aligned.
func (m *Mover) marginFor(a *match.Arg, launch *grid.Launch) int {
	if !m.guards(a) {
		return 0
	}
	device := m.device
	reach := min(cmp.Or(a.Reach, grid.Mul(launch.Reach(), a.Elem)), device.MaxAlloc) // more is refused in any case
	return grid.RoundUp(reach+max(minMargin, 4*a.Elem), device.BaseAlign)
}

// blockSize returns the room that the argument needs, margins included. An empty one needs some, so as not to be NULL.
func (p *placement) blockSize() int {
	if p.margin == 0 {
		return max(p.Size, 1)
	}
	return grid.RoundUp(p.Size, 16) + 2*p.margin
}

func (m *Mover) blameGuard(err error) error {
	if m.guard && errors.Is(err, pool.ErrOutOfMemory) {
		return fmt.Errorf("%w (guard mode adds two margins to each argument, each an element for every work-item)", err)
	}
	return err
}

// A mark fills an argument's margins. Read as floats of any width it is a moderate number, which arithmetic changes
// as it would not a NaN or a huge one. No byte of it is 0, 1 or 255, and each argument has its own, so that copying
// one margin into another shows.
type mark [4]byte

// nanMark is a NaN as a float of any width, and -1 as an integer.
var nanMark = mark{0xFF, 0xFF, 0xFF, 0xFF}

func (p *placement) mark() mark {
	if p.nan {
		return nanMark
	}
	return mark{0x25 + byte(p.Index%191), 0x41, 0x93 + byte(p.Index%41), 0x3F}
}

// placeBetweenMargins gives the kernel a pooled argument's block or, in guard mode, the part between its marked margins.
func (w *Worker) placeBetweenMargins(p *placement) (err error) {
	block := p.at.mem
	if p.margin == 0 {
		p.mem = block
		return nil
	}
	p.owned = true
	if p.mem, err = w.mover.memory.Sub(block, p.margin, max(p.Size, 1)); err != nil {
		return err
	}
	return w.markMargins(p)
}

func (w *Worker) markMargins(p *placement) error {
	block := p.at.mem
	m, after := p.mark(), (p.margin+p.Size)&^15 // the data is written later, over the start of this
	if err := w.fill(span{block, 0, p.margin}, m[:]); err != nil {
		return err
	}
	return w.fill(span{block, after, p.blockSize() - after}, m[:])
}

// Try makes a guarded call's trial launch, and checks the margins. It then gives the arguments their contents again, between
// margins of NaN. It does nothing if the call has no margins, or has an image that a trial would change for the real launch.
func (w *Worker) Try(c *Call, launch func() error) error {
	guarded := slices.ContainsFunc(c.moving, func(p placement) bool { return p.margin > 0 })
	updatesImage := slices.ContainsFunc(c.moving, func(p placement) bool { return p.Kind == match.Picture && p.Image.Flags == cl.ReadWrite })
	if !guarded || updatesImage {
		return nil
	}
	if err := launch(); err != nil {
		return err
	}
	if err := c.each(w.checkMargins); err != nil {
		return err
	}
	return c.each(func(p *placement) error {
		if p.margin == 0 {
			return nil
		}
		p.nan = true
		if err := w.markMargins(p); err != nil {
			return err
		}
		return w.sendContents(p, c.held[p.Index].pinned != nil)
	})
}

func (w *Worker) checkMargins(p *placement) error {
	if p.margin == 0 {
		return nil
	}
	m := p.mark()
	marks := bytes.Repeat(m[:], 1025)
	after := p.margin + p.Size
	for _, margin := range []span{{p.at.mem, 0, p.margin}, {p.at.mem, after, p.blockSize() - after}} {
		if err := w.inspect(margin, 1, &marginCheck{p, margin.offset, marks}); err != nil {
			return err
		}
	}
	return nil
}

// A marginCheck looks for a change in the margin that begins at start.
type marginCheck struct {
	arg   *placement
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
			return m.arg.overrun(at + i - m.arg.margin)
		}
		at += len(part)
	}
	return nil
}

// overrun describes a write at a byte offset from the argument's start.
func (p *placement) overrun(offset int) error {
	if offset += p.Before; offset < 0 {
		offset -= p.Elem - 1 // round down
	}
	if p.IsShare {
		return fmt.Errorf("the kernel wrote at index %d, outside a piece's share, which is from %d up to %d; each work-item or group "+
			"may touch only its own share of an argument in ocl.Split", offset/p.Elem, p.Before/p.Elem, (p.Before+p.Size)/p.Elem)
	}
	return fmt.Errorf("the kernel wrote at index %d, outside the %d elements that it was given; test the index in the "+
		"kernel, or pass a range that fits", offset/p.Elem, p.Size/p.Elem)
}
