package bench

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func BenchmarkSaxpy(b *testing.B) {
	c, _ := saxpy(b)
	c.Bytes, c.Flops = 12*items, 2*items
	Benchmark(b, c)
}

func TestBenchmarkUnderGoTest(t *testing.T) {
	child := exec.CommandContext(t.Context(), ocltest.Must(os.Executable())(t),
		"-test.run=^$", "-test.bench=^BenchmarkSaxpy$", "-test.benchtime=7x", "-test.count=2")
	output := string(ocltest.Must(child.Output())(t))
	runs := readBenchmarks(t, output)
	if len(runs) != 2 || strings.Count(output, "device:") != 1 {
		t.Fatalf("got:\n%s", output)
	}
	device, driver := identify(ocltest.Default(t).Device())
	for _, r := range runs {
		ocltest.WantEqual(t, []string{r.GetConfig("device"), r.GetConfig("driver"), r.GetConfig("precision")},
			[]string{oneLine(device), oneLine(driver), "single"})
		for _, unit := range []string{"sec/op", "kernel-sec/op", "upload-sec/op", "download-sec/op", "GB/s", "GFLOP/s"} {
			if value, _ := r.Value(unit); value <= 0 || r.Iters != 7 {
				t.Errorf("there is no %s for 7 iterations in:\n%s", unit, output)
			}
		}
	}
}

func TestAWrongResultFailsABenchmark(t *testing.T) {
	c, y := saxpy(t)
	c.Args[2] = 4
	failed := false
	result := testing.Benchmark(func(b *testing.B) {
		defer func() { failed = b.Failed() }()
		Benchmark(b, c)
	})
	if ocltest.WantEqual(t, y, ramp(items, 1)); !failed || result.N != 0 {
		t.Errorf("got %v", result)
	}
}
