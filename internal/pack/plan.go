// Package pack turns Go values into the bytes that a device expects, and back. How to do so for a pair of types is
// worked out once, as a Plan; carrying it out uses no reflection.
package pack

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A Plan converts a Go element type to a device's type and back. It works in units, which are what is left of the
// two types once their surplus array dimensions are flattened: one float, for a []float32 that serves a float4*.
type Plan struct {
	GoSize, DevSize int // of a unit
	Group           int // units in one element of the device's type

	Identity   bool // the bytes are the same on both sides
	Rounds     bool // a float may not come back with the bits that it left with
	SendChecks bool // some Go values cannot be sent
	ReadChecks bool // some values on the device cannot be read back
	// Narrow says why the Go type is too narrow for the integers that a kernel could write, if it is.
	Narrow error
	// Layout is the same for two plans of one Go type exactly if they give the same bytes.
	Layout string
	// Scalar is the kind of all the numbers on the device, or Opaque for a struct.
	Scalar spec.Kind

	steps  []step
	padded bool // the steps leave bytes of the device's unit unwritten
}

// Size returns the bytes on the device of n elements of the Go type that the plan was made for. It saturates.
func (p *Plan) Size(n int, elem reflect.Type) int {
	return grid.Mul(n, int(elem.Size())/p.GoSize*p.DevSize)
}

// A step converts n adjacent numbers within a unit.
type step struct {
	goAt, devAt     int
	n               int
	goKind, devKind spec.Kind
	send, read      loop
	member          string       // as in ".inner.speed"
	passed          reflect.Type // of the Go element or field that the numbers are in
}

// NativeLayout is the Layout of every Identity plan.
const NativeLayout = "native"

// Limits far above real use.
const (
	maxNesting = 64
	maxSteps   = 1 << 20
)

// Fit returns the plan for a slice of g that serves a pointer to t, or says why there is none.
func Fit(g reflect.Type, t *spec.Type) (*Plan, error) {
	switch {
	case g.Kind() == reflect.Slice:
		return nil, errors.New("the rows of a slice of slices are not one block of memory; use a flat slice or a *mat.Dense")
	case t.Kind == spec.Void:
		return Native(g)
	}
	passed := g
	for goRank(g) > deviceRank(t) {
		g, _ = lanesOf(g)
	}
	group := 1
	for deviceRank(t) > goRank(g) {
		if t.Kind == spec.Vector && t.Len == 3 {
			return nil, fmt.Errorf("%v takes the room of four lanes, so a flat slice would be ambiguous", t)
		}
		group, t = group*t.Len, t.Elem
	}
	if g.Kind() == reflect.Uint8 && t.Kind.IsInteger() && t.Size > 1 {
		return nil, fmt.Errorf("bytes are never widened to %v; if they hold its encoding, pass them with ocl.Raw", t)
	}
	p, err := exact(g, passed, t)
	if err != nil {
		return nil, err
	}
	p.Group = group
	return p, nil
}

// Exact returns the plan for one g that stands for one t.
func Exact(g reflect.Type, t *spec.Type) (*Plan, error) { return exact(g, g, t) }

// exact is Exact for a g that may be one lane of the type that the caller passed, which is the one that errors name.
func exact(g, passed reflect.Type, t *spec.Type) (*Plan, error) {
	p := &Plan{GoSize: int(g.Size()), DevSize: t.Size, Group: 1}
	if err := CheckPlain(g); err != nil {
		return nil, err
	}
	if err := p.pair(g, t, step{passed: passed}); err != nil {
		return nil, err
	}
	if p.GoSize == 0 || p.DevSize == 0 {
		return nil, errEmpty
	}
	if t.Scalar().Kind != spec.Struct {
		p.Scalar = p.steps[0].devKind
	}
	p.summarize()
	return p, nil
}

var errEmpty = errors.New("a type of size zero holds no data")

// Native returns the plan that leaves a g as Go lays it out.
func Native(g reflect.Type) (*Plan, error) {
	if err := CheckPlain(g); err != nil {
		return nil, err
	}
	size := int(g.Size())
	if size == 0 {
		return nil, errEmpty
	}
	bytes := step{n: size, goKind: spec.Uint8, devKind: spec.Uint8}
	p := &Plan{GoSize: size, DevSize: size, Group: 1, Scalar: ScalarKind(g), steps: []step{bytes}}
	p.summarize()
	return p, nil
}

// Bytes is the plan for a []byte that passes as it is.
var Bytes, _ = Native(reflect.TypeFor[byte]())

// BigEndian16 is the plan for the channels of the standard library's 16-bit images.
var BigEndian16 = &Plan{
	GoSize: 2, DevSize: 2, Group: 1,
	steps: []step{{n: 1, goKind: spec.Uint16, devKind: spec.Uint16, send: swapBytes, read: swapBytes}},
}

// CheckPlain refuses a type that holds anything but numbers and bools.
func CheckPlain(g reflect.Type) error { return checkPlain(g, "", 0, map[reflect.Type]bool{}) }

func checkPlain(g reflect.Type, member string, depth int, seen map[reflect.Type]bool) error {
	switch {
	case kindOf(g) != spec.Opaque || isComplex(g) || seen[g]:
		return nil
	case depth > maxNesting:
		return fmt.Errorf("structs and arrays are nested more than %d deep", maxNesting)
	case g.Kind() == reflect.Array:
		return checkPlain(g.Elem(), member, depth+1, seen)
	case g.Kind() != reflect.Struct:
		return at(member, fmt.Errorf("%v is not plain data: a device takes numbers, bools, and arrays and structs of them", g))
	}
	seen[g] = true
	for i := range g.NumField() {
		field := g.Field(i)
		if err := checkPlain(field.Type, member+"."+field.Name, depth+1, seen); err != nil {
			return err
		}
	}
	return nil
}

// at says which member of a struct err is about.
func at(member string, err error) error {
	if member == "" {
		return err
	}
	return fmt.Errorf("member %s: %w", strings.TrimPrefix(member, "."), err)
}

// pair adds the steps for a g and a t that lie where s says.
func (p *Plan) pair(g reflect.Type, t *spec.Type, s step) error {
	switch {
	case len(p.steps) > maxSteps:
		return fmt.Errorf("it has more than %d members in all", maxSteps)
	case t.Kind == spec.Opaque:
		return at(s.member, fmt.Errorf("%v is a union, or has parts that cannot be told apart", t))
	case t.Kind == spec.Struct && g.Kind() == reflect.Struct:
		return p.pairStruct(g, t, s)
	case t.Elem != nil && goRank(g) > 0:
		return p.pairLanes(g, t, s)
	}
	s.n = 1
	return p.pairNumbers(g, t, s)
}

func (p *Plan) pairLanes(g reflect.Type, t *spec.Type, s step) error {
	lane, n := lanesOf(g)
	if n != t.Len {
		return at(s.member, fmt.Errorf("%v has %d elements and %v has %d", g, n, t, t.Len))
	}
	if t.Elem.Elem == nil && t.Elem.Kind != spec.Struct && t.Elem.Kind != spec.Opaque {
		s.n = n
		return p.pairNumbers(lane, t.Elem, s)
	}
	for i := range n {
		inner := step{goAt: s.goAt + i*int(lane.Size()), devAt: s.devAt + i*t.Elem.Size, member: fmt.Sprintf("%s[%d]", s.member, i), passed: s.passed}
		if err := p.pair(lane, t.Elem, inner); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) pairNumbers(g reflect.Type, t *spec.Type, s step) error {
	s.goKind, s.devKind = kindOf(g), t.Kind
	isWhole := func(k spec.Kind) bool { return k.IsInteger() || k == spec.Bool }
	switch {
	case s.goKind == spec.Uint8 && s.devKind == spec.Int8, t.Enum && s.goKind.IsInteger() && int(g.Size()) == t.Size:
		s.devKind = s.goKind // bytes are bytes, and an enum has no sign of its own
	case s.goKind.IsFloat() && s.devKind.IsFloat(), isWhole(s.goKind) && isWhole(s.devKind):
	case isWhole(s.goKind) && s.devKind.IsFloat():
		return at(s.member, fmt.Errorf("%v is not converted to %v, since integers for floats are usually a mistake", s.passed, t))
	case s.goKind.IsFloat() && isWhole(s.devKind):
		return at(s.member, fmt.Errorf("%v is not converted to %v, since floats for integers are usually a mistake", s.passed, t))
	default:
		return at(s.member, fmt.Errorf("%v cannot stand for %v", s.passed, t))
	}
	if p.Narrow == nil && s.goKind.IsInteger() && !holds(s.goKind, s.devKind) {
		p.Narrow = at(s.member, fmt.Errorf("%v cannot hold every %v that the kernel may write", s.passed, t))
	}
	if s.n > 0 {
		p.steps = append(p.steps, s)
	}
	return nil
}

// summarize works out what follows from the steps.
func (p *Plan) summarize() {
	p.Identity = p.GoSize == p.DevSize
	written := 0
	var layout strings.Builder
	slices.SortFunc(p.steps, func(a, b step) int { return a.devAt - b.devAt })
	for i := range p.steps {
		s := &p.steps[i]
		s.send, s.read = loopFor(s.goKind, s.devKind), loopFor(s.devKind, s.goKind)
		isFlag := s.goKind == spec.Bool && s.devKind != spec.Bool
		if isFlag {
			s.read = flagLoops[sizeOf(s.devKind)]
		}
		p.Identity = p.Identity && s.goKind == s.devKind && s.goAt == s.devAt
		p.Rounds = p.Rounds || s.goKind.IsFloat() && s.goKind != s.devKind
		p.SendChecks = p.SendChecks || !holds(s.devKind, s.goKind)
		p.ReadChecks = p.ReadChecks || !isFlag && !holds(s.goKind, s.devKind)
		written += s.n * sizeOf(s.devKind)
		fmt.Fprintf(&layout, "%d>%d:%d%v ", s.goAt, s.devAt, s.n, s.devKind)
	}
	p.padded = written < p.DevSize
	switch {
	case p.Identity:
		p.Layout = NativeLayout
	case p.Scalar != spec.Opaque && !p.padded: // a row of numbers, however it is divided into units
		p.Layout = p.Scalar.String()
	default:
		p.Layout = fmt.Sprint(&layout, p.DevSize)
	}
}

var (
	halfType = reflect.TypeFor[float16.Float16]()
	goKinds  = [...]spec.Kind{
		reflect.Bool: spec.Bool,
		reflect.Int:  spec.Int64, reflect.Int8: spec.Int8, reflect.Int16: spec.Int16,
		reflect.Int32: spec.Int32, reflect.Int64: spec.Int64,
		reflect.Uint: spec.Uint64, reflect.Uint8: spec.Uint8, reflect.Uint16: spec.Uint16,
		reflect.Uint32: spec.Uint32, reflect.Uint64: spec.Uint64, reflect.Uintptr: spec.Uint64,
		reflect.Float32: spec.Float32, reflect.Float64: spec.Float64,
	}
)

// kindOf returns the kind of a Go number or bool, and Opaque for anything else.
func kindOf(g reflect.Type) spec.Kind {
	switch {
	case g == halfType:
		return spec.Float16
	case int(g.Kind()) < len(goKinds):
		return goKinds[g.Kind()]
	}
	return spec.Opaque
}

// ScalarKind returns the kind of the numbers in g, through any arrays, or Opaque.
func ScalarKind(g reflect.Type) spec.Kind {
	for goRank(g) > 0 {
		g, _ = lanesOf(g)
	}
	return kindOf(g)
}

func isComplex(g reflect.Type) bool {
	return g.Kind() == reflect.Complex64 || g.Kind() == reflect.Complex128
}

// lanesOf returns the element type and length of an array. A complex number is an array of two floats.
func lanesOf(g reflect.Type) (reflect.Type, int) {
	switch g.Kind() {
	case reflect.Complex64:
		return reflect.TypeFor[float32](), 2
	case reflect.Complex128:
		return reflect.TypeFor[float64](), 2
	}
	return g.Elem(), g.Len()
}

func goRank(g reflect.Type) (rank int) {
	for ; g.Kind() == reflect.Array || isComplex(g); rank++ {
		g, _ = lanesOf(g)
	}
	return rank
}

func deviceRank(t *spec.Type) (rank int) {
	for ; t.Elem != nil; t = t.Elem {
		rank++
	}
	return rank
}
