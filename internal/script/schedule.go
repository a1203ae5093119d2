package script

import (
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

// A schedule shares a kernel's loops out among work-groups, work-items and the lanes of their vectors.
//
// The range's first dimension covers the last outer index, span values for each group. Its second covers the rows, which are the
// values of the other outer indices. A group is divided into teams, and a team shares a wide loop: each member takes a value
// for each of its lanes. On a CPU a group is one work-item, and so is a team.
type schedule struct {
	// along says that the wide loops are the long ones inside, and that a team takes one value of the outer indices. Otherwise
	// the last outer index is wide, and all inside it is serial.
	along bool
	// resident says that a team takes all of the serial index in one step, so a row stays in its registers.
	resident           bool
	lanes, group, team int
	span, rows         int // for each group
}

const (
	// cpuVector is the bytes of a CPU's vectors: a cache line.
	cpuVector = 64
	// cpuWork is the instructions that make starting a group cheap.
	cpuWork = 1 << 15
	// gpuLanes are the values of a work-item that loops. One that does not takes twice as many, to have enough loads under way.
	gpuLanes = 4
	// residentLanes is the most values that a work-item keeps in registers.
	residentLanes = 16
	// A kernel that transposes reads down so many rows at a time on a CPU, and with teams of so many on a GPU.
	transposeSpan, transposeTeam = 32, 16
)

// outermost returns the reductions among the terms that a kernel computes outside any loop but those of the indices.
func outermost(terms []*term, indices []*index) []*term {
	return slices.DeleteFunc(find(opReduce, terms...), func(t *term) bool { return len(usedBy(t, indices)) < len(t.free) })
}

func (d Device) schedule(k *kernel) (s schedule) {
	terms := k.terms()
	outer, inner := k.indices()
	across, longest := lastOf(outer), 0
	candidates := outermost(terms, outer)
	if !d.GPU { // where a team needs no barrier, a loop at any depth can be wide
		candidates = find(opReduce, terms...)
	}
	for _, t := range candidates {
		s.along, longest = s.along || d.runsAlong(t, across), max(longest, t.index.count)
	}
	if inner != nil {
		s.resident = d.GPU && slices.ContainsFunc(candidates, func(t *term) bool { return sameRange(t.index, inner) })
		s.along, longest = (s.along || d.isShared(inner)) && len(find(opScan, terms...)) == 0, max(longest, inner.count)
	}
	for work, whole := cpuWork, s; ; work, d.Group, s = work/2, d.Group/2, whole {
		if d.GPU {
			s.forGPU(d, k, longest)
		} else {
			s.forCPU(k, work)
		}
		if either(d.GPU, d.Group, work) == 1 || d.fitsInPiece(k, &s) {
			return s
		}
	}
}

func sameRange(a, b *index) bool {
	return a.static && b.static && a.first == b.first && a.count == b.count
}

// hasLanes reports whether a kernel's wide loops can have several lanes, which must all take the same steps.
func (s *schedule) hasLanes(k *kernel) bool {
	outer, inner := k.indices()
	loops := []*index{inner}
	for _, t := range find(opReduce, k.terms()...) {
		loops = append(loops, t.index)
	}
	return (s.along || len(outer) > 0) && !slices.ContainsFunc(loops, func(loop *index) bool {
		return loop != nil && slices.ContainsFunc(slices.Concat(loop.lo.free, loop.hi.free), func(k *index) bool {
			return s.along && !slices.Contains(outer, k) || !s.along && k == lastOf(outer)
		})
	})
}

// widest returns the bytes of the widest number that a kernel loads or computes, other than a subscript.
func widest(k *kernel) (bytes int) {
	walk(k.terms(), func(t *term) bool {
		if t.op == opLoad || t.kind.IsFloat() {
			bytes = max(bytes, bytesOf(t.kind))
		}
		return true
	})
	return max(bytes, 4)
}

func (s *schedule) forCPU(k *kernel, work int) {
	outer, inner := k.indices()
	s.lanes, s.group, s.team, s.span, s.rows = 1, 1, 1, 1, 1
	if s.hasLanes(k) {
		s.lanes = cpuVector / widest(k)
	}
	if len(outer) == 0 {
		return
	}
	cost := 1.0 // of one value of the outer indices
	for _, t := range k.terms() {
		cost += t.cost
	}
	if inner != nil && !s.along {
		cost *= float64(inner.count)
	} else if inner != nil {
		cost += float64(inner.count)
	}
	n, values := lastOf(outer).count, max(int(float64(work)/cost), 1)
	if s.span = min(values, n); !s.along {
		s.span = grid.RoundUp(s.span, s.lanes)
	}
	if s.rows = max(values/n, 1); !s.along && transposes(k) {
		s.span, s.rows = transposeSpan, max(values/transposeSpan, s.lanes)
	}
}

// transposes reports whether a kernel's lanes read down a column, whose neighbouring columns the next rows need. A group then
// takes a narrow block of many rows.
func transposes(k *kernel) bool {
	outer, _ := k.indices()
	return len(outer) > 1 && slices.ContainsFunc(find(opLoad, k.terms()...), func(load *term) bool {
		axis := load.array.unitAxis()
		return axis >= 0 && load.uses(lastOf(outer)) && isAlong(load.args[axis], outer[len(outer)-2]) && !load.args[axis].uses(lastOf(outer))
	})
}

// isDot reports whether a reduction reads two arrays of 32-bit numbers. Its loads of each are then too few, with the usual lanes.
func isDot(t *term) bool {
	return len(loadsAlong(t.args[0], t.index)) == 2 && readsOnly(t.args[0], t.index, 4)
}

func (s *schedule) forGPU(d Device, k *kernel, longest int) {
	outer, inner := k.indices()
	s.lanes, s.group, s.rows = 2*gpuLanes, d.Group, 1
	s.resident = s.resident && s.along && s.hasLanes(k) && d.isShared(inner) && inner.count <= residentLanes*d.LargestGroup
	reductions := find(opReduce, k.terms()...)
	loops := inner != nil || len(reductions) > 0
	switch {
	case !s.hasLanes(k) || !s.along && loops && size(counts(outer)) < float64(d.Units*d.Group*groupsPerUnit):
		s.lanes = 1
	case s.resident:
		s.lanes = min(max(grid.CeilPow2(grid.CeilDiv(inner.count, d.LargestGroup)), either(inner.count > gpuLanes*d.Group, s.lanes, gpuLanes)), residentLanes)
	case s.along && longest < longLoop && len(reductions) == 0: // each store then covers more of a short row
		s.lanes = 2
	case s.along && inner == nil && longest >= residentLanes*d.Group && len(reductions) == 1 && isDot(reductions[0]):
		s.lanes = residentLanes
	case !s.along && (loops || transposes(k)) || widest(k) == 8 && !s.along || s.along && longest < longLoop || len(find(opLoad, k.terms()...)) > 4:
		s.lanes = gpuLanes
	}
	switch {
	case s.resident:
		s.team = grid.CeilPow2(grid.CeilDiv(inner.count, s.lanes))
		s.group = max(s.group, s.team)
		s.span = s.group / s.team
	case s.along && len(outer) == 0:
		s.team, s.span = s.group, 1
	case s.along:
		s.team = min(max(grid.CeilPow2(longest/(2*s.lanes)), min(grid.CeilPow2(grid.CeilDiv(longest, s.lanes)), 8)), s.group)
		s.span = s.group / s.team
	case len(outer) == 0:
		s.team = 1
	default:
		if s.team = s.group; len(outer) > 1 && len(reductions) > 0 {
			s.team = d.teamAcross(lastOf(outer).count, s.lanes)
		} else if len(outer) > 1 {
			s.team = min(grid.CeilPow2(grid.CeilDiv(lastOf(outer).count, s.lanes)), s.group)
		}
		if transposes(k) {
			s.team = min(s.team, transposeTeam)
		}
		s.span, s.rows = s.team*s.lanes, s.group/s.team
	}
	if len(outer) == 0 {
		s.group = s.team
	}
}

// teamAcross returns the team for so many lines that are reduced side by side. An idle lane holds its registers for the whole
// loop, so the team is narrow enough to leave few.
func (d Device) teamAcross(lines, lanes int) int {
	team := min(grid.CeilPow2(grid.CeilDiv(lines, lanes)), d.Group)
	for team > warp && grid.RoundUp(lines, team*lanes)-lines > lines/8 {
		team /= 2
	}
	return team
}

// groups returns Step.Groups.
func (s *schedule) groups(outer []*index) [2]Size {
	switch len(outer) {
	case 0:
		return [2]Size{{N: 1}}
	case 1:
		return [2]Size{outer[0].length().over(s.span)}
	}
	rows, last := splitOff(outer, true)
	return [2]Size{last.length().over(s.span), lengthOfAll(rows).over(s.rows)}
}
