package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// step is the rules in plain Go.
func step(board []byte, n int) []byte {
	neighbours := make([]byte, n*n)
	for at, alive := range board {
		for k := 0; k < 9 && alive == 1; k++ {
			if k != 4 {
				neighbours[(at/n+k/3-1+n)%n*n+(at%n+k%3-1+n)%n]++
			}
		}
	}
	next := make([]byte, n*n)
	for at, count := range neighbours {
		if count == 3 || count == 2 && board[at] == 1 {
			next[at] = 1
		}
	}
	return next
}

func TestRun(t *testing.T) {
	t.Chdir(t.TempDir())
	*size, *generations = ocltest.Scale(128, 32), ocltest.Scale(*generations, 4)
	var out strings.Builder
	ocltest.Check(t, run(&out))

	want := pentomino(*size)
	for range *generations {
		want = step(want, *size)
	}
	picture := ocltest.Must(png.Decode(bytes.NewReader(ocltest.Must(os.ReadFile("life.png"))(t))))(t)
	ocltest.WantEqual(t, picture.(*image.Paletted).Pix, want)
	ocltest.WantText(t, out.String(),
		fmt.Sprintf("%d cells are alive after %d generations; see life.png\n", bytes.Count(want, []byte{1}), *generations))
}
