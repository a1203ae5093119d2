package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

// A tableRun has the operands of a job. x holds normal floats, integers of their whole range, or for unique those below k.
type tableRun[T num.Number] struct {
	tableJob
	rt        *oclrun.Runtime
	host      []T // x
	x, values *oclrun.Buffer[T]
	integers  *oclrun.Buffer[int64] // indices or counts
	found     int                   // the length of a result that depends on the data
}

func timeTableJob[T num.Number](c *comparison, j tableJob) (err error) {
	r, n := &tableRun[T]{tableJob: j, rt: c.rt}, j.rows*j.cols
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
	var errs [3]error
	r.x, errs[0] = oclrun.NewBuffer[T](c.rt, n)
	r.values, errs[1] = oclrun.NewBuffer[T](c.rt, values)
	r.integers, errs[2] = oclrun.NewBuffer[int64](c.rt, integers)
	defer r.x.Close()
	defer r.values.Close()
	defer r.integers.Close()
	if err := errors.Join(errors.Join(errs[:]...), r.draw()); err != nil {
		return err
	}
	restore := func() error { return nil }
	if j.function == "sort" {
		restore = func() error { return r.values.CopyFrom(r.x) }
	}
	work, right := r.task()
	if err := c.timeFrom(j.String(), "num", j.reps(), restore, work); err != nil {
		return err
	}
	gotValues, errValues := r.values.Read()
	gotIntegers, errIntegers := r.integers.Read()
	if err = errors.Join(errValues, errIntegers); err == nil && !right(gotValues, gotIntegers) {
		return errors.New("the result is wrong")
	}
	return err
}

func (r *tableRun[T]) draw() (err error) {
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
func (r *tableRun[T]) task() (work func() error, right func(values []T, integers []int64) bool) {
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

func (r *tableRun[T]) isSorted(values []T, _ []int64) bool {
	return slices.IsSorted(values) && fingerprint(values) == fingerprint(r.host)
}

// fingerprint depends on the elements and not on their order.
func fingerprint[T num.Number](x []T) (sum uint64) {
	for _, v := range x {
		mixed := math.Float64bits(float64(v)) * 0x9e3779b97f4a7c15
		sum += (mixed ^ mixed>>32) * 0x9e3779b97f4a7c15
	}
	return sum
}

// isOrder checks that each row's indices are in a stable order, and that no other element comes before the last of them.
func (r *tableRun[T]) isOrder(values []T, indices []int64) bool {
	keep, descending := len(indices)/r.rows, r.function == "top"
	for row := range r.rows {
		x, order, earlier := r.host[row*r.cols:][:r.cols], indices[row*keep:][:keep], 0
		precedes := func(i, j int64) bool { return x[i] == x[j] && i < j || x[i] != x[j] && (x[i] > x[j]) == descending }
		for k, i := range order {
			if i < 0 || int(i) >= r.cols || k > 0 && !precedes(order[k-1], i) || len(values) > 0 && values[row*keep+k] != x[i] {
				return false
			}
		}
		for i := range int64(r.cols) {
			if precedes(i, order[keep-1]) {
				earlier++
			}
		}
		if earlier != keep-1 {
			return false
		}
	}
	return true
}

// areQuantiles checks that each of the evenly spaced quantiles has its share of the elements on either side.
func (r *tableRun[T]) areQuantiles(values []T, _ []int64) bool {
	between, equal := make([]int, len(values)+1), make([]int, len(values)+1)
	for _, v := range r.host {
		i, found := slices.BinarySearch(values, v)
		if between[i]++; found {
			equal[i]++
		}
	}
	atMost := 0
	for i := range values {
		place := float64(i+1) / float64(len(values)+1) * float64(r.cols-1)
		if atMost += between[i]; float64(atMost-equal[i]) > math.Ceil(place) || float64(atMost) <= math.Floor(place) {
			return false
		}
	}
	return true
}

func (r *tableRun[T]) areUnique(values []T, counts []int64) bool {
	times, found := make([]int32, r.k), 0
	for _, v := range r.host {
		times[int(v)]++
	}
	for v, count := range times {
		if count > 0 {
			if values[found] != T(v) || counts[found] != int64(count) {
				return false
			}
			found++
		}
	}
	return found == r.found
}

func (r *tableRun[T]) areSums(values []T, _ []int64) bool {
	sum, wrapped := 0.0, T(0)
	for i, v := range r.host {
		sum, wrapped = sum+float64(v), wrapped+v
		if values[i] != wrapped && !(math.Abs(float64(values[i])-sum) <= 1e-5*math.Sqrt(float64(i+1))) {
			return false
		}
	}
	return true
}

func (r *tableRun[T]) arePositive(values []T, _ []int64) bool {
	return slices.Equal(values[:r.found], slices.DeleteFunc(r.host, func(v T) bool { return v <= 0 }))
}

func (r *tableRun[T]) areCounts(_ []T, counts []int64) bool {
	want := make([]int64, r.k)
	for _, v := range r.host {
		if x := float64(v); math.Abs(x) <= 4 {
			want[min(int((x+4)*float64(r.k)/8), r.k-1)]++
		}
	}
	return slices.Equal(counts, want)
}

// hasMoments returns a check of the mean of random numbers, and of the mean of their squares.
func hasMoments[T num.Number](mean, square float64) func([]T, []int64) bool {
	return func(values []T, _ []int64) bool {
		sum, squares := 0.0, 0.0
		for _, v := range values {
			sum, squares = sum+float64(v)-mean, squares+float64(v*v)-square
		}
		return max(math.Abs(sum), math.Abs(squares)) < 5*square*math.Sqrt(float64(len(values)))
	}
}
