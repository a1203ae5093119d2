package match

import (
	"encoding/binary"
	"slices"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
)

// AddSplit is AddArray for an array of which each work-group touches only its own run of so many elements.
func (c *Call) AddSplit(array operand.Array, direction arg.Direction, perGroup int) {
	if c.AddArray(array, direction); c.err == nil && c.given == len(c.Args) {
		a := &c.Args[c.given-1]
		a.split, a.groupBytes, c.split = true, a.Plan.Size(perGroup, array.Elem), true
	}
}

// IsSplit reports whether the call has a Split argument.
func (c *Call) IsSplit() bool { return c.split }

// Groups returns the number of work-groups along the last dimension, where the call may be cut, or 1 if it has no Split argument.
func (c *Call) Groups() int {
	if !c.split {
		return 1
	}
	last := c.Launch.Dims - 1
	return grid.CeilDiv(c.Launch.Size[last]+c.Launch.Rest, c.Launch.Group[last])
}

// maxPayload is the most that a piece's launch carries in one of its offsets. Any driver takes that.
const maxPayload = 1 << 30

// divide works out each Split argument's share for a work-group, and checks that all outputs have one.
func (c *Call) divide(request grid.Request) error {
	last := request.Size.Dims - 1
	items, group, groups := request.Size.N[last], c.Launch.Group[last], c.Groups()
	k := c.signature.kernel
	knownGroups := request.Group.Dims != 0 || k.RequiredGroup != [3]int{} || k.Groups.Certain || c.signature.usesLocal
	for i := range c.Args {
		a := &c.Args[i]
		if a.Receive && !a.split {
			return arg.Errorf(i, "another argument is Split, so each that is read back must be; wrap this one in ocl.Split too, or, "+
				"if the kernel only reads it, in ocl.In")
		}
		if !a.split || a.groupBytes > 0 || items == 0 {
			continue
		}
		divides := func(n int) bool { return a.Size%n == 0 && a.Size/n%a.Elem == 0 && a.Size/n%a.Plan.DevSize == 0 }
		// A length may divide among the groups by chance. It must be groups that the caller knows of, and either the kernel
		// can tell them apart, or the shares are less than an element for each work-item, or they are those of the padded range.
		padded := groups*group != items && divides(groups*group)
		switch byGroups := knownGroups && divides(groups) && (k.SeesGroups || a.Size < items*a.Elem || padded); {
		case divides(items):
			a.groupBytes = a.Size / items * group
			// If the last group is padded, the two ways to divide differ, and either may be meant.
			if byGroups && groups*group != items && (padded || k.PerGroup && a.Size > items*a.Elem) {
				c.ambiguous = i + 1
			}
		case byGroups:
			a.groupBytes = a.Size / groups
		default:
			return arg.Errorf(i, "its %d elements do not divide evenly among the %d work-items of the range's last dimension, nor among "+
				"groups that the call sets; give it a length that does, or pass it without ocl.Split", a.Size/a.Elem, items)
		}
	}
	return nil
}

// WhyWhole returns the reason why a call with Split arguments cannot run in pieces, or "".
func (c *Call) WhyWhole() string {
	switch k := c.signature.kernel; {
	case c.ambiguous > 0:
		return "the length of " + k.Params[c.ambiguous-1].Name + " divides among both the work-items and the padded groups, and " +
			"either may be meant; round the range up yourself, in place of Pad"
	case c.Groups() > maxPayload:
		return "its range has too many groups; make them larger"
	case k.FixesSubGroups:
		return "its source requires a size of sub-group"
	}
	return ""
}

// Step returns the number of groups at whose multiples the call may be cut. Each share then begins on the alignment that
// the kernel may assume, and each of a Buffer on the device's.
func (c *Call) Step() int {
	step := 1
	for i := range c.Args {
		if a := &c.Args[i]; a.groupBytes > 0 {
			align := a.Align
			if a.Kind == Resident {
				align = c.signature.device.BaseAlign
			}
			step = max(step, align/(a.groupBytes&-a.groupBytes)) // alignments are powers of two
		}
	}
	return step
}

// GroupBytes returns the bytes that one work-group has of all the Split arguments.
func (c *Call) GroupBytes() (bytes int) {
	for i := range c.Args {
		bytes += c.Args[i].groupBytes
	}
	return bytes
}

// Regroup gives the call another's launch, which has groups of no more work-items, and returns the reason to refuse that.
func (c *Call) Regroup(request grid.Request, l grid.Launch) error {
	if l.Group == c.Launch.Group {
		return nil
	}
	c.Launch, c.resolved = l, resolution{}
	for i := range c.Args {
		c.Args[i].groupBytes = 0
	}
	return c.divide(request)
}

// A Division is a call that runs in pieces.
type Division struct {
	whole   *Call
	args    []Arg
	request grid.Request
}

// Divide prepares to run the call in pieces. An input that overlaps an output must stay as it was for the later pieces, so
// one in the host's memory is copied now, and one in a Buffer is treated as if it were not Split.
func (c *Call) Divide(request grid.Request) *Division {
	d := &Division{c, slices.Clone(c.Args), request}
	for i := range d.args {
		a := &d.args[i]
		atRisk := !a.Receive && a.Plan != nil && slices.ContainsFunc(c.Args, func(out Arg) bool {
			return out.Receive && out.Array.Overlaps(&a.Array) && (!a.split || !out.Array.Same(&a.Array) || out.Array.Elem != a.Array.Elem)
		})
		if atRisk && a.Kind == Resident {
			a.split, a.Private = false, true
		} else if atRisk {
			a.Array.Host = a.Array.Host.Clone()
		}
	}
	return d
}

// splits reports whether a piece has only its share of argument i.
func (d *Division) splits(i int) bool {
	a := &d.args[i]
	return a.split || a.Kind == Alias && d.args[a.Same].split
}

// Kernel describes the kernel that the pieces are calls of.
func (d *Division) Kernel() build.Piecewise {
	how := build.Piecewise{Dims: d.request.Size.Dims, Offset: d.request.Offset.N, Ragged: d.whole.Launch.Rest > 0}
	how.Offset[how.Dims-1] &^= maxPayload - 1
	for i := range d.args {
		if d.splits(i) {
			how.Split += "s"
		} else {
			how.Split += "-"
		}
	}
	return how
}

// LimitMargins keeps the two margins that guard mode gives each argument within so many bytes in all. They are otherwise wide
// enough to catch a write to any other piece's share.
func (d *Division) LimitMargins(bytes int) {
	for i := range d.args {
		a := &d.args[i]
		a.Reach = max(min(max(a.Size, grid.Mul(d.whole.Launch.Reach(), a.Elem)), bytes/2/len(d.args)), 1)
	}
}

// Common sets c to the arguments that all pieces share. The others are NULL in it.
func (d *Division) Common(c *Call) {
	c.Reset(nil)
	for i, a := range d.args {
		if d.splits(i) {
			a = Arg{Index: i}
		}
		c.Args = append(c.Args, a)
	}
}

// Piece sets c to the call for the groups from lo up to hi. The arguments that are placed once, through Common, are NULL in it.
func (d *Division) Piece(c *Call, lo, hi int) {
	c.Reset(nil)
	for i, a := range d.args {
		switch {
		case a.split:
			a.Before = min(grid.Mul(lo, a.groupBytes), a.Size)
			a.Size, a.IsShare = min(grid.Mul(hi, a.groupBytes), a.Size)-a.Before, true
		case a.Kind != Value && a.Kind != Local && !d.splits(i):
			a = Arg{Index: i}
		}
		c.Args = append(c.Args, a)
	}
	addULong := func(n int) {
		c.Args = append(c.Args, Arg{Kind: Value, Index: len(c.Args), Bytes: binary.LittleEndian.AppendUint64(c.room(8)[:0], uint64(n))})
	}
	for i, a := range d.args {
		if a.Kind == Alias && d.splits(i) {
			addULong(c.Args[a.Same].Before)
		} else if a.split {
			addULong(c.Args[i].Before)
		}
	}
	last := d.request.Size.Dims - 1
	addULong(d.request.Size.N[last])

	l := d.whole.Launch
	c.resolved = resolution{}
	c.Launch = grid.Launch{Dims: 3, Offset: [3]int{lo, d.whole.Groups(), d.request.Offset.N[last] % maxPayload}, Size: l.Size, Group: l.Group}
	c.Launch.Size[last] = (hi - lo) * l.Group[last]
}
