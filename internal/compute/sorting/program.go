// Package sorting has the kernels that put elements in order, and those that find elements by their rank. All work on rows,
// of which a plain array is one. Short rows are sorted by comparisons, and long ones by the digits of their keys.
package sorting

import (
	"embed"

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
	macros, texts := compute.Unaligned(g.macros()), []string{g.loader, text("key")}
	macros["T"], macros["WORD"], macros["SUM"], macros["NOTHING"] = g.typ, compute.UnsignedOf(g.typ), g.place, 0
	macros["PTX"], macros["TILE"], macros["ITEMS"] = g.scheme.PTX, g.tile(), "(TILE / GROUP)"
	if g.scheme.Tiled {
		texts = append(texts, compute.GroupScanCL)
	} else {
		texts = append(texts, text("alone"))
	}
	for _, name := range g.files() {
		texts = append(texts, text(name))
	}
	return compute.Join(macros, texts...)
}

func (g program) files() []string {
	switch tiled := g.scheme.Tiled; {
	case g.family == radixFamily && g.scheme.Lookback:
		return []string{"radix", "radix_lookback", "radix_tiled"}
	case g.family == radixFamily && tiled:
		return []string{"radix", "radix_table", "radix_tiled"}
	case g.family == radixFamily:
		return []string{"radix", "radix_serial"}
	case g.family == compareFamily && tiled:
		return []string{"compare", "tile", "compare_tiled"}
	case g.family == compareFamily:
		return []string{"compare", "compare_serial"}
	case g.family == topFamily && tiled:
		return []string{"compare", "tile", "top", "top_tiled"}
	case g.family == topFamily:
		return []string{"compare", "top", "top_serial"}
	case g.family == selectFamily:
		return []string{"run", "select", "gather"}
	case g.family == wordsFamily:
		return []string{"words"}
	}
	return []string{"run", "unique"}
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
