package num

import (
	"cmp"
	"reflect"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// A scratch is the uninitialized arrays that one call borrows from the device's pool. The zero value has none.
type scratch []array

// take returns n elements of a kind. rt has been checked.
func (s *scratch) take(rt *oclrun.Runtime, kind spec.Kind, n int) (array, error) {
	plan, err := pack.Native(goTypes[kind])
	if err != nil {
		return array{}, err
	}
	return s.takeAs(rt, goTypes[kind], plan, n)
}

// takeLike returns an array of a's kind and length. If a is a Buffer, it has the same Go type too, as CopyFrom needs.
func (s *scratch) takeLike(rt *oclrun.Runtime, a array) (array, error) {
	if a.onDevice() {
		return s.takeAs(rt, a.buffer.Elem(), a.buffer.Plan(), a.n)
	}
	return s.take(rt, a.kind, a.n)
}

func (s *scratch) takeAs(rt *oclrun.Runtime, elem reflect.Type, plan *pack.Plan, n int) (array, error) {
	b, err := moverOf(rt).NewBuffer(elem, n, plan)
	if err != nil {
		return array{}, err
	}
	a := array{shape: shape{n: n}, kind: plan.Scalar, buffer: b}
	*s = append(*s, a)
	return a, nil
}

// free gives the arrays back once the jobs on them have ended. If *err is nil, it becomes their failure. Use it as in
// defer s.free(&err).
func (s *scratch) free(err *error) {
	for _, a := range *s {
		*err = cmp.Or(*err, a.buffer.Close())
	}
}
