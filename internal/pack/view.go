package pack

import (
	"reflect"
	"unsafe"
)

// A View is host memory of any plain type: one or more rows of equal length, evenly spaced. Two Views of the same
// bytes are equal.
type View struct {
	base                   unsafe.Pointer // untyped, since the element type is known only at run time
	rows, rowBytes, stride int
}

// Rows views rows of n elements each, which begin stride elements apart in s. It reports whether s holds them.
func Rows[T any](s []T, rows, n, stride int) (View, bool) {
	if rows == 0 || n == 0 {
		return View{}, true
	}
	if rows < 0 || n < 0 || n > len(s) || rows > 1 && (stride < n || rows-1 > (len(s)-n)/stride) {
		return View{}, false
	}
	size := int(unsafe.Sizeof(s[0]))
	if rows == 1 || stride == n {
		return flat(unsafe.Pointer(&s[0]), rows*n*size), true
	}
	return View{unsafe.Pointer(&s[0]), rows, n * size, stride * size}, true
}

// Slice views s.
func Slice[T any](s []T) View {
	v, _ := Rows(s, 1, len(s), 0)
	return v
}

// Of views what a slice or a non-nil pointer refers to.
func Of(v reflect.Value) View {
	size := int(v.Type().Elem().Size())
	if v.Kind() == reflect.Slice {
		size *= v.Len()
	}
	return flat(v.UnsafePointer(), size)
}

func flat(base unsafe.Pointer, size int) View {
	if size == 0 {
		return View{}
	}
	return View{base, 1, size, size}
}

// Elements returns b as a slice of T, which must be plain data, not empty, and of an alignment that b has.
func Elements[T any](b []byte) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(one))
}

// Part returns the bytes of v from lo up to hi, counted without its gaps. They must lie in one row, or be whole rows.
func (v View) Part(lo, hi int) View {
	if lo == hi {
		return View{}
	}
	base := unsafe.Add(v.base, lo/v.rowBytes*v.stride+lo%v.rowBytes)
	if hi-lo <= v.rowBytes {
		return flat(base, hi-lo)
	}
	return View{base, (hi - lo) / v.rowBytes, v.rowBytes, v.stride}
}

// RowBytes returns the length of a row of a view with gaps, and 0 for any other.
func (v View) RowBytes() int {
	if v.rows > 1 {
		return v.rowBytes
	}
	return 0
}

// Stride returns the bytes from the start of one row to that of the next.
func (v View) Stride() int { return v.stride }

// Span returns all the bytes from the first of any of the views to the last, gaps included. They must be of one allocation.
func Span(views ...View) View {
	first, end := views[0], 0
	for _, v := range views {
		if end = max(end, v.end()); v.start() < first.start() {
			first = v
		}
	}
	return flat(first.base, end-first.start())
}

// After returns the bytes from the start of outer to that of v.
func (v View) After(outer View) int { return v.start() - outer.start() }

// CopyFrom sets v's bytes to those at the same places in clone, which is a copy of outer.
func (v View) CopyFrom(clone, outer View) {
	for row := range v.rows {
		at := row * v.stride
		copy(unsafe.Slice((*byte)(unsafe.Add(v.base, at)), v.rowBytes), unsafe.Slice((*byte)(unsafe.Add(clone.base, v.After(outer)+at)), v.rowBytes))
	}
}

// Clone returns a view of a copy of v's bytes, with no gaps.
func (v View) Clone() View {
	clone := make([]byte, 0, max(v.Size(), 16)) // which Go aligns for any number
	for row := range v.rows {
		clone = append(clone, unsafe.Slice((*byte)(unsafe.Add(v.base, row*v.stride)), v.rowBytes)...)
	}
	return Slice(clone)
}

// Size returns the number of bytes in the view.
func (v View) Size() int { return v.rows * v.rowBytes }

// Aligned reports whether the view begins at a multiple of align.
func (v View) Aligned(align int) bool { return v.start()%max(align, 1) == 0 }

func (v View) start() int { return int(uintptr(v.base)) }

func (v View) end() int { return v.start() + (v.rows-1)*v.stride + v.rowBytes }

// Within reports whether all of v lies between the first and the last byte of outer.
func (v View) Within(outer View) bool { return outer.start() <= v.start() && v.end() <= outer.end() }

// Overlaps reports whether the views share a byte.
func (v View) Overlaps(w View) bool {
	if v.end() <= w.start() || w.end() <= v.start() {
		return false
	}
	for i, j := 0, 0; i < v.rows && j < w.rows; {
		a, b := v.start()+i*v.stride, w.start()+j*w.stride
		switch {
		case a+v.rowBytes <= b:
			i++
		case b+w.rowBytes <= a:
			j++
		default:
			return true
		}
	}
	return false
}
