package script_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

func TestHostArraysBeyondTheMemoryLimit(t *testing.T) {
	rows, cols, limit := ocltest.Scale(40_000, 1000), 40, ocltest.Scale(4<<20, 128<<10)
	x := noise(rows * cols)
	means := make([]float64, cols)
	for i, v := range x {
		means[i%cols] += float64(v) / float64(rows)
	}
	for _, pose := range []string{"cpu", "gpu"} {
		staging := poses[pose]
		staging.With, staging.Without = staging.With|ocltest.Staging.With, staging.Without|ocltest.Staging.Without
		rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(limit)}, staging)
		y, m := make([]float32, len(x)), make([]float32, cols)
		vars := num.Vars{"x": num.Matrix(x, rows, cols), "y": num.Matrix(y, rows, cols), "m": m}
		run(t, rt, softmax, vars)
		wantClose(t, y, plainSoftmax(x, cols), 1e-5)
		if !ocltest.Simulated() { // on which so few rows are not cut into parts
			run(t, rt, "m[c] = mean[r](x[r,c])", vars)
			wantClose(t, m, means, 1e-6)
			run(t, rt, "m[0] = sum(x); y = cumsum(x)", num.Vars{"x": x, "y": y, "m": m})
			wantClose(t, []float32{m[0], y[len(y)-1]}, slices.Repeat([]float64{floats.Sum(means) * float64(rows)}, 2), 1e-6)
		}
		at := make([]int32, len(x))
		at[len(at)-2] = 41 // in the last piece
		ocltest.WantError(t, num.Do(t.Context(), rt, "y[k] = m[at[k]]", num.Vars{"y": y, "m": m, "at": at}), "at[k] is 41")
		err := num.Do(t.Context(), rt, "y[r,c] = x[wrap(r+1),c]", vars)
		if ocltest.WantError(t, err, "x takes", "goes in pieces only"); !errors.Is(err, oclrun.ErrOutOfMemory) {
			t.Error(err)
		}
	}
}

func TestStartKeepsTheOrderAndPassesFailuresOn(t *testing.T) {
	rt := ocltest.Default(t)
	x, total := ocltest.Must(oclrun.Upload(rt, []float32{1, 2, 3}))(t), float32(0)
	defer x.Close()
	start := func(code string, vars num.Vars) *oclrun.Job {
		return ocltest.Must(num.Start(t.Context(), rt, code, vars))(t)
	}
	const rotate = "x[k] = x[at[k]]; total += x[0]"
	vars, builds := num.Vars{"x": x, "at": []int{1, 2, 0}, "total": &total}, []int64(nil)
	for a := range 4 {
		vars["a"] = a
		start("x = 2*x + a", vars)
		start(rotate, vars)
		builds = append(builds, rt.Stats().Builds)
	}
	ocltest.WantEqual(t, append(ocltest.Must(x.Read())(t), total), []float32{43, 59, 27, 4 + 13 + 12 + 43})
	ocltest.WantEqual(t, builds[1:], builds[:3])

	var sized []float32
	failing := start(rotate+"; sized = x", num.Vars{"x": x, "at": []int{1, 3, 0}, "total": &total, "sized": &sized})
	later := start(rotate, vars)
	ocltest.WantError(t, failing.Wait(t.Context()), "num.Start: line 1", "at[k] is 3")
	ocltest.WantError(t, later.Wait(t.Context()), "an earlier job")
	_, err := x.Read()
	if ocltest.WantError(t, err, "at[k] is 3"); sized != nil {
		t.Errorf("a job that failed has left %v", sized)
	}
	_, err = num.Start(t.Context(), rt, "x = y", vars)
	ocltest.WantError(t, err, "num.Start: line 1", "unknown name")
}

func TestAContextThatHasEndedChangesNothing(t *testing.T) {
	rt, x := ocltest.Default(t), []float32{1, 2}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, code := range []string{"x += 1", "x[k] = x[1-k]"} {
		for _, built := range []bool{false, true} {
			err := num.Do(ended, rt, code, num.Vars{"x": x})
			job, startErr := num.Start(ended, rt, code, num.Vars{"x": x})
			if startErr == nil {
				startErr = job.Wait(t.Context())
			}
			if !errors.Is(err, context.Canceled) || !errors.Is(startErr, context.Canceled) || !slices.Equal(x, []float32{1, 2}) {
				t.Errorf("%s, built %t: %v, %v, %v", code, built, err, startErr, x)
			}
			run(t, rt, code, num.Vars{"x": make([]float32, 2)})
		}
	}
	var none context.Context
	ocltest.WantError(t, num.Do(none, rt, "x = 1", num.Vars{"x": x}), "the Context is nil")
}

func TestExplainRunsNothing(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, poses["cpu"])
	var y []float32
	text := ocltest.Must(num.Explain(rt, softmax, num.Vars{"x": num.Shape(make([]float32, 600), 6, 100), "y": &y}))(t)
	ocltest.WantText(t, text, `arrays:
  x: 6×100 float32
  y: 6×100 float32
  top: 6 float32, a temporary that is not stored
  e: 6×100 float32, a temporary that is not stored
kernels: 1
  1. y (line 1): 6 side by side, each for a row of 100, with 2 reducing loops
scratch memory: 0 bytes
`)
	if stats := rt.Stats(); y != nil || stats.Builds != 0 || stats.Calls != 0 {
		t.Errorf("y is %v, and the runtime has %+v", y, stats)
	}
}
