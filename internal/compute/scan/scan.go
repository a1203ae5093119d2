// Package scan has the kernels for running sums, and for the filters that are made of them.
package scan

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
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

// CumSum sets dst to the running sums of terms, which is not empty.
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

// A program is all that the text of a running sum's kernels depends on.
type program struct {
	scheme   compute.Scheme
	dst, sum spec.Kind
	filter   bool
	loaders  string // of the operands
}

// tile returns the terms that a work-group adds up.
func (g program) tile() int {
	if g.scheme.Tiled {
		return g.scheme.TileBytes()/compute.SizeOf(g.sum) - compute.LargestGroup
	}
	return 4096
}

func (g program) Text() string {
	macros := compute.Unaligned(compute.Defines{"DST_T": g.dst, "SUM": g.sum, "FILTER": g.filter, "PTX": g.scheme.PTX})
	if !g.scheme.Tiled {
		macros["TILE"] = g.tile()
		return compute.Join(macros, g.loaders, cumSumCL, cumSumSerialCL)
	}
	macros["ITEMS"] = g.tile() / compute.LargestGroup
	text := compute.Join(macros, g.loaders, cumSumCL, compute.GroupScanCL, cumSumTiledCL)
	if g.scheme.Lookback && !g.filter {
		text += cumSumLookbackCL
	}
	return text
}

// A scan is one running sum over n terms, which are cut into tiles.
type scan struct {
	*compute.Pipeline
	program
	n, tiles int
}

// newScan prepares a running sum in the type sum.
func newScan(p *compute.Pipeline, dst, sum spec.Kind, n int, filter bool, loaders string) scan {
	g := program{p.Scheme, dst, sum, filter, loaders}
	return scan{p, g, n, grid.CeilDiv(n, g.tile())}
}

func (s scan) kernel(name string) *engine.Kernel {
	return compute.KernelOf(s.Pipeline, s.program, name)
}

// totals returns the running sum at the end of each tile. mask is nil but for a filter.
func (s scan) totals(terms, mask *compute.Source) compute.Array {
	totals := s.NewArray(s.sum, s.tiles)
	s.Launch(s.kernel("cumsum_totals"), s.Groups(s.tiles), func(c compute.Call) compute.Call {
		return c.Array(totals).Ints(s.n).Source(terms).Source(mask)
	})
	if s.tiles > 1 && s.Err == nil {
		CumSum(s.Pipeline, totals, totals.AsSource())
	}
	return totals
}

// inOnePass makes the running sum with each work-group looking back at the earlier tiles' totals.
func (s scan) inOnePass(dst compute.Array, terms *compute.Source) {
	entries := 1
	for nodes := s.tiles; nodes > 1; nodes = grid.CeilDiv(nodes, compute.LargestGroup) {
		entries += nodes
	}
	groups := grid.CeilDiv(1+entries*compute.SizeOf(s.sum)/4, compute.LargestGroup)
	table := s.NewArray(spec.Uint64, groups*compute.LargestGroup)
	s.Launch(s.kernel("cumsum_clear"), s.Groups(groups), func(c compute.Call) compute.Call { return c.Array(table) })
	s.Launch(s.kernel("cumsum_lookback"), s.Groups(s.tiles), func(c compute.Call) compute.Call {
		return c.OutputOver(dst, terms).Array(table).Ints(s.n).Source(terms)
	})
}
