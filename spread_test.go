package oclrun_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/ocl"
)

// A member is one of the devices of a spread call, with faults of its own.
type member struct {
	rt     *oclrun.Runtime
	faults standin.Faults
}

// openMembers opens every device that there is, and the default one again, as a device with small groups that takes copies.
func openMembers(t *testing.T, source string) (members []*member, kernels []*oclrun.Kernel) {
	add := func(id string, pose standin.Pose) {
		m := new(member)
		pose.Quirk = m.faults.Quirk
		m.rt = ocltest.OpenAs(t, oclrun.Config{Device: id, MemoryLimit: 1 << 16}, pose)
		members, kernels = append(members, m), append(kernels, must(m.rt.Kernel(source, ""))(t))
	}
	for _, d := range must(ocl.Devices())(t) {
		add(d.ID, standin.Pose{})
	}
	small := ocltest.Staging
	small.Describe = func(d *cl.Device) { d.Name, d.ComputeUnits = "Small", 1<<10 }
	add("small", small)
	return members, kernels
}

// joinAll holds each member's first launch until all have one, so that all take part. It fails the launches of the device
// whose name is failing.
func joinAll(t *testing.T, members []*member, failing string) {
	var all sync.WaitGroup
	all.Add(len(members))
	for _, m := range members {
		t.Cleanup(m.faults.FailCalls(ocltest.Failing(ocltest.Launch, cl.OutOfResources, func(n int) bool {
			if n == 1 {
				all.Done()
			}
			all.Wait()
			return m.rt.Device().Name == failing
		})))
	}
}

func TestSpreadUsesEveryDevice(t *testing.T) {
	const source = `kernel void k(global int *y, global const int *table) {
		size_t i = get_global_id(0);
		y[i] += table[i % 3] + get_global_size(0) + get_group_id(0) * get_local_size(0) + get_local_id(0);
	}`
	const n = 1 << 15
	members, kernels := openMembers(t, source)
	joinAll(t, members, "")
	y, table := ramp[int32](n), []int{10, 20, 30}
	want := fill(n, func(i int) int32 { return y[i] + int32(table[i%3]+n+i) })
	check(t, oclrun.Spread(t.Context(), kernels, n, ocl.Split(y), table))
	wantEqual(t, y, want)
	for _, m := range members {
		s := m.rt.Stats()
		wantEqual(t, []int64{s.Calls, s.Failures, s.LiveBytes}, []int64{1, 0, 0})
	}
}

func TestSpreadDoesNotWaitForABusyDevice(t *testing.T) {
	const n = 1 << 14
	busy := ocltest.Open(t, oclrun.Config{MaxCalls: 1})
	k, y := must(busy.Kernel(saxpy, ""))(t), make([]float32, n)
	held, release := holdLaunch(t)
	other := inBackground(func() error { return oclrun.Run(k, 1, []float32{0}, []float32{0}, 1) })
	<-held
	err := oclrun.Spread(t.Context(), []*oclrun.Kernel{k, kernel(t, saxpy, "")}, n, ocl.Split(y), ocl.Split(ramp[float32](n)), 1)
	release()
	check(t, errors.Join(err, <-other))
	wantEqual(t, y, ramp[float32](n))
	wantEqual(t, []int64{busy.Stats().Failures}, []int64{0})
}

func TestSpreadNamesTheDeviceThatFails(t *testing.T) {
	const n = 1 << 15
	members, kernels := openMembers(t, saxpy)
	joinAll(t, members, "Small")
	y, x := make([]float32, n), ramp[float32](n)
	err := oclrun.Spread(t.Context(), kernels, n, ocl.Split(y), ocl.Split(x), 1)
	wantIs(t, err, cl.OutOfResources)
	wantError(t, err, "on the device", "Small", "partly written")
	check(t, oclrun.Spread(t.Context(), kernels[:len(kernels)-1], n, ocl.Split(ocl.Out(y)), ocl.Split(x), 1))
	wantEqual(t, y, x)
}

func TestSpreadRefusals(t *testing.T) {
	rt, y := ocltest.Open(t, oclrun.Config{}), []float32{1}
	both := []*oclrun.Kernel{kernel(t, saxpy, ""), must(rt.Kernel(saxpy, ""))(t)}
	wantError(t, oclrun.Spread(t.Context(), nil, 1), "no kernel")
	wantError(t, oclrun.Spread(t.Context(), append(both, nil), 1, ocl.Split(y), y, 1), "Kernel is nil")
	wantError(t, oclrun.Spread(t.Context(), append(both, kernel(t, step, "")), 1, ocl.Split(y), y, 1), "saxpy and step")
	wantError(t, oclrun.Spread(t.Context(), both, 1, y, y, 1), "ocl.Split")
	wantArgError(t, oclrun.Spread(t.Context(), both, 1, ocl.Split(y), upload(t, rt, y), 1), "x", "another runtime")
	check(t, oclrun.Spread(t.Context(), both, 0, ocl.Split(y[:0]), y, 1))
	wantEqual(t, y, []float32{1})
}

func TestOpenAll(t *testing.T) {
	want := ocltest.Default(t).Device()
	for _, words := range []string{"", string(want.Type), "OpenCL"} {
		var got, all []string
		for _, rt := range must(oclrun.OpenAll(oclrun.Config{Device: words, Precision: oclrun.Single}))(t) {
			got = append(got, rt.Device().ID+rt.Precision().String())
			check(t, rt.Close())
		}
		for _, d := range must(ocl.Devices())(t) {
			if d.ID == want.ID || words == "OpenCL" || d.Type == want.Type && (words != "" || d.Type == ocl.GPU) {
				all = append(all, d.ID+"single")
			}
		}
		wantEqual(t, got, all)
	}
	wantIs(t, second(oclrun.OpenAll(oclrun.Config{Device: "no such thing"})), ocl.ErrNoDevice)
}
