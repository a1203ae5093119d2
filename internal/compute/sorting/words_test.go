package sorting

import (
	"testing"

	"github.com/oclrun/oclrun/spec"
)

func TestKeyPart(t *testing.T) {
	for indexBits, want := range map[int]int{1: 24, 16: 16, 17: 8, 24: 8, 25: 7, 31: 1} {
		if got := keyPart(spec.Int32, indexBits); got != want {
			t.Errorf("beside %d bits of index go %d of the key, want %d", indexBits, got, want)
		}
	}
}
