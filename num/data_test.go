package num

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func converted[To, From Number](x []From) []To {
	return grid.Tabulate(len(x), func(i int) To { return To(x[i]) })
}

func either[T any](b bool, yes, no T) T {
	if b {
		return yes
	}
	return no
}

func oneIf[T Number](b bool) T { return either[T](b, 1, 0) }

// smallWhole returns a fixed pattern of the numbers from 1 to 23.
func smallWhole[T Number](n int) []T { return grid.Tabulate(n, func(i int) T { return T(i*7%23 + 1) }) }

// smallNumbers returns new numbers from -8 to 8 at each call. Their products add up exactly, in any order.
func smallNumbers[T Number](n int) []T {
	return grid.Tabulate(n, func(int) T { return T(rand.IntN(17)) - 8 })
}

// numbersBelow returns whole numbers from 0 up to limit, which are the same at each call.
func numbersBelow[T Number](n, limit int) []T {
	random := rand.New(rand.NewPCG(uint64(n), 2))
	return grid.Tabulate(n, func(int) T { return T(random.IntN(limit)) })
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

// bufferWith returns a Buffer that is closed when the test ends.
func bufferWith[T any](t *testing.T, rt *oclrun.Runtime, data []T) *oclrun.Buffer[T] {
	b := ocltest.Must(oclrun.Upload(rt, data))(t)
	t.Cleanup(func() { ocltest.Check(t, b.Close()) })
	return b
}

// closeTo reports whether got is want to within a relative error, or both are NaN. With a tolerance of 0 they must be equal, even
// if they are integers that round to one float64.
func closeTo[T Number](got, want T, tolerance float64) bool {
	g, w := float64(got), float64(want)
	return got == want || math.IsNaN(g) && math.IsNaN(w) || math.Abs(g-w) < tolerance*math.Abs(w)
}

// wantSameBits compares floats by their bits, so that 0 differs from -0, and a NaN equals only the same NaN.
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
