package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

var codes = [...]string{
	spec.Bool: "b1",
	spec.Int8: "i1", spec.Int16: "i2", spec.Int32: "i4", spec.Int64: "i8",
	spec.Uint8: "u1", spec.Uint16: "u2", spec.Uint32: "u4", spec.Uint64: "u8",
	spec.Float16: "f2", spec.Float32: "f4", spec.Float64: "f8",
}

// A dtype says how an element lies in a file.
type dtype struct {
	elem  *spec.Type // nil for padding
	size  int
	parts []part
}

// A part is one number of an element.
type part struct {
	at, size  int
	kind      spec.Kind
	bigEndian bool
}

// maxElement bounds the bytes of one element, so that a header alone cannot ask for much memory.
const maxElement = 1 << 16

var errLargeElement = fmt.Errorf("one element takes more than %d bytes; save its fields as separate arrays", maxElement)

func parseDtype(descr literal) (dtype, error) {
	if descr.group {
		return parseRecord(descr.items)
	}
	code := strings.TrimLeft(descr.text, "<>|=")
	size, err := strconv.Atoi(code[min(1, len(code)):])
	switch {
	case code == "":
		return dtype{}, errHeader
	case err != nil || size < 1 || size > maxElement:
	case code[0] == 'V':
		return dtype{size: size}, nil
	case slices.Contains([]string{"c8", "c16", "c24", "c32"}, code):
		half, err := parseDtype(literal{text: strings.TrimSuffix(descr.text, code) + "f" + strconv.Itoa(size/2)})
		return half.repeated(2), err
	case code == "f12" || code == "f16":
		return dtype{array.Scalar(spec.Float64), size, []part{{0, size, spec.Float64, descr.text[0] == '>'}}}, nil
	case slices.Contains(codes[:], code):
		kind := spec.Kind(slices.Index(codes[:], code))
		return dtype{array.Scalar(kind), size, []part{{0, size, kind, descr.text[0] == '>'}}}, nil
	}
	return dtype{}, notNumbers(descr.text)
}

func notNumbers(descr string) error {
	return fmt.Errorf("its dtype, %.20q, is not one of numbers; convert the array first, as with astype(float)", descr)
}

// parseRecord reads the fields of a structured dtype: (name, dtype) or (name, dtype, shape).
func parseRecord(fields []literal) (dtype, error) {
	record := dtype{elem: &spec.Type{Name: "record", Kind: spec.Struct}}
	for _, field := range fields {
		d, err := parseField(field.items)
		if err != nil {
			return d, err
		}
		if d.elem != nil {
			record.elem.Members = append(record.elem.Members, spec.Member{Name: field.items[0].text, Type: d.elem})
		}
		if record.add(d); record.size > maxElement {
			return d, errLargeElement
		}
	}
	if len(record.parts) == 0 {
		return record, errors.New("its records hold no numbers")
	}
	return record, nil
}

func parseField(field []literal) (dtype, error) {
	if len(field) < 2 {
		return dtype{}, errHeader
	}
	d, err := parseDtype(field[1])
	if err != nil || len(field) == 2 {
		return d, err
	}
	shape, err := field[2].shape()
	for _, n := range slices.Backward(shape) {
		if n == 0 || d.elem == nil {
			return d, fmt.Errorf("its field %.40q holds no numbers", field[0].text)
		} else if n > maxElement/d.size {
			return d, errLargeElement
		}
		d = d.repeated(n)
	}
	return d, err
}

// add puts next at the end of d.
func (d *dtype) add(next dtype) {
	for _, p := range next.parts {
		p.at += d.size
		d.parts = append(d.parts, p)
	}
	d.size += next.size
}

func (d dtype) repeated(n int) dtype {
	all := dtype{elem: array.Repeat(d.elem, n)}
	for range n {
		all.add(d)
	}
	return all
}

// append appends an element's numbers as an array.Array holds them. exact is false if a long double was rounded.
func (d dtype) append(out, element []byte) (_ []byte, exact bool, _ error) {
	exact = true
	for _, p := range d.parts {
		start := len(out)
		out = append(out, element[p.at:p.at+p.size]...)
		if p.bigEndian {
			slices.Reverse(out[start:])
		}
		if p.kind == spec.Bool {
			out[start] = min(out[start], 1)
		}
		if p.size > 8 {
			x, accuracy, err := longDouble(out[start:])
			if err != nil {
				return nil, false, err
			}
			out, exact = binary.LittleEndian.AppendUint64(out[:start], math.Float64bits(x)), exact && accuracy == big.Exact
		}
	}
	return out, exact, nil
}

// longDouble reads x86's 80 bits, which padding follows. NumPy on Arm writes 128-bit floats under the same name; they
// show as a number that x86 does not have, or as a zero with a likely exponent in its padding.
func longDouble(b []byte) (float64, big.Accuracy, error) {
	const bias, special = 0x3FFF, 0x7FFF
	mantissa, head := binary.LittleEndian.Uint64(b), int(binary.LittleEndian.Uint16(b[8:]))
	exponent, sign := head&special, float64(1-2*(head>>15))
	quadExponent := int(binary.LittleEndian.Uint16(b[len(b)-2:])&special) - bias
	switch {
	case (exponent == 0) != (mantissa>>63 == 0), exponent == 0 && len(b) == 16 && -128 < quadExponent && quadExponent < 128:
		return 0, 0, errors.New("its long doubles are not x86's; convert the array first, with astype(float)")
	case exponent == special && mantissa<<1 != 0:
		return math.NaN(), big.Exact, nil
	case exponent == special:
		return math.Inf(int(sign)), big.Exact, nil
	}
	exact := new(big.Float).SetUint64(mantissa)
	x, accuracy := exact.SetMantExp(exact, exponent-bias-63).Float64()
	if math.IsInf(x, 0) {
		return 0, 0, errors.New("it has a long double that is too large for a double; scale the array")
	}
	return sign * x, accuracy, nil
}

// describe returns the dtype of a scalar, a complex number or a struct, in Python.
func describe(t *spec.Type) string {
	if array.IsComplex(t) {
		return fmt.Sprintf("'<c%d'", array.Size(t))
	}
	if t.Kind != spec.Struct {
		return "'<" + codes[t.Kind] + "'"
	}
	fields := make([]string, len(t.Members))
	for i, m := range t.Members {
		flat := array.Array{Elem: m.Type}.Flat()
		fields[i] = fmt.Sprintf("(%+q, %s, %s)", m.Name, describe(flat.Elem), tuple(flat.Shape))
	}
	return "[" + strings.Join(fields, ", ") + "]"
}

func tuple(sizes []int) string {
	text := "("
	for _, size := range sizes {
		text += strconv.Itoa(size) + ","
	}
	return text + ")"
}
