package bench

import (
	"flag"
	"fmt"
	"sync"
	"testing"
)

// Benchmark measures a Case under go test -bench, as Measure does, but for as long as -benchtime says. A wrong result
// fails the benchmark. It reports medians: ns/op is the whole call, and the phases and rates follow it. The figures of
// -benchmem are those of the sampling, not of one call.
//
// Where go test names the CPU, it adds lines for the device, the driver and the precision.
func Benchmark(b *testing.B, c Case) {
	b.Helper()
	r, err := withSampler(b.Context(), &c, true, func(s *sampler) error {
		for b.Loop() {
			if err := s.sample(b.Context()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(named(c.label(nil).Name, err))
	}
	announce(r)
	for _, m := range r.metrics() {
		b.ReportMetric(m.Value, m.Unit)
	}
}

var announced struct {
	sync.Mutex
	lines string
}

// announce prints the lines that hold for the benchmarks after them, if they have changed. The testing package has no
// way to add such lines but the standard output.
func announce(r Result) {
	if f := flag.Lookup("test.bench"); f == nil || f.Value.String() == "" { // testing.Benchmark, which prints nothing
		return
	}
	var lines string
	for _, c := range r.configuration() {
		lines += fmt.Sprintf("%s: %s\n", c.Key, c.Value)
	}
	announced.Lock()
	defer announced.Unlock()
	if lines != announced.lines {
		announced.lines = lines
		fmt.Print(lines)
	}
}
