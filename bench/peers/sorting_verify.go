package main

import (
	"math"
	"slices"

	"github.com/oclrun/oclrun/num"
)

func (r *sortingRun[T]) isSorted(values []T, _ []int64) bool {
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
func (r *sortingRun[T]) isOrder(values []T, indices []int64) bool {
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
func (r *sortingRun[T]) areQuantiles(values []T, _ []int64) bool {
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

func (r *sortingRun[T]) areUnique(values []T, counts []int64) bool {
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

func (r *sortingRun[T]) areSums(values []T, _ []int64) bool {
	sum, wrapped := 0.0, T(0)
	for i, v := range r.host {
		sum, wrapped = sum+float64(v), wrapped+v
		if values[i] != wrapped && !(math.Abs(float64(values[i])-sum) <= 1e-5*math.Sqrt(float64(i+1))) {
			return false
		}
	}
	return true
}

func (r *sortingRun[T]) arePositive(values []T, _ []int64) bool {
	return slices.Equal(values[:r.found], slices.DeleteFunc(r.host, func(v T) bool { return v <= 0 }))
}

func (r *sortingRun[T]) areCounts(_ []T, counts []int64) bool {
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
