package fft

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/grid"
)

// Those of NVIDIA's GPUs, of others, of one with small groups and little local memory, and of a CPU.
var (
	gpuShapes = []gpuShape{{256, 4, 32 << 10}, {256, 8, 32 << 10}, {256, 4, 16 << 10}, {256, 8, 16 << 10}, {64, 8, 8 << 10}}
	aCPU      = cpuShape{lanes: 8}
)

func problemOf(s shape, t Transform, dims []int, axes ...int) problem {
	t.Rank, t.Count = copy(t.Dims[:], dims), copy(t.Axes[:], axes)
	return problem{Transform: t, shape: s, real: t.Half && !t.Inverse, pairs: true}
}

func TestTilesFitLocalMemory(t *testing.T) {
	for _, s := range gpuShapes {
		for n := 1; n <= s.most(); n++ {
			if n > 300 && greatestFactor(n) > gpuPrime { // its passes are those of other lengths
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

// copies returns the scratch memory of a problem, in copies of the signal as complex numbers.
func (p problem) copies() float64 {
	needs := p.assign(p.passes())
	return float64(needs[spare]+needs[secondSpare]+needs[filter]) / float64(grid.Product(p.Dims[:p.Rank]))
}

// The bounds are those of the manual.
func TestScratchMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	length := func() int { return (1 + random.IntN(1<<random.IntN(13))) << random.IntN(1+random.IntN(7)) }
	for range 20000 {
		s := []shape{gpuShapes[0], gpuShapes[3], aCPU}[random.IntN(3)]
		dims := []int{length(), length(), length()}[:1+random.IntN(3)]
		axes := random.Perm(len(dims))[:1+random.IntN(len(dims))]
		p := problemOf(s, Transform{Inverse: random.IntN(2) == 0, Half: random.IntN(2) == 0}, dims, axes...)
		if !p.Half && random.IntN(2) == 0 { // dst is a Buffer
			p.room, p.overlap = grid.Product(dims), random.IntN(2) == 0
			p.same = p.overlap
		}
		most, passes := 2.0, len(p.passes())
		switch large := slices.ContainsFunc(axes, func(axis int) bool { return greatestFactor(dims[axis]) > s.limit().prime }); {
		case large && len(axes) > 1:
			most = 4.6
		case large:
			most = 3.5
		case passes == 1 || passes == len(axes) && p.room > 0:
			most = 0
		case p.room > 0:
			most = 1
		}
		if p.copies() > most {
			t.Fatalf("%+v takes %.2f copies, and should take at most %v", p, p.copies(), most)
		}
	}
}
