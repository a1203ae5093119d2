package bench

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestRatesAndTheShareOfThePeak(t *testing.T) {
	c, _ := saxpy(t)
	c.Bytes, c.Flops = 12*items, 2*items
	r := ocltest.Must(Measure(t.Context(), c))(t)
	seconds := r.Kernel.Median.Seconds()
	gbps, gflops := c.Bytes/seconds/1e9, c.Flops/seconds/1e9
	ocltest.Check(t, Near([]float64{r.GBps(), r.GFLOPS()}, []float64{gbps, gflops}, 1e-9))
	ocltest.Check(t, Near([]float64{r.PeakShare()}, []float64{max(gbps/r.Peak.GBps, gflops/r.Peak.GFLOPS)}, 1e-9))

	// The kernel is in float, so its peak is the one for single precision, whatever the runtime's is.
	peak := ocltest.Must(MeasurePeak(t.Context(), ocltest.Open(t, oclrun.Config{Precision: oclrun.Single})))(t)
	if r.Peak != peak || peak.GBps <= 0 || peak.GFLOPS <= 0 {
		t.Errorf("the result has the peak %+v, and the device %+v", r.Peak, peak)
	}
}

func TestMeasurePeakRefuses(t *testing.T) {
	_, err := MeasurePeak(t.Context(), nil)
	ocltest.WantError(t, err, "Runtime is nil")

	peaksTurn <- struct{}{} // as while another goroutine measures
	defer func() { <-peaksTurn }()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := MeasurePeak(ctx, ocltest.Default(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// The kernels are built as for a GPU, whatever the device, and must do all the work that they are credited with.
func TestPeakKernelsDoTheWorkThatIsCounted(t *testing.T) {
	const rounds = 3
	s := shapeFor(ocl.Device{Type: ocl.GPU, MaxGroupSize: 4, ComputeUnits: 1}, oclrun.Double)
	k := ocltest.Must(buildPeakKernels(ocltest.Default(t), s.lanes))(t)
	for i, kernel := range []*oclrun.Kernel{k.narrow, k.wide} {
		out, want := make([]float64, s.group*s.lanes<<i), 0.0
		ocltest.Check(t, oclrun.Run(kernel, ocl.Dim(s.group).Group(s.group), out, 1.01, 1, rounds))
		for chain := range peakChains {
			x := float64(chain)
			for range rounds * peakSteps {
				x = x*1.01 + 1
			}
			want += x / peakChains
		}
		ocltest.Check(t, Near(out, slices.Repeat([]float64{want}, len(out)), 1e-5))
	}
	from, to := []uint32{1, 2, 3, 4}, make([]uint32, 4)
	ocltest.Check(t, errors.Join(oclrun.Run(k.copy, 1, to, from), oclrun.Run(k.update, 1, to)))
	ocltest.WantEqual(t, to, []uint32{2, 3, 4, 5})
}
