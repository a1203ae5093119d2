// Package compute is what num's families of kernels share: checked operands, and the operation that launches kernels on them.
// Each family is a package below it, and num checks the caller's values and hands them over.
package compute

import (
	_ "embed"
	"slices"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// LastOf returns the last element of scratch memory that holds places.
func (p *Pipeline) LastOf(places Array) int {
	var narrow [1]uint32
	var wide [1]uint64
	view := pack.Slice(wide[:])
	if places.Kind == spec.Uint32 {
		view = pack.Slice(narrow[:])
	}
	if p.Err == nil {
		p.Err = p.Op.Read(view, places.Slice(places.N-1, places.N).Data)
	}
	return int(narrow[0]) + int(wide[0])
}

// GroupScanCL has the running sum of a work-group, for other kernels.
//
//go:embed groupscan.cl
var GroupScanCL string

// A Scheme says which kernels a device gets for running sums, sorts and histograms.
type Scheme struct {
	Tiled    bool // work-groups share tiles in local memory; otherwise each work-item takes a long run alone
	PTX      bool // NVIDIA's warp instructions are there
	Lookback bool // a work-group may wait for one that has begun
	wide     bool // places take 64 bits however few the elements are
}

// Scheme returns the device's.
func (d Device) Scheme() Scheme {
	tiled := d.TakesTiles() && d.LocalMemory >= 32<<10
	lookback := tiled && d.Traits.Has(trait.ForwardProgress) && slices.Contains(d.Extensions, "cl_khr_int64_base_atomics")
	return Scheme{tiled, tiled && d.Traits.Has(trait.PTX), lookback, d.Traits.Has(trait.WideIndices)}
}

// TileBytes is the most that a tile holds. With the rest of a kernel's local memory, it must fit in NVIDIA's 48 KiB, or in
// the 32 KiB that any other device has.
func (s Scheme) TileBytes() int {
	if s.PTX {
		return 32 << 10
	}
	return 16 << 10
}

// PlaceKind returns a type that holds any place among n elements, with room to spare for a tile's padding.
func (s Scheme) PlaceKind(n int) spec.Kind {
	if s.wide || uint64(n) > 1<<31 {
		return spec.Uint64
	}
	return spec.Uint32
}

// Groups returns the range for n tiles or runs.
func (s Scheme) Groups(n int) ocl.Range {
	if s.Tiled {
		return ocl.Dim(n * LargestGroup).Group(LargestGroup)
	}
	return ocl.Dim(n).Group(1)
}

// A Pipeline is an admitted operation of several kernels. After the first failure, its methods do nothing.
type Pipeline struct {
	Scheme
	Op  Op
	Err error
}

// NewPipeline admits the operation, which works on n elements. It takes so many bytes of scratch memory, besides its tables
// and a copy of each operand.
func (op Op) NewPipeline(n, scratch int) *Pipeline {
	const tableBytes = 2 // for each element; a sort's table is the largest
	return &Pipeline{op.Scheme(), op, op.AdmitWhole(scratch + tableBytes*n)}
}

// NewArray is [Op.NewArray].
func (p *Pipeline) NewArray(kind spec.Kind, n int) Array {
	return p.NewLike(Array{Shape: Shape{N: n}, Kind: kind})
}

// NewLike returns scratch memory that Deliver can copy to a. After a failure it has a length and a kind, but no memory.
func (p *Pipeline) NewLike(a Array) (like Array) {
	if p.Err == nil {
		like, p.Err = p.Op.NewLike(a)
	}
	like.N, like.Kind = a.N, a.Kind
	return like
}

// Reaches reports whether kernels can work on a where it is, with no copy for each launch.
func (d Device) Reaches(a Array) bool {
	host, unit := a.Data.Host, d.SharingUnit()
	return a.OnDevice() || host.RowBytes() == 0 && d.Traits.Has(trait.SharedMemory) && host.Aligned(unit) && host.Size()%unit == 0
}

// Resident returns a, or a copy on the device if the kernels cannot reach it.
func (p *Pipeline) Resident(a Array) Array {
	if p.Op.Reaches(a) {
		return a
	}
	c := p.NewLike(a)
	if p.Err == nil {
		p.Err = p.Op.Initialize(c.Data, a.Data.Host)
	}
	return c
}

// Deliver copies src, which is dst itself or from NewLike, to dst.
func (p *Pipeline) Deliver(dst, src Array) {
	switch {
	case p.Err != nil || dst.Same(src):
	case dst.OnDevice():
		p.Err = p.Op.Copy(dst.Data, src.Data)
	default:
		p.Err = p.Op.Read(dst.Data.Host, src.Data)
	}
}

// Launch runs a kernel, to which args gives its arguments.
func (p *Pipeline) Launch(k *engine.Kernel, size ocl.Range, args func(Call) Call) {
	if p.Err == nil {
		p.Err = args(p.Op.Begin(k)).Launch(size)
	}
}
