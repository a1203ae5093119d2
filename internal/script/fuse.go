package script

// This file puts statements into kernels.

import "slices"

// A kernel is statements that run together over the same indices, or a matrix product.
type kernel struct {
	statements []statement
	// serial says that whoever takes a value of the other indices loops over the last. What does not depend on that
	// index, such as the sum of a row, is then computed once.
	serial  bool
	product *matrixProduct
}

// indices returns those that work-items share out, and the serial one or nil.
func (k *kernel) indices() (outer []*index, inner *index) {
	return splitOff(k.statements[0].indices, k.serial)
}

func splitOff(indices []*index, serial bool) (outer []*index, inner *index) {
	if last := len(indices) - 1; serial {
		return indices[:last:last], indices[last]
	}
	return indices, nil
}

func (k *kernel) terms() (terms []*term) {
	for _, s := range k.statements {
		terms = append(terms, s.terms()...)
	}
	return terms
}

// maxFusedArguments leaves room for the sizes that a schedule adds.
const maxFusedArguments = maxArguments * 3 / 4

// fuse adds a statement to the last kernel that can take it, or to a new one.
func (l *lowerer) fuse(s statement, serial bool) {
	for _, k := range slices.Backward(l.kernels) {
		if k.serial == serial && k.takes(s) {
			k.statements = append(k.statements, s)
			return
		}
		// Nothing is written after a kernel that has met a mistake.
		if slices.ContainsFunc(k.statements, func(t statement) bool { return t.dependsOn(&s) }) || anyFaults(k.terms()) {
			break
		}
	}
	l.kernels = append(l.kernels, &kernel{statements: []statement{s}, serial: serial})
}

func anyFaults(terms []*term) bool {
	return slices.ContainsFunc(terms, func(t *term) bool { return t.faults })
}

// takes reports whether s can run in k after its other statements.
func (k *kernel) takes(s statement) bool {
	first := k.statements[0]
	if k.product != nil || !slices.Equal(first.indices, s.indices) || first.write != s.write || len(first.targets) == 0 != (len(s.targets) == 0) {
		return false
	}
	if len(s.targets) > 0 && s.targets[0].array.number >= 0 && anyFaults(k.terms()) {
		return false
	}
	arguments := 0
	walk(append(k.terms(), s.terms()...), func(t *term) bool {
		switch t.op {
		case opLoad:
			arguments += 1 + len(t.args)
		case opSize, opNumber:
			arguments++
		}
		return true
	})
	return arguments <= maxFusedArguments && !slices.ContainsFunc(k.statements, func(t statement) bool {
		return s.write != set && t.dependsOn(&s) || t.disturbs(s.terms()...) || s.disturbs(t.terms()...) ||
			t.writesTo(find(opLoad, find(opScan, s.values...)...)...)
	})
}
