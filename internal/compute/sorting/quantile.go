package sorting

import (
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

// Quantiles admits the operation, and returns the quantiles q of src, which is not empty. They are all NaN if an element is.
func Quantiles(op compute.Op, src compute.Source, q []float64) ([]float64, error) {
	ranks := make([]int, 0, 2*len(q)+1)
	if src.Kind.IsFloat() { // a NaN would come first
		ranks = append(ranks, 0)
	}
	for _, q := range q {
		below, above, _ := neighbours(q, src.N)
		ranks = append(ranks, below, above)
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	found, err := keysAt(op, src, ranks)
	at := func(rank int) float64 {
		t, _ := slices.BinarySearch(ranks, rank)
		return number(src.Kind, found[2*t])
	}
	results := make([]float64, len(q))
	for i, q := range q {
		below, above, fraction := neighbours(q, src.N)
		if results[i] = between(at(below), at(above), fraction); math.IsNaN(at(ranks[0])) {
			results[i] = math.NaN()
		}
	}
	return results, err
}

// neighbours returns the ranks on either side of a quantile of n elements, and how far it lies from the first to the second.
func neighbours(q float64, n int) (below, above int, fraction float64) {
	place := q * float64(n-1)
	return int(place), int(math.Ceil(place)), place - math.Floor(place)
}

// between interpolates as NumPy does, from the nearer end, but gives NaN only between the two infinities.
func between(a, b, fraction float64) float64 {
	switch step := b - a; {
	case a == b:
		return a
	case math.IsInf(step, 0):
		return a*(1-fraction) + b*fraction
	case fraction < 0.5:
		return a + float64(step*fraction) // the conversion keeps the product from being fused
	default:
		return b - float64(step*(1-fraction))
	}
}

// keysAt returns the targets of select.cl for ascending ranks. It sorts a copy of src if that is short, or the ranks are many.
func keysAt(op compute.Op, src compute.Source, ranks []int) ([]uint64, error) {
	found, j := make([]uint64, 2*len(ranks)), ascending(compute.Array{}, src)
	if !j.compares(op.Device) && len(ranks) <= maxTargets {
		const countBytes = 9 * 2 * 4 * maxCounters // passes, copies, bytes, counters
		s := newSelection(op.NewPipeline(src.N, countBytes), j)
		s.find(compute.ArrayOf(found), ranks)
		return found, s.Err
	}
	p, sorted := sortedCopy(op, src)
	for t, rank := range ranks {
		found[2*t+1] = uint64(rank)
	}
	if p.Err == nil {
		j.Src = sorted.AsSource()
		p.Launch(compute.KernelOf(p, j.program(p, selectFamily), "select_pick"), op.EachOf(len(ranks)), func(c compute.Call) compute.Call {
			return c.Array(compute.ArrayOf(found)).Ints(len(ranks)).Source(&j.Src)
		})
	}
	return found, p.Err
}

// number returns the element of a kind that has an ascending key of key.cl.
func number(kind spec.Kind, key uint64) float64 {
	switch {
	case kind == spec.Int32:
		return float64(int32(key ^ 1<<31))
	case kind == spec.Int64:
		return float64(int64(key ^ 1<<63))
	case !kind.IsFloat():
		return float64(key)
	case key == 0:
		return math.NaN()
	case kind == spec.Float32:
		const zero = ^uint32(0x7f8 << 20)
		if uint32(key) < zero {
			return -float64(math.Float32frombits(zero - uint32(key)))
		}
		return float64(math.Float32frombits(uint32(key) - zero))
	}
	const zero = ^uint64(0x7ff << 52)
	if key < zero {
		return -math.Float64frombits(zero - key)
	}
	return math.Float64frombits(key - zero)
}
