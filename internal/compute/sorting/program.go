// Package sorting has the kernels that put elements in order, and those that find elements by their rank. All work on rows,
// of which a plain array is one. Short rows are sorted by comparisons, and long ones by the digits of their keys.
package sorting

import (
	"embed"
	"strings"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

//go:embed *.cl
var files embed.FS

func text(name string) string {
	data, _ := files.ReadFile(name + ".cl") // the names are constants, and a wrong one fails every build
	return string(data)
}

// An order says how elements of a kind are compared. key.cl makes their keys.
type order struct {
	kind       spec.Kind
	descending bool
}

func (o order) bits() int { return 8 * compute.SizeOf(o.kind) }

func (o order) macros() compute.Defines {
	return compute.Defines{
		"BITS": compute.UnsignedOf(o.kind), "FLOATING": o.kind.IsFloat(), "SIGNED": o.kind == spec.Int32 || o.kind == spec.Int64,
		"DESCENDING": o.descending,
	}
}

// A family is the kernels that are built together.
type family int

const (
	radixFamily family = iota
	wordsFamily
	compareFamily
	topFamily
	selectFamily
	uniqueFamily
)

// A program is all that the text of a family's kernels depends on.
type program struct {
	family
	order
	scheme compute.Scheme
	loader string    // SRC
	typ    spec.Kind // T: of the elements that a radix sort moves, and otherwise of indices or counts
	place  spec.Kind // SUM: holds any place in a row
}

func (g program) Text() string {
	macros := compute.Unaligned(g.macros())
	macros["T"], macros["WORD"], macros["SUM"], macros["NOTHING"] = g.typ, compute.UnsignedOf(g.typ), g.place, 0
	macros["PTX"], macros["TILE"], macros["ITEMS"] = g.scheme.PTX, g.tile(), "(TILE / GROUP)"
	groupScan, names := text("groupscan_serial"), filesOf[g.family].serial
	if g.scheme.Tiled {
		groupScan, names = compute.GroupScanCL, filesOf[g.family].tiled
	}
	if g.family == radixFamily && g.scheme.Lookback {
		names = "radix radix_lookback radix_tiled"
	}
	texts := []string{g.loader, text("key"), groupScan}
	for name := range strings.FieldsSeq(names) {
		texts = append(texts, text(name))
	}
	return compute.Join(macros, texts...)
}

// filesOf names each family's files, for CPUs and for GPUs.
var filesOf = [...]struct{ serial, tiled string }{
	radixFamily:   {"radix radix_serial", "radix radix_table radix_tiled"},
	wordsFamily:   {"words", "words"},
	compareFamily: {"compare compare_serial", "compare tile compare_tiled"},
	topFamily:     {"compare top top_serial", "compare tile top top_tiled"},
	selectFamily:  {"run select gather", "run select gather"},
	uniqueFamily:  {"run unique", "run unique"},
}

// tile returns the elements that a work-group holds at a time.
func (g program) tile() int {
	switch size := compute.SizeOf(g.typ); {
	case g.family != radixFamily:
		return compareTile(g.scheme)
	case size == 8 && g.scheme.PTX && g.scheme.Lookback: // it takes all the local memory that is left
		return 19 * compute.LargestGroup
	default:
		return g.scheme.TileBytes() / size
	}
}
