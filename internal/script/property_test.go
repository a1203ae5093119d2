package script_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
)

var (
	firstSeed = flag.Uint64("script.seed", 0, "the seed of the first random script")
	scripts   = flag.Uint64("script.count", 8, "the number of random scripts")
)

// poses are the kernels for a CPU on shared memory, and those for a GPU on the path of a discrete one.
var poses = map[string]standin.Pose{
	"cpu": {Without: trait.ManyThreads},
	"gpu": {With: ocltest.Staging.With | trait.ManyThreads, Without: ocltest.Staging.Without},
}

// eachPose runs a test with both shapes of kernel, whatever the device is.
func eachPose(t *testing.T, test func(*testing.T, *oclrun.Runtime)) {
	for _, name := range []string{"cpu", "gpu"} {
		t.Run(name, func(t *testing.T) { test(t, ocltest.OpenAs(t, oclrun.Config{}, poses[name])) })
	}
}

func converted[To, From float32 | float64 | int32 | int](x []From) []To {
	y := make([]To, len(x))
	for i, v := range x {
		y[i] = To(v)
	}
	return y
}

// A passed is a table as a script gets it, with a function that reads it back.
type passed struct {
	value any
	read  func() []float64
}

// pass returns data as a slice, a Buffer, or an unaligned part of either.
func pass[T float32 | float64 | int32 | int](t *testing.T, rt *oclrun.Runtime, data []float64, dims []int, how int) passed {
	skip := how & 1
	all := append(make([]T, skip), converted[T](data)...)
	if how&2 == 0 {
		return passed{num.Shape(all[skip:], dims...), func() []float64 { return converted[float64](all[skip:]) }}
	}
	b := ocltest.Must(oclrun.Upload(rt, all))(t)
	t.Cleanup(func() { ocltest.Check(t, b.Close()) })
	part := ocltest.Must(b.Slice(skip, len(all)))(t)
	return passed{num.Shape(part, dims...), func() []float64 { return converted[float64](ocltest.Must(part.Read())(t)) }}
}

func passView(data []float64, rows, cols int) passed {
	view := mat.NewDense(rows+1, cols+3, nil).Slice(1, rows+1, 2, cols+2).(*mat.Dense)
	view.Copy(mat.NewDense(rows, cols, data))
	return passed{view, func() []float64 { return mat.DenseCopyOf(view).RawMatrix().Data }}
}

func (g *generator) pass(t *testing.T, rt *oclrun.Runtime, a *table, double bool) passed {
	dims, _ := g.dims(a.axes)
	switch data, how := g.initial[a], g.IntN(5); {
	case a.integers && g.IntN(2) == 0:
		return pass[int32](t, rt, data, dims, how)
	case a.integers:
		return pass[int](t, rt, data, dims, how)
	case double && how == 4 && len(dims) == 2:
		return passView(data, dims[0], dims[1])
	case double:
		return pass[float64](t, rt, data, dims, how)
	default:
		return pass[float32](t, rt, data, dims, how)
	}
}

func TestRandomScripts(t *testing.T) {
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		for seed := *firstSeed; seed < *firstSeed+*scripts; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { checkRandomScript(t, rt, seed) })
		}
	})
}

func checkRandomScript(t *testing.T, rt *oclrun.Runtime, seed uint64) {
	g := newGenerator(seed, ocltest.Scale(140_000, 300))
	for range 1 + g.IntN(4) {
		g.statement()
	}
	vars, results, double := num.Vars{}, map[*table]passed{}, g.IntN(2) == 0 && ocltest.Doubles()
	for _, a := range g.tables {
		if !a.temporary {
			results[a] = g.pass(t, rt, a, double)
			vars[a.name] = results[a].value
		}
	}
	code := strings.Join(g.lines, "\n")
	if err := num.Do(t.Context(), rt, code, vars); err != nil {
		t.Fatalf("%s\nwith axes of %v: %v", code, g.lengths, err)
	}
	for a, result := range results {
		if got := result.read(); !slices.Equal(got, a.data) {
			at := 0
			for got[at] == a.data[at] {
				at++
			}
			t.Fatalf("%s\n%selement %d of %s is %v, and should be %v", code, ocltest.Must(num.Explain(rt, code, vars))(t), at, a.name, got[at], a.data[at])
		}
	}
}
