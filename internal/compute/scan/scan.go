package scan

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/spec"
)

var (
	//go:embed cumsum.cl
	cumSumCL string
	//go:embed cumsum_serial.cl
	cumSumSerialCL string
	//go:embed cumsum_tiled.cl
	cumSumTiledCL string
	//go:embed cumsum_lookback.cl
	cumSumLookbackCL string
)

// CumSum is CumSum for checked operands that are not empty.
func CumSum(p *compute.Pipeline, dst compute.Array, terms compute.Source) {
	sum := compute.Wrapping(dst.Kind)
	if terms.Kind == spec.Float64 {
		sum = spec.Float64
	}
	s := newScan(p, dst.Kind, sum, terms.N, false, p.Op.Text(&terms, "SRC"))
	var totals compute.Array
	switch {
	case s.tiles == 1:
	case p.Lookback:
		s.inOnePass(dst, &terms)
		return
	default:
		terms = terms.MapArrays(p.Resident) // they are read twice
		totals = s.totals(&terms, nil)
	}
	p.Launch(s.kernel("cumsum_store"), p.Groups(s.tiles), func(c compute.Call) compute.Call {
		return c.OutputOver(dst, &terms).Ints(dst.N).Array(totals).Ints(dst.N).Source(&terms)
	})
}

// A scan is the kernels for one running sum over n terms, which are cut into tiles.
type scan struct {
	*compute.Pipeline
	macros   compute.Defines
	texts    []string
	sum      spec.Kind
	n, tiles int
}

// newScan prepares a running sum in the type sum. sources is the text of its operands.
func newScan(p *compute.Pipeline, dst, sum spec.Kind, n int, filter bool, sources string) scan {
	s := scan{Pipeline: p, sum: sum, n: n, macros: compute.Defines{"DST_T": dst, "SUM": sum, "FILTER": filter}}
	tile := 4096
	if p.Tiled {
		items := p.TileBytes()/compute.LargestGroup/compute.SizeOf(sum) - 1
		tile, s.macros["ITEMS"] = items*compute.LargestGroup, items
		s.texts = []string{sources, cumSumCL, compute.GroupScanCL, cumSumTiledCL}
	} else {
		s.macros["TILE"] = tile
		s.texts = []string{sources, cumSumCL, cumSumSerialCL}
	}
	if p.Lookback && !filter {
		s.texts = append(s.texts, cumSumLookbackCL)
	}
	s.tiles = compute.CeilDiv(n, tile)
	return s
}

func (s scan) kernel(name string) *engine.Kernel {
	return s.Pipeline.Kernel(name, s.macros, s.texts...)
}

// totals returns the running sum at the end of each tile. mask is nil but for a filter.
func (s scan) totals(terms, mask *compute.Source) compute.Array {
	totals := s.NewArray(s.sum, s.tiles)
	s.Launch(s.kernel("cumsum_totals"), s.Groups(s.tiles), func(c compute.Call) compute.Call { return c.Array(totals).Ints(s.n).Source(terms).Source(mask) })
	if s.tiles > 1 && s.Err == nil {
		CumSum(s.Pipeline, totals, totals.AsSource())
	}
	return totals
}

// inOnePass makes the running sum with each work-group looking back at the earlier tiles' totals.
func (s scan) inOnePass(dst compute.Array, terms *compute.Source) {
	entries := 1
	for nodes := s.tiles; nodes > 1; nodes = compute.CeilDiv(nodes, compute.LargestGroup) {
		entries += nodes
	}
	groups := compute.CeilDiv(1+entries*compute.SizeOf(s.sum)/4, compute.LargestGroup)
	table := s.NewArray(spec.Uint64, groups*compute.LargestGroup)
	s.Launch(s.kernel("cumsum_clear"), s.Groups(groups), func(c compute.Call) compute.Call { return c.Array(table) })
	s.Launch(s.kernel("cumsum_lookback"), s.Groups(s.tiles), func(c compute.Call) compute.Call {
		return c.OutputOver(dst, terms).Array(table).Ints(s.n).Source(terms)
	})
}
