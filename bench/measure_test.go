package bench

import (
	"context"
	"errors"
	"math"
	"reflect"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestMeasureWithOnlyTheFourFields(t *testing.T) {
	c, y := saxpy(t)
	r := ocltest.Must(Measure(t.Context(), Case{Name: "mine", Kernel: c.Kernel, Size: c.Size, Args: c.Args}))(t)
	ocltest.WantEqual(t, y, ramp(items, 1))
	for name, phase := range map[string]Timing{"upload": r.Upload, "kernel": r.Kernel, "download": r.Download, "call": r.Call} {
		if phase.Low <= 0 || phase.Low > phase.Median || phase.Median > phase.High || len(phase.Batches) != min(r.Samples, batches) {
			t.Errorf("the %s is %+v", name, phase)
		}
	}
	d := ocltest.Default(t).Device()
	if r.Name != "mine" || r.N != items || r.Range != "Dim(64)" || r.Device != d.Name || r.Driver != d.Platform+" "+d.DriverVersion ||
		r.Precision != oclrun.Single || r.Samples < leastSamples || r.Stop == "" || r.Verified || r.Peak != (Peak{}) {
		t.Errorf("got %+v", r)
	}
}

func TestMeasureSaysWhyItStopped(t *testing.T) {
	c, _ := saxpy(t)
	for want, sampling := range map[Stop]Sampling{
		MaxSamples: quick, OutOfTime: {Budget: time.Nanosecond}, Steady: {Noise: 0.99, Budget: time.Hour},
	} {
		c.Sampling = sampling
		r := ocltest.Must(Measure(t.Context(), c))(t)
		least := map[Stop]int{MaxSamples: quick.MaxSamples, OutOfTime: leastSamples, Steady: steadySamples}[want]
		if r.Stop != want || r.Samples < least || want != Steady && r.Samples != least || !r.Verified || r.Name != "saxpy" {
			t.Errorf("with %+v: got %+v", sampling, r)
		}
	}
}

func TestEverySampleStartsFromTheSameArguments(t *testing.T) {
	host := []uint32{5}
	resident := ocltest.Must(oclrun.Upload(ocltest.Default(t), host))(t)
	defer resident.Close()
	for _, arg := range []any{host, resident} {
		c := Case{Kernel: kernel(t, "twice"), Size: ocl.Dim(1), Args: []any{arg}, Sampling: quick}
		ocltest.Must(withSampler(t.Context(), &c, true, func(s *sampler) error {
			for range 3 {
				ocltest.Check(t, s.sample(t.Context()))
				// One of the two has been run on, and has doubled once.
				if sum := host[0] + ocltest.Must(resident.Read())(t)[0]; sum != 15 {
					t.Fatalf("after a sample on a %T, the two add up to %d", arg, sum)
				}
			}
			return nil
		}))(t)
	}
}

func TestMeasureLeavesTheArgumentsAsTheyWere(t *testing.T) {
	rt := ocltest.Default(t)
	buffer := ocltest.Must(oclrun.Upload(rt, ramp(2*items, 1)))(t)
	defer buffer.Close()
	thirds, matrix, out := make([]float64, items), mat.NewDense(16, 16, nil), ramp(items, 5)
	for i := range thirds {
		thirds[i] = float64(i) / 3 // which no float32 holds
	}
	matrix.Apply(func(i, j int, _ float64) float64 { return float64(i) + float64(j)/3 }, matrix)
	state := func() []any {
		return []any{ocltest.Must(buffer.Read())(t), append([]float64{}, thirds...), mat.DenseCopyOf(matrix), append([]float32{}, out...)}
	}
	before, live, x := state(), rt.Stats().LiveBytes, ramp(items, 1)
	part := ocltest.Must(buffer.Slice(items, 2*items))(t)
	for _, args := range [][]any{{part, x, 1}, {part, part, 1}, {thirds, x, 1}, {matrix.Slice(2, 10, 3, 11), x, 1}, {ocl.Out(out), x, 1}, {out, out, 1}} {
		c := Case{Kernel: kernel(t, "saxpy"), Size: ocl.Dim(items), Args: args, Sampling: quick}
		c.Verify = func() error {
			if reflect.DeepEqual(state(), before) {
				return errors.New("the call has changed nothing")
			}
			return nil
		}
		if ocltest.Must(Measure(t.Context(), c))(t); !reflect.DeepEqual(state(), before) {
			t.Fatalf("measuring with a %T has changed it", args[0])
		}
	}
	if now := rt.Stats().LiveBytes; now > live {
		t.Errorf("%d bytes were live before, and %d are now", live, now)
	}
}

func TestAWrongResultGetsNoTime(t *testing.T) {
	c, y := saxpy(t)
	c.Args[2] = 4
	r, err := Measure(t.Context(), c)
	ocltest.WantError(t, err, "bench: saxpy: the result is wrong: element 0 is 9, want 7")
	if !errors.Is(err, ErrWrongResult) || !reflect.DeepEqual(r, Result{}) {
		t.Errorf("got %+v, %v", r, err)
	}
	ocltest.WantEqual(t, y, ramp(items, 1))
}

func TestArgumentsAreRestoredAfterCancellationAndPanic(t *testing.T) {
	c, y := saxpy(t)
	ctx, cancel := context.WithCancel(t.Context())
	c.Verify = func() error { cancel(); return nil }
	if r, err := Measure(ctx, c); !errors.Is(err, context.Canceled) || r.Samples != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
	ocltest.WantEqual(t, y, ramp(items, 1))

	c.Verify = func() error { panic("mine") }
	defer func() {
		if r := recover(); r != "mine" {
			t.Errorf("recovered %v", r)
		}
		ocltest.WantEqual(t, y, ramp(items, 1))
	}()
	_, _ = Measure(t.Context(), c)
}

func TestMeasureRefusesBadCases(t *testing.T) {
	for phrase, spoil := range map[string]func(*Case){
		"has no Kernel":         func(c *Case) { c.Kernel = nil },
		"0 dimensions":          func(c *Case) { c.Size = ocl.Range{} },
		"nothing to measure":    func(c *Case) { c.Size = ocl.Dim(0) },
		"is negative":           func(c *Case) { c.Size = ocl.Dim(-1) },
		"parameter 2 (float a)": func(c *Case) { c.Args[2] = "two" },
		"each is a count":       func(c *Case) { c.Flops = math.NaN() },
		"are -1, 0 and 0":       func(c *Case) { c.Bytes = -1 },
		"such as 0.01":          func(c *Case) { c.Sampling.Noise = 5 },
		"may be negative":       func(c *Case) { c.Sampling.Budget = -1 },
	} {
		c, _ := saxpy(t)
		spoil(&c)
		_, err := Measure(t.Context(), c)
		ocltest.WantError(t, err, "bench: ", phrase)
	}
}

func TestFlushRunsBeforeEachCallAndFreesItsMemory(t *testing.T) {
	rt := ocltest.Default(t)
	c, _ := saxpy(t)
	c.Sampling = Sampling{Flush: true, MaxSamples: 1, Budget: 1}
	live := rt.Stats().LiveBytes
	r := ocltest.Must(withSampler(t.Context(), &c, true, func(s *sampler) error {
		// The flush's kernel zeroes any word that is not, which shows that it has reached the last.
		last, word := s.flusher.words.Len()-1, [][4]uint32{{1, 2, 3, 4}}
		ocltest.Check(t, s.flusher.words.WriteAt(word, last))
		ocltest.Check(t, s.sample(t.Context()))
		ocltest.Check(t, s.flusher.words.ReadAt(word, last))
		ocltest.WantEqual(t, word, [][4]uint32{{}})
		return nil
	}))(t)
	if !r.Flushed || rt.Stats().LiveBytes > live {
		t.Errorf("got %+v, with %d bytes live", r, rt.Stats().LiveBytes)
	}
}

func TestBeyondCache(t *testing.T) {
	const mib = 1 << 20
	for want, d := range map[int]ocl.Device{
		512 * mib: {Type: ocl.GPU, GlobalCache: 4 * mib, MaxAlloc: 20000 * mib, GlobalMemory: 80000 * mib},
		256 * mib: {Type: ocl.CPU, GlobalCache: 64 * mib, MaxAlloc: 2000 * mib, GlobalMemory: 8000 * mib},
		128 * mib: {Type: ocl.CPU, MaxAlloc: 2000 * mib, GlobalMemory: 8000 * mib},
		32 * mib:  {Type: ocl.GPU, MaxAlloc: 128 * mib, GlobalMemory: 256*mib + 8},
	} {
		if got := beyondCache(d); got != want {
			t.Errorf("got %d bytes, want %d", got, want)
		}
	}
}

func TestConcurrentMeasures(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		c, _ := saxpy(t)
		group.Go(func() {
			if r, err := Measure(t.Context(), c); err != nil || r.Samples != quick.MaxSamples {
				t.Errorf("got %+v, %v", r, err)
			}
		})
	}
	group.Wait()
}
