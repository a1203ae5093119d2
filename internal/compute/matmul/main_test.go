package matmul

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/operand"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func device(t testing.TB) compute.Device {
	return compute.Device{Device: (*engine.Runtime)(ocltest.Default(t)).Hardware()}
}

// arrayOf describes a slice or a Buffer.
func arrayOf[T float32 | float64](t testing.TB, data any) compute.Array {
	a, _, err := operand.Of(data, true)
	ocltest.Check(t, err)
	return compute.Array{Shape: compute.Shape{N: a.Len}, Kind: compute.KindFor[T](), Data: a}
}

// run computes a plan's product in an operation of its own.
func run(t testing.TB, d compute.Device, p *Plan) error {
	op := ocltest.Must((*engine.Runtime)(ocltest.Default(t)).NewOperation(context.Background()))(t)
	for i, m := range []compute.Matrix{p.C, p.A, p.B} {
		ocltest.Check(t, op.Use(m.Data.Data, i == 0))
	}
	return op.End(p.Run(compute.Op{Operation: op, Device: d}))
}

// smallNumbers returns whole numbers whose products add up exactly, in any order.
func smallNumbers[T float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(rand.IntN(17) - 8)
	}
	return s
}

// place returns where an element of a matrix lies in its Data.
func place(m compute.Matrix, i, j int) int {
	down, right := m.Steps()
	return m.Offset + i*down + j*right
}
