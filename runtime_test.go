package oclrun_test

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestConfigChoosesTheDevice(t *testing.T) {
	want := ocltest.Default(t).Device()
	for _, words := range []string{want.ID, string(want.Type), strings.ToUpper(want.Name)} {
		wantEqual(t, []string{ocltest.Open(t, oclrun.Config{Device: words}).Device().ID}, []string{want.ID})
	}
	t.Setenv("OCLRUN_DEVICE", "no such thing")
	err := second(oclrun.Open(oclrun.Config{}))
	wantIs(t, err, ocl.ErrNoDevice)
	wantError(t, err, "no such thing", want.Name)
	ocltest.Open(t, oclrun.Config{Device: want.ID})
}

func TestConfigRefusals(t *testing.T) {
	wantError(t, second(oclrun.Open(oclrun.Config{MemoryLimit: -1})), "negative")
	t.Setenv("OCLRUN_PRECISION", "Single")
	wantEqual(t, []oclrun.Precision{
		ocltest.Open(t, oclrun.Config{}).Precision(), ocltest.Open(t, oclrun.Config{Precision: oclrun.Best}).Precision(),
	}, []oclrun.Precision{oclrun.Single, ocltest.Widest(oclrun.Double, oclrun.Single)})
	t.Setenv("OCLRUN_PRECISION", "half")
	wantError(t, second(oclrun.Open(oclrun.Config{})), "OCLRUN_PRECISION", "half", "single")
	t.Setenv("OCLRUN_GUARD", "maybe")
	wantError(t, second(oclrun.Open(oclrun.Config{})), "OCLRUN_GUARD", "maybe")
}

func TestDeviceWithoutDouble(t *testing.T) {
	ocltest.PoseAs(t, ocltest.NoDoubles)
	wantError(t, second(oclrun.Open(oclrun.Config{Precision: oclrun.Double})), "no double precision", "Single")
	rt := ocltest.Open(t, oclrun.Config{})
	wantError(t, second(rt.Compile(dnorm, oclrun.BuildOptions{Precision: oclrun.Double})), "no double precision")
	wantEqual(t, []any{rt.Precision(), must(rt.Kernel(dnorm, ""))(t).Params()[0].GoType()}, []any{oclrun.Single, "[]float32"})
}

func TestClosedDefaultIsOpenedAgain(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{})
	oclrun.SetDefault(rt)
	check(t, rt.Close())
	y := []float32{1}
	check(t, oclrun.Run(saxpy, 1, y, y, 1))
	wantEqual(t, y, []float32{2})
}

// settledHandles counts the handles once the collector has freed what earlier tests dropped. It takes ten seconds while a
// runtime other than the default one is open, as one is after ocltest.PoseAs.
func settledHandles() map[string]int64 {
	if rt, err := oclrun.Default(); err == nil {
		_ = rt.Close()
	}
	ocltest.Eventually(func() bool { return len(cl.Live()) == 0 })
	return cl.Live()
}
