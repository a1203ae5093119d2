package doctor

import (
	"context"
	"errors"
	"image"
	"runtime"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// These checks take data along each path to the device and back.

// saxpy adds a*x to the first n elements of y.
func saxpy(rt *oclrun.Runtime, n int, y, x any, a float32) error {
	k, err := rt.Kernel(saxpyCL, "")
	if err != nil {
		return err
	}
	return oclrun.Run(k, n, y, x, a)
}

const saxpyCL = `kernel void saxpy(global float *y, global const float *x, float a) {
	y[get_global_id(0)] += a * x[get_global_id(0)];
}`

func slicesOf[T float32 | float64](rt *oclrun.Runtime, n int) error {
	return onSlices(rt, make([]T, n), grid.Tabulate(n, scattered[T]))
}

// onSlices takes zeros in y, and scattered numbers in x.
func onSlices[T float32 | float64](rt *oclrun.Runtime, y, x []T) error {
	var t trial
	equal(&t, "whole slices", saxpy(rt, len(y), y, x, 2), y, func(i int) T { return 2 * x[i] })
	equal(&t, "slices from element 1", saxpy(rt, len(y)-1, y[1:], ocl.In(x[1:]), 3), y[1:], func(i int) T { return 5 * x[i+1] })
	return t.err
}

func pinned(rt *oclrun.Runtime) error {
	const n = 1 << 18
	p, err := oclrun.NewPinned[float32](rt, n)
	if err != nil {
		return err
	}
	return errors.Join(onSlices(rt, p.Slice(), grid.Tabulate(n, scattered[float32])), p.Close())
}

// sharing fills the least aligned memory that a call would share, and looks at it without asking for it back.
func sharing(rt *oclrun.Runtime) error {
	device := (*engine.Runtime)(rt).Hardware()
	if !device.Traits.Has(trait.SharedMemory) {
		return remark{Skipped, "the device has memory of its own"}
	}
	unit := max(device.SharingUnit(), 4)
	p, err := oclrun.NewPinned[byte](rt, 1<<16)
	if err != nil {
		return err
	}
	defer p.Close()
	host := p.Slice()[unit:][:unit*101]
	if err := fillInPlace(device, host); err != nil || !slices.Contains(host, 0) {
		return err
	}
	return remark{Noted, "the driver copies slices that oclrun expects it to share, which costs time"}
}

// fillInPlace sets the bytes of a buffer over host to 1.
func fillInPlace(device *cl.Device, host []byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&host[0])
	context, err := cl.NewContext(device)
	if err != nil {
		return err
	}
	defer context.Release()
	queue, err := context.NewQueue(false)
	if err != nil {
		return err
	}
	defer queue.Release()
	mem, err := context.Share(cl.ReadWrite, host)
	if err != nil {
		return err
	}
	defer mem.Release()
	return errors.Join(queue.Fill(mem, 0, len(host), []byte{1}), queue.Finish())
}

// withBuffer calls use with a Buffer of data, and returns the first failure of the trial.
func withBuffer[T any](rt *oclrun.Runtime, data []T, use func(*trial, *oclrun.Buffer[T])) error {
	var t trial
	if b, err := oclrun.Upload(rt, data); t.ok("Upload", err) {
		use(&t, b)
		t.ok("Close", b.Close())
	}
	return t.err
}

// holds is equal for a step that has changed a Buffer.
func holds[T comparable](t *trial, step string, err error, b *oclrun.Buffer[T], want func(i int) T) {
	if t.ok(step, err) {
		got, err := b.Read()
		equal(t, step, err, got, want)
	}
}

func buffers(rt *oclrun.Runtime) error {
	const half = 1 << 12
	x := grid.Tabulate(2*half, scattered[float32])
	return withBuffer(rt, x, func(t *trial, b *oclrun.Buffer[float32]) {
		holds(t, "Read", nil, b, scattered[float32])
		low, lowErr := b.Slice(1, half)
		high, highErr := b.Slice(half, 2*half-1)
		if t.ok("Slice", errors.Join(lowErr, highErr)) {
			holds(t, "a kernel on two slices", saxpy(rt, half-1, high, low, 2), high, func(i int) float32 { return x[half+i] + 2*x[1+i] })
			holds(t, "CopyFrom", high.CopyFrom(low), high, func(i int) float32 { return x[1+i] })
		}
	})
}

func jobs(rt *oclrun.Runtime) error {
	const n, count = 1024, 20
	k, err := rt.Kernel(saxpyCL, "")
	if err != nil {
		return err
	}
	x := grid.Tabulate(n, scattered[float32])
	return withBuffer(rt, x, func(t *trial, b *oclrun.Buffer[float32]) {
		var started []*oclrun.Job
		for range count {
			if job, err := oclrun.Start(k, n, b, x, 1); t.ok("Start", err) {
				started = append(started, job)
			}
		}
		for _, job := range started {
			t.ok("Wait", job.Wait(context.Background()))
		}
		holds(t, "jobs on one Buffer", nil, b, func(i int) float32 { return (count + 1) * x[i] })
	})
}

func fills(rt *oclrun.Runtime) error {
	const n = 1 << 16 // too many for a bundle, which the host clears
	x := grid.Tabulate(n, scattered[float32])
	return withBuffer(rt, x, func(t *trial, b *oclrun.Buffer[float32]) {
		holds(t, "Fill", b.Fill(7), b, func(int) float32 { return 7 })
		holds(t, "ocl.Out of a Buffer", saxpy(rt, n, ocl.Out(b), x, 1), b, scattered[float32])
		y := slices.Clone(x)
		equal(t, "ocl.Out of a slice", saxpy(rt, n, ocl.Out(y), x, 1), y, scattered[float32])
		t.ok("Close", b.Close()) // so that the next one takes its memory
		if fresh, err := oclrun.NewBuffer[float32](rt, n); t.ok("NewBuffer", err) {
			holds(t, "NewBuffer", nil, fresh, func(int) float32 { return 0 })
			t.ok("Close", fresh.Close())
		}
	})
}

func images(rt *oclrun.Runtime) error {
	if !rt.Device().Images {
		return remark{Skipped, "the device has no images"}
	}
	k, err := rt.Kernel(`kernel void swap(write_only image2d_t to, read_only image2d_t from, sampler_t s) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(to, at, read_imagef(from, s, at).wzyx);
	}`, "")
	if err != nil {
		return err
	}
	const width, height = 24, 8
	to, from := image.NewRGBA(image.Rect(0, 0, width, height)), image.NewRGBA(image.Rect(0, 0, width, height))
	from.Pix = grid.Tabulate(len(from.Pix), func(i int) byte { return byte(i * 7) })
	var t trial
	equal(&t, "pixels", oclrun.Run(k, ocl.Dim(width, height), to, from, ocl.Sampler{}), to.Pix, func(i int) byte { return from.Pix[i^3] })
	return t.err
}
