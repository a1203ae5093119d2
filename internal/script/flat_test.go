package script

import (
	"testing"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

// flatOf returns a Flat of one array of floats.
func flatOf(how Reduction, rows, cols int) Flat {
	x := expr.Typed{Code: "x", Types: string([]byte{expr.TypeCode(spec.Float32, true)}), Kind: spec.Float32}
	return Flat{Factors: [2]expr.Typed{x}, Rows: RowsFor(rows), Cols: cols, Reduction: how, Result: spec.Float32}
}

func TestRowsFor(t *testing.T) {
	distinct := map[int]bool{}
	for n := 1; n <= 1<<16; n++ {
		if rows := RowsFor(n); rows < n || 4*rows > 5*n {
			t.Fatalf("%d rows get the plan for %d", n, rows)
		}
		distinct[RowsFor(n)] = true
	}
	if len(distinct) > 4*16 {
		t.Errorf("there are %d plans", len(distinct))
	}
}

func TestListsOfAnyLengthShareTheirSources(t *testing.T) {
	for how, most := range map[Reduction]int{"": 1, Sum: 2, ArgMax: 3, Variance: 2, Norm: 2} {
		for _, d := range []Device{cpu, gpu} {
			sources := map[string]bool{}
			for n := 4096; n < 1<<28; n *= 3 {
				sources[ocltest.Must(flatOf(how, n, -1).Compile(d))(t).Source.Value()] = true
			}
			if len(sources) > most {
				t.Errorf("%q has %d sources on %+v", how, len(sources), d)
			}
		}
	}
}

func TestTheLaunchFollowsTheRowsThatAreGiven(t *testing.T) {
	step := ocltest.Must(flatOf("", 1<<20, -1).Compile(gpu))(t).Steps[0]
	perGroup := step.Arrays[0].PerGroup
	ocltest.WantEqual(t, []int{step.Groups[0].With([]int{7 * perGroup}), step.Groups[0].With([]int{7*perGroup + 1})}, []int{7, 8})
}

// However short or long its lines are, a large matrix keeps a GPU busy.
func TestEveryShapeFillsAGPU(t *testing.T) {
	const n = 1 << 26
	for _, cols := range []int{2, 4, 31, 101, 8193, n / 4} {
		for _, columns := range []bool{false, true} {
			f := flatOf(Sum, n/cols, cols)
			f.Columns = columns
			first := ocltest.Must(f.Compile(gpu))(t).Steps[0]
			if groups := first.Groups[0].N * max(first.Groups[1].N, 1); groups < gpu.Units {
				t.Errorf("%d columns, by columns %t: %d groups", cols, columns, groups)
			}
		}
	}
}
