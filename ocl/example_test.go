package ocl_test

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

func ExampleLocalPerItem() {
	fmt.Println(ocl.LocalPerItem(2, ocl.Auto))
	// Output: local auto[2] per work-item
}

const exchange = `kernel void exchange(global int *a, global int *b) { int old = *a; *a = *b; *b = old; }`

func ExampleIn() {
	a, b := 1, 2
	err := oclrun.Run(exchange, 1, ocl.In(&a), &b)
	fmt.Println(a, b, err)
	// Output: 1 1 <nil>
}

func ExampleOut() {
	a, b := 1, 2
	err := oclrun.Run(exchange, 1, ocl.Out(&a), &b)
	fmt.Println(a, b, err)
	// Output: 2 0 <nil>
}

func ExampleRaw() {
	const source = `typedef union { float number; uchar bytes[4]; } Word;
	kernel void read(global float *out, Word w) { *out = w.number; }`
	var out float32
	err := oclrun.Run(source, 1, &out, ocl.Raw([]byte{0, 0, 0xC0, 0x3F}))
	fmt.Println(out, err)
	// Output: 1.5 <nil>
}
