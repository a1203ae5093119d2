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

// CumSum sets each element of dst to the sum of the source's elements up to and including that one. dst may be src.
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
	case !out.fits(terms.shape):
		return fmt.Errorf("dst has %v and src has %v; they must have one length and shape", out.shape, terms.shape)
	case terms.kind.IsFloat() && !out.kind.IsFloat():
		return fmt.Errorf("dst holds %v, which cannot take sums of %v; pass a dst of floats, or round the terms, as in "+
			`Expr("(long)round(x)", vars)`, match.TypeOf(out.kind), match.TypeOf(terms.kind))
	case out.n == 0:
		return nil
	}
	p := newPipeline(rt)
	p.cumSum(out, terms)
	return p.finish()
}

// cumSum is CumSum for checked operands that are not empty.
func (p *pipeline) cumSum(dst array, terms source) {
	sum := wrapping(dst.kind)
	if terms.kind == spec.Float64 {
		sum = spec.Float64
	}
	to, s := p.overwritten(dst), p.scan(dst.kind, sum, terms.n, false, terms.text())
	switch {
	case s.tiles == 1:
		p.run(s.kernel("cumsum_store"), p.groups(1), append([]any{to, dst.n, nil, dst.n}, terms.args()...)...)
	case p.relay:
		s.relayed(to, terms.args())
	default:
		args := p.residentSource(terms).args()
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
		items := p.tileBytes()/tileGroup/sizeOf(sum) - 1
		tile, s.macros["ITEMS"] = items*tileGroup, items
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
	totals := s.scratch(s.sum, s.tiles)
	s.start(s.kernel("cumsum_totals"), s.groups(s.tiles), append([]any{totals.arg(), s.n}, args...)...)
	if s.tiles > 1 && s.err == nil {
		s.cumSum(totals, totals.source())
	}
	return totals
}

// relayed makes the running sum in one pass.
func (s scan) relayed(dst any, args []any) {
	entries := 1
	for nodes := s.tiles; nodes > 1; nodes = ceilDiv(nodes, tileGroup) {
		entries += nodes
	}
	groups := ceilDiv(1+entries*sizeOf(s.sum)/4, tileGroup)
	board := s.scratch(spec.Uint64, groups*tileGroup)
	s.start(s.kernel("cumsum_clear"), s.groups(groups), board.arg())
	s.start(s.kernel("cumsum_relay"), s.groups(s.tiles), append([]any{dst, board.arg(), s.n}, args...)...)
}
