package main

import (
	"testing"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

func TestALongTableIsShortenedByRows(t *testing.T) {
	a := array.New(array.Scalar(spec.Uint8), 20, 2)
	for i := range a.Data {
		a.Data[i] = byte(i)
	}
	ocltest.WantText(t, string(shortened("y = ", a)), `y = [[0 1]
     [2 3]
     [4 5]
     [6 7]
     ...
     [32 33]
     [34 35]
     [36 37]
     [38 39]] (20×2 elements)`)
}
