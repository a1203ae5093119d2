package csrc

import "cmp"

// Recursion names functions that call themselves, directly or through others. OpenCL C forbids that.
type Recursion struct {
	Any string // one such function, or ""
	// Deep is one that makes such a call and then has more to do, so that no optimizer can turn it into a loop.
	Deep string
}

// Recursions returns the recursion that each function leads to, by its name. Those that lead to none are left out.
func (d *Declarations) Recursions() map[string]Recursion {
	s := cycleSearch{functions: d.functions, order: map[*function]int{}, cycle: map[*function]*function{}, found: map[string]Recursion{}}
	for _, kernel := range d.kernels {
		s.visit(kernel)
	}
	return s.found
}

// A cycleSearch finds the strongly connected components of the call graph, by Tarjan's algorithm.
type cycleSearch struct {
	functions map[string]*function
	order     map[*function]int // in which they were first visited, from 1
	stack     []*function
	cycle     map[*function]*function // the first function of each one's component, once that is complete
	found     map[string]Recursion
}

func (s *cycleSearch) callees(f *function) (callees []*function) {
	if f.body == nil {
		return nil
	}
	for _, call := range f.body.calls {
		if callee := s.functions[call.text]; callee != nil && !callee.overloaded {
			callees = append(callees, callee)
		}
	}
	return callees
}

// visit returns the order of the earliest function on the stack that f leads to.
func (s *cycleSearch) visit(f *function) int {
	if s.cycle[f] != nil {
		return len(s.order) + 1
	} else if s.order[f] > 0 {
		return s.order[f]
	}
	s.order[f] = len(s.order) + 1
	earliest, height := s.order[f], len(s.stack)
	s.stack = append(s.stack, f)
	for _, callee := range s.callees(f) {
		earliest = min(earliest, s.visit(callee))
	}
	if earliest == s.order[f] {
		s.finish(s.stack[height:])
		s.stack = s.stack[:height]
	}
	return earliest
}

// finish records what a complete component leads to.
func (s *cycleSearch) finish(component []*function) {
	for _, f := range component {
		s.cycle[f] = component[0]
	}
	var r Recursion
	for _, f := range component {
		recursive := 0
		for _, callee := range s.callees(f) {
			further := s.found[callee.name]
			r.Any, r.Deep = cmp.Or(r.Any, further.Any), cmp.Or(r.Deep, further.Deep)
			recursive += int(truth(s.cycle[callee] == component[0]))
		}
		if recursive == 0 {
			continue
		}
		r.Any = cmp.Or(r.Any, f.name)
		tails := tailCounter{f: f, accumulators: map[string]bool{}}
		tails.isRecursive = func(name string) bool { return s.cycle[s.functions[name]] == component[0] }
		if tails.inStatement(f.body.root, true) < recursive || len(tails.accumulators) > 1 {
			r.Deep = cmp.Or(r.Deep, f.name)
		}
	}
	for _, f := range component {
		if r.Any != "" {
			s.found[f.name] = r
		}
	}
}

// A tailCounter counts the recursive calls of a function that LLVM turns into jumps: those whose result is returned
// as it is or, for integers, as one operand of a sum or a product.
type tailCounter struct {
	f            *function
	isRecursive  func(name string) bool
	accumulators map[string]bool // the operators that are applied to the calls' results; a loop can keep only one
}

// inStatement counts within a statement. last says that the function returns after it.
func (c tailCounter) inStatement(n *node, last bool) (count int) {
	switch n.kind {
	case jumpNode:
		return c.inResult(n.parts[0], "")
	case callNode:
		return int(truth(last && c.isRecursive(n.text)))
	case choiceNode:
		return c.inStatement(n.parts[1], last) + c.inStatement(n.parts[2], last)
	case loopNode, switchNode:
		return c.inStatement(n.parts[1], false)
	case blockNode:
		for i, part := range n.parts {
			returns := last
			if i+1 < len(n.parts) {
				next := n.parts[i+1]
				returns = next.kind == jumpNode && next.text == "return" && next.parts[0].kind == blockNode
				if (part.kind == declarationNode || part.kind == assignNode) && next.kind == jumpNode {
					count += c.throughVariable(part, next.parts[0])
				}
			}
			count += c.inStatement(part, returns)
		}
	}
	return count
}

// throughVariable counts the call in int r = f(n - 1); return n * r;
func (c tailCounter) throughVariable(definition, result *node) int {
	name, call := definition.text, definition.parts[len(definition.parts)-1]
	if definition.kind == assignNode {
		name = definition.parts[0].text
	}
	if call.kind != callNode || !c.isRecursive(call.text) || c.inResult(result, "") > 0 {
		return 0
	}
	c.isRecursive = func(other string) bool { return other == name }
	return c.inResult(result, "")
}

// inResult counts within a returned expression, or within an operand of the operator that accumulates the result.
func (c tailCounter) inResult(n *node, accumulator string) int {
	op := n.text
	switch {
	case n.kind == callNode || n.kind == nameNode:
		if accumulator != "" && c.isRecursive(n.text) {
			c.accumulators[accumulator] = true
		}
		return int(truth(c.isRecursive(n.text)))
	case n.kind == castNode && n.shape.Name == c.f.result.Name:
		return c.inResult(n.parts[0], accumulator)
	case n.kind == choiceNode:
		return c.inResult(n.parts[1], accumulator) + c.inResult(n.parts[2], accumulator)
	case n.kind != binaryNode:
	case (op == "&&" || op == "||") && c.f.result.Name == "bool":
		return c.inResult(n.parts[1], accumulator)
	case !c.f.result.isInteger():
	case op == "-" && cmp.Or(accumulator, "+") == "+" && n.parts[1].kind == numberNode:
		return c.inResult(n.parts[0], "+")
	case (op == "+" || op == "*" || op == "&" || op == "|" || op == "^") && cmp.Or(accumulator, op) == op:
		return max(c.inResult(n.parts[0], op), c.inResult(n.parts[1], op))
	}
	return 0
}
