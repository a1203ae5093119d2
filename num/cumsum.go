package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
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
	//go:embed cumsum_relay.cl
	cumSumRelayCL string
)

// CumSum sets each element of dst to the sum of the source's elements up to and including that one. dst may be src,
// and an empty *mat.Dense or *mat.VecDense takes its shape.
//
// It adds in dst's type, or in float64 if src has that. Integers wrap around as in Go, so small ones may want a wider dst.
// Floats are added in a fixed tree, which gives the same result on every run and a smaller error than a loop does.
func CumSum(rt *oclrun.Runtime, dst, src any) (err error) {
	defer annotate("CumSum", &err)
	out, err := outputOf(rt, "dst", dst)
	if err != nil {
		return err
	}
	terms, err := sourceOf(rt, "src", src, out.target())
	switch {
	case err != nil:
		return err
	case terms.kind.IsFloat() && !out.kind.IsFloat():
		return fmt.Errorf("dst holds %v, which cannot take sums of %v; pass a dst of floats, or round the terms, as in "+
			`Expr("(long)round(x)", vars)`, match.TypeOf(out.kind), match.TypeOf(terms.kind))
	}
	return into(rt, dst, terms.shape, func(out array) error {
		if err := mustFit("dst", out.shape, "src", terms.shape); err != nil || out.n == 0 {
			return err
		}
		p := newPipeline(rt)
		p.cumSum(out, terms)
		return p.finish()
	})
}

// cumSum is CumSum for checked operands that are not empty.
func (p *pipeline) cumSum(dst array, terms source) {
	sum := wrapping(dst.kind)
	if terms.kind == spec.Float64 {
		sum = spec.Float64
	}
	s := p.scan(dst.kind, sum, terms.n, false, terms.text())
	if s.tiles > 1 && !p.relay { // they are read twice
		terms = p.residentSource(terms)
	}
	to, args := dst.inPlace(terms.arrays()), terms.args()
	switch {
	case s.tiles == 1:
		p.run(s.kernel("cumsum_store"), p.groups(1), append([]any{to, dst.n, nil, dst.n}, args...)...)
	case p.relay:
		s.relayed(to, args)
	default:
		p.start(s.kernel("cumsum_store"), p.groups(s.tiles), append([]any{to, dst.n, s.totals(args).arg(), dst.n}, args...)...)
	}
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
	if p.relay && !filter {
		s.texts = append(s.texts, cumSumRelayCL)
	}
	s.tiles = ceilDiv(n, tile)
	return s
}

func (s scan) kernel(name string) *oclrun.Kernel {
	return s.pipeline.kernel(name, s.macros, s.texts...)
}

// totals returns the running sum at the end of each tile.
func (s scan) totals(args []any) array {
	totals := s.take(s.sum, s.tiles)
	s.start(s.kernel("cumsum_totals"), s.groups(s.tiles), append([]any{totals.arg(), s.n}, args...)...)
	if s.tiles > 1 && s.err == nil {
		s.cumSum(totals, totals.source())
	}
	return totals
}

// relayed makes the running sum in one pass.
func (s scan) relayed(dst any, args []any) {
	entries := 1
	for nodes := s.tiles; nodes > 1; nodes = ceilDiv(nodes, largestGroup) {
		entries += nodes
	}
	groups := ceilDiv(1+entries*sizeOf(s.sum)/4, largestGroup)
	board := s.take(spec.Uint64, groups*largestGroup)
	s.start(s.kernel("cumsum_clear"), s.groups(groups), board.arg())
	s.start(s.kernel("cumsum_relay"), s.groups(s.tiles), append([]any{dst, board.arg(), s.n}, args...)...)
}
