package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// halving cannot make its case of size 3, and is wrong at size 5.
func halving(rt *oclrun.Runtime, n int) (Case, error) {
	if n == 3 {
		return Case{Name: "halve"}, errors.New("too odd")
	}
	k, err := rt.Kernel(kernels, "halve")
	x := slices.Repeat([]float64{1}, n)
	return Case{
		Kernel: k, Size: ocl.Dim(n / 2 * 2).Group(2), Args: []any{x}, Sampling: quick,
		Verify: func() error { return Near(x, slices.Repeat([]float64{0.5}, n), 0) },
	}, err
}

func summary(results []Result) (lines []string) {
	for _, r := range results {
		lines = append(lines, fmt.Sprintf("%s %v %d: %s%s", r.Name, r.Precision, r.N, r.Failed, unlessZero(r.Kernel.Median, "timed")))
	}
	return lines
}

func TestSweepGoesOnPastFailures(t *testing.T) {
	var seen []Result
	results, err := Sweep{
		Devices: []string{ocltest.Default(t).Device().ID}, Precisions: []oclrun.Precision{oclrun.Single, 9, oclrun.Double},
		Sizes: []int{3, 5, 8}, Case: halving, Progress: func(r Result) { seen = append(seen, r) },
	}.Run(t.Context())
	want := []string{
		"halve single 3: setup", "halve single 5: verify", "halve single 8: timed",
		" Precision(9) 3: setup", " Precision(9) 5: setup", " Precision(9) 8: setup",
	}
	want = append(want, ocltest.Widest([]string{"halve double 3: setup", "halve double 5: verify", "halve double 8: timed"},
		[]string{" double 3: setup", " double 5: setup", " double 8: setup"})...)
	ocltest.WantEqual(t, summary(results), want)
	ocltest.WantEqual(t, summary(seen), want)
	ocltest.WantError(t, err, "single, n = 3: too odd", "not a precision",
		ocltest.Widest("double, n = 5: the result is wrong", "no double precision"))
	for _, r := range results {
		if r.Device != ocltest.Default(t).Device().Name || (r.Reason == "") != (r.Failed == "") {
			t.Errorf("got %+v", r)
		}
	}
}

func TestACancelledSweepKeepsItsResults(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results, err := Sweep{Precisions: []oclrun.Precision{oclrun.Single}, Sizes: []int{8, 16, 32},
		Case: func(rt *oclrun.Runtime, n int) (Case, error) {
			if n == 16 {
				cancel()
			}
			return halving(rt, n)
		},
	}.Run(ctx)
	if ocltest.WantEqual(t, summary(results), []string{"halve single 8: timed"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSweepRefuses(t *testing.T) {
	foreign := func(_ *oclrun.Runtime, n int) (Case, error) { return halving(ocltest.Default(t), n) }
	for phrase, s := range map[string]Sweep{
		"it has no Case":   {Sizes: []int{8}},
		"give one or more": {Case: halving},
		"each at least 1":  {Case: halving, Sizes: []int{8, 0}},
		"abacus":           {Case: halving, Sizes: []int{8}, Devices: []string{"", "abacus"}},
		"another runtime":  {Case: foreign, Sizes: []int{8}},
	} {
		results, err := s.Run(t.Context())
		if ocltest.WantError(t, err, phrase); slices.ContainsFunc(results, func(r Result) bool { return r.Samples > 0 }) {
			t.Errorf("%q came after a measurement", phrase)
		}
	}
}
