package main

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["shapes"] = shapesSuite }

// A shapeJob is a function of a matrix in a Buffer. A product's second factor is cols×width.
type shapeJob struct {
	function, along   string // as shapes.py names them
	rows, cols, width int
}

const shapeReps = 15

// shapeJobs returns Eval, the reductions and the matrix functions at small, odd and skinny shapes of up to n elements.
// The functions named in flat are of whole vectors, and those in lines of a matrix's rows and columns.
func shapeJobs(n int, flat, lines []string) (jobs []shapeJob) {
	side := int(math.Sqrt(float64(n)))
	for _, length := range []int{min(1000, n), n/64 + 3, n} {
		for _, function := range flat {
			jobs = append(jobs, shapeJob{function, "all", 1, length, 0})
		}
	}
	for _, s := range [][2]int{{n / 4, 4}, {n / 101, 101}, {side - 1, side + 1}, {4, n / 4}, {side/27 + 2, side/27 + 2}} {
		for _, function := range lines {
			jobs = append(jobs, shapeJob{function, "rows", s[0], s[1], 0}, shapeJob{function, "columns", s[0], s[1], 0})
		}
		jobs = append(jobs, shapeJob{"transpose", "all", s[0], s[1], 0}, shapeJob{"product", "all", s[0], s[1], 1})
	}
	return append(jobs, shapeJob{"product", "all", n / 64, 32, 8}, shapeJob{"product", "all", 32, n / 64, 32},
		shapeJob{"product", "all", side / 2, 16, side / 2})
}

// shapesSuite times the jobs against CuPy and PyTorch on a GPU, and elsewhere alone. In float64 it times fewer functions.
func shapesSuite(c *comparison) error {
	n := max(c.size(c.byDevice(26, 24)), 1<<12)
	flat, lines := []string{"add", "sum", "variance", "argmax", "max", "mean", "norm", "dot"}, []string{"sum", "variance", "argmax"}
	single, singleErr := timeShapes[float32](c, n, shapeJobs(n, flat, lines), 1e-4)
	double, doubleErr := timeShapes[float64](c, n, shapeJobs(n, flat[:4], lines[:1]), 1e-11)
	if err := errors.Join(singleErr, doubleErr); err != nil {
		return err
	}
	return c.python("shapes.py", []string{"cupy", "torch"}, n, shapeReps, append(single, double...))
}

// shapeData is the operands of every job: the first elements of x and y, which are equal, and of dst.
type shapeData[T float] struct {
	*workspace
	host      []T
	x, y, dst *oclrun.Buffer[T]
}

// timeShapes returns the jobs as shapes.py takes them.
func timeShapes[T float](c *comparison, n int, jobs []shapeJob, tolerance float64) (described [][]any, err error) {
	w, host := &workspace{comparison: c}, sawtooth[T](n)
	defer w.close()
	d, dtype := shapeData[T]{w, host, upload(w, host), upload(w, host), upload(w, host)}, fmt.Sprintf("%T", T(0))
	for _, j := range jobs {
		name := fmt.Sprintf("%s of %s, %d×%d %s", j.function, j.along, j.rows, j.cols, dtype)
		if j.width > 0 {
			name = fmt.Sprintf("product, %d×%d×%d %s", j.rows, j.cols, j.width, dtype)
		}
		if d.timeJob(name, j, tolerance); w.err != nil {
			return nil, fmt.Errorf("%s: %w", name, w.err)
		}
		described = append(described, []any{name, dtype, j.function, j.along, j.rows, j.cols, j.width})
	}
	return described, nil
}

// A reduction has three forms: for the rows or columns of a matrix, for a whole array, and in plain Go.
type reduction struct {
	op    num.Op
	whole func(rt *oclrun.Runtime, x any) (float64, error)
	plain func([]float64) float64
}

func widened[T num.Number](x T, err error) (float64, error) { return float64(x), err }

func reductions[T float](y any) map[string]reduction {
	type runtime = *oclrun.Runtime
	return map[string]reduction{
		"sum":      {num.OpSum, func(rt runtime, x any) (float64, error) { return widened(num.Sum[T](rt, x)) }, floats.Sum},
		"max":      {num.OpMax, func(rt runtime, x any) (float64, error) { return widened(num.Max[T](rt, x)) }, floats.Max},
		"mean":     {num.OpMean, num.Mean, func(x []float64) float64 { return stat.Mean(x, nil) }},
		"norm":     {num.OpNorm, num.Norm, func(x []float64) float64 { return math.Sqrt(floats.Dot(x, x)) }},
		"variance": {num.OpVariance, num.Variance, func(x []float64) float64 { return stat.Variance(x, nil) }},
		"argmax": {num.OpArgMax, func(rt runtime, x any) (float64, error) { return widened(num.ArgMax(rt, x)) },
			func(x []float64) float64 { return float64(floats.MaxIdx(x)) }},
		"dot": {nil, func(rt runtime, x any) (float64, error) { return widened(num.Dot[T](rt, x, y)) },
			func(x []float64) float64 { return floats.Dot(x, x) }},
	}
}

// line returns so many of the host's elements, a step apart.
func (d shapeData[T]) line(first, step, length int) []float64 {
	return grid.Tabulate(length, func(i int) float64 { return float64(d.host[first+i*step]) })
}

// timeJob times a job, and verifies the first, the middle and the last of its results.
func (d shapeData[T]) timeJob(name string, j shapeJob, tolerance float64) {
	results := map[string]int{"all": j.rows * j.cols, "rows": j.rows, "columns": j.cols}[j.along]
	others := j.rows * j.cols
	if j.width > 0 {
		results, others = j.rows*j.width, j.cols*j.width
	}
	x, y, dst := slice(d.workspace, d.x, 0, j.rows*j.cols), slice(d.workspace, d.y, 0, others), slice(d.workspace, d.dst, 0, results)
	m, f := num.Matrix(x, j.rows, j.cols), reductions[T](y)[j.function]
	var work func() error
	var want func(i int) float64
	switch vars := (num.Vars{"x": x, "y": y}); {
	case j.function == "add":
		work = func() error { return num.Eval(d.rt, dst, "x + y", vars) }
		want = func(i int) float64 { return 2 * float64(d.host[i]) }
	case j.function == "transpose":
		work = func() error { return num.Transpose(d.rt, dst, m) }
		want = func(i int) float64 { return float64(d.host[i%j.rows*j.cols+i/j.rows]) }
	case j.function == "product":
		work = func() error { return num.MatMulShaped(d.rt, dst, m, num.Matrix(y, j.cols, j.width)) }
		want = func(i int) float64 {
			return floats.Dot(d.line(i/j.width*j.cols, 1, j.cols), d.line(i%j.width, j.width, j.cols))
		}
	case j.along == "rows":
		work = func() error { return num.ReduceRows(d.rt, dst, m, f.op) }
		want = func(i int) float64 { return f.plain(d.line(i*j.cols, 1, j.cols)) }
	case j.along == "columns":
		work = func() error { return num.ReduceCols(d.rt, dst, m, f.op) }
		want = func(i int) float64 { return f.plain(d.line(i, j.cols, j.rows)) }
	default:
		got := math.NaN()
		d.measure(name, "oclrun", shapeReps, func() (err error) { got, err = f.whole(d.rt, x); return err })
		d.check(verifyClose("the result", got, f.plain(d.line(0, 1, j.cols)), tolerance))
		return
	}
	d.measure(name, "oclrun", shapeReps, work)
	verifyAt(d.workspace, "the result", dst, []int{0, results / 2, results - 1}, tolerance, want)
}
