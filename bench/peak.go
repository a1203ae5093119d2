package bench

import (
	"cmp"
	"context"
	_ "embed" // for the kernels
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/ocl"
)

// A Peak is the most that plain OpenCL C was measured to get out of a device. A GPU's matrix units can do more.
type Peak struct {
	GBps   float64 `json:"gbps"`   // read plus written, on data too large for the cache
	GFLOPS float64 `json:"gflops"` // a multiply-add counts as two
}

//go:embed peak.cl
var peakSource string

type peakKey struct {
	device    string
	precision oclrun.Precision
}

var (
	peaksTurn = make(chan struct{}, 1) // a lock that a context can give up waiting for
	peaks     = map[peakKey]Peak{}
)

// MeasurePeak returns the peak of a runtime's device, at the runtime's precision. It is measured once in a process.
func MeasurePeak(ctx context.Context, rt *oclrun.Runtime) (Peak, error) {
	if err := (*engine.Runtime)(rt).Check(); err != nil {
		return Peak{}, named("", err)
	}
	peak, err := peakOf(ctx, rt.Device(), rt.Precision())
	return peak, named("", err)
}

func peakOf(ctx context.Context, device ocl.Device, precision oclrun.Precision) (peak Peak, err error) {
	select {
	case peaksTurn <- struct{}{}:
		defer func() { <-peaksTurn }()
	case <-ctx.Done():
		return peak, ctx.Err()
	}
	key := peakKey{device.ID, precision}
	if known, ok := peaks[key]; ok {
		return known, nil
	}
	// The bandwidth is the same at either precision, and two figures for it would only puzzle.
	peak.GBps = cmp.Or(peaks[peakKey{device.ID, oclrun.Single}].GBps, peaks[peakKey{device.ID, oclrun.Double}].GBps)
	if err := peak.fill(ctx, device, precision, shapeFor(device, precision)); err != nil {
		return Peak{}, fmt.Errorf("measuring the device's peak: %w", err)
	}
	peaks[key] = peak
	return peak, nil
}

// A shape is how the arithmetic is laid out: a CPU needs vectors to fill its lanes, and a GPU many work-items.
type shape struct {
	lanes         int // of the narrower vectors
	group, groups int
}

const peakChains, peakSteps = 12, 8

func shapeFor(d ocl.Device, precision oclrun.Precision) shape {
	switch {
	case d.Type != ocl.CPU:
		return shape{lanes: 1, group: min(256, d.MaxGroupSize), groups: 16 * d.ComputeUnits}
	case precision == oclrun.Double:
		return shape{lanes: 4, group: 1, groups: 64 * d.ComputeUnits}
	}
	return shape{lanes: 8, group: 1, groups: 64 * d.ComputeUnits}
}

// fill measures on a runtime of its own, which leaves the caller's pool and memory limit alone.
func (p *Peak) fill(ctx context.Context, device ocl.Device, precision oclrun.Precision, s shape) (err error) {
	rt, err := oclrun.Open(oclrun.Config{Device: device.ID, Precision: precision})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rt.Close()) }()
	k, err := buildPeakKernels(rt, s.lanes)
	if err == nil && p.GBps == 0 {
		p.GBps, err = bandwidth(ctx, k.copy, k.update)
	}
	if err != nil {
		return err
	}
	narrow, err := arithmetic(ctx, k.narrow, s)
	if err != nil {
		return err
	}
	s.lanes *= 2
	wide, err := arithmetic(ctx, k.wide, s)
	p.GFLOPS = max(narrow, wide)
	return err
}

type peakKernels struct{ copy, narrow, update, wide *oclrun.Kernel }

func buildPeakKernels(rt *oclrun.Runtime, lanes int) (peakKernels, error) {
	program, err := rt.Compile(peakSource, oclrun.BuildOptions{Defines: map[string]any{
		"NARROW": "numeric" + unlessZero(lanes-1, strconv.Itoa(lanes)), "WIDE": "numeric" + strconv.Itoa(2*lanes),
		"CHAINS": peakChains, "STEPS": peakSteps,
	}})
	if err != nil {
		return peakKernels{}, err
	}
	k := program.Kernels() // in the order of their names
	return peakKernels{k[0], k[1], k[2], k[3]}, nil
}

// bandwidth returns the better rate of a copy and an update, on memory that no cache holds.
func bandwidth(ctx context.Context, copying, updating *oclrun.Kernel) (float64, error) {
	rt := copying.Runtime()
	device := rt.Device()
	n := beyondCache(device) / 16
	all, err := oclrun.NewBuffer[[4]uint32](rt, n)
	if err != nil {
		return 0, err
	}
	from, err := all.Slice(0, n/2)
	to, err2 := all.Slice(n/2, n)
	if err = errors.Join(err, err2); err != nil {
		return 0, err
	}
	updated, err := fastest(ctx, updating, ocl.Dim(n), all)
	if err != nil {
		return 0, err
	}
	copied, err := fastest(ctx, copying, ocl.Dim(n/2), to, from)
	return max(ratio(float64(32*n), float64(updated)), ratio(float64(16*n), float64(copied))), err
}

// arithmetic lengthens the kernel's loop until a launch is long enough for its fixed cost not to count.
func arithmetic(ctx context.Context, k *oclrun.Kernel, s shape) (float64, error) {
	const enough = 4 * time.Millisecond
	items := s.group * s.groups
	out, err := oclrun.UploadAs(k.Runtime(), make([]float64, items*s.lanes), ocl.Numeric)
	if err != nil {
		return 0, err
	}
	size := ocl.Dim(items).Group(s.group)
	for rounds := 1; ; rounds *= 4 {
		phases, err := (*engine.Kernel)(k).Time(size, []any{out, 0.5, 1, rounds})
		if err != nil {
			return 0, err
		}
		if phases.Kernel < enough && rounds < 1<<20 {
			continue
		}
		least, err := fastest(ctx, k, size, out, 0.5, 1, rounds)
		if err != nil || least >= enough/2 || rounds >= 1<<20 { // or the first time was a hiccup
			return ratio(float64(2*peakChains*peakSteps*s.lanes*items)*float64(rounds), float64(least)), err
		}
	}
}

// fastest returns the least time of several launches: a ceiling is what the device does when nothing disturbs it.
func fastest(ctx context.Context, k *oclrun.Kernel, size ocl.Range, args ...any) (least time.Duration, err error) {
	for n, spent := 0, time.Duration(0); n < 2 || n < 50 && spent < 80*time.Millisecond; n++ {
		phases, err := (*engine.Kernel)(k).Time(size, args)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		least, spent = min(cmp.Or(least, phases.Kernel), phases.Kernel), spent+phases.Kernel
	}
	return least, nil
}
