package csrc

import (
	"cmp"
	"slices"
)

// A walker goes through a kernel once, and through the functions that it calls, and works out each integer and
// pointer as a polynomial. What it cannot follow becomes a new unknown symbol. It tells its observer what it sees.
type walker struct {
	observer
	functions map[string]*function
	sizes     map[*Shape]int
	budget    int // tokens of called functions that may still be walked
	unknowns  symbol
	depth     int // of the nodes and calls that are being walked
	frame
}

// A frame is the state of one call of a function.
type frame struct {
	*body
	callers   []*function
	variables map[string]*variable
	region    *region
	loops     []*node // those that are open, from the outermost
	results   []value
	jumped    int   // how many jumps have been walked
	guard     guard // by the conditions around the present statement
	exited    guard // by the conditions of earlier jumps
}

// A region is code that may be skipped or repeated. What it assigns to a variable is known only until it closes.
type region struct{ closed bool }

type variable struct {
	value
	shape  *Shape
	region *region
	loops  int   // how many were open when it was assigned
	varied bool  // some value of it may have differed among the work-items
	local  *node // its declaration, if it is in local memory
}

// A guard says which work-items a condition may keep from the code under it. A greater one hides more.
type guard uint8

const (
	unguarded      guard = iota // the last work-item of a group gets there
	perhapsGuarded              // that depends on an argument, or on the place in the whole range
	dataGuarded                 // that depends on values that are not followed
	localGuarded                // the condition limits the local id itself
)

func newWalker(s *scope) *walker {
	return &walker{
		observer: observer{steps: map[int64]bool{}, ranges: map[product][2]int64{}, declared: map[*node]bool{}, used: map[*node]bool{}},
		frame:    frame{body: &body{scope: s}, variables: map[string]*variable{}, region: &region{}},
	}
}

// constant returns the value of an integer constant expression.
func (s *scope) constant(tokens []token) (int64, bool) {
	return newWalker(s).eval(parseExpression(tokens, s)).sum.constant()
}

func (w *walker) reach() guard { return max(w.guard, w.exited) }

// within walks code that runs only under a condition.
func (w *walker) within(g guard, walk func()) {
	outer, before := w.region, w.guard
	w.region, w.guard = &region{}, max(before, g)
	walk()
	w.region.closed = true
	w.region, w.guard = outer, before
}

func (w *walker) block(n *node) {
	shadowed := map[string]*variable{}
	for _, part := range n.parts {
		if _, seen := shadowed[part.text]; part.kind == declarationNode && !seen {
			shadowed[part.text] = w.variables[part.text]
		}
		w.eval(part)
	}
	for name, v := range shadowed {
		w.variables[name] = v
	}
}

func (w *walker) declare(name string, shape *Shape, initial value) *variable {
	v := &variable{shape: shape, region: w.region}
	w.variables[name] = v
	w.assign(v, initial)
	return v
}

func (w *walker) assign(v *variable, to value) {
	if v.region != w.region { // the old value may live on
		w.opaque(v.value)
		v.varied = v.varied || w.guard >= dataGuarded
	}
	v.value, v.region, v.loops = w.convert(to, v.shape), w.region, len(w.loops)
	v.varied = v.varied || v.sum.mentions(symbol.varies)
}

// read returns what a variable holds here.
func (w *walker) read(name string) value {
	v := w.variables[name]
	if v == nil {
		for s := w.scope; s != nil; s = s.outer {
			if n, ok := s.constants[name]; ok {
				return value{sum: constant(n)}
			}
		}
		return w.unknown(false)
	}
	if v.local != nil {
		w.usesLocal(v)
		return w.unknown(true)
	}
	repeats := !v.region.closed && v.loops < len(w.loops) && w.loops[v.loops].holds(w.assigned[name]) > 0
	if repeats {
		w.doubt(v.sum)
	}
	if repeats || v.region.closed {
		w.opaque(v.value)
		v.value = value{sum: w.unknown(v.varied).sum, pointer: v.pointer}
		v.region, v.loops = w.region, len(w.loops)
	}
	return v.value
}

// choose walks an if statement or a conditional expression.
func (w *walker) choose(n *node) value {
	condition := w.condition(n.parts[0])
	if known, ok := condition.sum.constant(); ok {
		return w.eval(n.parts[2-truth(known != 0)])
	}
	var sides [2]value
	for i, g := range [2]guard{condition.whenTrue, condition.whenFalse} {
		jumps := w.jumped
		w.within(g, func() { sides[i] = w.eval(n.parts[1+i]) })
		if w.jumped > jumps { // what follows runs only if the other side was taken
			w.exited = max(w.exited, [2]guard{condition.whenFalse, condition.whenTrue}[i])
		}
	}
	return w.either(condition, sides[0], sides[1])
}

// either returns a value that is one of several.
func (w *walker) either(values ...value) value {
	result := w.opaque(values...)
	for _, v := range values {
		result.pointer = cmp.Or(result.pointer, v.pointer)
	}
	return result
}

func (w *walker) loop(n *node) {
	condition, step := n.parts[0], n.parts[2]
	counter, first, counted := w.counter(n)
	w.loops = append(w.loops, n)
	w.within(unguarded, func() {
		if g := w.condition(condition).whenTrue; g > perhapsGuarded { // a loop is taken to run at least once
			w.guard = max(w.guard, g)
		}
		if counted {
			w.count(w.read(counter).sum, first, condition)
		}
		w.eval(n.parts[1])
		w.eval(step)
	})
	w.loops = w.loops[:len(w.loops)-1]
}

// counter recognizes a loop such as for (; i < limit; i++), and returns the name and the first value of its counter.
func (w *walker) counter(loop *node) (name string, first int64, ok bool) {
	condition, step := loop.parts[0], loop.parts[2]
	if step.kind == postfixNode {
		step = step.parts[1]
	}
	if condition.kind != binaryNode || condition.text != "<" && condition.text != "<=" || condition.parts[0].kind != nameNode ||
		step.kind != assignNode || step.text != "+" || step.parts[1].number != 1 {
		return "", 0, false
	}
	name = condition.parts[0].text
	if step.parts[0].text != name || loop.holds(w.assigned[name]) != 1 || loop.holds(w.jumps) > 0 ||
		!isArithmetic(condition.parts[1]) {
		return "", 0, false
	}
	first, ok = w.read(name).sum.constant()
	return name, first, ok
}

// isArithmetic reports whether an expression holds only names, numbers and operators, so that walking it twice is harmless.
func isArithmetic(n *node) bool {
	return (n.kind == numberNode || n.kind == nameNode || n.kind == binaryNode) &&
		!slices.ContainsFunc(n.parts, func(part *node) bool { return !isArithmetic(part) })
}

// count records the values that a loop's counter runs through, if its limit is a constant.
func (w *walker) count(counter polynomial, first int64, condition *node) {
	if limit, ok := w.eval(condition.parts[1]).sum.constant(); ok && len(counter) == 1 {
		w.ranges[counter[0].product] = [2]int64{first, limit - truth(condition.text == "<")}
	}
}

func (w *walker) label(n *node) {
	if n.text != "case" { // a goto may come from anywhere
		w.doubtAll()
		w.exited = max(w.exited, dataGuarded)
		return
	}
	w.region.closed = true
	w.region = &region{}
}

// maxWalkDepth keeps a long chain of calls from exhausting the stack.
const maxWalkDepth = 4 * maxSyntaxDepth

// enter walks a function with the given arguments, and returns its result.
func (w *walker) enter(f *function, args []value) value {
	caller := w.frame
	w.frame = frame{
		body: f.body, callers: append(caller.callers, f), variables: map[string]*variable{}, region: &region{}, guard: w.reach(),
	}
	for i, param := range f.params[:min(len(f.params), len(args))] {
		w.declare(param.name, param.shape, args[i])
	}
	w.eval(f.body.root)
	results := w.results
	w.frame = caller
	if len(results) == 1 {
		return w.convert(results[0], f.result)
	}
	return w.either(append(results, w.unknown(true))...)
}

// follow walks a call of one of the source's own functions, if it can.
func (w *walker) follow(f *function, args []value) value {
	if slices.Contains(w.callers, f) || f.overloaded || f.body == nil || f.body.size > w.budget ||
		w.depth > maxWalkDepth || len(w.callers) > MaxNesting {
		w.doubtAll()
		w.missedKernel = w.missedKernel || f.isKernel
		return w.opaque(append(args, w.unknown(true))...)
	}
	w.budget -= f.body.size
	return w.enter(f, args)
}
