package script

// This file makes terms of other terms, and searches them.

import (
	"cmp"
	"maps"
	"slices"
)

// A substitution gives indices new values. Those of a scan must be indices, and no reduction may come to lie in another.
type substitution map[*index]*term

func (b *builder) substitute(t *term, s substitution) *term {
	done := map[*term]*term{}
	var visit func(*term) *term
	visit = func(t *term) *term {
		if !slices.ContainsFunc(t.free, func(k *index) bool { return s[k] != nil }) {
			return t
		}
		if done[t] == nil {
			done[t] = b.substituteIn(t, s, visit)
		}
		return done[t]
	}
	return visit(t)
}

func (b *builder) substituteIn(t *term, s substitution, visit func(*term) *term) *term {
	switch h := t.head; t.op {
	case opIndex:
		return cmp.Or(s[t.index], t)
	case opScan:
		if s[t.index] != nil {
			h.index = s[t.index].index
		}
		return b.term(h, visit(t.args[0]))
	case opReduce:
		k, inner := t.index, maps.Clone(s)
		if delete(inner, k); !k.static {
			k = b.between(k, visit(k.lo), visit(k.hi))
			inner[t.index] = b.at(k)
		}
		return b.reduce(t.name, k, b.substitute(t.args[0], inner))
	}
	return b.term(t.head, each(t.args, visit)...)
}

// between returns a new index that is like k, with other bounds unless k is static.
func (b *builder) between(k *index, lo, hi *term) *index {
	like := *k
	like.lo, like.hi = lo, hi
	return b.newIndex(like)
}

// rewriter returns a function that applies change to each part of a term, from the innermost out.
func (b *builder) rewriter(change func(*term) *term) func(*term) *term {
	done := map[*term]*term{}
	var visit func(*term) *term
	visit = func(t *term) *term {
		switch {
		case done[t] != nil:
		case t.op == opReduce: // under a new index, since change may bring in reductions that have the old one
			k := b.between(t.index, visit(t.args[1]), visit(t.args[2]))
			done[t] = change(b.reduce(t.name, k, visit(b.substitute(t.args[0], substitution{t.index: b.at(k)}))))
		default:
			done[t] = change(b.term(t.head, each(t.args, visit)...))
		}
		return done[t]
	}
	return visit
}

func each(terms []*term, f func(*term) *term) []*term {
	results := make([]*term, len(terms))
	for i, t := range terms {
		results[i] = f(t)
	}
	return results
}

// walk calls visit once for each part of the terms, from the outermost in. It passes over the parts of one for which that
// returns false.
func walk(terms []*term, visit func(*term) bool) {
	seen := map[*term]bool{}
	var enter func([]*term)
	enter = func(terms []*term) {
		for _, t := range terms {
			if !seen[t] {
				if seen[t] = true; visit(t) {
					enter(t.args)
				}
			}
		}
	}
	enter(terms)
}

// find returns the parts of the terms that are of a sort.
func find(o op, terms ...*term) (found []*term) {
	walk(terms, func(t *term) bool {
		if t.op == o {
			found = append(found, t)
		}
		return true
	})
	return found
}
