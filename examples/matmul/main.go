// Matmul multiplies gonum matrices with a kernel of its own, in tiles that it keeps in local memory. The package num
// has a faster product, ready made.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

const source = `kernel void matmul(global numeric *c, global const numeric *a, global const numeric *b,
		int rows, int inner, int cols, local numeric *as, local numeric *bs) {
	int col = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1), side = get_local_size(0);
	numeric sum = 0;
	for (int start = 0; start < inner; start += side) {
		as[y * side + x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
		bs[y * side + x] = col < cols && start + y < inner ? b[(start + y) * cols + col] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < side; k++) sum += as[y * side + k] * bs[k * side + x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (row < rows && col < cols) c[row * cols + col] = sum;
}`

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	data := mat.NewDense(30, 20, nil)
	data.Apply(func(i, j int, _ float64) float64 { return float64(i - j) }, data)

	// A transpose and a view go to the kernel as any other matrix does.
	a, b := data.T(), data.Slice(0, 30, 2, 19)
	got, err := multiply(a, b)
	if err != nil {
		return err
	}
	var want mat.Dense
	want.Mul(a, b)
	fmt.Fprintf(w, "the corner of the product:\n%v\n", mat.Formatted(got.Slice(0, 2, 0, 3)))
	fmt.Fprintln(w, "all of it is as gonum has it:", mat.Equal(got, &want))
	return nil
}

func multiply(a, b mat.Matrix) (*mat.Dense, error) {
	rows, inner := a.Dims()
	_, cols := b.Dims()
	c, tile := mat.NewDense(rows, cols, nil), ocl.LocalPerItem(1, ocl.Numeric)
	return c, oclrun.Run(source, ocl.Dim(cols, rows).Group(8, 8).Pad(), ocl.Out(c), a, b, rows, inner, cols, tile, tile)
}
