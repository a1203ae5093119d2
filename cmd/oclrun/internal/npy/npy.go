// Package npy reads and writes NumPy's .npy files: every numeric dtype and records of them, in either byte order and
// either axis order.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/grid"
)

const (
	magic     = "\x93NUMPY"
	maxHeader = 1 << 20
)

// Decode returns the array in a file. A complex number is a pair of floats. A long double becomes a double, and exact
// is false if that has rounded any.
func Decode(file []byte) (a array.Array, exact bool, err error) {
	header, data, err := split(file)
	if err != nil {
		return a, false, err
	}
	d, err := parseDtype(header.get("descr"))
	if err != nil {
		return a, false, err
	}
	shape, err := header.get("shape").shape()
	order := header.get("fortran_order").text
	switch claimed := grid.Mul(array.Count(shape), d.size); {
	case err != nil || order != "True" && order != "False":
		return a, false, errHeader
	case d.elem == nil:
		return a, false, notNumbers(header.get("descr").text)
	case claimed > len(data):
		return a, false, fmt.Errorf("its header claims %v elements of %d bytes, and only %d bytes follow; "+
			"the file is cut short or damaged", shape, d.size, len(data))
	case claimed < len(data):
		return a, false, fmt.Errorf("%d bytes follow its array; save one array to a file", len(data)-claimed)
	}
	return gather(d, shape, order == "True", data)
}

// split returns a file's header and what follows it.
func split(file []byte) (literal, []byte, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	switch {
	case bytes.HasPrefix(file, []byte("PK")):
		return literal{}, nil, errors.New("it is an archive, as numpy.savez writes; save one array with numpy.save")
	case !ok:
		return literal{}, nil, errors.New("it is not a .npy file, as numpy.save writes")
	case len(rest) < 6:
		return literal{}, nil, errHeader
	case rest[0] < 1 || rest[0] > 3:
		return literal{}, nil, fmt.Errorf("it is of version %d of the format, and only 1 to 3 are known", rest[0])
	}
	size, start := int64(binary.LittleEndian.Uint16(rest[2:])), 4
	if rest[0] > 1 {
		size, start = int64(binary.LittleEndian.Uint32(rest[2:])), 6
	}
	if rest = rest[start:]; size > int64(min(len(rest), maxHeader)) {
		return literal{}, nil, fmt.Errorf("its header claims to be %d bytes long; the file is cut short or damaged", size)
	}
	header, err := parseLiteral(string(rest[:size]))
	return header, rest[size:], err
}

// gather visits the elements in row-major order, wherever the file has them.
func gather(d dtype, shape []int, fortran bool, data []byte) (array.Array, bool, error) {
	a := array.Array{Elem: d.elem, Shape: shape, Data: make([]byte, 0, len(data)+8)} // 8 for a last long double
	exact := true
	for i := range a.Len() {
		at := i
		if fortran {
			at = 0
			for _, size := range slices.Backward(shape) {
				at, i = at*size+i%size, i/size
			}
		}
		out, whole, err := d.append(a.Data, data[at*d.size:])
		if err != nil {
			return a, false, err
		}
		a.Data, exact = out, exact && whole
	}
	return a, exact, nil
}

// Encode returns the file for an array. Lanes become a last dimension, and a struct a structured dtype.
func Encode(a array.Array) []byte {
	const align = 64
	if !array.IsComplex(a.Elem) {
		a = a.Flat()
	}
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", describe(a.Elem), tuple(a.Shape))
	version, width := byte(1), 2
	if len(header)+align > math.MaxUint16 {
		version, width = 2, 4
	}
	start := len(magic) + 2 + width
	header += strings.Repeat(" ", align-1-(start+len(header))%align) + "\n"
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))[:width]
	return slices.Concat([]byte(magic), []byte{version, 0}, length, []byte(header), a.Data)
}
