package oclrun_test

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const casts = `
#define AT(T, p, i) (*(global T *)((p) + (i) * sizeof(T)))
typedef ushort pixel;
kernel void shorts(global uchar *p) { AT(pixel, p, get_global_id(0)) *= 2; }
kernel void floats(global uchar *p) { global float *f = (global float *)p; f[get_global_id(0)] *= 2; }
kernel void halved(global uint *p) { ((global ushort *)p)[get_global_id(0)] *= 2; }
kernel void pitched(global float *p) { AT(float, (global char *)p, get_global_id(0)) *= 2; }
kernel void bits(global float *p) { ((global uint *)p)[get_global_id(0)] += 1 << 23; }
kernel void both(global uchar *p) { if (get_global_id(0) == 0) { *(global ushort *)p *= 2; p[2] *= 2; p[3] *= 2; } }`

func TestASliceIsNotConvertedForAPointerThatIsCast(t *testing.T) {
	for _, c := range []struct {
		kernel string
		value  any
	}{
		{"shorts", []uint16{1, 2, 3, 4}},
		{"shorts", []int{1, 2, 3, 4}},
		{"shorts", must(oclrun.Upload(ocltest.Default(t), []uint16{1, 2, 3, 4}))(t)},
		{"floats", []float32{1, 2, 3, 4}},
		{"halved", ocl.In([]uint16{1, 2, 3, 4})},
	} {
		wantArgError(t, oclrun.Run(kernel(t, casts, c.kernel), 4, c.value), "p", "ocl.AsBytes")
	}

	bytes, ints := []byte{1, 0, 2, 0}, []int{1, 2, 3, 4}
	check(t, oclrun.Run(kernel(t, casts, "shorts"), 2, bytes))
	check(t, oclrun.Run(kernel(t, casts, "both"), 1, ints))
	wantEqual(t, bytes, []byte{2, 0, 4, 0})
	wantEqual(t, ints, []int{2, 4, 6, 8})
	for _, name := range []string{"pitched", "bits"} {
		x := []float64{1, 2}
		check(t, oclrun.Run(kernel(t, casts, name), 2, x))
		wantEqual(t, x, []float64{2, 4})
	}
}

func TestAsBytes(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		shorts, floats := must(rt.Kernel(casts, "shorts"))(t), must(rt.Kernel(casts, "floats"))(t)
		pixels := []uint16{1, 200, 3000}
		check(t, oclrun.Run(shorts, 3, ocl.AsBytes(pixels)))
		check(t, oclrun.Run(shorts, 3, ocl.In(ocl.AsBytes(pixels))))
		check(t, oclrun.Run(shorts, 3, ocl.AsBytes(ocl.In(pixels))))
		wantEqual(t, pixels, []uint16{2, 400, 6000})
		check(t, oclrun.Run(shorts, 1, ocl.Out(ocl.AsBytes(pixels[1:]))))
		wantEqual(t, pixels, []uint16{2, 0, 0})

		points := []struct{ X, Y float32 }{{1, 2}}
		check(t, oclrun.Run(floats, 2, ocl.AsBytes(points)))
		wantEqual(t, points, []struct{ X, Y float32 }{{2, 4}})
		buffer := must(oclrun.UploadAs(rt, []float64{1.5, 2}, ocl.Float32))(t)
		check(t, oclrun.Run(floats, 2, ocl.AsBytes(buffer)))
		wantEqual(t, must(buffer.Read())(t), []float64{3, 4})
	})
	wantArgError(t, oclrun.Run(kernel(t, casts, "halved"), 1, ocl.AsBytes([]uint16{1, 2, 3})), "p", "6 bytes", "takes 4")
	wantArgError(t, oclrun.Run(kernel(t, casts, "shorts"), 1, ocl.AsBytes([]string{"a"})), "p", "not plain data")
	wantArgError(t, oclrun.Run(saxpy, 1, nil, nil, ocl.AsBytes([]float32{1})), "a", "ocl.AsBytes", "pointer")
}
