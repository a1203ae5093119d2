package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["shapes"] = shapesSuite }

//go:embed programs/shapes.py
var shapesScript string

// A shapeJob is a function of a matrix in a Buffer. A product's second factor is cols×width.
type shapeJob struct {
	function, along   string // as shapes.py names them
	rows, cols, width int
}

const shapeReps = 15

// shapeJobs returns Eval, the reductions and the matrix functions at small, odd and skinny shapes of up to n elements.
func shapeJobs(n int, every bool) (jobs []shapeJob) {
	side := int(math.Sqrt(float64(n)))
	for _, length := range []int{min(1000, n), n/64 + 3, n} {
		for i, function := range []string{"add", "sum", "variance", "argmax", "max", "mean", "norm", "dot"} {
			if every || i < 4 {
				jobs = append(jobs, shapeJob{function, "all", 1, length, 0})
			}
		}
	}
	for _, s := range [][2]int{{n / 4, 4}, {n / 101, 101}, {side - 1, side + 1}, {4, n / 4}, {side/27 + 2, side/27 + 2}} {
		for i, function := range []string{"sum", "variance", "argmax"} {
			if every || i < 1 {
				jobs = append(jobs, shapeJob{function, "rows", s[0], s[1], 0}, shapeJob{function, "columns", s[0], s[1], 0})
			}
		}
		jobs = append(jobs, shapeJob{"transpose", "all", s[0], s[1], 0}, shapeJob{"product", "all", s[0], s[1], 1})
	}
	return append(jobs, shapeJob{"product", "all", n / 64, 32, 8}, shapeJob{"product", "all", 32, n / 64, 32}, shapeJob{"product", "all", side / 2, 16, side / 2})
}

// shapesSuite times them against CuPy and PyTorch on a GPU, and elsewhere alone.
func shapesSuite(c *comparison) error {
	n := max(c.size(26), 1<<12)
	if !c.onGPU() {
		n = max(c.size(24), 1<<12)
	}
	single, singleErr := timeShapes[float32](c, n, shapeJobs(n, true), 1e-4)
	double, doubleErr := timeShapes[float64](c, n, shapeJobs(n, false), 1e-11)
	if err := errors.Join(singleErr, doubleErr); err != nil || !c.onGPU() {
		return err
	}
	return c.python("cupy", shapesScript, append(append([]string{strconv.Itoa(n), strconv.Itoa(shapeReps)}, single...), double...)...)
}

// shapeData is the operands of every job: the first elements of x and y, which are equal, and of dst.
type shapeData[T float32 | float64] struct {
	*comparison
	host      []T
	x, y, dst *oclrun.Buffer[T]
}

// timeShapes returns the arguments that have shapes.py do the same jobs.
func timeShapes[T float32 | float64](c *comparison, n int, jobs []shapeJob, tolerance float64) (args []string, err error) {
	d := shapeData[T]{comparison: c}
	d.host, _ = numericInput[T](n)
	for _, b := range []**oclrun.Buffer[T]{&d.x, &d.y, &d.dst} {
		if *b, err = oclrun.Upload(c.rt, d.host); err != nil {
			return nil, err
		}
		defer (*b).Close()
	}
	for _, j := range jobs {
		name := fmt.Sprintf("%s of %s, %d×%d %T", j.function, j.along, j.rows, j.cols, T(0))
		if j.width > 0 {
			name = fmt.Sprintf("product, %d×%d×%d %T", j.rows, j.cols, j.width, T(0))
		}
		if err := d.timeJob(name, j, tolerance); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		args = append(args, fmt.Sprintf("%s;%T;%s;%s;%d;%d;%d", name, T(0), j.function, j.along, j.rows, j.cols, j.width))
	}
	return args, nil
}

// A lineFunction is a reduction in three forms.
type lineFunction struct {
	op    num.Op
	whole func(rt *oclrun.Runtime, x any) (float64, error)
	twin  func([]float64) float64
}

func widened[T num.Number](x T, err error) (float64, error) { return float64(x), err }

func lineFunctions[T float32 | float64](y any) map[string]lineFunction {
	type runtime = *oclrun.Runtime
	return map[string]lineFunction{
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
	line := make([]float64, length)
	for i := range line {
		line[i] = float64(d.host[first+i*step])
	}
	return line
}

// timeJob verifies the first, the middle and the last of a job's results.
func (d shapeData[T]) timeJob(name string, j shapeJob, tolerance float64) error {
	results := map[string]int{"all": j.rows * j.cols, "rows": j.rows, "columns": j.cols}[j.along]
	others := j.rows * j.cols
	if j.width > 0 {
		results, others = j.rows*j.width, j.cols*j.width
	}
	x, errX := d.x.Slice(0, j.rows*j.cols)
	y, errY := d.y.Slice(0, others)
	dst, errDst := d.dst.Slice(0, results)
	if err := errors.Join(errX, errY, errDst); err != nil {
		return err
	}
	m, f := num.Matrix(x, j.rows, j.cols), lineFunctions[T](y)[j.function]
	var work func() error
	var want func(i int) float64
	switch vars := (num.Vars{"x": x, "y": y}); {
	case j.function == "add":
		work, want = func() error { return num.Eval(d.rt, dst, "x + y", vars) }, func(i int) float64 { return 2 * float64(d.host[i]) }
	case j.function == "transpose":
		work, want = func() error { return num.Transpose(d.rt, dst, m) }, func(i int) float64 { return float64(d.host[i%j.rows*j.cols+i/j.rows]) }
	case j.function == "product":
		work = func() error { return num.MatMulShaped(d.rt, dst, m, num.Matrix(y, j.cols, j.width)) }
		want = func(i int) float64 {
			return floats.Dot(d.line(i/j.width*j.cols, 1, j.cols), d.line(i%j.width, j.width, j.cols))
		}
	case j.along == "rows":
		work, want = func() error { return num.ReduceRows(d.rt, dst, m, f.op) }, func(i int) float64 { return f.twin(d.line(i*j.cols, 1, j.cols)) }
	case j.along == "columns":
		work, want = func() error { return num.ReduceCols(d.rt, dst, m, f.op) }, func(i int) float64 { return f.twin(d.line(i, j.cols, j.rows)) }
	default:
		got := math.NaN()
		err := d.time(name, "oclrun", shapeReps, func() (err error) { got, err = f.whole(d.rt, x); return err })
		return errors.Join(err, verifyClose("result", got, f.twin(d.line(0, 1, j.cols)), tolerance))
	}
	err, got := d.time(name, "oclrun", shapeReps, work), []T{0}
	for _, i := range []int{0, results / 2, results - 1} {
		err = errors.Join(err, dst.ReadAt(got, i), verifyClose("result", float64(got[0]), want(i), tolerance))
	}
	return err
}
