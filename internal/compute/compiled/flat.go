package compiled

// This file stores and reduces sources.

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

const (
	// maxShifted is the most variables that leave a kernel room for where each begins among its arguments.
	maxShifted = 48
	// leastList is the length whose plan serves all shorter lists.
	leastList = 4096
	// streamingMemory is all that a plan counts on if host arrays must be sent, so that it runs while little is free.
	streamingMemory = 1 << 30
)

var executions = sync.Pool{New: func() any { return new(Execution) }}

type flatKey struct {
	script.Flat
	device script.Device
}

func (k flatKey) compile() (*script.Plan, error) { return k.Compile(k.device) }

func deviceFor(op compute.Op, src *compute.Source) script.Device {
	d := DeviceOf(op)
	if src.HostBytes() > 0 && !op.Traits.Has(trait.SharedMemory) {
		d.Memory = min(d.Memory, streamingMemory)
	}
	return d
}

// begin returns an execution that has the plan for a source of so many rows. Its caller binds it, and frees it.
func begin(op compute.Op, f script.Flat, src *compute.Source, rows int) (x *Execution, err error) {
	variables := len(src.Vars)
	if f.Factors[0] = src.Formula; src.Times != nil {
		f.Factors[1], variables = src.Times.Formula, variables+len(src.Times.Vars)
	}
	if f.Rows, f.Shifted = cmp.Or(f.Rows, script.RowsFor(rows)), variables <= maxShifted; f.Cols < 0 {
		f.Rows = max(f.Rows, leastList)
	}
	x = executions.Get().(*Execution)
	x.Op, x.late = op, slices.Grow(x.late[:0], script.LateStarts)[:script.LateStarts]
	x.late[script.LateRows] = rows
	x.Plan, err = engine.Memo(op.Operation, flatKey{f, deviceFor(op, src)}, flatKey.compile)
	return x, err
}

func (x *Execution) free() {
	x.Reset()
	executions.Put(x)
}

// bind gives a script.Flat its variables. With shifts, the parts of Buffers among the source's are read where they are. The engine
// would copy those that are not aligned.
func (x *Execution) bind(dst compute.Array, src *compute.Source, shifts bool) {
	x.Memories, x.Numbers, x.late = x.Memories[:0], x.Numbers[:0], x.late[:script.LateStarts]
	x.late[script.LateBase] = src.Base()
	x.add(Memory{Array: dst, Name: "dst", Written: true}, nil)
	for ; src != nil; src = src.Times {
		for i := range src.Vars {
			v := &src.Vars[i]
			x.add(Memory{Array: v.Array, Name: v.Name}, v.Number)
		}
	}
	for i := 1; i < len(x.Memories) && shifts; i++ {
		x.shift(i)
	}
}

func (x *Execution) add(m Memory, number any) {
	for i := 0; i < len(x.Memories) && number == nil && !m.OnDevice(); i++ {
		if other := &x.Memories[i]; other.Data.Elem != nil && m.Overlaps(other.Array) && !m.Same(other.Array) {
			m.overlaps, other.overlaps = true, true
		}
	}
	x.Memories, x.Numbers, x.late = append(x.Memories, m), append(x.Numbers, number), append(x.late, 0)
}

// shift passes all of a Buffer for a variable that is a part of it, if the kernels take where each begins.
func (x *Execution) shift(variable int) {
	if m := &x.Memories[variable]; m.OnDevice() && !m.Data.Whole() && len(x.Memories) <= 1+maxShifted {
		x.late[script.LateStarts+variable] = m.Data.Start
		m.Data.Start, m.Data.Len, m.kept = 0, m.Data.Storage.Len(), m.Written
	}
}

// Assign stores src in dst, which has its length. The operation must have been admitted for its SplitCopies.
func Assign(op compute.Op, dst compute.Array, src compute.Source) error {
	if src = src.As(dst.Kind); src.N == 0 {
		return nil
	}
	x, err := begin(op, script.Flat{Cols: -1, Result: dst.Kind}, &src, src.N)
	defer x.free()
	if err != nil {
		return err
	}
	// The engine has a kernel write to a copy of an output that overlaps an input, unless the two are the same.
	shifts := dst.HostBytes()+src.HostBytes() == 0 && !src.Reads(func(a compute.Array) bool { return a.Overlaps(dst) && !a.Same(dst) })
	if x.bind(dst, &src, shifts); shifts {
		x.shift(0)
	}
	for i, to := 1, &x.Memories[0]; i < len(x.Memories); i++ {
		if m := &x.Memories[i]; m.Data.Elem != nil && m.Same(to.Array) {
			m.kept, to.kept = true, true
		}
	}
	if err := x.Build(); err != nil {
		return err
	}
	return x.Run()
}

// Transpose admits the operation, and stores in dst the transpose of src, which has so many rows and dst's kind.
func Transpose(op compute.Op, dst compute.Array, src compute.Source, rows int) error {
	x, err := begin(op, script.Flat{Rows: rows, Cols: src.N / rows, Columns: true, Result: dst.Kind}, &src, rows)
	defer x.free()
	if err != nil {
		return err
	}
	x.bind(dst, &src, src.HostBytes() == 0)
	if x.whole, err = true, x.Build(); err == nil {
		err = op.AdmitWhole(0)
	}
	if err != nil {
		return err
	}
	return x.Run()
}

// A Reduction makes a number of each of a source's lines.
type Reduction struct {
	How      script.Reduction
	Operator string // of script.Custom, and its identity
	Identity any
	// Lines of Length elements are the source's rows, or its columns. One line is all of it.
	Lines, Length int
	Columns       bool
}

// prepare is begin for results of a kind. It builds the kernels if there is a line.
func (r *Reduction) prepare(op compute.Op, src *compute.Source, result spec.Kind, inParts bool) (*Execution, error) {
	f, rows := script.Flat{Cols: r.Length, Reduction: r.How, Operator: r.Operator, Result: result, InParts: inParts}, r.Lines
	if r.Lines == 1 {
		f.Cols, rows = -1, r.Length
	} else if r.Columns {
		f.Cols, f.Columns, rows = r.Lines, true, r.Length
	}
	x, err := begin(op, f, src, rows)
	if err == nil && r.Lines > 0 {
		err = x.Build()
	}
	return x, err
}

// admit binds a reduction, and admits its operation.
func (r *Reduction) admit(x *Execution, dst compute.Array, src *compute.Source, more int) error {
	r.give(x, dst, src)
	scratch, _ := x.Bytes()
	return x.Op.Admit(scratch + more + x.Op.Copies(math.MaxInt))
}

// give binds an execution to the operands, and to the identity.
func (r *Reduction) give(x *Execution, dst compute.Array, src *compute.Source) {
	if x.bind(dst, src, src.HostBytes() == 0); r.How == script.Custom {
		x.add(Memory{}, r.Identity)
	}
}

// Store admits the operation, and stores each line's result in dst.
func (r Reduction) Store(op compute.Op, dst compute.Array, src compute.Source) error {
	together := 1 // the fewest rows in a piece, whose results must begin on a Buffer's alignment
	if dst.OnDevice() {
		together = max(op.BaseAlign/compute.SizeOf(dst.Kind), 1)
	}
	if !r.Columns && r.Lines > 1 && src.HostBytes()*r.Length*min(together, r.Lines) > deviceFor(op, &src).PieceBytes() {
		return r.storeEach(op, dst, src)
	}
	x, err := r.prepare(op, &src, dst.Kind, false)
	defer x.free()
	if err != nil || r.Lines == 0 {
		return err
	}
	if err := r.admit(x, dst, &src, 0); err != nil {
		return err
	}
	return x.Run()
}

// storeEach is Store for rows that are too long to go to the device together. dst may overlap them, so it is written last.
func (r Reduction) storeEach(op compute.Op, dst compute.Array, src compute.Source) error {
	r.Lines = 1
	row := src.Slice(0, r.Length)
	x, err := r.prepare(op, &row, dst.Kind, false)
	defer x.free()
	if err != nil {
		return err
	}
	p := compute.Pipeline{Op: op, Err: r.admit(x, dst, &row, 8*dst.N)}
	results, mark := p.NewLike(dst), op.Mark()
	for i := 0; i < dst.N && p.Err == nil; i++ {
		row = src.Slice(i*r.Length, (i+1)*r.Length)
		r.give(x, results.Slice(i, i+1), &row)
		p.Err = cmp.Or(x.Run(), op.Free(mark))
	}
	p.Deliver(dst, results)
	return p.Err
}

// SumInParts admits the operation, and sums floats in a kind that is at least as wide. It leaves the last parts to its caller,
// who adds them in less time than a second launch takes.
func SumInParts[T any](op compute.Op, src compute.Source, kind spec.Kind) ([]T, error) {
	r := Reduction{How: script.Sum, Lines: 1, Length: src.N}
	x, err := r.prepare(op, &src, kind, true)
	defer x.free()
	if err != nil {
		return nil, err
	}
	parts := make([]T, x.Plan.Results.With(x.late))
	if err := r.admit(x, compute.ArrayOf(parts), &src, 8*len(parts)); err != nil {
		return nil, err
	}
	return parts, x.Run()
}
