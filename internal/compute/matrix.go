package compute

import "fmt"

// A Matrix is a checked operand of two dimensions, or a block of one.
type Matrix struct {
	Name       string
	Data       Array
	Rows, Cols int
	Transposed bool // Data holds it column after column
	// A block begins Offset elements into Data, and its rows in memory are Stride apart. A Stride of 0 leaves no gaps.
	Offset, Stride int
}

// T returns the transpose, which shares m's memory.
func (m Matrix) T() Matrix {
	m.Rows, m.Cols, m.Transposed = m.Cols, m.Rows, !m.Transposed
	return m
}

// Width returns the length of a row in memory, which is a column if m is transposed.
func (m Matrix) Width() int {
	if m.Transposed {
		return m.Rows
	}
	return m.Cols
}

// Pitch returns the distance between the rows in memory.
func (m Matrix) Pitch() int { return max(m.Stride, m.Width()) }

// Steps returns the distances in memory from an element to the one below it, and to the one on its right.
func (m Matrix) Steps() (down, right int) {
	if m.Transposed {
		return 1, m.Pitch()
	}
	return m.Pitch(), 1
}

// Block returns the rows×cols elements from row i and column j on, which share m's memory.
func (m Matrix) Block(i, j, rows, cols int) Matrix {
	down, right := m.Steps()
	m.Offset, m.Stride, m.Rows, m.Cols = m.Offset+i*down+j*right, m.Pitch(), rows, cols
	return m
}

func (m Matrix) String() string { return fmt.Sprintf("%s is %d×%d", m.Name, m.Rows, m.Cols) }

// Matrix passes all of m's Data, and then its Offset and its Pitch.
func (c Call) Matrix(m Matrix) Call { return c.Array(m.Data).Ints(m.Offset, m.Pitch()) }
