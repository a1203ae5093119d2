package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/match"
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

// CumSum sets each element of dst to the sum of the source's elements up to and including that one. dst may be src,
// and an empty *mat.Dense or *mat.VecDense takes its shape.
//
// It adds in dst's type, or in float64 if src has that. Integers wrap around as in Go, so small ones may want a wider dst.
// Floats are added in a fixed tree, which gives the same result on every run and a smaller error than a loop does.
func CumSum(rt *oclrun.Runtime, dst, src any) error {
	return do(rt, "CumSum", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		terms, err := op.source("src", src, out.target())
		switch {
		case err != nil:
			return err
		case terms.kind.IsFloat() && !out.kind.IsFloat():
			return fmt.Errorf("dst holds %v, which cannot take sums of %v; pass a dst of floats, or round the terms, as in "+
				`Expr("(long)round(x)", vars)`, match.TypeOf(out.kind), match.TypeOf(terms.kind))
		}
		return op.into(dst, out, terms.shape, func(out array) error {
			if err := mustFit("dst", out.shape, "src", terms.shape); err != nil || out.n == 0 {
				return err
			}
			p := op.pipeline(out.n, 0)
			p.cumSum(out, terms)
			return p.err
		})
	})
}

// cumSum is CumSum for checked operands that are not empty.
func (p *pipeline) cumSum(dst array, terms source) {
	sum := wrapping(dst.kind)
	if terms.kind == spec.Float64 {
		sum = spec.Float64
	}
	s := p.scan(dst.kind, sum, terms.n, false, p.op.text(&terms, "SRC"))
	var totals array
	switch {
	case s.tiles == 1:
	case p.lookback:
		s.inOnePass(dst, &terms)
		return
	default:
		terms = terms.mapArrays(p.resident) // they are read twice
		totals = s.totals(&terms, nil)
	}
	p.launch(s.kernel("cumsum_store"), p.groups(s.tiles), func(c call) call {
		return c.outputOver(dst, &terms).ints(dst.n).array(totals).ints(dst.n).source(&terms)
	})
}

// A scan is the kernels for one running sum over n terms, which are cut into tiles.
type scan struct {
	*pipeline
	macros   defines
	texts    []string
	sum      spec.Kind
	n, tiles int
}

// scan prepares a running sum in the type sum. sources is the text of its operands.
func (p *pipeline) scan(dst, sum spec.Kind, n int, filter bool, sources string) scan {
	s := scan{pipeline: p, sum: sum, n: n, macros: defines{"DST_T": dst, "SUM": sum, "FILTER": filter}}
	tile := 4096
	if p.tiled {
		items := p.tileBytes()/largestGroup/sizeOf(sum) - 1
		tile, s.macros["ITEMS"] = items*largestGroup, items
		s.texts = []string{sources, cumSumCL, groupScanCL, cumSumTiledCL}
	} else {
		s.macros["TILE"] = tile
		s.texts = []string{sources, cumSumCL, cumSumSerialCL}
	}
	if p.lookback && !filter {
		s.texts = append(s.texts, cumSumLookbackCL)
	}
	s.tiles = ceilDiv(n, tile)
	return s
}

func (s scan) kernel(name string) *engine.Kernel {
	return s.pipeline.kernel(name, s.macros, s.texts...)
}

// totals returns the running sum at the end of each tile. mask is nil but for a filter.
func (s scan) totals(terms, mask *source) array {
	totals := s.scratch(s.sum, s.tiles)
	s.launch(s.kernel("cumsum_totals"), s.groups(s.tiles), func(c call) call { return c.array(totals).ints(s.n).source(terms).source(mask) })
	if s.tiles > 1 && s.err == nil {
		s.cumSum(totals, totals.source())
	}
	return totals
}

// inOnePass makes the running sum with each work-group looking back at the earlier tiles' totals.
func (s scan) inOnePass(dst array, terms *source) {
	entries := 1
	for nodes := s.tiles; nodes > 1; nodes = ceilDiv(nodes, largestGroup) {
		entries += nodes
	}
	groups := ceilDiv(1+entries*sizeOf(s.sum)/4, largestGroup)
	table := s.scratch(spec.Uint64, groups*largestGroup)
	s.launch(s.kernel("cumsum_clear"), s.groups(groups), func(c call) call { return c.array(table) })
	s.launch(s.kernel("cumsum_lookback"), s.groups(s.tiles), func(c call) call {
		return c.outputOver(dst, terms).array(table).ints(s.n).source(terms)
	})
}
