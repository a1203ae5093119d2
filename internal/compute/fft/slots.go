package fft

import "slices"

// A slot is one of the arrays that passes work on.
type slot int

const (
	source slot = iota
	result
	spare
	secondSpare
	filter
	slots
)

// A layout is what the choice of slots needs to know about the operands.
type layout struct {
	room          int  // the intermediate results that dst can hold
	overlap, same bool // dst and src share an element, or all of them
}

// assign gives the passes their slots, from the last to the first. It uses the result's array wherever it can, and returns the
// elements that each slot needs.
func (l layout) assign(passes []pass) (needs [slots]int) {
	var chain []*pass
	for i := range passes {
		if p := &passes[i]; p.to.slot == filter {
			needs[filter] = max(needs[filter], p.to.length)
		} else {
			chain = append(chain, p)
		}
	}
	chain[0].from.slot, chain[len(chain)-1].to.slot = source, result
	for i := len(chain) - 1; i > 0; i-- {
		p, n := chain[i], chain[i].elements(chain[i].from)
		spoilsSource := i == 1 && l.overlap && (!l.same || !chain[0].canBeInPlace())
		choices := slices.DeleteFunc([]slot{p.to.slot, result, spare, secondSpare}, func(s slot) bool {
			return s == p.to.slot && !p.canBeInPlace() || s == result && (n > l.room || spoilsSource)
		})
		p.from.slot, chain[i-1].to.slot = choices[0], choices[0]
		needs[choices[0]] = max(needs[choices[0]], n)
	}
	return needs
}
