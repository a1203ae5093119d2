package doctor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/num"
)

// scripts tries the main forms of kernel that scripts are compiled to. They are in one script, which takes one build.
func scripts(rt *oclrun.Runtime) error {
	const script = `
		top[r] := max[c](x[r,c])
		e[r,c] := exp((x[r,c] - top[r]) / 32)
		soft[r,c] = e[r,c] / sum[k](e[r,k])
		columns[c] = sum[r](x[r,c])
		totals[key[c]] += x[0,c]
		stencil[r,c] = x[wrap(r-1),c] + x[r,edge(c+1)] - 2*x[r,c]`
	const rows, cols, keys = 37, 5003, 7
	x, key := grid.Tabulate(rows*cols, scattered[float32]), grid.Tabulate(cols, func(c int) int32 { return int32(c * c % keys) })
	soft, columns, totals, stencil := make([]float32, len(x)), make([]float32, cols), make([]float32, keys), make([]float32, len(x))
	err := num.Do(context.Background(), rt, script, num.Vars{
		"x": num.Matrix(x, rows, cols), "key": key, "soft": soft, "columns": columns, "totals": totals, "stencil": stencil,
	})
	var t trial
	for r := 0; t.ok("the script", err) && r < rows; r++ {
		step := fmt.Sprint("softmax of row ", r)
		for c, want := range softmax(x[r*cols:][:cols], 32) {
			t.near(step, nil, float64(soft[r*cols+c]), want, 1e-4*want)
		}
	}
	wantColumns, wantTotals := sumsBy(x, cols, func(i int) int { return i % cols }), sumsBy(x[:cols], keys, func(c int) int { return int(key[c]) })
	equal(&t, "column sums", nil, columns, func(c int) float32 { return wantColumns[c] })
	equal(&t, "sums by key", nil, totals, func(k int) float32 { return wantTotals[k] })
	equal(&t, "a stencil", nil, stencil, func(i int) float32 {
		r, c := i/cols, i%cols
		return x[(r+rows-1)%rows*cols+c] + x[r*cols+min(c+1, cols-1)] - 2*x[i]
	})
	return t.err
}

func softmax(row []float32, temperature float64) []float64 {
	top, sum := slices.Max(row), 0.0
	e := grid.Tabulate(len(row), func(c int) float64 { return math.Exp(float64(row[c]-top) / temperature) })
	for _, v := range e {
		sum += v
	}
	return grid.Tabulate(len(e), func(c int) float64 { return e[c] / sum })
}

// sumsBy returns, for each of so many keys, the sum of the elements that have it.
func sumsBy(x []float32, keys int, keyOf func(i int) int) []float32 {
	sums := make([]float32, keys)
	for i, v := range x {
		sums[keyOf(i)] += v
	}
	return sums
}
