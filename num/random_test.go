package num

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func philoxTwin(c [4]uint32, key [2]uint32) [4]uint32 {
	for range 10 {
		hi0, lo0 := bits.Mul32(0xD2511F53, c[0])
		hi1, lo1 := bits.Mul32(0xCD9E8D57, c[2])
		c = [4]uint32{hi1 ^ c[1] ^ key[0], lo1, hi0 ^ c[3] ^ key[1], lo0}
		key = [2]uint32{key[0] + 0x9E3779B9, key[1] + 0xBB67AE85}
	}
	return c
}

const testSeed = 0x0123456789abcdef

func randomWord(i int, stream uint32) uint32 {
	return philoxTwin([4]uint32{uint32(i / 4), 0, stream, 0}, [2]uint32{testSeed & math.MaxUint32, testSeed >> 32})[i%4]
}

func randomPair(i int, stream uint32) uint64 {
	return uint64(randomWord(2*i, stream)) | uint64(randomWord(2*i+1, stream))<<32
}

func uniform64(i int) float64 { return float64(randomPair(i, 0)>>11) / (1 << 53) }

func TestPhiloxKnownAnswers(t *testing.T) {
	const answerCL = `kernel void answer(global uint *x, uint2 key) {
		ulong c[4] = {x[0], x[1], x[2], x[3]};
		oclrun_philox(c, key.x, key.y);
		for (int j = 0; j < 4; j++) x[j] = c[j];
	}`
	rt := ocltest.Default(t)
	k := ocltest.Must(rt.Kernel("#include <oclrun/random.h>\n"+answerCL, "answer"))(t)
	const ones = math.MaxUint32
	for _, c := range []struct { // the test vectors that are published with Random123
		counter [4]uint32
		key     [2]uint32
		want    [4]uint32
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{
			[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0},
			[4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
		},
	} {
		got := c.counter
		ocltest.Check(t, oclrun.Run(k, 1, got[:], c.key))
		if twin := philoxTwin(c.counter, c.key); got != c.want || twin != c.want {
			t.Errorf("the device gives %x and Go %x, want %x", got, twin, c.want)
		}
	}
}

func checkUniform[T Number](t *testing.T, want func(i int) T) {
	for _, n := range []int{0, 1, 33, ocltest.Scale(10_003, 130)} {
		got := make([]T, n+2)
		ocltest.Check(t, Uniform(ocltest.Default(t), got[1:n+1], testSeed))
		ocltest.WantEqual(t, got, slices.Concat([]T{0}, grid.Tabulate(n, want), []T{0}))
	}
}

func TestUniformIsTheSameEverywhere(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		checkUniform(t, func(i int) float32 { return float32(randomWord(i, 0)>>8) / (1 << 24) })
		inDouble(func(t *testing.T) { checkUniform(t, uniform64) }, func(rt *oclrun.Runtime, x []float64) error { return Uniform(rt, x, 0) })(t)
	})
	checkUniform(t, func(i int) int32 { return int32(randomWord(i, 0)) })
	checkUniform(t, func(i int) uint64 { return randomPair(i, 0) })
}

func TestUniformInPieces(t *testing.T) {
	ocltest.PoseAsGPU(t, true)
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: 32 << 10}, ocltest.Staging)
	view := mat.NewDense(5, 1000, nil).Slice(0, 5, 0, 999) // so that a piece begins within a block
	if ocltest.Refused(t, Uniform(rt, view, testSeed)) {
		return
	}
	ocltest.WantEqual(t, mat.DenseCopyOf(view).RawMatrix().Data, grid.Tabulate(5*999, uniform64))
}

func checkNormal[T float32 | float64](t *testing.T, uniform func(i int) float64, tolerance float64) {
	x := make([]T, ocltest.Scale(100_001, 301))
	ocltest.Check(t, Normal(ocltest.Default(t), x, testSeed))
	for i, got := range x {
		want := math.Sqrt(-2*math.Log(uniform(i&^1))) * math.Cos(2*math.Pi*uniform(i|1)-float64(i%2)*math.Pi/2)
		if !(math.Abs(float64(got)-want) <= tolerance) {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
	slices.Sort(x)
	for i, v := range x { // Kolmogorov and Smirnov's test, at the level 0.001
		if n := float64(len(x)); math.Abs(distuv.UnitNormal.CDF(float64(v))-float64(i)/n) > 1.95/math.Sqrt(n) {
			t.Fatalf("%v has rank %d of %d, which is not normal", v, i, len(x))
		}
	}
}

func TestNormal(t *testing.T) {
	checkNormal[float32](t, func(i int) float64 { return (float64(randomWord(i, 1)) + 0.5) / (1 << 32) }, 1e-4)
	if !ocltest.Refused(t, Normal(ocltest.Default(t), []float64{0}, 1)) {
		checkNormal[float64](t, func(i int) float64 { return (float64(randomPair(i, 1)>>11) + 0.5) / (1 << 53) }, 1e-12)
	}
	ocltest.WantError(t, Normal(ocltest.Default(t), []int{0}, 1), "num.Normal", "need float32 or float64")
}
