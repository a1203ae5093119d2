package csrc

import (
	"strings"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// usesLocal counts a variable in local memory, the first time that it is used.
func (w *walker) usesLocal(v *variable) {
	if w.used[v.local] {
		return
	}
	w.used[v.local] = true
	isScalar := v.shape.Form == Plain || v.shape.Form == Enum || v.shape.isPointer()
	w.usage.LocalArray = w.usage.LocalArray || !isScalar
	w.usage.LocalBytes = min(w.usage.LocalBytes+w.leastSize(v.shape, 0), maxLocalBytes)
}

// maxLocalBytes is beyond any device, and keeps the sums from overflowing.
const maxLocalBytes = 1 << 40

// leastSize returns the size of a type without any padding. What is not known counts as one byte or one element.
func (w *walker) leastSize(s *Shape, depth int) int {
	if size, known := w.sizes[s]; known || depth > MaxNesting {
		return size
	}
	size := 0
	w.sizes[s] = size // a struct that holds itself is the compiler's to refuse
	if t := spec.Builtin(strings.TrimPrefix(s.Name, "atomic_")); t != nil {
		size = t.Size
	} else if s.Form == Array {
		length, _ := w.eval(parseExpression(s.length, w.scope)).sum.constant()
		size = grid.Mul(int(max(length, 1)), w.leastSize(s.Elem, depth+1))
	}
	for _, m := range s.Members {
		size += w.leastSize(m.Shape, depth+1)
	}
	w.sizes[s] = min(max(size, 1), maxLocalBytes)
	return w.sizes[s]
}
