package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute/random"
	"github.com/oclrun/oclrun/internal/match"
)

// Uniform fills dst with random numbers from Philox4x32-10: floats from 0 up to but not including 1, and integers from
// their whole range. Element i depends only on the seed, i and the type, and is the same on every device. Different
// seeds, even consecutive ones, give independent sequences. The numbers are not for cryptography.
func Uniform(rt *oclrun.Runtime, dst any, seed uint64) error {
	return do(rt, "Uniform", func(op operation) error { return op.fillRandom(dst, seed, false) })
}

// Normal fills dst, which holds floats, with random numbers of mean 0 and variance 1. They are independent of those that
// [Uniform] makes of the same seed. From one device to another they differ only by the rounding of log, sin and cos.
func Normal(rt *oclrun.Runtime, dst any, seed uint64) error {
	return do(rt, "Normal", func(op operation) error { return op.fillRandom(dst, seed, true) })
}

func (op operation) fillRandom(v any, seed uint64, normal bool) error {
	dst, err := op.output("dst", v)
	switch {
	case err != nil:
		return err
	case normal && !dst.Kind.IsFloat():
		return fmt.Errorf("dst holds %v; normal numbers need float32 or float64", match.TypeOf(dst.Kind))
	case dst.N == 0:
		return nil
	}
	return random.Fill(op.Op, dst, seed, normal)
}
