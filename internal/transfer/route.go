package transfer

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/internal/trait"
)

// A Call is the data of one launch. Its steps are Hold, Route, Allocate, Send, Commit, Fetch, Store, Free and
// Release. Those from Allocate on may be cut short, but for the last two.
type Call struct {
	// Refs has what the kernel is given for each pointer, image and sampler, after Send.
	Refs []cl.Ref
	// Light says that the call needs no memory of its own outside a bundle, and so may share a batch.
	Light bool
	// Checked says that a result may yet be refused, since its Go type cannot hold every value.
	Checked bool

	bound             *match.Call
	isPart            bool        // of a call that runs in pieces
	kept              bool        // on the device beyond one batch, and so not in its bundle
	held              []hold      // for each argument
	moving            []placement // of the arguments that need more than a handle
	aliases           []*match.Arg
	bundled, returned int // bytes of a bundle that it takes, and those of them that are read back
	loan              *pool.Loan
	blocks            []pool.Block
}

// A hold is what a call has of an argument's memory from Hold to Release.
type hold struct {
	pinned *memory.Pinned  // that holds the host's data, or nil
	access schedule.Access // to a Buffer
}

type path uint8

const (
	own     path = iota // an image or a sampler, which is an object of its own
	shared              // the host's memory
	bundled             // a part of the worker's bundle
	pooled              // a block from the pool, with the data staged or copied
	inPlace             // a Buffer's own memory
)

// A placement is where an argument is on the device.
type placement struct {
	*match.Arg
	data    pack.Data
	path    path
	at      span         // where the data is
	margin  int          // guarded bytes on each side
	nan     bool         // the margins are NaN, as they are after the trial launch
	form    *memory.Form // of a Buffer
	mem     cl.Mem       // what the kernel is given
	owned   bool         // mem is released by Free
	part    *memory.Part // that mem is
	sampler cl.Sampler
}

// bundleUpTo is the size below which a transfer costs about the same however large it is.
const bundleUpTo = 64 << 10

// Hold makes c the data of a bound call, and keeps the pinned memory that it uses from being freed until Release.
func (c *Call) Hold(bound *match.Call) { c.hold(bound, nil) }

// hold takes what a part of a call holds from the whole, if there is one.
func (c *Call) hold(bound *match.Call, whole *Call) {
	c.bound, c.isPart = bound, whole != nil
	for i := range bound.Args {
		a, h := &bound.Args[i], hold{}
		switch {
		case a.Kind == match.Alias:
			c.aliases = append(c.aliases, a)
		case a.Plan == nil:
		case c.isPart:
			h = whole.held[i]
		case a.Kind == match.Resident:
			h.access = accessTo(a)
		default:
			h.pinned = memory.HoldPinned(a.Array.Host)
		}
		c.Checked = c.Checked || a.Kind == match.Host && a.Receive && a.Plan.ReadChecks
		c.held, c.Refs = append(c.held, h), append(c.Refs, cl.Ref{})
	}
}

// Access returns the turn that the call needs at argument i, a Buffer.
func (c *Call) Access(i int) schedule.Access { return c.held[i].access }

// accessTo returns what a call does to a Buffer. One that is only read, in another layout than it has, moves to that layout
// if the layout can hold all its values exactly. Otherwise the kernel reads a copy.
func accessTo(a *match.Arg) schedule.Access {
	switch {
	case a.Receive:
		return schedule.Write
	case a.Plan.Layout != a.Array.Storage.Plan().Layout && !a.Plan.Rounds && !a.Plan.SendChecks:
		return schedule.Move
	}
	return schedule.Read
}

// Release empties c.
func (c *Call) Release() {
	for _, h := range c.held {
		if !c.isPart {
			h.pinned.Release()
		}
	}
	clear(c.held)
	clear(c.moving)
	*c = Call{Refs: c.Refs[:0], held: c.held[:0], aliases: c.aliases[:0], moving: c.moving[:0], blocks: c.blocks[:0]}
}

// BundleShare returns the part of a bundle that the call takes.
func (c *Call) BundleShare() float64 { return float64(c.bundled) / bundleSize }

// Route chooses each argument's path. The call must have its turn at its Buffers.
func (m *Mover) Route(c *Call) {
	args := c.bound.Args
	c.Light, c.bundled, c.returned, c.moving = true, 0, 0, c.moving[:0]
	for i := range args {
		a, way := &args[i], own
		switch a.Kind {
		case match.Host:
			way = m.routeHost(c, a)
		case match.Resident:
			s := memory.StorageOf(a.Array)
			form := s.Current()
			way = m.routeResident(a)
			if way == inPlace && a.Array.Whole() && !a.IsShare && form.Plan.Layout == a.Plan.Layout && !s.Closed() && (!a.Receive || !s.HasCopies()) {
				if c.Refs[i] = form.Mem().Ref; a.Direction == arg.Out {
					c.moving = append(c.moving, placement{Arg: a, path: inPlace, at: span{form.Mem(), 0, a.Size}, mem: form.Mem()})
				}
				continue
			}
		case match.Picture, match.Sampling:
		default:
			continue
		}
		c.Light = c.Light && way == bundled
		c.moving = append(c.moving, placement{Arg: a, data: a.Data(), path: way})
	}
}

func (m *Mover) routeHost(c *Call, a *match.Arg) path {
	traits, data := m.device.Traits, a.Data()
	switch room := m.slotSize(a); {
	case m.guards(a) || a.Size > m.device.MaxAlloc: // which the pool refuses clearly
	case traits.Has(trait.SharedMemory):
		// CL_MEM_READ_ONLY would not keep a kernel's write from the slice, so In is never shared. If a result may yet be
		// refused, none may reach the caller's memory before all have been checked. PoCL crashes on an address that is not
		// aligned for the type that is loaded from it.
		unit := m.device.SharingUnit()
		fits := data.Aligned(max(a.Align, unit)) && a.Size&(unit-1) == 0
		if data.Plain() != nil && a.Direction != arg.In && !a.Private && (!c.Checked || !a.Receive) && fits {
			return shared
		}
	case traits.Has(trait.Discrete) && !c.kept && a.Size <= bundleUpTo && c.bundled+room <= bundleSize:
		if c.bundled += room; a.Receive {
			c.returned += room
		}
		return bundled
	}
	return pooled
}

// slotSize returns the room that an argument takes in a bundle. An empty one takes some too, so as not to be NULL.
func (m *Mover) slotSize(a *match.Arg) int { return grid.RoundUp(max(a.Size, 1), m.device.BaseAlign) }

func (m *Mover) routeResident(a *match.Arg) path {
	if m.guards(a) || a.Private || a.Size == 0 || a.Array.Start+a.Before != 0 && offsetOf(a)%m.device.BaseAlign != 0 {
		return pooled
	}
	return inPlace
}

// offsetOf returns where a Buffer argument begins in its form, in bytes.
func offsetOf(a *match.Arg) int { return a.Plan.Size(a.Array.Start, a.Array.Elem) + a.Before }

// stored returns where a Buffer argument's own elements are.
func (p *placement) stored() span { return span{p.form.Mem(), offsetOf(p.Arg), p.Size} }

// Describe returns the path of each argument of a routed call, "-" for one that has none, and the bytes that the call
// sends and receives.
func (m *Mover) Describe(c *Call) (paths []string, sent, received int) {
	for _, a := range c.bound.Args {
		paths = append(paths, "-")
		if a.Kind == match.Resident {
			paths[a.Index] = "buffer"
		}
	}
	for i := range c.moving {
		p := &c.moving[i]
		if p.Kind == match.Resident || p.Kind == match.Sampling {
			continue
		}
		switch {
		case p.path == shared:
			paths[p.Index] = "shared"
			continue
		case p.path == bundled:
			paths[p.Index] = "bundled"
		case p.path == pooled && !m.direct(&p.data, c.held[p.Index].pinned != nil) && m.stages(p.Size, p.data.Grain()):
			paths[p.Index] = "staged"
		default:
			paths[p.Index] = "copied"
		}
		if p.Sent() {
			sent += p.Size
		}
		if p.Receive {
			received += p.Size
		}
	}
	return paths, sent, received
}
