package main

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

// A sortingJob is a sort, selection, scan, histogram or draw of random numbers, at one type and shape, on Buffers.
type sortingJob struct {
	function, dtype string // as sorting.py names them
	rows, cols      int
	k               int // the elements that are kept, or the number of quantiles, bins or distinct values
}

func (j sortingJob) String() string {
	name := fmt.Sprintf("%s %s, %d", j.function, j.dtype, j.cols)
	if j.rows > 1 {
		name = fmt.Sprintf("%s %s, %d×%d", j.function, j.dtype, j.rows, j.cols)
	}
	if j.k > 0 {
		name += fmt.Sprintf(", k=%d", j.k)
	}
	return name
}

// reps returns how often to time the job. The time of a short call drifts, so it needs more.
func (j sortingJob) reps() int {
	if j.rows*j.cols < 1e6 {
		return 101
	}
	return 11
}

func (j sortingJob) forPython() []any { return j.forPythonAs(j.String()) }

func (j sortingJob) forPythonAs(name string) []any {
	return []any{name, j.function, j.dtype, j.rows, j.cols, j.k, j.reps()}
}

func (j sortingJob) time(c *comparison) error {
	return map[string]func(*comparison, sortingJob) error{
		"float32": timeSortingJob[float32], "float64": timeSortingJob[float64],
		"int32": timeSortingJob[int32], "int64": timeSortingJob[int64], "uint32": timeSortingJob[uint32],
	}[j.dtype](c, j)
}

// A sortingRun has the operands of a job.
type sortingRun[T num.Number] struct {
	sortingJob
	rt        *oclrun.Runtime
	host      []T // a copy of x
	x, values *oclrun.Buffer[T]
	integers  *oclrun.Buffer[int64] // indices or counts
	found     int                   // the length of a result that depends on the data
}

func timeSortingJob[T num.Number](c *comparison, j sortingJob) error {
	r, n := &sortingRun[T]{sortingJob: j, rt: c.rt}, j.rows*j.cols
	values, integers := n, 0
	switch j.function {
	case "argsort":
		values, integers = 0, n
	case "sortrows", "unique":
		integers = n
	case "top":
		values, integers = j.rows*j.k, j.rows*j.k
	case "median", "quantiles":
		values = max(j.k, 1)
	case "histogram":
		values, integers = 0, j.k
	}
	w := &workspace{comparison: c}
	defer w.close()
	r.x, r.values, r.integers = allocate[T](w, n), allocate[T](w, values), allocate[int64](w, integers)
	if w.check(r.draw()); w.err != nil {
		return w.err
	}
	restore := func() error { return nil }
	if j.function == "sort" {
		restore = func() error { return r.values.CopyFrom(r.x) }
	}
	work, right := r.task()
	w.check(c.timeFrom(j.String(), "num", j.reps(), restore, work))
	if values, integers := download(w, r.values), download(w, r.integers); w.err == nil && !right(values, integers) {
		return errors.New("the result is wrong")
	}
	return w.err
}

// draw fills x and host with normal floats, with integers of their whole range, or for unique with integers below k.
func (r *sortingRun[T]) draw() (err error) {
	if r.dtype[0] == 'f' {
		err = num.Normal(r.rt, r.x, 1)
	} else if err = num.Uniform(r.rt, r.x, 1); err == nil && r.k > 0 {
		err = num.Eval(r.rt, r.x, "(x & 0x7fffffff) % k", num.Vars{"x": r.x, "k": T(r.k)})
	}
	if err == nil {
		r.host, err = r.x.Read()
	}
	return err
}

// task returns the call that is timed, and a check of its results that takes linear time.
func (r *sortingRun[T]) task() (work func() error, right func(values []T, integers []int64) bool) {
	table := num.Matrix(r.x, r.rows, r.cols)
	switch r.function {
	case "sort":
		return func() error { return num.Sort(r.rt, r.values) }, r.isSorted
	case "argsort":
		return func() error { return num.ArgSort(r.rt, r.integers, r.x) }, r.isOrder
	case "sortrows":
		return func() error { return num.SortRows(r.rt, r.values, r.integers, table) }, r.isOrder
	case "top":
		return func() error { return num.TopK(r.rt, r.values, r.integers, table, r.k) }, r.isOrder
	case "median", "quantiles":
		q := make([]float64, r.values.Len())
		for i := range q {
			q[i] = float64(i+1) / float64(len(q)+1)
		}
		return func() error { return num.Quantile(r.rt, r.values, r.x, q) }, r.areQuantiles
	case "unique":
		return func() (err error) { r.found, err = num.Unique(r.rt, r.values, r.integers, r.x); return err }, r.areUnique
	case "cumsum":
		return func() error { return num.CumSum(r.rt, r.values, r.x) }, r.areSums
	case "filter":
		positive := num.Expr("x > 0", num.Vars{"x": r.x})
		return func() (err error) { r.found, err = num.Filter(r.rt, r.values, r.x, positive); return err }, r.arePositive
	case "histogram":
		return func() error { return num.Histogram(r.rt, r.integers, r.x, -4, 4) }, r.areCounts
	case "uniform":
		return func() error { return num.Uniform(r.rt, r.values, 2) }, hasMoments[T](1.0/2, 1.0/3)
	case "normal":
		return func() error { return num.Normal(r.rt, r.values, 2) }, hasMoments[T](0, 1)
	}
	return func() error { return fmt.Errorf("there is no function %q", r.function) }, nil
}
