package script

import (
	"maps"
	"slices"
)

const (
	// maxRecomputed is the most that a temporary may cost if it is computed again for each neighbour that reads it.
	maxRecomputed = 16
	// maxInlinedHeight and maxInlinedTerms keep a chain of temporaries from making one huge kernel.
	maxInlinedHeight = 4
	maxInlinedTerms  = 2000
)

// A temporary is what is known of the uses of one.
type temporary struct {
	stored  bool
	stale   bool         // what it reads is written before its last use
	shifted bool         // a subscript of it is not a plain index
	sinks   map[int]bool // the statements that its value comes to be computed in, by their places
}

// inline returns the statements with each temporary's value in place of its elements, unless it is better to store it. Later
// stages may still store a part of that value.
func (p *program) inline() (statements []statement) {
	temporaries, definitions := p.uses(), map[*memory]statement{}
	expand := p.rewriter(func(t *term) *term {
		if t.op != opLoad || definitions[t.array.memory].values == nil {
			return t
		}
		d, s := definitions[t.array.memory], substitution{}
		for axis, k := range d.indices {
			s[k] = t.args[axis]
		}
		return p.substitute(d.values[0], s)
	})
	for place, s := range p.statements {
		p.place = s.place
		t := temporaries[place]
		if s.temporary && len(t.sinks) == 0 {
			continue
		}
		s.values = each(s.values, expand)
		if t.stale && !t.stored { // it is larger than what it reads
			statements = append(statements, p.snapshots(&s)...)
		}
		if s.temporary && !t.stored && !isWorthStoring(s.values[0], t) {
			definitions[s.targets[0].array.memory] = s
			continue
		}
		s.targets = each(s.targets, expand)
		statements = append(statements, p.coalesced(s))
	}
	return statements
}

func isWorthStoring(value *term, t temporary) bool {
	terms := 0
	walk([]*term{value}, func(*term) bool { terms++; return true })
	return t.shifted && value.cost > maxRecomputed || value.height >= maxInlinedHeight || terms > maxInlinedTerms
}

// uses returns what is known of the temporary that each statement defines, if it does.
func (p *program) uses() []temporary {
	temporaries, defined := make([]temporary, len(p.statements)), map[*memory]int{}
	for place, s := range p.statements {
		if s.temporary {
			temporaries[place].sinks, defined[s.targets[0].array.memory] = map[int]bool{}, place
		}
	}
	for place, s := range slices.Backward(p.statements) {
		sinks, reads := map[int]bool{place: true}, s.reads()
		if t := &temporaries[place]; s.temporary {
			// A reduction is computed once if there is room for it, and a scan is only at home in its own statement.
			t.stale = p.changes(reads, place, t.sinks)
			wanted := t.stale || len(t.sinks) > 1 && s.values[0].height > 0
			t.stored = t.stored || wanted && size(counts(s.indices)) <= p.modestSize() || len(find(opScan, s.values...)) > 0
			if !t.stored || len(t.sinks) == 0 {
				sinks = t.sinks
			}
		}
		for _, load := range reads {
			if at, ok := defined[load.array.memory]; ok {
				t := &temporaries[at]
				maps.Copy(t.sinks, sinks)
				t.stored = t.stored || load.array != p.statements[at].targets[0].array || load.height > 0 || len(find(opScan, load)) > 0
				t.shifted = t.shifted || slices.ContainsFunc(load.args, func(a *term) bool { return a.op != opIndex })
			}
		}
	}
	return temporaries
}

// changes reports whether a statement after a place, and before one of the sinks, writes what the loads read.
func (p *program) changes(loads []*term, place int, sinks map[int]bool) bool {
	last := slices.Max(append(slices.Collect(maps.Keys(sinks)), place+1))
	return slices.ContainsFunc(p.statements[place+1:last], func(s statement) bool { return s.writesTo(loads...) })
}

// snapshots makes a statement read copies of the variables that the script writes, and returns the statements that fill those.
func (p *program) snapshots(s *statement) (fills []statement) {
	copies := map[*array]*array{}
	s.values = each(s.values, p.rewriter(func(t *term) *term {
		if t.op != opLoad || t.array.number < 0 || !slices.ContainsFunc(p.statements, func(other statement) bool { return other.writesTo(t) }) {
			return t
		}
		if a := t.array; copies[a] == nil {
			copies[a] = p.scratch("", a.kind, a.dims)
			fill := statement{place: s.place, indices: p.indicesOver(a.dims)}
			fill.targets, fill.values = []*term{p.load(copies[a], p.atAll(fill.indices)...)}, []*term{p.load(a, p.atAll(fill.indices)...)}
			fills = append(fills, p.coalesced(fill))
		}
		return p.load(copies[t.array], t.args...)
	}))
	return fills
}

// coalesced returns s with one index in place of two wherever that is the same, in the statement and in its reductions. Short
// rows then cost nothing.
func (b *builder) coalesced(s statement) statement {
	if slices.ContainsFunc(s.values, func(t *term) bool { return t.height > 1 }) {
		s.mapTerms(b.rewriter(func(t *term) *term {
			if t.op != opReduce || t.args[0].op != opReduce || t.name != t.args[0].name || t.name == argMin {
				return t
			}
			if flat, joined, ok := b.coalesce(t.index, t.args[0].index, t.args[0].args[0]); ok {
				return b.reduce(t.name, flat, joined[0])
			}
			return t
		}))
	}
	for last := len(s.indices) - 1; last > 0; last-- {
		if flat, joined, ok := b.coalesce(s.indices[last-1], s.indices[last], s.terms()...); ok {
			s.indices = slices.Replace(slices.Clone(s.indices), last-1, last+1, flat)
			s.targets, s.values = slices.Clip(joined[:len(s.targets)]), joined[len(s.targets):]
		}
	}
	return b.over(s)
}
