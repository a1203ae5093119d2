package script

// This file writes the merging of a team's accumulators.

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/expr"
)

// maxShared is the most accumulators that a team merges at once. Each takes one or two ulongs of local memory for each member.
const maxShared = 3

// warp is the work-items that NVIDIA's GPUs run together.
const warp = 32

const barrier = "barrier(CLK_LOCAL_MEM_FENCE);"

// A merger writes statements for each variable of some accumulators.
type merger struct {
	*emitter
	states []*accumulator
}

// mergeTeam leaves each member of a team with the states of all.
func (e *emitter) mergeTeam(states []*accumulator) {
	switch m := (merger{e, states}); {
	case e.team == 1:
	case !e.PTX:
		m.inLocalMemory()
	case e.team <= warp:
		m.inWarp(e.team)
	default:
		m.inWarp(warp)
		m.publish(fmt.Sprint("id / ", warp))
		m.printf(barrier)
		m.take(fmt.Sprintf("(id - member) / %d + id %% %d", warp, e.team/warp))
		m.printf(barrier)
		m.inWarp(e.team / warp)
	}
}

// inWarp merges the states of so many neighbours. Merging is commutative, so they all get the same bits.
func (m merger) inWarp(members int) {
	m.block(fmt.Sprintf(`_Pragma("unroll") for (int apart = 1; apart < %d; apart *= 2) `, members), func() {
		for _, a := range m.states {
			other := func(name string) string {
				return m.let(a.kind, 1, "as_%v(from_lane_u%v(as_u%[2]v(%s), apart))", a.kind, expr.Mask(a.kind), name)
			}
			if state := other(a.state); a.place != "" {
				a.merge(state, other(a.place))
			} else {
				a.merge(state, "")
			}
		}
	})
}

func (m merger) inLocalMemory() {
	m.publish("id")
	m.block("for (int others = team / 2; others > 0; others /= 2) ", func() {
		m.printf(barrier)
		m.block("if (member < others) ", func() {
			m.eachState(func(a *accumulator, row int) {
				a.merge(sharedAt(a, row, "id + others"), sharedAt(a, row+1, "id + others"))
			})
			m.publish("id")
		})
	})
	m.printf(barrier)
	m.take("id - member")
	m.printf(barrier)
}

// eachState gives each accumulator its row of the local memory. An argmin's place is in the next.
func (m merger) eachState(visit func(a *accumulator, row int)) {
	row := 0
	for _, a := range m.states {
		visit(a, row)
		row += either(a.place != "", 2, 1)
	}
	m.shared = max(m.shared, row)
}

func sharedAt(a *accumulator, row int, at string) string {
	return fmt.Sprintf("as_%v((u%v)shared[%d][%s])", a.kind, expr.Mask(a.kind), row, at)
}

func (m merger) eachVariable(visit func(a *accumulator, row int, name string)) {
	m.eachState(func(a *accumulator, row int) {
		if visit(a, row, a.state); a.place != "" {
			visit(a, row+1, a.place)
		}
	})
}

func (m merger) publish(at string) {
	m.eachVariable(func(a *accumulator, row int, name string) {
		m.printf("shared[%d][%s] = as_u%v(%s);", row, at, expr.Mask(a.kind), name)
	})
}

func (m merger) take(at string) {
	m.eachVariable(func(a *accumulator, row int, name string) { m.printf("%s = %s;", name, sharedAt(a, row, at)) })
}
