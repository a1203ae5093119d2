package oclrun_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestBufferRanges(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		for _, n := range []int{10, ocltest.Scale(5_000_001, 20_001)} {
			want := ramp[int32](n)
			b := upload(t, rt, want)
			check(t, b.WriteAt([]int32{-1, -2}, n-2))
			want[n-2], want[n-1] = -1, -2
			part := make([]int32, n-3)
			check(t, b.ReadAt(part, 3))
			wantEqual(t, part, want[3:])

			head, tail := must(b.Slice(0, n-1))(t), must(b.Slice(1, n))(t)
			check(t, tail.CopyFrom(head))
			copy(want[1:], want)
			check(t, must(tail.Slice(2, 5))(t).Fill(7))
			copy(want[3:], []int32{7, 7, 7})
			wantContents(t, b, want)

			check(t, b.Close())
			wantContents(t, must(oclrun.NewBuffer[int32](rt, n))(t), make([]int32, n)) // in the memory just given back
		}
	})
}

func TestBufferRefusals(t *testing.T) {
	rt := ocltest.Default(t)
	b := upload(t, rt, []float32{1, 2, 3})
	wantError(t, b.ReadAt(make([]float32, 2), 2), "[2:4]", "3 elements")
	wantError(t, b.WriteAt([]float32{9}, -1), "[-1:0]")
	wantError(t, b.WriteAt([]float32{9}, 1<<63-1), "not within")
	wantError(t, second(b.Slice(2, 1)), "[2:1]")
	wantError(t, b.CopyFrom(upload(t, rt, []float32{9})), "1 elements", "3")
	wantError(t, b.CopyFrom(nil), "nil")
	wantError(t, second(oclrun.NewBuffer[float32](rt, -1)), "negative")
	wantError(t, second(oclrun.NewBuffer[string](rt, 1)), "not plain data")
	wantError(t, second(oclrun.NewBuffer[struct{}](rt, 1)), "size zero")
	wantError(t, second(oclrun.UploadAs(rt, []int{1}, ocl.Float32)), "integers for floats")
	wantError(t, second(oclrun.UploadAs(rt, []int{1, 300}, ocl.Int8)), "element 1", "300")
	wantError(t, second(oclrun.UploadAs(rt, []int{1}, 0)), "ocl.Type")

	foreign := upload(t, ocltest.Open(t, oclrun.Config{}), []float32{1, 2, 3})
	wantError(t, b.CopyFrom(foreign), "another runtime")
	wantArgError(t, oclrun.Run(saxpy, 1, b, foreign, 1), "x", "another runtime")
	wantArgError(t, oclrun.Run(saxpy, 1, b, upload(t, rt, []float64{1}), 1), "x", "UploadAs(rt, data, ocl.Float32)")
	wantArgError(t, oclrun.Run(saxpy, 1, b, upload(t, rt, []int32{1}), 1), "x", "integers for floats")
	wantContents(t, b, []float32{1, 2, 3})

	part, other := must(b.Slice(0, 1))(t), must(b.Slice(1, 2))(t)
	check(t, part.Close())
	wantIs(t, second(part.Read()), oclrun.ErrClosed)
	wantContents(t, other, []float32{2})
	check(t, errors.Join(b.Close(), b.Close()))
	wantIs(t, second(other.Read()), oclrun.ErrClosed)
	err := oclrun.Run(saxpy, 1, b, nil, 1)
	wantArgError(t, err, "y", "closed")
	wantIs(t, err, oclrun.ErrClosed)
}

func TestBuffersAsArguments(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		const n = 1024
		run := func(name string, size int, args ...any) error {
			return oclrun.Run(must(rt.Kernel(directions, name))(t), size, args...)
		}
		was := ramp[float32](2 * n)
		a, b := upload(t, rt, was), upload(t, rt, was)
		check(t, run("both", n, ocl.In(a), ocl.Out(b)))
		wantContents(t, a, was)
		wantContents(t, b, append(fill(n, func(i int) float32 { return was[i] + 1 }), make([]float32, n)...))

		for _, start := range []int{0, 1, n / 2, n} { // at the device's alignment, and not
			check(t, a.WriteAt(was, 0))
			out, in := must(a.Slice(start, start+n))(t), must(a.Slice(0, n))(t)
			check(t, run("reverse", n, ocl.Out(out), in))
			want := slices.Clone(was)
			copy(want[start:], fill(n, func(i int) float32 { return was[n-1-i] }))
			wantContents(t, a, want)
		}
		same := []int32{0}
		check(t, run("same", 1, same, a, a))
		wantEqual(t, same, []int32{1})
		wantArgError(t, run("both", 1, a, must(a.Slice(3, 4))(t)), "b", "overlaps")
	})
}

// NVIDIA's driver crashes on releasing sub-buffers that overlap, and PoCL 7 on releasing any before their buffer.
func TestOverlappingSlicesAsInputs(t *testing.T) {
	const source = `kernel void k(global int *out, global const int *a, global const int *b) { *out = 1000 * a[1] + b[1]; }`
	rt, want := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging), ramp[int32](8<<10)
	k, b := must(rt.Kernel(source, ""))(t), upload(t, rt, want)
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for i := range ocltest.Scale(40, 6) {
				lo1, lo2, got := (g+i)%4<<10, i%3<<10, make([]int32, 1+i*97)
				s1, err1 := b.Slice(lo1, lo1+2+i*100)
				s2, err2 := b.Slice(lo2, lo2+2+g<<10)
				if err := errors.Join(err1, err2, b.ReadAt(got, 0), oclrun.Run(k, 1, got, s1, s2)); err != nil || got[0] != 1000*want[lo1+1]+want[lo2+1] {
					t.Error(got[0], err)
				}
			}
		})
	}
	wg.Wait()
}

func TestNumericBuffersChainOnTheDevice(t *testing.T) {
	const square = `kernel void square(global numeric *out, int n, global const numeric *x) { int i = get_global_id(0); out[i] = x[i] * x[i]; }`
	for precision, storage := range map[oclrun.Precision]ocl.Type{oclrun.Single: ocl.Float32, oclrun.Best: ocltest.Widest(ocl.Float64, ocl.Float32)} {
		rt := ocltest.Open(t, oclrun.Config{Precision: precision})
		k, b := must(rt.Kernel(square, ""))(t), must(oclrun.UploadAs(rt, []float64{1, 2, 3}, ocl.Numeric))(t)
		b = must(oclrun.CallBuffer[float64](k, 3, b))(t)
		restore := ocltest.Watch("clEnqueueReadBuffer", func(int) { t.Error("the chain came through the host") })
		b, err := oclrun.CallBuffer[float64](k, 3, b)
		restore()
		wantContents(t, must(b, err)(t), []float64{1, 16, 81})
		wantEqual(t, []any{b.Storage(), b.Len()}, []any{storage, 3})
	}
}

func TestStoredAsAnotherType(t *testing.T) {
	rt := ocltest.Default(t)
	narrow, wide := must(oclrun.UploadAs(rt, []int{1, 2}, ocl.Int16))(t), upload(t, rt, []int{3, 1 << 20})
	wantError(t, narrow.WriteAt([]int{5, 1 << 20}, 0), "element 1")
	wantError(t, narrow.CopyFrom(wide), "element 1")
	wantError(t, narrow.Fill(1<<20), "outside the range")
	check(t, wide.CopyFrom(narrow))
	wantContents(t, wide, []int{1, 2})

	grown, got := must(oclrun.UploadAs(rt, []int8{1, 100}, ocl.Int32))(t), []int8{9, 9}
	check(t, oclrun.Run(kernel(t, scalars, "double_int"), 2, grown))
	wantError(t, grown.ReadAt(got, 0), "200 on the device", "int8")
	wantEqual(t, got, []int8{9, 9})
}

func TestStructBuffers(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		const n = 100
		push, want := must(rt.Kernel(particles, "push"))(t), fill(n, particleAt)
		b := upload(t, rt, want)
		check(t, oclrun.Run(push, n-1, must(b.Slice(1, n))(t), 2))
		copy(want[1:], fill(n, pushed)[1:])
		check(t, must(b.Slice(3, 10))(t).Fill(particleAt(5)))
		copy(want[3:], slices.Repeat([]particle{particleAt(5)}, 7))
		check(t, b.WriteAt([]particle{particleAt(7)}, 50))
		want[50] = particleAt(7)
		wantContents(t, b, want)
		wantEqual(t, []int64{rt.Stats().LiveBytes}, []int64{48 * n})
	})
}

// Readers that want different layouts must not see each other's.
func TestBufferServesTwoLayoutsAtOnce(t *testing.T) {
	const source = `
kernel void padded(global float *out, global const float3 *v) { *out = v[1].x; }
kernel void flat(global float *out, global const float *v) { *out = v[3]; }
kernel void mixed(global const float3 *a, global const float *b) {}`
	b := upload(t, ocltest.Default(t), [][3]float32{{1, 2, 3}, {4, 5, 6}})
	var wg sync.WaitGroup
	for _, name := range []string{"padded", "flat", "padded", "flat"} {
		k := kernel(t, source, name)
		wg.Go(func() {
			for range 30 {
				var got float32
				if err := oclrun.Run(k, 1, &got, b); err != nil || got != 4 {
					t.Error(name, got, err)
				}
			}
		})
	}
	wg.Wait()
	wantArgError(t, oclrun.Run(kernel(t, source, "mixed"), 1, b, b), "b", "lays it out differently")
}

func TestBufferString(t *testing.T) {
	rt := ocltest.Default(t)
	closed := upload(t, rt, []bool{true})
	check(t, closed.Close())
	wantEqual(t, []string{
		fmt.Sprint(upload(t, rt, []int32{1, 2})),
		fmt.Sprint(must(oclrun.UploadAs(rt, ramp[float64](100), ocl.Float32))(t)),
		fmt.Sprint(upload(t, rt, []particle{})),
		fmt.Sprint(closed),
	}, []string{
		"Buffer[int32] of 2: [1 2]",
		"Buffer[float64] of 100, stored as float32: [1 2 3 4 5 6 7 8 ...]",
		"Buffer[oclrun_test.particle] of 0: []",
		"Buffer[bool] of 1: the Buffer is closed",
	})
}

func TestWithHandles(t *testing.T) {
	rt := ocltest.Default(t)
	from, to := upload(t, rt, []int32{1, 2}), upload(t, rt, []int32{0, 0, 0})
	check(t, rt.WithHandles(func(h oclrun.Handles) error {
		src, dst := h.Buffers[0], h.Buffers[1]
		return (*engine.Runtime)(rt).Hardware().Invoke("clEnqueueCopyBuffer",
			h.Queue, src.Mem, dst.Mem, uintptr(src.Offset), uintptr(dst.Offset), uintptr(src.Size), 0, 0, 0)
	}, from, must(to.Slice(1, 3))(t)))
	wantContents(t, to, []int32{0, 1, 2})
	wantIs(t, rt.WithHandles(func(oclrun.Handles) error { return errors.ErrUnsupported }), errors.ErrUnsupported)
}

func TestPinned(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		n := ocltest.Scale(1<<18, 17_000)
		pinned := must(oclrun.NewPinned[float32](rt, 2*n))(t)
		y, x := pinned.Slice()[:n], pinned.Slice()[n:]
		copy(x, ramp[float32](n))
		check(t, oclrun.Run(must(rt.Kernel(saxpy, ""))(t), n, y, x, 1))
		check(t, upload(t, rt, y).ReadAt(x[1:], 0))
		check(t, rt.Close())
		wantEqual(t, y, ramp[float32](n)) // the memory outlives the runtime
		wantEqual(t, x[1:], y[:n-1])
		check(t, errors.Join(pinned.Close(), pinned.Close()))
		wantEqual(t, pinned.Slice(), nil)
	})
}

func TestKernelThatOnlyReadsABufferLeavesItsValues(t *testing.T) {
	const source = `typedef struct { float x; int n; } Item;
		kernel void first(global float *out, global const Item *in, global const int *unused) { *out = in->x; }
		kernel void twice(global Item *items, global const int *unused) { items->x *= 2; }`
	type item struct {
		X float64
		N int64
	}
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		first, twice := must(rt.Kernel(source, "first"))(t), must(rt.Kernel(source, "twice"))(t)
		b, out, tooLarge := upload(t, rt, []item{{0.1, 1}}), []float32{0}, []int{1 << 40}
		none := upload(t, rt, []int32{0})
		wantArgError(t, oclrun.Run(first, 1, out, b, tooLarge), "unused")
		wantArgError(t, oclrun.Run(twice, 1, b, tooLarge), "unused")
		check(t, oclrun.Run(first, 1, out, b, none))
		wantContents(t, b, []item{{0.1, 1}})

		sent := rt.Stats().BytesSent
		check(t, oclrun.Run(first, 1, upload(t, rt, out), b, none))
		wantEqual(t, []int64{rt.Stats().BytesSent - sent}, []int64{4}) // the converted copy is kept

		check(t, b.WriteAt([]item{{0.3, 1 << 40}}, 0)) // which the kernel's int could not hold
		wantArgError(t, oclrun.Run(first, 1, out, b, nil), "in", "outside the range")
		check(t, b.Fill(item{0.7, 2}))
		check(t, oclrun.Run(first, 1, out, b, none))
		wantEqual(t, out, []float32{0.7})
		check(t, oclrun.Run(twice, 1, b, none))
		wantContents(t, b, []item{{float64(float32(1.4)), 2}})
	})
}
