package oclrun_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

func ExampleRun() {
	const saxpy = `kernel void saxpy(global numeric *y, global const numeric *x, numeric a) {
		size_t i = get_global_id(0);
		y[i] += a * x[i];
	}`
	y, x := []float64{1, 2, 3}, []float64{4, 5, 6}
	if err := oclrun.Run(saxpy, len(y), y, x, 2.5); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [11 14.5 18]
}

func ExampleRun_localMemory() {
	const reverse = `kernel void reverse(global int *x, local int *tile) {
		tile[get_local_id(0)] = x[get_global_id(0)];
		barrier(CLK_LOCAL_MEM_FENCE);
		x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
	}`
	x := []int{1, 2, 3, 4, 5, 6, 7, 8}
	if err := oclrun.Run(reverse, len(x), x, ocl.Local(4, ocl.Int32)); err != nil { // in groups of 4
		log.Fatal(err)
	}
	fmt.Println(x)
	// Output: [4 3 2 1 8 7 6 5]
}

func ExampleRun_range() {
	const table = `kernel void table(global int *out, int width) {
		int x = get_global_id(0), y = get_global_id(1);
		if (x < width) out[y * width + x] = (x + 1) * (y + 1);
	}`
	var out [2][3]int32
	if err := oclrun.Run(table, ocl.Dim(3, 2).Group(2, 2).Pad(), ocl.Out(&out), 3); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out)
	// Output: [[1 2 3] [2 4 6]]
}

const countFrom = `kernel void count(global float *out, int n, float from) { out[get_global_id(0)] = from + get_global_id(0); }`

func ExampleCall() {
	out, err := oclrun.Call[float64](countFrom, 3, 0.5)
	fmt.Println(out, err)
	// Output: [0.5 1.5 2.5] <nil>
}

func ExampleCallBuffer() {
	out, err := oclrun.CallBuffer[float64](countFrom, 3, 0.5)
	fmt.Println(out, err)
	// Output: Buffer[float64] of 3, stored as float32: [0.5 1.5 2.5] <nil>
}

const twice = `kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }`

func ExampleStart() {
	x := []float32{1, 2}
	job, err := oclrun.Start(twice, len(x), x)
	if err != nil {
		log.Fatal(err)
	}
	err = job.Wait(context.Background()) // x is the job's until then
	fmt.Println(x, err)
	// Output: [2 4] <nil>
}

func ExampleOpen() {
	rt, err := oclrun.Open(oclrun.Config{Precision: oclrun.Single, MemoryLimit: 1 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()
	_, err = oclrun.NewBuffer[float32](rt, 1<<20)
	fmt.Println(rt.Precision(), errors.Is(err, oclrun.ErrOutOfMemory))
	// Output: single true
}

func ExampleRuntime_Kernel() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	k, err := rt.Kernel(countFrom, "count")
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range k.Params() {
		fmt.Printf("%v: %s\n", p, p.GoType())
	}
	// Output:
	// global float *out: []float32
	// int n: int32
	// float from: float32
}

func ExampleRuntime_CompileFS() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	files := fstest.MapFS{ // or an embed.FS
		"answer.cl": {Data: []byte("#include \"six.h\"\nkernel void answer(global int *x) { *x = SIX * SEVEN; }")},
		"six.h":     {Data: []byte("#define SIX 6")},
	}
	program, err := rt.CompileFS(files, "answer.cl", oclrun.BuildOptions{Defines: map[string]any{"SEVEN": 7}})
	if err != nil {
		log.Fatal(err)
	}
	var answer int
	err = oclrun.Run(program.Kernels()[0], 1, &answer)
	fmt.Println(answer, err)
	// Output: 42 <nil>
}

func ExampleUpload() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x, err := oclrun.Upload(rt, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	defer x.Close()
	err = errors.Join(oclrun.Run(twice, x.Len(), x), x.WriteAt([]float32{-1}, 0), oclrun.Run(twice, x.Len(), x))
	fmt.Println(x, err)
	// Output: Buffer[float32] of 3: [-2 8 12] <nil>
}

func ExampleUploadAs() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(oclrun.UploadAs(rt, []float64{0.1}, ocl.Float32))
	// Output: Buffer[float64] of 1, stored as float32: [0.10000000149011612] <nil>
}

func ExampleNewBuffer() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x, err := oclrun.NewBuffer[int32](rt, 5)
	if err != nil {
		log.Fatal(err)
	}
	middle, err := x.Slice(1, 4)
	if err == nil {
		err = middle.Fill(7)
	}
	fmt.Println(x, err)
	// Output: Buffer[int32] of 5: [0 7 7 7 0] <nil>
}

func ExampleNewPinned() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	pinned, err := oclrun.NewPinned[float32](rt, 2)
	if err != nil {
		log.Fatal(err)
	}
	defer pinned.Close()
	x := pinned.Slice()
	x[0], x[1] = 1, 2
	err = oclrun.Run(twice, len(x), x)
	fmt.Println(x, err)
	// Output: [2 4] <nil>
}

func ExampleArgError() {
	err := oclrun.Run(twice, 3, []int32{1, 2, 3})
	var refused *oclrun.ArgError
	if errors.As(err, &refused) {
		fmt.Println(refused.Index, refused.Param)
		fmt.Println(refused)
	}
	// Output:
	// 0 x
	// oclrun: kernel twice: parameter 0 (global float *x): got []int32; int32 is not converted to float, since integers for floats are usually a mistake; pass a []float32
}
