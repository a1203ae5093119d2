package num

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

func TestSourceInPieces(t *testing.T) {
	const copyCL = `kernel void copy(global SRC_T *out, SRC_PARAMS) { out[get_global_id(0)] = SRC(get_global_id(0)); }`
	rt := ocltest.Default(t)
	type celsius float64
	parent := mat.NewDense(3, 4, []float64{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0})
	stored := ocltest.Must(oclrun.UploadAs(rt, []float64{1, 2, 3}, ocl.Float32))(t)
	for name, c := range map[string]struct {
		src  any
		want []float64
	}{
		"named":      {[]celsius{1, 2, 3}, []float64{1, 2, 3}},
		"stored as":  {stored, []float64{1, 2, 3}},
		"view":       {parent.Slice(0, 3, 0, 3), []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}},
		"column":     {parent.ColView(1), []float64{2, 5, 8}},
		"transpose":  {parent.Slice(0, 2, 0, 2).T(), []float64{1, 4, 2, 5}},
		"expression": {Expr("a*x + i", Vars{"a": 10, "x": parent.ColView(0)}), []float64{10, 41, 72}},
	} {
		t.Run(name, func(t *testing.T) {
			src := ocltest.Must(sourceOf(rt, "src", c.src, target{}))(t).as(spec.Float64)
			k := ocltest.Must(build(rt, "copy", nil, src.text(), copyCL))(t)
			for _, most := range []int{2, 7} {
				got := make([]float64, src.n)
				for lo, hi := range pieces(src.n, src.grain(), most) {
					part := ocltest.Must(src.slice(lo, hi))(t)
					ocltest.Check(t, oclrun.Run(k, part.n, append([]any{got[lo:hi]}, part.args()...)...))
				}
				ocltest.WantEqual(t, got, c.want)
			}
		})
	}
}
