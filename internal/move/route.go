package move

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/grid"
)

const (
	// bundleUpTo is the size below which a transfer costs about the same however large it is.
	bundleUpTo = 64 << 10
	// stageFrom is the size from which converting through a ring beats converting into a second copy.
	stageFrom = 64 << 10
)

// Route chooses each argument's path. The call must have its turn.
func (d *Device) Route(c *Call) {
	// If a result may yet be refused, none may reach the caller's memory before all have been checked.
	undecided := false
	for i := range c.Args {
		a := &c.Args[i]
		undecided = undecided || a.Kind == Host && a.Receive && a.Data.Plan.ReadChecks
	}
	// Nor may the jobs that follow such a one be launched until then.
	c.Light, c.BundleBytes, c.moving = c.Phases == nil && (!c.Job || !undecided), 0, c.moving[:0]
	for i := range c.Args {
		a := &c.Args[i]
		switch a.Kind {
		case Host:
			a.size = a.Data.Size()
			a.path = d.routeHost(c, a, undecided)
			c.Light = c.Light && a.path == bundled
		case Resident:
			s := a.Buffer.storage
			if a.path = d.routeResident(a); a.path == inPlace && a.Buffer.isWhole() && !a.needsRelayout() && !s.closed.Load() {
				a.mem = s.block.Mem
				continue
			}
			c.Light = false
		case Picture, Sampling:
			c.Light = false
		default:
			continue
		}
		c.moving = append(c.moving, a)
	}
}

func (d *Device) routeHost(c *Call, a *Arg, undecided bool) path {
	switch room := d.slotSize(a); {
	case d.guards(a) || d.Strategy == Copying || a.size > d.Context.Device.MaxAlloc: // which the pool refuses clearly
		return borrowed
	case d.Strategy == Sharing:
		// CL_MEM_READ_ONLY would not keep a kernel's write from the slice, so In is never shared. PoCL crashes on an
		// address that is not aligned for the type that is loaded from it.
		if a.Data.Plain() != nil && a.Marker != arg.In && !a.Private && (!undecided || !a.Receive) && a.Data.Aligned(a.Align) {
			return shared
		}
	case a.size <= bundleUpTo && c.BundleBytes+room <= BundleSize:
		c.BundleBytes += room
		return bundled
	}
	return borrowed
}

// slotSize returns the room that an argument takes in a bundle. An empty one takes some too, so as not to be NULL.
func (d *Device) slotSize(a *Arg) int {
	return grid.RoundUp(max(a.size, 1), d.Context.Device.BaseAlign)
}

func (d *Device) routeResident(a *Arg) path {
	b := a.Buffer
	offset, size := b.span(a.Data.Plan)
	a.size = size
	if d.guards(a) || a.Private || size == 0 || offset%d.Context.Device.BaseAlign != 0 {
		return borrowed
	}
	return inPlace
}
