package fft

import "testing"

// Those of NVIDIA's GPUs, of others, of one with small groups and little local memory, and of a CPU.
var (
	gpuShapes = []gpuShape{{256, 4, 32 << 10}, {256, 8, 32 << 10}, {256, 4, 16 << 10}, {256, 8, 16 << 10}, {64, 8, 8 << 10}}
	aCPU      = cpuShape{lanes: 8}
)

func planOf(s shape, t Transform, dims []int, axes ...int) (p problem) {
	t.Rank, t.Count = copy(t.Dims[:], dims), copy(t.Axes[:], axes)
	return problem{Transform: t, shape: s, real: t.Half && !t.Inverse, pairs: true}
}

func TestTilesFitLocalMemory(t *testing.T) {
	for _, s := range gpuShapes {
		for n := 1; n <= s.most(); n++ {
			if n > 300 && greatestFactor(n) > s.limit().prime { // its passes are those of other lengths
				continue
			}
			for _, inner := range []int{1, 2, 3, 100} {
				for _, p := range (axis{5, n, inner}).passes(s.limit(), 0, false, false) {
					v := s.launch(&p, types{}).variant.(gpuVariant)
					_, room := v.stages(v.radices())
					if bytes := v.lines * v.pitch(room, v.radices()) * s.partBytes; bytes > min(s.tileBytes*3/2, 47<<10) {
						t.Fatalf("%+v takes %d bytes", v, bytes)
					}
				}
			}
		}
	}
}

// The bounds are those of the manual, in copies of the signal as complex numbers.
func TestScratchMemory(t *testing.T) {
	for _, s := range []shape{gpuShapes[0], gpuShapes[3], aCPU} {
		for _, c := range []struct {
			dims, axes []int
			inPlace    bool
			half       bool
			most       float64
		}{
			{[]int{9, 1000}, []int{1}, true, false, 0},
			{[]int{9, 1000}, []int{1}, false, true, 0},
			{[]int{500, 500}, []int{0, 1}, true, false, 0},
			{[]int{1 << 18}, []int{0}, false, false, 0},
			{[]int{1 << 24}, []int{0}, false, false, 1},
			{[]int{1 << 24}, []int{0}, true, false, 1},
			{[]int{1 << 24}, []int{0}, false, true, 1.01},
			{[]int{14348907}, []int{0}, false, true, 2},
			{[]int{1 << 13, 1 << 14}, []int{0, 1}, true, false, 1},
			{[]int{65537}, []int{0}, true, false, 3.4},
			{[]int{4099, 4099}, []int{0, 1}, true, false, 2.3},
			{[]int{4099, 4099}, []int{0, 1}, false, true, 3.4},
			{[]int{4099, 1 << 14, 4099}, []int{0, 1, 2}, false, true, 3.4},
		} {
			for _, inverse := range []bool{false, true} {
				p := planOf(s, Transform{Inverse: inverse, Half: c.half}, c.dims, c.axes...)
				if p.overlap, p.same = c.inPlace, c.inPlace; !c.half {
					p.room = product(c.dims)
				}
				needs := p.assign(p.passes())
				if copies := float64(needs[spare]+needs[secondSpare]+needs[filter]) / float64(product(c.dims)); copies > c.most {
					t.Errorf("%+v on %+v takes %.2f copies", c, s, copies)
				}
			}
		}
	}
}
