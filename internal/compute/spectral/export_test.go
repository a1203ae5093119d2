package spectral

import "testing"

// NothingIsSmall sends matrices of every size to the kernels, until the test ends.
func NothingIsSmall(t *testing.T) {
	before := smallSide
	t.Cleanup(func() { smallSide = before })
	smallSide = 0
}
