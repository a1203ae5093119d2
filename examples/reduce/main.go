// Reduce sums numbers in work-groups that share local memory.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

const reduce = `kernel void reduce(global float *sums, global const float *v, local float *part) {
	size_t me = get_local_id(0);
	part[me] = v[get_global_id(0)];
	for (size_t others = get_local_size(0) / 2; others > 0; others /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (me < others) part[me] += part[me + others];
	}
	if (me == 0) sums[get_group_id(0)] = part[0];
}`

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	const n, group = 1024, 256
	v, sums := make([]float32, n), make([]float32, n/group)
	for i := range v {
		v[i] = float32(i + 1)
	}
	// The spec gives the size of part, and with it that of the groups.
	if err := oclrun.Run(reduce, n, sums, v, ocl.Local(group, ocl.Float32)); err != nil {
		return err
	}
	fmt.Fprintln(w, "sums of the groups:", sums)

	total := make([]float32, 1)
	if err := oclrun.Run(reduce, len(sums), total, sums, ocl.Local(group, ocl.Float32)); err != nil {
		return err
	}
	fmt.Fprintf(w, "1 + 2 + ... + %d = %v\n", n, total[0])
	return nil
}
