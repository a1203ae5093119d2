package pack

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOverlapsAgreesWithMarkingEachByte(t *testing.T) {
	memory := make([]byte, 200)
	rapid.Check(t, func(t *rapid.T) {
		clear(memory)
		var views [2]View
		for v := range views {
			start, rows, n := rapid.IntRange(0, 40).Draw(t, "start"), rapid.IntRange(0, 6).Draw(t, "rows"), rapid.IntRange(0, 6).Draw(t, "n")
			stride := n + rapid.IntRange(0, 12).Draw(t, "gap")
			views[v], _ = Rows(memory[start:], rows, n, stride)
			for i := range rows * n {
				memory[start+i/n*stride+i%n]++
			}
		}
		if got := views[0].Overlaps(views[1]); got != slices.Contains(memory, 2) {
			t.Fatalf("Overlaps = %v", got)
		}
	})
}

func TestStreamIsCopy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, at := rapid.SliceOfN(rapid.Byte(), 0, 400).Draw(t, "src"), rapid.IntRange(0, 70).Draw(t, "at")
		got, want := make([]byte, 500), make([]byte, 500)
		stream(got[at:][:len(src)], src)
		if copy(want[at:], src); !slices.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestFloatLoopsAgreeWithGo(t *testing.T) {
	number := rapid.OneOf(rapid.Float64Range(-1e6, 1e6), rapid.Float64Range(-1e-38, 1e-38))
	edge := rapid.SampledFrom([]float64{1, math.MaxFloat32, math.Inf(1), math.Inf(-1), 1e39, -1e39})
	rapid.Check(t, func(t *rapid.T) {
		wide := rapid.SliceOfN(number, 15, 70).Draw(t, "numbers")
		wide[rapid.IntRange(0, len(wide)-1).Draw(t, "where")] = edge.Draw(t, "edge")
		n, single, back := len(wide), make([]float32, len(wide)+1), make([]float64, len(wide)+1)
		bad := narrow(run{Slice(single).base, 4}, run{Slice(wide).base, 8}, n)
		if want := slices.IndexFunc(wide, func(x float64) bool { return math.Abs(x) == 1e39 }); bad != want {
			t.Fatalf("refused at %d, want %d", bad, want)
		}
		widen(run{Slice(back).base, 8}, run{Slice(single).base, 4}, n)
		for i, x := range append(wide, 0) {
			if bad < 0 && (single[i] != float32(x) || back[i] != float64(float32(x))) {
				t.Fatalf("%v became %v, then %v", x, single[i], back[i])
			}
		}
	})
}
