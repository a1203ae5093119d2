package script_test

// This file makes random scripts. Each part comes with a plain Go function that computes it, so the answer owes nothing to the
// compiler. All values are small whole numbers, which any order of addition gives exactly.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A table is an array of a random script. Each of its axes is one of the script's, by number.
type table struct {
	name      string
	axes      []int
	data      []float64
	largest   float64
	integers  bool // it holds subscripts or bounds
	temporary bool
}

// A loop is an index, which stays within an axis.
type loop struct {
	name  string
	axis  int
	value int
}

// A formula is an expression, with the largest magnitude that it can have.
type formula struct {
	text    string
	largest float64
	value   func() float64
}

type generator struct {
	*rand.Rand
	lengths []int // of the axes
	tables  []*table
	initial map[*table][]float64
	lines   []string
	names   int
	budget  int // the most values that the indices in scope may have together
}

const exact = 1 << 22

func newGenerator(seed uint64, budget int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 12)), initial: map[*table][]float64{}, budget: budget}
	for range 3 {
		g.lengths = append(g.lengths, []int{1, 2, 3, 7, 16, 19, 33, 70, 130}[g.IntN(9)])
	}
	if g.IntN(2) == 0 {
		g.lengths[0] = max(budget/[]int{1, 3, 20, 150}[g.IntN(4)]-g.IntN(3), 1)
	}
	return g
}

func (g *generator) name(prefix string) string { g.names++; return fmt.Sprint(prefix, g.names) }

func (g *generator) dims(axes []int) (dims []int, n int) {
	n = 1
	for _, a := range axes {
		dims, n = append(dims, g.lengths[a]), n*g.lengths[a]
	}
	return dims, n
}

func axesOf(loops []*loop) (axes []int) {
	for _, l := range loops {
		axes = append(axes, l.axis)
	}
	return axes
}

func (g *generator) newTable(axes []int, largest float64, integers bool, element func(i int) int) *table {
	_, n := g.dims(axes)
	t := &table{name: g.name("a"), axes: axes, data: make([]float64, n), largest: largest, integers: integers}
	for i := range t.data {
		t.data[i] = float64(element(i))
	}
	g.tables, g.initial[t] = append(g.tables, t), slices.Clone(t.data)
	return t
}

// table returns an array of floats with the given axes, usually one that the script has used before.
func (g *generator) table(axes []int, writable bool) *table {
	for _, t := range slices.Backward(g.tables) {
		if slices.Equal(t.axes, axes) && !t.integers && (!writable || !t.temporary) && g.IntN(4) > 0 {
			return t
		}
	}
	return g.newTable(axes, 9, false, func(int) int { return g.IntN(19) - 9 })
}

// A place is a subscript.
type place struct {
	text  string
	value func() int
}

func (l *loop) place() place { return place{l.name, func() int { return l.value }} }

// computed returns a subscript for an axis, that is not just an index.
func (g *generator) computed(l *loop, axis int) place {
	n, shift := g.lengths[axis], g.IntN(7)-3
	moved := fmt.Sprintf("(%s + %d)", l.name, shift)
	switch g.IntN(5) {
	case 0:
		return place{"wrap" + moved, func() int { return ((l.value+shift)%n + n) % n }}
	case 1:
		return place{"edge" + moved, func() int { return min(max(l.value+shift, 0), n-1) }}
	case 2:
		return place{"mirror" + moved, func() int {
			at := l.value + shift
			for n > 1 && (at < 0 || at >= n) {
				at = max(at, -at)
				at = min(at, 2*n-2-at)
			}
			return min(max(at, 0), n-1)
		}}
	case 3:
		return place{fmt.Sprintf("%s * 3 %% %d", l.name, n), func() int { return l.value * 3 % n }}
	}
	keys := g.newTable([]int{l.axis}, float64(n), true, func(int) int { return g.IntN(n) })
	return place{keys.name + "[" + l.name + "]", func() int { return int(keys.data[l.value]) }}
}

// at returns the text of an element, and a function for its place in the data.
func (g *generator) at(t *table, places []place) (string, func() int) {
	var texts []string
	for _, p := range places {
		texts = append(texts, p.text)
	}
	return strings.TrimSuffix(t.name+"["+strings.Join(texts, ",")+"]", "[]"), func() (i int) {
		for axis, p := range places {
			i = i*g.lengths[t.axes[axis]] + p.value()
		}
		return i
	}
}

// element returns an element that depends on some of the loops, and usually on the last.
func (g *generator) element(loops []*loop) formula {
	used := slices.DeleteFunc(slices.Clone(loops), func(l *loop) bool { return g.IntN(4) == 0 && l != loops[len(loops)-1] || g.IntN(8) == 0 })
	if g.IntN(5) == 0 {
		slices.Reverse(used)
	}
	t, places := g.table(axesOf(used), false), []place(nil)
	for _, l := range used {
		if places = append(places, l.place()); g.IntN(5) == 0 {
			places[len(places)-1] = g.computed(l, l.axis)
		}
	}
	text, at := g.at(t, places)
	return formula{text, t.largest, func() float64 { return t.data[at()] }}
}

// small returns f, or its remainder if it may be larger than a limit.
func small(f formula, limit float64) formula {
	if f.largest <= limit {
		return f
	}
	return formula{"(float)((long)(" + f.text + ") % 11)", 10, func() float64 { return float64(int64(f.value()) % 11) }}
}

func (g *generator) formula(loops []*loop, own, depth int) formula {
	if depth == 0 {
		return g.element(loops)
	}
	switch choice := g.IntN(12); {
	case choice < 4:
		if f, ok := g.reduction(loops, own, depth); ok {
			return f
		}
	case choice == 4 && len(loops) > 0:
		return g.neighbour(loops[g.IntN(len(loops))])
	case choice == 5 && own > 0:
		return g.cumulativeSum(loops, own, depth)
	}
	a, b := small(g.formula(loops, own, depth-1), 2000), small(g.formula(loops, own, g.IntN(depth)), 2000)
	both := func(format string, largest float64, f func(x, y float64) float64) formula {
		return formula{fmt.Sprintf(format, a.text, b.text), largest, func() float64 { return f(a.value(), b.value()) }}
	}
	switch g.IntN(4) {
	case 0:
		return both("(%s * %s)", a.largest*b.largest, func(x, y float64) float64 { return x * y })
	case 1:
		return both("max(%s, -%s)", max(a.largest, b.largest), func(x, y float64) float64 { return max(x, -y) })
	case 2:
		return both("(%s > 2 ? 1 : %s)", max(b.largest, 1), func(x, y float64) float64 { return map[bool]float64{true: 1, false: y}[x > 2] })
	}
	return both("(%s - %s)", a.largest+b.largest, func(x, y float64) float64 { return x - y })
}

// neighbour returns an element that exists only where a condition holds.
func (g *generator) neighbour(l *loop) formula {
	t := g.table([]int{l.axis}, false)
	return formula{fmt.Sprintf("(%s > 1 ? %s[%[1]s-2] : 0)", l.name, t.name), t.largest, func() float64 {
		if l.value > 1 {
			return t.data[l.value-2]
		}
		return 0
	}}
}

// remembered returns f with its value computed once for each value of the loops.
func remembered(f formula, loops []*loop) formula {
	known, compute := map[[6]int]float64{}, f.value
	used := slices.DeleteFunc(slices.Clone(loops), func(l *loop) bool { return !strings.Contains(f.text, l.name) })
	f.value = func() float64 {
		var key [6]int
		for i, l := range used {
			key[i] = l.value
		}
		if _, ok := known[key]; !ok {
			known[key] = compute()
		}
		return known[key]
	}
	return f
}

func (g *generator) cumulativeSum(loops []*loop, own, depth int) formula {
	l := loops[g.IntN(own)]
	body := small(g.formula(loops[:own], own, depth-1), exact/float64(g.lengths[l.axis]))
	f := formula{text: fmt.Sprintf("cumsum[%s](%s + 0*%[1]s)", l.name, body.text), largest: body.largest * float64(g.lengths[l.axis])}
	f.value = func() (total float64) {
		if l.value > 0 {
			l.value--
			total = f.value()
			l.value++
		}
		return total + body.value()
	}
	f = remembered(f, loops[:own])
	return f
}

var reducers = map[string]func(x []float64, first int) float64{
	"sum":    func(x []float64, _ int) (total float64) { return sumOf(x) },
	"min":    func(x []float64, _ int) float64 { return slices.Min(x) },
	"max":    func(x []float64, _ int) float64 { return slices.Max(x) },
	"argmin": func(x []float64, first int) float64 { return float64(first + slices.Index(x, slices.Min(x))) },
	"argmax": func(x []float64, first int) float64 { return float64(first + slices.Index(x, slices.Max(x))) },
	"any":    func(x []float64, _ int) float64 { return math.Min(max(slices.Max(x), -slices.Min(x)), 1) },
	"all":    func(x []float64, _ int) float64 { return map[bool]float64{false: 1}[slices.Contains(x, 0)] },
}

func sumOf(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

func (g *generator) reduction(loops []*loop, own, depth int) (_ formula, ok bool) {
	around := slices.Clone(loops)
	if len(loops) > own && g.IntN(2) == 0 || len(loops) == own && own > 0 && g.IntN(2) == 0 { // as for the sum of a row
		around = around[:len(around)-1]
		own = min(own, len(around))
	}
	l := &loop{name: g.name("k") + "_", axis: g.IntN(3)}
	if len(around) < len(loops) && g.IntN(2) == 0 {
		l.axis = loops[len(loops)-1].axis
	}
	n, name := g.lengths[l.axis], []string{"sum", "sum", "sum", "min", "max", "argmin", "argmax", "any", "all"}[g.IntN(9)]
	if _, size := g.dims(append(axesOf(around), l.axis)); size > g.budget || len(loops) > 3 {
		return formula{}, false
	}
	first := min(g.IntN(3)/2, n-1)
	lo, hi := place{fmt.Sprint(first), func() int { return first }}, place{fmt.Sprint(n), func() int { return n }}
	if name == "sum" && len(around) > 0 && g.IntN(3) == 0 {
		by := around[len(around)-1]
		bound := func() place {
			t := g.newTable([]int{by.axis}, float64(n), true, func(int) int { return g.IntN(n + 1) })
			return place{t.name + "[" + by.name + "]", func() int { return int(t.data[by.value]) }}
		}
		lo, hi = bound(), bound()
	}
	if lo.text != fmt.Sprint(first) {
		own = 0 // a cumsum cannot depend on such a range
	}
	body := small(g.formula(append(around, l), own, depth-1), exact/float64(n))
	f := formula{text: fmt.Sprintf("%s[%s in %s:%s](%s)", name, l.name, lo.text, hi.text, body.text), largest: max(body.largest, 1) * float64(n)}
	f.value = func() float64 {
		var x []float64
		for l.value = lo.value(); l.value < hi.value(); l.value++ {
			x = append(x, body.value())
		}
		return reducers[name](x, first)
	}
	return remembered(f, around), true
}

// statement adds a statement, and carries it out.
func (g *generator) statement() {
	var loops []*loop
	var places []place
	for range []int{0, 1, 1, 2, 2, 2, 3}[g.IntN(7)] {
		l := &loop{name: g.name("r") + "_", axis: g.IntN(3)}
		if _, n := g.dims(append(axesOf(loops), l.axis)); n <= g.budget {
			loops = append(loops, l)
			places = append(places, place{fmt.Sprintf("%s in 0:%d", l.name, g.lengths[l.axis]), l.place().value})
		}
	}
	value, axes := small(g.formula(loops, len(loops), 1+g.IntN(3)), 2000), axesOf(loops)
	operator, terms := []string{"=", "=", "+=", ":="}[g.IntN(4)], 1
	if operator != ":=" && len(loops) > 0 && g.IntN(4) == 0 {
		at := g.IntN(len(loops))
		_, terms = g.dims(axes)
		axes[at] = g.IntN(3)
		if _, n := g.dims(axes); n > g.budget {
			axes[at] = loops[at].axis
		}
		keys := g.newTable([]int{loops[at].axis}, 0, true, func(int) int { return g.IntN(g.lengths[axes[at]]) })
		places[at], value = place{keys.name + "[" + loops[at].name + "]", func() int { return int(keys.data[loops[at].value]) }}, small(value, 10)
	}
	target := g.table(axes, true)
	if operator == ":=" || target.largest+value.largest*float64(terms) > exact {
		target = g.newTable(axes, 9, false, func(int) int { return 1 })
		target.temporary = operator == ":="
	}
	text, at := g.at(target, places)
	g.lines = append(g.lines, text+" "+operator+" "+value.text)
	after := slices.Clone(target.data)
	g.each(loops, func() {
		if operator == "+=" {
			after[at()] += value.value()
		} else {
			after[at()] = value.value()
		}
	})
	target.data, target.largest = after, max(slices.Max(after), -slices.Min(after))
}

func (g *generator) each(loops []*loop, visit func()) {
	if len(loops) == 0 {
		visit()
		return
	}
	for loops[0].value = 0; loops[0].value < g.lengths[loops[0].axis]; loops[0].value++ {
		g.each(loops[1:], visit)
	}
}
