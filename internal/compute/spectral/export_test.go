package spectral

import "testing"

// NothingIsSmall sends matrices of every size to the kernels, until the test ends.
func NothingIsSmall(t *testing.T) {
	before := smallElements
	t.Cleanup(func() { smallElements = before })
	smallElements = 0
}
