package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

// These checks try what the driver says of kernels, and how it runs them.

// run runs the named kernel of a source.
func run(rt *oclrun.Runtime, source, name string, size ocl.Range, args ...any) error {
	k, err := rt.Kernel(source, name)
	if err != nil {
		return err
	}
	return oclrun.Run(k, size, args...)
}

func structs(rt *oclrun.Runtime) error {
	const source = `struct Body { char tag; float3 at; unsigned short hits; long id; };
	kernel void move(global struct Body *b, struct Body by) {
		b += get_global_id(0);
		b->tag += by.tag; b->at += by.at; b->hits += by.hits; b->id += by.id;
	}
	kernel void nothing(void) {}`
	type body struct {
		Tag  int8
		At   [3]float32
		Hits uint16
		ID   int64
	}
	bodyAt := func(i int) body {
		return body{int8(i), [3]float32{float32(i), float32(2 * i), float32(-i)}, uint16(300 * i), int64(i) << 40}
	}
	var t trial
	bodies := grid.Tabulate(64, bodyAt)
	equal(&t, "padded structs", run(rt, source, "move", ocl.Dim(64), bodies, bodyAt(3)), bodies, func(i int) body { return bodyAt(i + 3) })
	t.ok("a kernel without parameters", run(rt, source, "nothing", ocl.Dim(1)))
	return t.err
}

func localMemory(rt *oclrun.Runtime) error {
	const source = `#define MIRROR(tile) \
		tile[get_local_id(0) * 32] = x[get_global_id(0)]; \
		barrier(CLK_LOCAL_MEM_FENCE); \
		x[get_global_id(0)] = tile[(get_local_size(0) - 1 - get_local_id(0)) * 32]
	kernel void own(global int *x) { local int tile[1024]; MIRROR(tile); }
	kernel void given(global int *x, local int *tile) { MIRROR(tile); }
	kernel void none(global int *x) { x[get_global_id(0)]++; }`
	const n = 256
	group := 32
	for group > rt.Device().MaxGroupSize {
		group /= 2
	}
	var t trial
	x, size := grid.Tabulate(n, scattered[int32]), ocl.Dim(n).Group(group)
	equal(&t, "a local array", run(rt, source, "own", size, x), x, func(i int) int32 { return scattered[int32](i ^ (group - 1)) })
	most := ocl.Local((int(rt.Device().LocalMemory)-2048)/4, ocl.Int32) // drivers keep a little for themselves
	equal(&t, "nearly all of it", run(rt, source, "given", size, x, most), x, scattered[int32])
	equal(&t, "a kernel beside those", run(rt, source, "none", ocl.Dim(n), x), x, func(i int) int32 { return scattered[int32](i) + 1 })
	return t.err
}

// largeGroups runs the largest group that the driver promises for a plain kernel, and for one that requires 512 work-items.
func largeGroups(rt *oclrun.Runtime) error {
	const required = 512
	var t trial
	for _, attribute := range []string{"", fmt.Sprintf("__attribute__((reqd_work_group_size(%d, 1, 1)))", required)} {
		k, err := rt.Kernel("kernel "+attribute+" void ids(global int *x) { x[get_global_id(0)] = get_local_id(0); }", "")
		group := min(k.Limits().MaxGroupSize, rt.Device().MaxGroupSizes[0])
		if attribute != "" {
			if group < required { // the driver cannot run it, or even build it
				break
			}
			group = required
		}
		if t.ok("build", err) {
			x := make([]int, 2*group)
			equal(&t, fmt.Sprintf("groups of %d", group), oclrun.Run(k, ocl.Dim(len(x)).Group(group), x), x, func(i int) int { return i % group })
		}
	}
	return t.err
}

// pieces runs a Split call that is larger than the memory limit. Its groups stay long at their local array, so that those
// which run at once disturb one another if the driver gives them the same one.
func pieces(rt *oclrun.Runtime) error {
	const source = `kernel __attribute__((reqd_work_group_size(2, 1, 1))) void swap(global int *y, int rounds) {
		volatile local int own[2];
		const int me = get_local_id(0), id = get_global_id(0);
		own[me] = y[id] + id;
		for (int j = 0; j < rounds; j++) own[me]++;
		barrier(CLK_LOCAL_MEM_FENCE);
		y[id] = own[1 - me] - rounds;
	}`
	const limit, n, rounds = 32 << 10, 10_000, 20_000
	small, err := oclrun.Open(oclrun.Config{Device: rt.Device().ID, MemoryLimit: limit})
	if err != nil {
		return err
	}
	defer small.Close()
	k, err := small.Kernel(source, "")
	if err != nil {
		return err
	}
	var t trial
	y, builds := grid.Tabulate(n, scattered[int32]), small.Stats().Builds
	equal(&t, "a local array", oclrun.Run(k, n, ocl.Split(y), rounds), y, func(i int) int32 { return scattered[int32](i^1) + int32(i^1) })
	if small.Stats().Builds == builds { // pieces run from a program of their own
		t.ok("Split", errors.New("the call has run whole"))
	}
	return t.err
}

func doubles(rt *oclrun.Runtime) error {
	if !rt.Device().Double {
		return remark{Skipped, "the device has no double precision"}
	}
	var t trial
	x := []float64{1e300, 0}
	err := run(rt, `kernel void k(global double *x, double by) { x[0] = sqrt(x[0] / by); x[1] = 1.0 / 3; }`, "", ocl.Dim(1), x, 3)
	t.near("arithmetic", err, x[0], math.Sqrt(1e300/3), 1e135)
	t.near("a literal", nil, x[1], 1.0/3, 0)
	return t.err
}

func guardMode(rt *oclrun.Runtime) error {
	guarded, err := oclrun.Open(oclrun.Config{Device: rt.Device().ID, Guard: true})
	if err != nil {
		return err
	}
	defer guarded.Close()
	var t trial
	y, x := make([]float32, 101), grid.Tabulate(100, scattered[float32])
	equal(&t, "a read beyond the end", saxpy(guarded, 101, y, x, 1), y[:100], scattered[float32])
	if !math.IsNaN(float64(y[100])) {
		t.ok("a read beyond the end", fmt.Errorf("it gives %v, and not NaN", y[100]))
	}
	if err := saxpy(guarded, 101, x, grid.Tabulate(101, func(int) float32 { return 1 }), 1); !errors.As(err, new(*oclrun.ArgError)) {
		t.ok("a write beyond the end", cmp.Or(err, errors.New("it is not reported")))
	}
	return t.err
}

// timers makes a kernel longer until it must take most of its call, and compares the device's clock with the host's. A busy
// host can hold any one call up, so it gives up only after several long ones.
func timers(rt *oclrun.Runtime) error {
	const enough, long, tries = 20 * time.Millisecond, 200 * time.Millisecond, 4
	k, err := rt.Kernel(`kernel void spin(global uint *x, long n) {
		uint v = *x;
		for (long i = 0; i < n; i++) v = (v ^ v >> 7) * 2654435761u + 1;
		*x = v;
	}`, "")
	if err != nil {
		return err
	}
	var device, host time.Duration
	for n, failures := 1<<10, 0; failures < tries && n < 1<<40; {
		start := time.Now()
		phases, err := (*engine.Kernel)(k).Time(ocl.Dim(1), []any{new(uint32), n})
		device, host = phases.Kernel, time.Since(start)
		switch {
		case err != nil:
			return err
		case host >= enough && device >= host/8 && device <= host*3/2:
			return nil
		case host >= long:
			failures++
			n += n / 2
		default:
			n *= 2
		}
	}
	return fmt.Errorf("the device reports %v for a kernel whose call takes %v, so the times of bench and tune are wrong", device, host)
}
