package oclrun_test

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestAtomicTypes(t *testing.T) {
	const source = `typedef struct { char tag; atomic_uint hits[2]; } Counter;
kernel void k(global atomic_int *sum, global Counter *c, local atomic_int *own) {
	volatile local int *two = (volatile local int *)own + get_local_id(0);
	*two = 2; // Oclgrind has only the atomic functions of OpenCL 1.2
	atomic_add((volatile global int *)sum, *two);
	atomic_inc((volatile global uint *)&c->hits[1]);
}`
	standard := "-cl-std=CL3.0"
	if ocltest.Simulated() {
		standard = "-cl-std=CL2.0"
	}
	k := must(must(ocltest.Default(t).Compile(source, oclrun.BuildOptions{Flags: []string{standard}}))(t).Kernel("k"))(t)
	sum, counter := []int32{-1}, struct {
		Tag  int8
		Hits [2]uint32
	}{Hits: [2]uint32{5, 6}}
	check(t, oclrun.Run(k, 8, sum, &counter, ocl.Local(8, ocl.Int32)))
	wantEqual(t, []any{sum[0], counter.Hits}, []any{int32(15), [2]uint32{5, 14}})
	wantArgError(t, oclrun.Run(k, 8, []float32{0}, &counter, ocl.Local(8, ocl.Int32)), "sum", "pass a []int32")
}

func TestBoolsServeAsFlags(t *testing.T) {
	const source = `typedef struct { uchar seen; } Node;
kernel void k(global char *flags, global char *done, global int *wide, global Node *node) {
	flags[1] = -3 * flags[0]; flags[0] = 0; *done = 2; *wide = 256; node->seen = 128;
}`
	flags, done, wide, node := []bool{true, false, true}, false, []bool{false}, struct{ Seen bool }{}
	check(t, oclrun.Run(source, 1, flags, &done, wide, &node))
	wantEqual(t, append(flags, done, wide[0], node.Seen), []bool{false, true, true, true, true, true})

	rt, first := ocltest.Default(t), []bool{true, false}
	wantArgError(t, oclrun.Run(source, 1, must(oclrun.Upload(rt, first))(t), &done, wide, &node), "flags", "stored as bool", "ocl.Int8")
	buffer := must(oclrun.UploadAs(rt, first, ocl.Int8))(t)
	check(t, oclrun.Run(source, 1, buffer, &done, wide, &node))
	wantEqual(t, must(buffer.Read())(t), []bool{false, true})
}

func TestRefusalsSpeakOfWhatWasPassed(t *testing.T) {
	const source = `typedef struct { float2 a, b; } Pair; typedef struct { int2 z; } Whole;
kernel void k(global Pair *pairs, global int *ints, global Whole *wholes) {}`
	z := make([]complex64, 2)
	wantArgError(t, oclrun.Run(source, 1, z, nil, nil), "pairs", "complex64 cannot stand for Pair")
	wantArgError(t, oclrun.Run(source, 1, nil, z, nil), "ints", "complex64 is not converted to int")
	wantArgError(t, oclrun.Run(source, 1, nil, nil, []struct{ Z complex64 }{{}}), "wholes", "member z: complex64 is not converted")
}

func TestParamsPrintAsCHasThem(t *testing.T) {
	var got []string
	for _, p := range kernel(t, `typedef struct { int cur_arg, _n, a_b, aB; } S; typedef float Row[3];
kernel void k(global const uchar (*grid)[6], local volatile float (*cube)[2][3], constant S (*pairs)[2], global Row *rows) {}`, "").Params() {
		got = append(got, p.String()+": "+p.GoType())
	}
	wantEqual(t, got, []string{
		"global const uchar (*grid)[6]: [][6]uint8", "local float (*cube)[2][3]: ocl.LocalSpec",
		"constant S (*pairs)[2]: [][2]struct{ CurArg int32; N int32; A_b int32; AB int32 }", "global Row *rows: [][3]float32",
	})
}

func TestAMismatchHasABoundedMessage(t *testing.T) {
	doubling, wide := "typedef char T0;", "typedef struct {"
	for i := range 20 {
		doubling += fmt.Sprintf("typedef struct { T%d a, b; } T%d;", i, i+1)
	}
	for i := range 600 {
		wide += fmt.Sprintf("int member_with_a_long_name_%d;", i)
	}
	for _, types := range []string{doubling, wide + "} T20;"} {
		err := oclrun.Run(types+"kernel void k(global T20 *p) {}", 1, []float32{1})
		wantArgError(t, err, "p", "float32 cannot stand for T20", "pass a []struct{")
		if n := len(err.Error()); n > 8000 {
			t.Errorf("the message has %d bytes", n)
		}
	}
}
