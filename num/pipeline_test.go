package num

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// withScheme runs test with the kernels that the traits choose, whatever the device is.
func withScheme(t *testing.T, name string, traits trait.Set, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		ocltest.PoseAs(t, standin.Pose{With: traits, Without: trait.ManyThreads | trait.PTX | trait.ForwardProgress})
		test(t)
	})
}

// tileLengths returns lengths on either side of the tiles' sizes, and some of many tiles.
func tileLengths() []int {
	if ocltest.Simulated() {
		return []int{0, 1, 33, 4100}
	}
	lengths := []int{0, 1, 2, 33, 257, 1792, 2048, 3840, 3841, 4095, 4096, 4097, 7936, 7937, 8192, 8193, 16385, 60001}
	if ocltest.Real().Type == ocl.GPU {
		lengths = append(lengths, 1<<21+3)
	}
	return lengths
}

// wildNumbers returns numbers from all of T's range, with many repeated, and for floats all the special values.
func wildNumbers[T Number](n int) []T {
	random, x := rand.New(rand.NewPCG(uint64(n), 1)), make([]T, n)
	special := []uint64{0, 1, 1 << 63, 1<<63 - 1, math.MaxUint64, 0x7ff << 52, 0xfff << 52, 0x7f8 << 52, 0xff8 << 52}
	for i := range x {
		bits := random.Uint64()
		if random.IntN(8) == 0 {
			bits = special[random.IntN(len(special))]
		}
		switch p := any(&x[i]).(type) {
		case *float32:
			*p = math.Float32frombits(uint32(bits >> 32))
		case *float64:
			*p = math.Float64frombits(bits)
		default:
			x[i] = T(bits >> (64 - 8*compute.SizeOf(compute.KindFor[T]())))
		}
		if random.IntN(4) == 0 {
			x[i] = x[random.IntN(i+1)]
		}
	}
	return x
}

// numbersBelow returns whole numbers from 0 up to limit.
func numbersBelow[T Number](n, limit int) []T {
	random, x := rand.New(rand.NewPCG(uint64(n), 2)), make([]T, n)
	for i := range x {
		x[i] = T(random.IntN(limit))
	}
	return x
}

// wantSameBits is WantEqual that tells the zeros apart, and the NaNs.
func wantSameBits[T Number](t *testing.T, got, want []T) {
	t.Helper()
	bitsOf := func(x []T) (bits []uint64) {
		for _, v := range x {
			switch v := any(v).(type) {
			case float32:
				bits = append(bits, uint64(math.Float32bits(v)))
			case float64:
				bits = append(bits, math.Float64bits(v))
			}
		}
		return bits
	}
	if compute.KindFor[T]().IsFloat() {
		ocltest.WantEqual(t, bitsOf(got), bitsOf(want))
	} else {
		ocltest.WantEqual(t, got, want)
	}
}

// bufferWith returns a Buffer that is closed when the test ends.
func bufferWith[T any](t *testing.T, rt *oclrun.Runtime, data []T) *oclrun.Buffer[T] {
	b := ocltest.Must(oclrun.Upload(rt, data))(t)
	t.Cleanup(func() { ocltest.Check(t, b.Close()) })
	return b
}

func TestPipelinesAtOnce(t *testing.T) {
	rt := ocltest.Default(t)
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			x := numbersBelow[float32](ocltest.Scale(20000, 50)+g, 100)
			want := runningSums[float32](slices.Sorted(slices.Values(x)))
			if err := Sort(rt, x); err != nil {
				t.Error(err)
			} else if err := CumSum(rt, x, x); err != nil || !slices.Equal(x, want) {
				t.Errorf("goroutine %d has a wrong result; error: %v", g, err)
			}
		})
	}
	wg.Wait()
}

func TestPipelinesRefuseClosedOperands(t *testing.T) {
	rt, closed := ocltest.Default(t), ocltest.Open(t, oclrun.Config{})
	gone := bufferWith(t, rt, []int{1})
	ocltest.Check(t, gone.Close())
	ocltest.Check(t, closed.Close())
	for name, call := range map[string]func(rt *oclrun.Runtime, x any) error{
		"Sort":           Sort,
		"ArgSort":        func(rt *oclrun.Runtime, x any) error { return ArgSort(rt, []int{0}, x) },
		"CumSum":         func(rt *oclrun.Runtime, x any) error { return CumSum(rt, []int{0}, x) },
		"Histogram":      func(rt *oclrun.Runtime, x any) error { return Histogram(rt, []int{0}, x, 0, 1) },
		"HistogramEdges": func(rt *oclrun.Runtime, x any) error { return HistogramEdges(rt, x, []int{0}, []float64{0, 1}) },
		"SortRows":       func(rt *oclrun.Runtime, x any) error { return SortRows(rt, []int{0}, nil, x) },
		"TopK":           func(rt *oclrun.Runtime, x any) error { return TopK(rt, nil, []int{0}, x, 1) },
		"Quantile":       func(rt *oclrun.Runtime, x any) error { return Quantile(rt, []float32{0}, x, []float64{0}) },
		"Unique": func(rt *oclrun.Runtime, x any) error {
			_, err := Unique(rt, []int{0}, nil, x)
			return err
		},
		"Filter": func(rt *oclrun.Runtime, x any) error {
			_, err := Filter(rt, []int{0}, []int{0}, x)
			return err
		},
	} {
		ocltest.WantError(t, call(rt, gone), "num."+name+":", "closed")
		ocltest.WantError(t, call(closed, []int{1}), "num."+name+":", "closed")
		ocltest.WantError(t, call(nil, []int{1}), "num."+name+":")
		ocltest.WantError(t, call(rt, []string{"a"}), "num."+name+":", "string")
		ocltest.WantError(t, call(rt, nil), "num."+name+":", "not an array")
	}
}
