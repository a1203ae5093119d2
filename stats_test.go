package oclrun_test

import (
	"image"
	"log/slog"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/ocl"
)

func TestStatsCountCallsAndBytes(t *testing.T) {
	const n = 20_000 // too many for a bundle
	for name, pose := range ocltest.Paths {
		rt := ocltest.OpenAs(t, oclrun.Config{}, pose)
		k, b := must(rt.Kernel(saxpy, ""))(t), upload(t, rt, ramp[float32](10))
		check(t, oclrun.Run(k, 1, make([]float32, n), make([]float32, 100), 1))
		check(t, must(oclrun.Start(k, 1, ocl.Out(make([]float32, 50)), b, 1))(t).Wait(t.Context()))
		wantArgError(t, oclrun.Run(k, 1, b, "text", 1), "x")
		check(t, num.CumSum(rt, b, b))
		check(t, b.ReadAt(make([]float32, 3), 0))
		sent, received := int64(10), int64(3)
		if name != "sharing" {
			sent, received = sent+n+100, received+n+50
		}
		if ocltest.Has(t, trait.RefusesNull) { // what the running sum sends in place of NULL
			sent += 2
		}
		s := rt.Stats()
		wantEqual(t, []int64{s.Calls, s.Failures, s.Running, s.Waiting, s.BytesSent, s.BytesReceived}, []int64{4, 1, 0, 0, 4 * sent, 4 * received})
	}
}

func TestLogger(t *testing.T) {
	var log strings.Builder
	level := new(slog.LevelVar)
	rt := ocltest.OpenAs(t, oclrun.Config{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: level}))}, ocltest.Staging)
	check(t, oclrun.Run(must(rt.Kernel(step, ""))(t), 1, []uint32{0}, []uint32{0}, 1))
	ocltest.WantText(t, log.String(), "")

	level.Set(slog.LevelDebug)
	k := must(rt.Kernel(saxpy, ""))(t)
	check(t, oclrun.Run(k, ocl.Dim(8).Group(4), make([]float32, 8), make([]float32, 20_000), 1))
	wantArgError(t, oclrun.Run(k, 8, nil), "x")
	num.BLAS(rt).Dgemm('N', 'N', 1, 1, 1, 1, []float64{2}, 1, []float64{3}, 1, 0, []float64{0}, 1)
	lines := strings.Split(log.String(), "\n")
	for i, want := range []string{
		`level=DEBUG msg="oclrun: build" source=source kernels=saxpy time=`,
		`msg="oclrun: call" kernel=saxpy range=Dim(8).Group(4) group=4 paths=bundled,staged,- sent=80032 received=32 time=`,
		`msg="oclrun: call" kernel=saxpy range=Dim(8) error="oclrun: kernel saxpy: parameter 1`,
		`msg="oclrun: fallback" routine=Dgemm m=1 n=1 k=1 reason="it is too little work`,
	} {
		if len(lines) != 5 || !strings.Contains(lines[i], want) {
			t.Fatalf("line %d lacks %s:\n%s", i, want, &log)
		}
	}
}

func TestImagesMakeRoomAndAreCounted(t *testing.T) {
	const source = `kernel void k(global float *out, read_only image2d_t m) { *out = read_imagef(m, (int2)(0, 0)).x; }`
	rt := ocltest.Open(t, oclrun.Config{})
	k, out, m := must(rt.Kernel(source, ""))(t), upload(t, rt, []float32{0}), image.NewRGBA(image.Rect(0, 0, 10, 10))
	m.Pix[0] = 255
	for _, allocates := range []string{"clCreateImage", "clEnqueueWriteImage"} {
		check(t, must(oclrun.NewBuffer[byte](rt, 1000))(t).Close())
		var live int64
		restore := ocltest.Faults.FailCalls(func(call string) cl.Status {
			if call == allocates && rt.Stats().PooledBytes > 0 {
				return cl.MemObjectAllocationFailure
			} else if call == "clEnqueueNDRangeKernel" {
				live = rt.Stats().LiveBytes
			}
			return cl.Success
		})
		err := oclrun.Run(k, 1, ocl.Out(out), m)
		restore()
		check(t, err)
		wantContents(t, out, []float32{1})
		wantEqual(t, []int64{live, rt.Stats().LiveBytes}, []int64{4 + 400, 4})
	}
}
