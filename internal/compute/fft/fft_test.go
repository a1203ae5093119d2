package fft_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
)

var randomJobs = flag.Int("fft.count", 0, "how many random transforms TestKernelsForGPUs adds; each takes a few builds")

func TestLengths(t *testing.T) {
	rt := open(t, oclrun.Config{})
	lengths := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 16, 17, 30, 97, 256, 509, 1000, 1001, 1024, 1025, 1026, 2053, 6000}
	if onGPU() || ocltest.Simulated() {
		lengths = []int{97, 257}
	}
	for _, n := range lengths {
		for _, f := range allFunctions {
			f.of(3, n).check(t, rt, ocltest.Doubles())
			f.of(n, ocltest.Scale(19, 5)).over(0).check(t, rt, ocltest.Doubles())
		}
	}
}

func TestAxes(t *testing.T) {
	rt := open(t, oclrun.Config{})
	choices := [][]int{{2, 0}, {0}, {1}, {0, 1}, {1, 0}, {1, 2}, {0, 1, 2}, {2, 0, 1}}
	if onGPU() || ocltest.Simulated() {
		choices = choices[:1]
	}
	for _, axes := range choices {
		for _, f := range allFunctions {
			f.of(6, 19, 5).over(axes...).check(t, rt, false)
		}
	}
	realInverse.of(2, 1, 3, 2, 4, 2).over(5, 1, 2).check(t, rt, false)
}

// byDefinition takes quadratic time. Its angles are reduced exactly and its sums compensated, so it is right to the last bits.
func byDefinition(n int) lineTransform {
	roots := make([]complex128, n)
	for k := range roots {
		quarters := (8*k + n) / (2 * n)
		roots[k] = cmplx.Rect(1, -math.Pi/2*float64(4*k-quarters*n)/float64(n)) * []complex128{1, -1i, -1, 1i}[quarters%4]
	}
	return func(x []complex128) []complex128 {
		y := make([]complex128, n)
		for k := range y {
			var lost complex128
			for j, v := range x {
				term := v*roots[j*k%n] - lost
				sum := y[k] + term
				y[k], lost = sum, sum-y[k]-term
			}
		}
		return y
	}
}

func TestAccuracy(t *testing.T) {
	rt := open(t, oclrun.Config{})
	for _, n := range []int{ocltest.Scale(3000, 60), ocltest.Scale(2053, 37)} {
		x, got := forward.of(n).run(t, rt, ocltest.Doubles())
		wantNear(t, n, got, byDefinition(n)(x), ocltest.Widest(inDouble, inSingle))
	}
}

// These take three passes on a CPU, and the prime five. gonum would take hours over that, so the signal is two impulses.
func TestLongSignals(t *testing.T) {
	rt := open(t, oclrun.Config{})
	for _, n := range []int{ocltest.Scale(9<<17, 1080), ocltest.Scale(524309, 521)} {
		x, want := make([]complex64, n), make([]complex128, n)
		for _, at := range []int{n / 3, n - 2} {
			x[at] = 1
			for k := range want {
				want[k] += cmplx.Rect(1, -2*math.Pi*float64(at*k%n)/float64(n))
			}
		}
		ocltest.Check(t, num.FFT(rt, x, x))
		wantNear(t, n, x, want, inSingle)
	}
}

func TestNaNStaysInItsLine(t *testing.T) {
	const n = 127
	x := noise(3*n, true)
	want := realForward.of(3, n).answer(x, byGonum)
	x[n+5] = cmplx.NaN()
	got := make([]complex64, len(want))
	ocltest.Check(t, num.RFFT(open(t, oclrun.Config{}), got, num.Shape(sliceOf(x, true, false), 3, n)))
	for k := n/2 + 1; k < 2*(n/2+1); k++ {
		if !cmplx.IsNaN(complex128(got[k])) {
			t.Errorf("element %d is %v", k, got[k])
		}
		got[k], want[k] = 0, 0
	}
	wantNear(t, "the other lines", got, want, inSingle)
}

// Each pass is a build, so these few have every mode and every layout between them. In small groups, short lines take several
// passes.
func TestKernelsForGPUs(t *testing.T) {
	inGroupsOf := func(group int, with trait.Set) *oclrun.Runtime {
		return ocltest.OpenAs(t, oclrun.Config{}, standin.Pose{With: trait.ManyThreads | with, Describe: func(d *cl.Device) { d.MaxGroupSize = group }})
	}
	usual, small := inGroupsOf(256, 0), inGroupsOf(2, trait.WideIndices)
	inverse.of(3, 1024).check(t, usual, false)
	realForward.of(17, 3).over(0).check(t, usual, ocltest.Doubles())
	realForward.of(37*41, 3).over(0).check(t, usual, ocltest.Doubles())
	realForward.of(2, 144).check(t, small, false)
	realInverse.of(2, 53).check(t, small, false)

	random := rand.New(rand.NewPCG(uint64(*randomJobs), 1))
	for range *randomJobs {
		n := 1 + random.IntN(1<<random.IntN(ocltest.Scale(13, 9)))
		j := allFunctions[random.IntN(4)].of(1+random.IntN(3), n<<random.IntN(4), 1+random.IntN(2)*random.IntN(9)).over(1)
		j.check(t, []*oclrun.Runtime{usual, small}[random.IntN(2)], ocltest.Doubles() && random.IntN(2) == 0)
	}
}
