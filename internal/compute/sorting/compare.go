package sorting

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// compareTile returns the longest row that one work-group sorts by comparisons.
func compareTile(s compute.Scheme) int {
	if s.Tiled {
		return 8 * compute.LargestGroup
	}
	return 1024
}

// compares reports whether comparisons are faster than digits. A GPU merges a row's tiles by searching each of them for every
// element. That pays if they are few, or if the whole job is so small that the launches of a radix sort would take longer.
func (j Job) compares(d compute.Device) bool {
	s := d.Scheme()
	tiles := grid.CeilDiv(j.Cols, compareTile(s))
	return tiles == 1 || s.Tiled && (j.Src.N <= d.ComputeUnits*(24<<10)/tiles || tiles <= 4 && j.Keep == j.Cols)
}

func (j Job) byComparing(p *compute.Pipeline) {
	g, tile := j.program(p, compareFamily), compareTile(p.Scheme)
	if j.Cols > tile {
		j.byMerging(p, g)
		return
	}
	// Each row takes a power of two of a tile's places.
	levels := bits.Len(uint(j.Cols - 1))
	p.Launch(compute.KernelOf(p, g, "compare_rows"), p.Groups(grid.CeilDiv(j.rows(), tile>>levels)), func(c compute.Call) compute.Call {
		return j.results(c.OutputOver(j.Values, &j.Src).OutputOver(j.Indices, &j.Src)).Ints(j.rows(), j.Cols, levels).Source(&j.Src)
	})
}

// results passes what follows the two arrays in RESULT_PARAMS.
func (j Job) results(c compute.Call) compute.Call {
	return c.Ints(wanted(j.Values), wanted(j.Indices), j.Keep)
}

func (j Job) byMerging(p *compute.Pipeline, g program) {
	sort, merge := compute.KernelOf(p, g, "compare_tiles"), compute.KernelOf(p, g, "compare_merge")
	tile := compareTile(p.Scheme)
	tiles := grid.CeilDiv(j.Cols, tile)
	sorted, places := p.NewArray(j.Src.Kind, j.Src.N), compute.Array{}
	if j.Indices.N > 0 {
		places = p.NewArray(spec.Uint16, j.Src.N)
	}
	p.Launch(sort, p.Groups(j.rows()*tiles), func(c compute.Call) compute.Call {
		return c.Array(sorted).Array(places).Ints(wanted(places), j.Cols, tiles).Source(&j.Src)
	})
	// While the device has room for more groups, each takes fewer elements, down to a warp's.
	levels := 8
	for levels > 5 && 1<<(8-levels) < tiles-1 && j.Src.N>>levels < 16*p.Op.ComputeUnits {
		levels--
	}
	parts := grid.CeilDiv(min(j.Keep, tile), 1<<levels)
	p.Launch(merge, p.Groups(j.rows()*tiles*parts), func(c compute.Call) compute.Call {
		return j.results(c.Output(j.Values).Output(j.Indices)).Array(sorted).Array(places).Ints(j.Cols, tiles, parts, levels)
	})
}
