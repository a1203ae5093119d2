package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/num"
)

func init() {
	suites["scripts"] = func(c *comparison) error {
		if c.onGPU() {
			return errors.Join(scriptJobs[float32](c, 51), gpuScriptJobs(c, 51),
				c.python("scripts.py", []string{"torch", "cupy", "scipy"}, "gpu", c.size(26), 51))
		}
		return errors.Join(scriptJobs[float64](c, 3), c.python("scripts.py", []string{"numpy"}, "cpu", c.size(26), 3))
	}
}

const (
	softmaxCode = `
		top[r] := max[c](x[r,c])
		e[r,c] := exp(x[r,c] - top[r])
		y[r,c]  = e[r,c] / sum[k](e[r,k])`
	standardiseCode = `
		m[c] := mean[r](x[r,c])
		s[c] := sqrt(var[r](x[r,c]))
		y[r,c] = (x[r,c] - m[c]) / s[c]`
	stencilCode = `y[r,c] = x[r,c] + 0.125*(x[wrap(r-1),c] + x[wrap(r+1),c] + x[r,wrap(c-1)] + x[r,wrap(c+1)] - 4*x[r,c])`
	nearestCode = `y[p] = argmin[k](sum[d](pow(x[p,d] - centre[k,d], 2)))`
)

// timeScript times a script, and verifies a sample of its result y.
func timeScript[T num.Number](w *workspace, job string, reps int, code string, vars num.Vars, y *oclrun.Buffer[T], want func(int) float64) {
	w.measure(job, "oclrun", reps, func() error { return num.Do(context.Background(), w.rt, code, vars) })
	verifySample(w, job, y, want)
}

// verifySample checks the first and the last element of y, and some between that are not evenly spaced.
func verifySample[T num.Number](w *workspace, job string, y *oclrun.Buffer[T], want func(i int) float64) {
	const gaps = 16
	verifyAt(w, job, y, grid.Tabulate(gaps+1, func(j int) int { return max((y.Len()-1)*j/gaps-j%gaps*7, 0) }), 1e-4, want)
}

// scriptJobs times the jobs that every device gets, on the shapes of scripts.py.
func scriptJobs[T float](c *comparison, reps int) error {
	w, n := &workspace{comparison: c}, c.size(26)
	defer w.close()
	data := sawtooth[T](n)
	x, y := upload(w, data), upload(w, make([]T, n))
	at := func(i int) float64 { return float64(data[i]) }
	onMatrix := func(job, code string, rows, cols int, want func(r, c int) float64) {
		from, to := slice(w, x, 0, rows*cols), slice(w, y, 0, rows*cols)
		vars := num.Vars{"x": num.Shape(from, rows, cols), "y": num.Shape(to, rows, cols)}
		timeScript(w, job, reps, code, vars, to, func(i int) float64 { return want(i/cols, i%cols) })
	}
	side, long := int(math.Sqrt(float64(n))), min(1_000_000, n)
	for _, shape := range []struct {
		name       string
		rows, cols int
	}{{"", side, side}, {", odd sides", side - 1, side - 3}, {", rows of 10", n / 10, 10}, {", rows of 10^6", n / long, long}} {
		rows, cols := shape.rows, shape.cols
		onMatrix("softmax"+shape.name, softmaxCode, rows, cols, func(r, c int) float64 {
			return math.Exp(at(r*cols+c) - floats.LogSumExp(grid.Tabulate(cols, func(k int) float64 { return at(r*cols + k) })))
		})
		if cols > side || cols == 10 {
			continue
		}
		onMatrix("standardise"+shape.name, standardiseCode, rows, cols, func(r, c int) float64 {
			mean, deviation := stat.MeanStdDev(grid.Tabulate(rows, func(k int) float64 { return at(k*cols + c) }), nil)
			return (at(r*cols+c) - mean) / deviation
		})
		onMatrix("stencil"+shape.name, stencilCode, rows, cols, func(r, c int) float64 {
			u := func(r, c int) float64 { return at((r+rows)%rows*cols + (c+cols)%cols) }
			return u(r, c) + 0.125*(u(r-1, c)+u(r+1, c)+u(r, c-1)+u(r, c+1)-4*u(r, c))
		})
	}
	const job, centres = "nearest centre", 64
	points, centre := n/16, grid.Tabulate(3*centres, func(i int) T { return T(i*37%101)/8 - 4 })
	labels := upload(w, make([]int32, points))
	vars := num.Vars{"x": num.Shape(upload(w, data[:3*points]), points, 3), "centre": num.Shape(upload(w, centre), centres, 3), "y": labels}
	timeScript(w, job, reps, nearestCode, vars, labels, func(p int) float64 {
		return float64(floats.MinIdx(grid.Tabulate(centres, func(k int) (squares float64) {
			for d := range 3 {
				squares += math.Pow(at(3*p+d)-float64(centre[3*k+d]), 2)
			}
			return squares
		})))
	})
	return w.err
}

// gpuScriptJobs times the jobs that only a GPU gets.
func gpuScriptJobs(c *comparison, reps int) error {
	w, n := &workspace{comparison: c}, c.size(26)
	defer w.close()
	data := sawtooth[float32](n)
	x, y := upload(w, data), upload(w, make([]float32, n))

	order := grid.Tabulate(n, func(i int) int32 { return int32(uint32(i) * 2654435761 >> 6 % uint32(n)) })
	timeScript(w, "gather", reps, "y[k] = x[order[k]]", num.Vars{"x": x, "y": y, "order": upload(w, order)},
		y, func(i int) float64 { return float64(data[order[i]]) })

	const keys = 1000
	key, want, totals := grid.Tabulate(n, func(i int) int32 { return order[i] % keys }), make([]float64, keys), upload(w, make([]float32, keys))
	for i, k := range key {
		want[k] += float64(data[i])
	}
	timeScript(w, "sums by key", reps, "total = 0; total[key[p]] += x[p]", num.Vars{"x": x, "total": totals, "key": upload(w, key)},
		totals, func(k int) float64 { return want[k] })

	const job = "neighbours' differences"
	a, b, to := slice(w, x, 0, n-1), slice(w, x, 1, n), slice(w, y, 0, n-1)
	w.measure(job, "oclrun", reps, func() error { return num.Eval(c.rt, to, "b - a", num.Vars{"a": a, "b": b}) })
	verifySample(w, job, to, func(i int) float64 { return float64(data[i+1] - data[i]) })

	timeSparseProduct(w, reps, int(math.Sqrt(float64(n/16))))
	timeSmallScripts(w, reps)
	timeFirstCall(w)
	return w.err
}

// timeSparseProduct multiplies by the matrix of Poisson's equation on a square grid.
func timeSparseProduct(w *workspace, reps, side int) {
	n, start := side*side, []int32{0}
	var col []int32
	var val []float64
	for r := range n {
		for _, step := range []int{-side, -1, 0, 1, side} {
			if c := r + step; c >= 0 && c < n && (c/side == r/side || c%side == r%side) {
				col, val = append(col, int32(c)), append(val, map[bool]float64{true: 4, false: -1}[step == 0])
			}
		}
		start = append(start, int32(len(col)))
	}
	p := sawtooth[float64](n)
	q := upload(w, make([]float64, n))
	const code = "q[r] = sum[k in start[r]:start[r+1]](val[k] * p[col[k]])"
	vars := num.Vars{"q": q, "p": upload(w, p), "start": upload(w, start), "col": upload(w, col), "val": upload(w, val)}
	timeScript(w, "sparse product", reps, code, vars, q, func(r int) (total float64) {
		for k := start[r]; k < start[r+1]; k++ {
			total += val[k] * p[col[k]]
		}
		return total
	})
}

func timeSmallScripts(w *workspace, reps int) {
	const job, n, scripts = "100 small scripts", 1024, 100
	y := upload(w, make([]float32, n))
	vars := num.Vars{"a": 2, "x": upload(w, grid.Tabulate(n, func(i int) float32 { return float32(i % 8) })), "y": y}
	w.measure(job, "oclrun", reps, func() error {
		return runChain(scripts, func() (*oclrun.Job, error) { return num.Start(context.Background(), w.rt, "y += a*x", vars) })
	})
	verifySample(w, job, y, func(i int) float64 { return float64(2 * (i % 8) * scripts * (reps + 1)) })
}

// timeFirstCall times a softmax that no cache of the driver's has seen, since it has a constant from the clock.
func timeFirstCall(w *workspace) {
	const job, side = "first call", 256
	y := upload(w, make([]float32, side*side))
	vars := num.Vars{"x": num.Shape(upload(w, make([]float32, side*side)), side, side), "y": y}
	code := fmt.Sprintf("%s + %d.0 * x[r,c]", softmaxCode, time.Now().UnixMicro()%1e7)
	w.check(w.timeOnce(job, "oclrun", func() error { return num.Do(context.Background(), w.rt, code, vars) }))
	verifySample(w, job, y, func(int) float64 { return 1.0 / side })
}
