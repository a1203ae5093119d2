package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func init() {
	suites["scripts"] = func(c *comparison) error {
		n := strconv.Itoa(c.size(26))
		if c.onGPU() {
			return errors.Join(scriptJobs[float32](c, 51), gpuScriptJobs(c, 51), c.python("torch", scriptsScript, "gpu", n, "51"))
		}
		return errors.Join(scriptJobs[float64](c, 3), c.python("numpy", scriptsScript, "cpu", n, "3"))
	}
}

//go:embed programs/scripts.py
var scriptsScript string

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

// A scriptRun times scripts on Buffers, and closes those at its end. After a failure it does nothing.
type scriptRun struct {
	*comparison
	reps    int
	closers []func() error
	err     error
}

func upload[T any](s *scriptRun, data []T) *oclrun.Buffer[T] {
	b, err := oclrun.Upload(s.rt, data)
	s.closers, s.err = append(s.closers, b.Close), errors.Join(s.err, err)
	return b
}

func (s *scriptRun) end() error {
	for _, closeBuffer := range s.closers {
		s.err = errors.Join(s.err, closeBuffer())
	}
	return s.err
}

func (s *scriptRun) do(job, code string, vars num.Vars) {
	s.call(job, func() error { return num.Do(context.Background(), s.rt, code, vars) })
}

func (s *scriptRun) call(job string, f func() error) {
	if s.err == nil {
		s.err = s.time(job, "oclrun", s.reps, f)
	}
}

// sample verifies the first and the last of n results, and some between.
func sample[T float32 | float64 | int32](s *scriptRun, job string, y *oclrun.Buffer[T], n int, want func(i int) float64) {
	const samples = 16
	got := make([]T, 1)
	for j := 0; j <= samples && s.err == nil; j++ {
		i := max((n-1)*j/samples-j%samples*7, 0)
		if s.err = y.ReadAt(got, i); s.err == nil && !(math.Abs(float64(got[0])-want(i)) <= 1e-4*math.Abs(want(i))+1e-12) {
			s.err = fmt.Errorf("%s is wrong: element %d is %v, not %v", job, i, got[0], want(i))
		}
	}
}

func filled[T any](n int, f func(i int) T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

// scriptJobs times the jobs that every device gets, on the shapes of scripts.py.
func scriptJobs[T float32 | float64](c *comparison, reps int) error {
	s, n := &scriptRun{comparison: c, reps: reps}, c.size(26)
	data, _ := numericInput[T](n)
	x, y := upload(s, data), upload(s, make([]T, n))
	at := func(i int) float64 { return float64(data[i]) }
	onMatrix := func(job, code string, rows, cols int, want func(r, c int) float64) {
		from, errX := x.Slice(0, rows*cols)
		to, errY := y.Slice(0, rows*cols)
		s.err = errors.Join(s.err, errX, errY)
		s.do(job, code, num.Vars{"x": num.Shape(from, rows, cols), "y": num.Shape(to, rows, cols)})
		sample(s, job, y, rows*cols, func(i int) float64 { return want(i/cols, i%cols) })
	}
	side, long := int(math.Sqrt(float64(n))), min(1_000_000, n)
	for _, shape := range []struct {
		name       string
		rows, cols int
	}{{"", side, side}, {", odd sides", side - 1, side - 3}, {", rows of 10", n / 10, 10}, {", rows of 10^6", n / long, long}} {
		rows, cols := shape.rows, shape.cols
		onMatrix("softmax"+shape.name, softmaxCode, rows, cols, func(r, c int) float64 {
			return math.Exp(at(r*cols+c) - floats.LogSumExp(filled(cols, func(k int) float64 { return at(r*cols + k) })))
		})
		if cols > side || cols == 10 {
			continue
		}
		onMatrix("standardise"+shape.name, standardiseCode, rows, cols, func(r, c int) float64 {
			mean, deviation := stat.MeanStdDev(filled(rows, func(k int) float64 { return at(k*cols + c) }), nil)
			return (at(r*cols+c) - mean) / deviation
		})
		onMatrix("stencil"+shape.name, stencilCode, rows, cols, func(r, c int) float64 {
			u := func(r, c int) float64 { return at((r+rows)%rows*cols + (c+cols)%cols) }
			return u(r, c) + 0.125*(u(r-1, c)+u(r+1, c)+u(r, c-1)+u(r, c+1)-4*u(r, c))
		})
	}
	const job, centres = "nearest centre", 64
	points, centre := n/16, filled(3*centres, func(i int) T { return T(i*37%101)/8 - 4 })
	labels := upload(s, make([]int32, points))
	s.do(job, nearestCode, num.Vars{"x": num.Shape(upload(s, data[:3*points]), points, 3), "centre": num.Shape(upload(s, centre), centres, 3), "y": labels})
	sample(s, job, labels, points, func(p int) float64 {
		return float64(floats.MinIdx(filled(centres, func(k int) (squares float64) {
			for d := range 3 {
				squares += math.Pow(at(3*p+d)-float64(centre[3*k+d]), 2)
			}
			return squares
		})))
	})
	return s.end()
}

func gpuScriptJobs(c *comparison, reps int) error {
	s, n := &scriptRun{comparison: c, reps: reps}, c.size(26)
	data, _ := numericInput[float32](n)
	x, y := upload(s, data), upload(s, make([]float32, n))

	order := filled(n, func(i int) int32 { return int32(uint32(i) * 2654435761 >> 6 % uint32(n)) })
	s.do("gather", "y[k] = x[order[k]]", num.Vars{"x": x, "y": y, "order": upload(s, order)})
	sample(s, "gather", y, n, func(i int) float64 { return float64(data[order[i]]) })

	const keys = 1000
	key, want, totals := filled(n, func(i int) int32 { return order[i] % keys }), make([]float64, keys), upload(s, make([]float32, keys))
	for i, k := range key {
		want[k] += float64(data[i])
	}
	s.do("sums by key", "total = 0; total[key[p]] += x[p]", num.Vars{"x": x, "total": totals, "key": upload(s, key)})
	sample(s, "sums by key", totals, keys, func(k int) float64 { return want[k] })

	a, errA := x.Slice(0, n-1)
	b, errB := x.Slice(1, n)
	to, errTo := y.Slice(0, n-1)
	s.err = errors.Join(s.err, errA, errB, errTo)
	s.call("neighbours' differences", func() error { return num.Eval(c.rt, to, "b - a", num.Vars{"a": a, "b": b}) })
	sample(s, "neighbours' differences", y, n-1, func(i int) float64 { return float64(data[i+1] - data[i]) })

	s.sparseProduct(int(math.Sqrt(float64(n / 16))))
	s.smallScripts()
	s.firstCall()
	return s.end()
}

// sparseProduct multiplies by the matrix of Poisson's equation on a square grid.
func (s *scriptRun) sparseProduct(side int) {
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
	p, _ := numericInput[float64](n)
	q := upload(s, make([]float64, n))
	s.do("sparse product", "q[r] = sum[k in start[r]:start[r+1]](val[k] * p[col[k]])",
		num.Vars{"q": q, "p": upload(s, p), "start": upload(s, start), "col": upload(s, col), "val": upload(s, val)})
	sample(s, "sparse product", q, n, func(r int) (total float64) {
		for k := start[r]; k < start[r+1]; k++ {
			total += val[k] * p[col[k]]
		}
		return total
	})
}

func (s *scriptRun) smallScripts() {
	const job, n, scripts = "100 small scripts", 1024, 100
	y := upload(s, make([]float32, n))
	vars := num.Vars{"a": 2, "x": upload(s, filled(n, func(i int) float32 { return float32(i % 8) })), "y": y}
	s.call(job, func() (err error) {
		var last *oclrun.Job
		for range scripts {
			if last, err = num.Start(context.Background(), s.rt, "y += a*x", vars); err != nil {
				return err
			}
		}
		return last.Wait(context.Background())
	})
	sample(s, job, y, n, func(i int) float64 { return float64(2 * (i % 8) * scripts * (s.reps + 1)) })
}

// firstCall times a softmax that no cache of the driver's has seen, since it has a constant from the clock.
func (s *scriptRun) firstCall() {
	const job, side = "first call", 256
	y := upload(s, make([]float32, side*side))
	vars := num.Vars{"x": num.Shape(upload(s, make([]float32, side*side)), side, side), "y": y}
	start := time.Now()
	s.err = errors.Join(s.err, num.Do(context.Background(), s.rt, fmt.Sprintf("%s + %d.0 * x[r,c]", softmaxCode, start.UnixMicro()%1e7), vars))
	s.record(job, "oclrun", time.Since(start))
	sample(s, job, y, side*side, func(int) float64 { return 1.0 / side })
}
