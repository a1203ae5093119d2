package csrc

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A value is what the walker knows of an expression.
type value struct {
	sum polynomial // of a pointer: the offset, in elements
	pointer
	// Of a comparison: how it guards the code that runs if it holds, and if it does not.
	compared            bool
	whenTrue, whenFalse guard
}

// A pointer says which of the kernel's parameters a value points into. It is zero for any other value.
type pointer struct {
	param   *paramUse
	pointee *Shape // what it points to now, after any casts
}

func (w *walker) unknown(varies bool) value {
	w.unknowns += 2
	return value{sum: variableFor(firstUnknown + w.unknowns + symbol(truth(varies)))}
}

// opaque returns the result of an operation that is not followed.
func (w *walker) opaque(operands ...value) value {
	varies := false
	for _, v := range operands {
		w.operand(v.sum, w.reach())
		varies = varies || v.sum.mentions(symbol.varies)
	}
	return w.unknown(varies)
}

func (w *walker) evalAll(nodes []*node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = w.eval(n)
	}
	return values
}

// eval walks a node, and returns its value if it is an expression.
func (w *walker) eval(n *node) value {
	w.depth++
	defer func() { w.depth-- }()
	switch n.kind {
	case numberNode:
		return value{sum: constant(n.number)}
	case nameNode:
		return w.read(n.text)
	case callNode:
		return w.call(n.text, w.evalAll(n.parts))
	case indexNode:
		w.access(w.address(n), w.reach())
		return w.unknown(true)
	case memberNode, listNode:
		return w.opaque(w.evalAll(n.parts)...)
	case castNode:
		return w.convert(w.eval(n.parts[0]), n.shape)
	case sizeofNode:
		if t := spec.Builtin(n.shape.Name); t != nil {
			return value{sum: constant(int64(t.Size))}
		}
	case unaryNode:
		return w.unary(n.text, n.parts[0])
	case binaryNode:
		if n.text == "&&" || n.text == "||" {
			return w.logical(n)
		}
		return w.binary(n.text, w.eval(n.parts[0]), w.eval(n.parts[1]))
	case assignNode:
		return w.assignment(n)
	case postfixNode:
		if n.parts[0].kind != nameNode {
			return w.opaque(w.eval(n.parts[1]))
		}
		before := w.eval(n.parts[0])
		w.eval(n.parts[1])
		return before
	case choiceNode:
		return w.choose(n)
	case blockNode:
		w.block(n)
		return w.unknown(true)
	case declarationNode:
		if v := w.declare(n.text, n.shape, w.eval(n.parts[0])); n.local {
			v.local, w.declared[n] = n, true
		}
	case loopNode:
		w.loop(n)
	case switchNode:
		w.within(w.condition(n.parts[0]).whenTrue, func() { w.eval(n.parts[1]) })
	case labelNode:
		w.label(n)
	case jumpNode:
		if w.jumped++; n.text == "return" {
			result := w.eval(n.parts[0])
			w.results = append(w.results, result)
		}
	}
	return w.unknown(false)
}

// address returns where an indexNode points.
func (w *walker) address(n *node) value {
	base, index := w.eval(n.parts[0]), w.eval(n.parts[1])
	if base.param == nil && index.param == nil { // an array of the kernel's own, or a pointer that was lost
		return index
	}
	return w.binary("+", base, index)
}

// convert returns v as a cast, an assignment or a call leaves it.
func (w *walker) convert(v value, to *Shape) value {
	switch {
	case v.param != nil && to.isPointer():
		if v.pointee.Name != to.Elem.Name { // the offset is now in elements of another size
			v.sum = w.opaque(v).sum
		}
		v.pointee = to.Elem
	case v.param != nil:
		return w.opaque(v)
	case !to.isInteger() && !v.sum.mentions(func(s symbol) bool { return s != 0 }): // 1 / 2 is no longer 0
		return w.unknown(false)
	}
	return v
}

func (w *walker) assignment(n *node) value {
	target, result := n.parts[0], w.eval(n.parts[1])
	v := w.variables[target.text]
	if target.kind != nameNode || v == nil || v.local != nil {
		return w.opaque(w.eval(target), result)
	}
	if step, ok := result.sum.constant(); ok && n.text == "+" && len(w.loops) > 0 {
		w.steps[step] = true
	}
	if n.text != "" {
		result = w.binary(n.text, w.read(target.text), result)
	}
	w.assign(v, result)
	return v.value
}

func (w *walker) unary(op string, operand *node) value {
	switch op {
	case "&":
		if operand.kind == indexNode {
			return w.address(operand)
		}
		result := w.opaque(w.eval(operand), w.unknown(true))
		if v := w.variables[operand.text]; operand.kind == nameNode && v != nil {
			w.assign(v, result) // it may be changed through the pointer
		}
		return result
	case "!":
		v := w.condition(operand)
		if n, ok := v.sum.constant(); ok {
			v.sum = constant(truth(n == 0))
		}
		v.whenTrue, v.whenFalse = v.whenFalse, v.whenTrue
		return v
	case "~":
		return w.binary("-", value{sum: constant(-1)}, w.eval(operand))
	}
	return w.binary(op, value{}, w.eval(operand))
}

func (w *walker) binary(op string, a, b value) value {
	x, aConstant := a.sum.constant()
	y, bConstant := b.sum.constant()
	isNumber := a.param == nil && b.param == nil
	if n, ok := fold(op, x, y); ok && aConstant && bConstant && isNumber {
		return value{sum: constant(n)}
	}
	isGroupID, isLocalID := func(s symbol) bool { return s.is(groupID) }, func(s symbol) bool { return s.is(localID) }
	if op == "|" && (a.sum.mentions(isGroupID) && b.sum.mentions(isLocalID) || a.sum.mentions(isLocalID) && b.sum.mentions(isGroupID)) {
		op = "+" // as in group << 8 | item
	}
	var result value
	ok := false
	switch op {
	case "+":
		w.addends(a.sum, b.sum)
		result.sum, ok = a.sum.plus(term{coefficient: 1}, b.sum)
	case "-":
		result.sum, ok = a.sum.plus(term{coefficient: -1}, b.sum)
		ok = ok && b.param == nil
	case "*":
		result.sum, ok = a.sum.times(b.sum)
	case "<<":
		if bConstant && 0 <= y && y < 62 {
			result.sum, ok = a.sum.times(constant(1 << y))
		}
	case "<", "<=", "==", "!=":
		return w.compare(op, a, b)
	case ">", ">=":
		return w.compare("<", b, a)
	}
	if !ok {
		result = w.opaque(a, b)
	}
	if result.pointer = a.pointer; a.param == nil {
		result.pointer = b.pointer
	} else if b.param != nil { // the distance between two pointers
		result.pointer = pointer{}
	}
	return result
}

// compare returns the result of a comparison, with its guards. Unless op is == or !=, it holds if a is small enough.
func (w *walker) compare(op string, a, b value) value {
	var result value
	difference, ok := a.sum.plus(term{coefficient: -1}, b.sum)
	isEquality := op == "==" || op == "!="
	if isEquality && ok && len(difference) == 1 && difference[0].product[0].is(localID) {
		result = w.unknown(true) // the first work-item is the same one in groups of any size
	} else {
		result = w.opaque(a, b)
	}
	if !ok {
		return result
	}
	g := guardBy(difference)
	result.compared, result.whenTrue, result.whenFalse = true, g, g
	if i := slices.IndexFunc(difference, func(t term) bool { return t.has(localID) }); g == localGuarded && i >= 0 && difference[i].product[1] == 0 {
		// The side that leaves out only the first work-items lets the last one through.
		switch rises := difference[i].coefficient > 0; {
		case op == "==" && len(difference) == 1, !isEquality && rises:
			result.whenFalse = unguarded
		case op == "!=" && len(difference) == 1, !isEquality:
			result.whenTrue = unguarded
		}
	}
	return result
}

// guardBy returns the guard of a condition that depends on p.
func guardBy(p polynomial) guard {
	switch {
	case p.mentions(symbol.isVaryingUnknown):
		return dataGuarded
	case p.mentions(func(s symbol) bool { return s.is(localID) }) && !p.mentions(func(s symbol) bool { return s.is(groupID) }):
		return localGuarded
	}
	return perhapsGuarded
}

// condition evaluates an expression that decides what runs.
func (w *walker) condition(n *node) value {
	v := w.eval(n)
	if _, known := v.sum.constant(); v.compared || known && v.param == nil {
		v.compared = true
		return v
	}
	g := guardBy(v.sum)
	return value{sum: w.opaque(v).sum, compared: true, whenTrue: g, whenFalse: g}
}

// logical evaluates && or ||, whose right side runs only for one outcome of the left.
func (w *walker) logical(n *node) value {
	left := w.condition(n.parts[0])
	x, leftKnown := left.sum.constant()
	if leftKnown && (x != 0) == (n.text == "||") {
		return value{sum: constant(truth(x != 0))}
	}
	goesOn := left.whenTrue
	if n.text == "||" {
		goesOn = left.whenFalse
	}
	var right value
	w.within(goesOn, func() { right = w.condition(n.parts[1]) })
	result := w.binary(n.text, left, right)
	result.compared, result.whenTrue, result.whenFalse = true, max(left.whenTrue, right.whenTrue), max(left.whenFalse, right.whenFalse)
	return result
}

var workItemFunctions = map[string]symbol{
	"get_local_id": localID, "get_group_id": groupID, "get_local_size": localSize, "get_enqueued_local_size": localSize,
	"get_num_groups": groupCount, "get_global_id": globalID,
}

func (w *walker) call(name string, args []value) value {
	if f := w.functions[name]; f != nil {
		return w.follow(f, args)
	}
	switch first, isWorkItem := workItemFunctions[name]; {
	case isWorkItem && len(args) == 1:
		if d, ok := args[0].sum.constant(); ok && 0 <= d && d < 3 {
			return value{sum: variableFor(first + symbol(d))}
		}
		w.doubtAll()
	case name == "get_global_size":
		return w.unknown(false)
	case name == "mul24" && len(args) == 2:
		return w.binary("*", args[0], args[1])
	case name == "mad24" && len(args) == 3:
		return w.binary("+", w.binary("*", args[0], args[1]), args[2])
	case (name == "convert_int" || name == "convert_uint") && len(args) == 1:
		return args[0]
	case strings.Contains(name, "group_") || name == "get_local_linear_id":
		w.doubtAll()
	}
	for _, arg := range args {
		if arg.param != nil { // as by vload4 or atomic_add, at an offset that is not followed
			w.access(value{sum: w.unknown(true).sum, pointer: arg.pointer}, w.reach())
		}
	}
	return w.opaque(append(args, w.unknown(true))...)
}
