// Life runs Conway's Game of Life for 1,000 generations without leaving the device, and saves the board as life.png.
package main

import (
	"bytes"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"log"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed life.cl
var life string

var (
	size        = flag.Int("size", 256, "the side of the board, a multiple of 16")
	generations = flag.Int("generations", 1000, "how many to run")
)

const group = 16

func main() {
	flag.Parse()
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	n := *size
	if n < group {
		return fmt.Errorf("-size must be at least %d", group)
	}
	board, err := evolve(pentomino(n), n)
	if err != nil {
		return err
	}
	picture := image.NewPaletted(image.Rect(0, 0, n, n), color.Palette{color.White, color.Black})
	picture.Pix = board
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	fmt.Fprintf(w, "%d cells are alive after %d generations; see life.png\n", bytes.Count(board, []byte{1}), *generations)
	return os.WriteFile("life.png", file.Bytes(), 0o644)
}

// pentomino returns a board with five cells that take over a thousand generations to settle.
func pentomino(n int) []byte {
	board := make([]byte, n*n)
	for _, p := range []image.Point{{1, 0}, {2, 0}, {0, 1}, {1, 1}, {1, 2}} {
		board[(n/2+p.Y)*n+n/2+p.X] = 1
	}
	return board
}

func evolve(start []byte, n int) ([]byte, error) {
	rt, err := oclrun.Default()
	if err != nil {
		return nil, err
	}
	board, errBoard := oclrun.Upload(rt, start)
	next, errNext := oclrun.NewBuffer[byte](rt, n*n)
	defer board.Close()
	defer next.Close()
	if err := errors.Join(errBoard, errNext); err != nil {
		return nil, err
	}
	cells, tile := ocl.Dim(n, n).Group(group, group), ocl.Local((group+2)*(group+2), ocl.Uint8)
	for range *generations {
		// The Buffers order the jobs, so there is no need to keep or to wait for them.
		if _, err := oclrun.Start(life, cells, next, board, tile); err != nil {
			return nil, err
		}
		board, next = next, board
	}
	return board.Read() // which waits for the jobs, and reports their failure
}
