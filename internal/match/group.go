package match

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// launch fits a range to the device. Its groups are those that the caller gives, or that the kernel requires, or that
// its source shows, or that its local specs imply. Only where any will do does the runtime choose.
func (s *Signature) launch(args []Arg, r grid.Request) (l grid.Launch, err error) {
	if required := s.kernel.RequiredGroup; required != [3]int{} {
		if r.Group, err = requiredGroup(required, r); err != nil {
			return l, err
		}
	}
	if r.Group.Dims != 0 || r.Size.Count() == 0 {
		return r.Resolve(&s.limits)
	}
	g := grouping{Signature: s, args: args, request: r}
	if l, ok := g.shown(); ok {
		return l, nil
	}
	if r.Group, err = g.implied(); err != nil {
		return l, err
	}
	if l, err = r.Resolve(&s.limits); err != nil {
		return l, err
	}
	if i, index := g.overrun(l.Group[0]); i >= 0 {
		return l, arg.Errorf(i, "in groups of %d the kernel would reach index %d, so the spec's length implies no group; %s", l.Group[0], index, g.ask())
	}
	// A source that is written for groups of 512 or 1024 is no less so on a device whose limit is 256, as AMD's and Apple's are.
	if !s.kernel.Groups.Allows(l, g.usesLocal, max(s.limits.MaxGroup, 1024), g.integer) {
		return l, errors.New("it multiplies get_group_id by a fixed number, so it is right only for certain groups; " + g.ask())
	}
	return l, nil
}

// A grouping looks for the work-group of a call that gives none.
type grouping struct {
	*Signature
	args    []Arg
	request grid.Request
}

// integer returns the value of an integer argument. A negative one counts as 0, or as a very large one.
func (g *grouping) integer(param int) int {
	var n uint64
	for i, b := range g.args[param].Bytes {
		n |= uint64(b) << (8 * i)
	}
	return max(int(n), 0)
}

// shown returns the launch in the groups that the source shows, if it shows them and they fit.
func (g *grouping) shown() (l grid.Launch, ok bool) {
	r, hint := g.request, &g.kernel.Groups
	if !hint.Certain {
		return l, false
	}
	var whole bool
	if r.Group, whole = hint.Group(r.Size.Dims, g.integer); g.usesLocal && !whole {
		return l, false
	}
	for d := range r.Size.Dims {
		if !g.usesLocal { // a range that is shorter than a group is one group, in which the ids are the same
			r.Group.N[d] = min(r.Group.N[d], r.Size.N[d])
		}
	}
	if !r.Pad && !r.Group.Divides(r.Size) {
		return l, false
	}
	l, err := r.Resolve(&g.limits)
	i, _ := g.overrun(l.Group[0])
	return l, err == nil && i < 0
}

// implied returns the group that the local specs imply. It has no dimensions if the kernel has no local memory.
func (g *grouping) implied() (none grid.Extent, err error) {
	if g.kernel.NeedsGroup {
		return none, errors.New("it declares local memory, which only fits groups of a certain size; " + g.ask())
	}
	n, first := 0, -1 // the length that the specs agree on, in their parameters' elements
	for i := range g.args {
		a, t := &g.args[i], g.params[i].Type
		if a.Kind != Local {
			continue
		}
		switch _, _, perItem := a.local.Parts(); {
		case perItem:
			return none, arg.Errorf(i, "its size depends on that of the group; %s", g.ask())
		case t.Kind == spec.Void:
			return none, arg.Errorf(i, "a void pointer has no elements to count, so its spec implies no group; %s", g.ask())
		case t.Size == 0 || a.LocalBytes%t.Size != 0 || first >= 0 && a.LocalBytes/t.Size != n:
			return none, arg.Errorf(i, "the local specs do not all hold the same whole number of elements, so they imply no group; %s", g.ask())
		}
		n, first = a.LocalBytes/t.Size, i
	}
	size := g.request.Size.N[0]
	switch most := min(g.limits.MaxGroup, g.limits.MaxGroups[0]); {
	case first < 0:
		return none, nil
	case g.request.Size.Dims > 1 || g.request.Pad:
		return none, arg.Errorf(first, "a local spec implies no group for a range that is padded or has several dimensions; %s", g.ask())
	case min(size, n) > most:
		return none, arg.Errorf(first, "%d elements imply a group of more than the %d work-items that are allowed; %s", n, most, g.ask())
	case size > n && (bits.OnesCount(uint(n)) != 1 || size%n != 0):
		return none, arg.Errorf(first, "its length, %d, is not a power of two that divides the range, %d, so it implies no group; %s", n, size, g.ask())
	}
	return grid.ExtentOf(min(size, n)), nil
}

// overrun returns a local parameter that the kernel would use past its spec's end in groups of a width, with the
// greatest such index. It returns -1 if the source shows none.
func (g *grouping) overrun(width int) (param, index int) {
	for i := range g.args {
		a, p := &g.args[i], &g.params[i]
		if _, _, perItem := a.local.Parts(); a.Kind != Local || perItem || p.Type.Size == 0 {
			continue
		}
		last := 0
		for _, index := range p.Indices {
			last = max(last, index.Last(width, g.integer))
		}
		if last >= (a.LocalBytes+p.Type.Size-1)/p.Type.Size {
			return i, last
		}
	}
	return -1, 0
}

// ask returns the remedy, with the group that the source suggests unless there is a sign that it may be another.
func (g *grouping) ask() string {
	subject := "the kernel is"
	if g.usesLocal {
		subject = "the kernel and its local memory are"
	}
	remedy := "give the work-group that " + subject + " made for, as in ocl.Dim(n).Group(size)"
	hint, r := &g.kernel.Groups, g.request
	group, whole := hint.Group(r.Size.Dims, g.integer)
	if group.Count() == 1 || len(hint.Steps) > 0 || g.usesLocal && (!hint.Certain || !whole) {
		return remedy
	}
	if r.Group = group; group.Divides(r.Size) {
		return fmt.Sprintf("%s; its source suggests %v", remedy, r)
	}
	r.Pad = true
	return fmt.Sprintf("%s; its source suggests %v, if it tests its index", remedy, r)
}

// requiredGroup applies reqd_work_group_size, which PoCL wants repeated and Oclgrind would ignore.
func requiredGroup(required [3]int, r grid.Request) (grid.Extent, error) {
	whole, group := grid.ExtentOf(required[:]...), grid.ExtentOf(required[:r.Size.Dims]...)
	switch {
	case group.Count() != whole.Count():
		return group, fmt.Errorf("its reqd_work_group_size is %v, which has more dimensions than the range %v; use ocl.Dim with as many", whole, r.Size)
	case r.Group.Dims != 0 && r.Group != group:
		return group, fmt.Errorf("its reqd_work_group_size is %v, and the Group is %v; leave the Group out", group, r.Group)
	}
	return group, nil
}
