// Arrays passes one slice in and gets another out, and shows what becomes of a wrong argument.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/oclrun/oclrun"
)

const square = `kernel void square(global const int *in, global int *out) {
	size_t i = get_global_id(0);
	out[i] = in[i] * in[i];
}`

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	// Go's int is wider than the kernel's, so it is converted, and checked on the way.
	in, out := []int{1, -2, 3, 40}, make([]int, 4)
	if err := oclrun.Run(square, len(in), in, out); err != nil {
		return err
	}
	fmt.Fprintln(w, in, "squared is", out)

	err := oclrun.Run(square, 2, []int{1, 1 << 40}, out)
	var refused *oclrun.ArgError
	if !errors.As(err, &refused) {
		return err
	}
	fmt.Fprintln(w, refused)
	return nil
}
