package oclrun_test

import (
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/ocl"
)

// property checks a property on a fixed seed, unless -rapid.seed or -rapid.checks asks for more.
func property(t *testing.T, checks int, holds func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			check(t, f.Value.Set(fmt.Sprint(value)))
			defer func() { check(t, f.Value.Set(f.DefValue)) }()
		}
	}
	rapid.Check(t, holds)
}

var goScalars = map[string][]any{ // the Go types that can be read back from each
	"char": {int8(0), 0}, "uchar": {uint8(0), uint16(0)}, "short": {int16(0), 0}, "ushort": {uint16(0), int32(0)},
	"int": {int32(0), 0}, "uint": {uint32(0), 0}, "long": {int64(0)}, "ulong": {uint64(0)},
	"float": {float32(0), 0.0}, "double": {0.0, float32(0)},
}

// A randomType is a C type with a Go type that fits. The paths lead to its numbers, in the Go type's order.
type randomType struct {
	c      string
	goType reflect.Type
	paths  []string
}

// drawType draws a type, and adds the typedefs that it needs to source.
func drawType(t *rapid.T, source *strings.Builder, depth int) randomType {
	switch form := rapid.IntRange(0, min(1+2*depth, 4)).Draw(t, "form"); form {
	case 0, 1:
		r := randomType{c: rapid.SampledFrom(append(scalarTypes[:9:9], ocltest.Widest("double", "float"))).Draw(t, "scalar"), paths: []string{""}}
		r.goType = reflect.TypeOf(rapid.SampledFrom(goScalars[r.c]).Draw(t, "Go type"))
		if form == 1 {
			lanes := rapid.SampledFrom([]int{2, 3, 4, 8, 16}).Draw(t, "lanes")
			r = randomType{fmt.Sprint(r.c, lanes), reflect.ArrayOf(lanes, r.goType), fill(lanes, func(i int) string { return fmt.Sprintf(".s%x", i) })}
		}
		return r
	}
	var r randomType
	var body string
	var fields []reflect.StructField
	for i := range rapid.IntRange(1, 4).Draw(t, "members") {
		member, name, indices := drawType(t, source, depth-1), fmt.Sprint("m", i), []string{""}
		declarator := name
		if n := rapid.IntRange(0, 2).Draw(t, "array"); n > 0 {
			declarator, member.goType = fmt.Sprintf("%s[%d]", name, n), reflect.ArrayOf(n, member.goType)
			indices = fill(n, func(i int) string { return fmt.Sprintf("[%d]", i) })
		}
		body += member.c + " " + declarator + rapid.SampledFrom([]string{"", "", " __attribute__((aligned(32)))"}).Draw(t, "aligned") + "; "
		fields = append(fields, reflect.StructField{Name: strings.ToUpper(name), Type: member.goType})
		for _, index := range indices {
			for _, path := range member.paths {
				r.paths = append(r.paths, "."+name+index+path)
			}
		}
	}
	r.c, r.goType = fmt.Sprint("S", source.Len()), reflect.StructOf(fields)
	fmt.Fprintf(source, "typedef struct %s { %s} %s;\n", rapid.SampledFrom([]string{"", "__attribute__((packed))"}).Draw(t, "packed"), body, r.c)
	return r
}

// number sets the numbers within v to f(0), f(1) and so on, and returns how many it has set, counting from first.
func number(v reflect.Value, first int, f func(int) int) int {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			first = number(v.Field(i), first, f)
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			first = number(v.Index(i), first, f)
		}
	default:
		v.Set(reflect.ValueOf(f(first)).Convert(v.Type()))
		first++
	}
	return first
}

// The kernel changes each number by an amount of its own, so a layout that is wrong the same way there and back shows.
func TestRandomTypesRoundTrip(t *testing.T) {
	rt := ocltest.Default(t)
	property(t, 8, func(t *rapid.T) {
		var source strings.Builder
		r := drawType(t, &source, 2)
		fmt.Fprintf(&source, "kernel void k(global %s *p) { p += get_global_id(0);\n", r.c)
		for i, path := range r.paths {
			fmt.Fprintf(&source, "(*p)%s += %d;\n", path, i%23)
		}
		p := must(rt.Compile(source.String()+"}", oclrun.BuildOptions{}))(t)
		got, want := reflect.MakeSlice(reflect.SliceOf(r.goType), 3, 3), reflect.MakeSlice(reflect.SliceOf(r.goType), 3, 3)
		number(got, 0, func(i int) int { return i % 101 })
		number(want, 0, func(i int) int { return i%101 + i%len(r.paths)%23 })
		check(t, oclrun.Run(p.Kernels()[0], 3, got.Interface()))
		if !reflect.DeepEqual(got.Interface(), want.Interface()) {
			t.Fatalf("%s\ngot  %v\nwant %v", &source, got, want)
		}
	})
}

func TestPathsAgree(t *testing.T) {
	const source = `kernel void k(global float *y, global const float *x, int n) {
		for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = y[i] * 2 + x[n - 1 - i];
	}`
	var kernels []*oclrun.Kernel
	for _, pose := range []standin.Pose{ocltest.Sharing, ocltest.Copying, ocltest.Staging} {
		kernels = append(kernels, must(ocltest.OpenAs(t, oclrun.Config{}, pose).Kernel(source, ""))(t))
	}
	property(t, ocltest.Scale(40, 6), func(t *rapid.T) {
		edge := 1 << rapid.IntRange(0, ocltest.Scale(22, 14)).Draw(t, "log2") // sizes at which a path or a chunk ends
		n := max(1, edge*rapid.IntRange(1, 2).Draw(t, "times")+rapid.IntRange(-70, 70).Draw(t, "plus"))
		yAt, xAt := rapid.IntRange(0, 40).Draw(t, "y's offset"), rapid.IntRange(0, 40).Draw(t, "x's offset")
		if xAt == yAt || rapid.Bool().Draw(t, "apart") {
			xAt += n + 40
		}
		if out := rapid.Bool().Draw(t, "Out"); rapid.Bool().Draw(t, "converted") {
			agree[float64](t, kernels, n, yAt, xAt, out)
		} else {
			agree[float32](t, kernels, n, yAt, xAt, out)
		}
	})
}

// agreePeriod is that of the numbers that agree begins with. It is prime, so that no chunk is a whole number of periods.
const agreePeriod = 65521

func agree[T float32 | float64](t *rapid.T, kernels []*oclrun.Kernel, n, yAt, xAt int, out bool) {
	was, got := fill(min(max(xAt, yAt)+n+8, agreePeriod), func(i int) T { return T(i) }), make([]T, max(xAt, yAt)+n+8)
	reset := func() {
		for at := 0; at < len(got); at += len(was) {
			copy(got[at:], was)
		}
	}
	reset()
	for _, k := range kernels {
		var y any = got[yAt:][:n]
		if out {
			y = ocl.Out(y)
		}
		check(t, oclrun.Run(k, 64, y, got[xAt:][:n], n))
		wantAgreed(t, got, n, yAt, xAt, out)
		reset()
	}
}

// wantAgreed checks every element, within y and around it. The race detector would take seconds over these reads, and finds the
// same races in the writes that follow them.
//
//go:norace
func wantAgreed[T float32 | float64](t *rapid.T, got []T, n, yAt, xAt int, out bool) {
	for at, v := range got {
		want := T(at % agreePeriod)
		if i := at - yAt; 0 <= i && i < n {
			if out {
				want = 0
			}
			want = 2*want + T((xAt+n-1-i)%agreePeriod)
		}
		if v != want {
			t.Fatalf("element %d of %d is %v, want %v", at, len(got), v, want)
		}
	}
}

// The kernels touch nothing, so that any accepted argument is safe.
func TestAnyValuesGiveAResultOrAnError(t *testing.T) {
	rt := ocltest.Default(t)
	p := must(rt.Compile(`typedef struct { int a; float3 b; } S; typedef union { int a; char b; } U;
kernel void values(int a, float4 b) {}
kernel void structs(S a, U b) {}
kernel void pointers(global float *a, constant int3 *b) {}
kernel void others(global S *a, global void *b) {}
kernel void scratch(local float *a, global const half *b) {}
kernel void pictures(write_only image2d_t a, sampler_t b) {}`, oclrun.BuildOptions{}))(t)
	type s struct {
		A int32
		B [3]float32
	}
	closed, floats := upload(t, rt, []float32{1}), ramp[float32](8)
	check(t, closed.Close())
	values := []any{
		nil, 0, -1, math.MaxInt, uint8(3), uintptr(1), 2.5, math.NaN(), 1i, true, "text", struct{}{}, s{}, &s{}, []s{{}}, [4]float32{}, [0]int{},
		floats, floats[1:], floats[:0], &floats, [][]float32{nil}, [][3]int{{1}}, [][0]float32{{}}, []any{1}, []byte{1, 2, 3, 4}, []bool{true},
		[]struct{}{{}}, new(any), (*int)(nil), map[int]int{}, make(chan int), func() {}, fmt.Errorf("an error"), reflect.ValueOf(1), rt, p,
		ocl.Raw(nil), ocl.Raw(make([]byte, 4)), ocl.Raw(make([]byte, 32)), ocl.Arg{}, ocl.LocalSpec{}, ocl.Local(2, ocl.Auto), ocl.Dim(1),
		ocl.LocalPerItem(math.MaxInt, ocl.Float32), ocl.Sampler{}, ocl.Image[float32]{}, &ocl.Image[float32]{Width: 2, Channels: 4, Pix: floats},
		ocl.Image[int32]{Width: math.MaxInt, Height: 2}, image.NewRGBA(image.Rect(0, 0, 1, 1)), &image.YCbCr{Rect: image.Rect(0, 0, 1, 1)},
		&image.Gray{Stride: -1, Rect: image.Rectangle{Max: image.Pt(-1, math.MaxInt)}}, image.Rect(math.MinInt, 0, math.MaxInt, 1),
		mat.NewDense(1, 2, nil), mat.NewDense(1, 2, nil).T(), mat.Dense{}, new(mat.VecDense), mat.Transpose{}, (*mat.SymDense)(nil),
		upload(t, rt, floats), upload(t, rt, []s{{}}), closed, new(oclrun.Buffer[int]), oclrun.Buffer[int]{}, &struct{ *oclrun.Buffer[int] }{},
	}
	random, accepted := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	wrap := func(v any) any { return []any{v, v, v, ocl.In(v), ocl.Out(v)}[random.IntN(5)] }
	for _, k := range p.Kernels() {
		for _, a := range values {
			for _, b := range values {
				err := oclrun.Run(k, ocl.Dim(random.IntN(2)), wrap(a), wrap(b))
				if accepted[k.Name()] = accepted[k.Name()] || err == nil; err != nil && !strings.Contains(err.Error(), ": parameter ") {
					t.Errorf("%s(%T, %T): %v", k.Name(), a, b, err)
				}
			}
		}
		if !accepted[k.Name()] {
			t.Errorf("%s accepted nothing", k.Name())
		}
	}
}
