package oclrun_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/ocl"
)

var modelSeeds = flag.Int("model.seeds", 3, "seeds for TestAgainstAModel")

// A model is what a runtime's Buffers should hold. Each goroutine has a Buffer of its own, whose contents depend on the order
// of its calls. All share another, which always holds a permutation of base, base+1, and so on: each call either adds to all
// its elements or reorders them, so one that is seen half done shows.
type model struct {
	rt                 *oclrun.Runtime
	step, bump, gather *oclrun.Kernel
	shared             *oclrun.Buffer[int32]
	base               atomic.Int64 // the sum of the additions that have succeeded
	calls              atomic.Int64
	failures           atomic.Int64
}

const (
	modelLen    = 5000 // more than a tile, so that a sort or a running sum takes several kernels
	modelSource = `kernel void bump(global int *x, int add) { x[get_global_id(0)] += add; }
		kernel void gather(global int *to, global const int *from, global const int *at) { to[get_global_id(0)] = from[at[get_global_id(0)]]; }`
)

// A user is one goroutine of the model.
type user struct {
	*model
	random *rand.Rand
	own    *oclrun.Buffer[uint32]
	want   uint32
	jobs   []func() error // each waits for a job, and applies its effect to the model
}

// note counts a call, and applies its effect to the model if it has succeeded. A dropped call has none.
func (m *model) note(err error, effect func()) error {
	if m.calls.Add(1); err == nil {
		effect()
		return nil
	}
	if m.failures.Add(1); errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// context returns one that may have ended, or may end at any moment.
func (u *user) context() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(time.Duration(u.random.ExpFloat64()*float64(2*time.Millisecond)), cancel)
	return ctx
}

// launch runs a kernel as a call or as a job.
func (u *user) launch(k *oclrun.Kernel, size int, effect func(), args ...any) error {
	if u.random.IntN(2) == 0 {
		err := oclrun.RunContext(u.context(), k, size, args...)
		return errors.Join(u.settle(), u.note(err, effect))
	}
	job, err := oclrun.StartContext(u.context(), k, size, args...)
	if err != nil {
		return u.note(err, effect)
	}
	u.jobs = append(u.jobs, func() error { return u.note(job.Wait(context.Background()), effect) })
	return nil
}

func (u *user) settle() (err error) {
	for _, wait := range u.jobs {
		err = errors.Join(err, wait())
	}
	u.jobs = nil
	return err
}

func (u *user) act() error {
	add, n := u.random.IntN(100), u.shared.Len()
	switch u.random.IntN(10) {
	case 0, 1, 2, 3:
		return u.launch(u.step, u.own.Len(), func() { u.want = 3*u.want + uint32(add) }, u.own, u.own, add)
	case 4, 5:
		return u.launch(u.bump, n, func() { u.base.Add(int64(add)) }, u.shared, add)
	case 6:
		return u.note(num.Sort(u.rt, u.shared), func() {})
	case 7: // each half moves to the other's place
		order := fill(n, func(i int) int32 { return int32((i + n/2) % n) })
		return u.launch(u.gather, n, func() {}, u.shared, ocl.In(u.shared), order)
	case 8:
		got := make([]int32, n)
		_, err := num.Filter(u.rt, got, u.shared, num.Expr("x >= 0", num.Vars{"x": u.shared}))
		if err = u.note(err, func() {}); err != nil {
			return err
		}
		return wantPermutation(got, slices.Min(got))
	}
	got, err := u.own.Read()
	if err = errors.Join(err, u.settle()); err != nil {
		return err
	}
	return same(got, slices.Repeat([]uint32{u.want}, len(got)))
}

func wantPermutation(got []int32, base int32) error {
	return same(slices.Sorted(slices.Values(got)), fill(len(got), func(i int) int32 { return base + int32(i) }))
}

// run has several users act. The one that begins act number closeAt closes the runtime first, unless that is 0.
func (m *model) run(t *testing.T, seed uint64, closeAt int64) {
	var acts atomic.Int64
	users := fill(8, func(g int) *user {
		return &user{model: m, random: rand.New(rand.NewPCG(seed, uint64(g))), own: upload(t, m.rt, make([]uint32, 8))}
	})
	ocltest.Together(t, len(users), func(g int) (err error) {
		u := users[g]
		for i := 0; i < ocltest.Scale(60, 3) && err == nil; i++ {
			if acts.Add(1) == closeAt {
				err = m.rt.Close()
			}
			err = errors.Join(err, u.act())
		}
		if err = errors.Join(err, u.settle(), u.own.Close()); closeAt > 0 && errors.Is(err, oclrun.ErrClosed) {
			return nil
		}
		return err
	})
}

func TestAgainstAModel(t *testing.T) {
	n := ocltest.Scale(modelLen, 40)
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			config := oclrun.Config{MaxCalls: int(seed % 4), MemoryLimit: int64(seed%2) * 100_000}
			pose := ocltest.Paths[[]string{"staging", "sharing", "copying"}[seed%3]]
			leavesNothing(t, config, pose, func(rt *oclrun.Runtime) {
				m := &model{rt: rt, step: must(rt.Kernel(step, ""))(t)}
				m.bump, m.gather = must(rt.Kernel(modelSource, "bump"))(t), must(rt.Kernel(modelSource, "gather"))(t)
				order := random.Perm(n)
				m.shared = upload(t, rt, fill(n, func(i int) int32 { return int32(order[i]) }))
				m.run(t, seed, 0)
				check(t, wantPermutation(must(m.shared.Read())(t), int32(m.base.Load())))
				s := rt.Stats()
				wantEqual(t, []int64{s.Calls, s.Failures, s.Running, s.Waiting}, []int64{m.calls.Load(), m.failures.Load(), 0, 0})
				m.run(t, seed+1000, 1+random.Int64N(int64(ocltest.Scale(200, 10))))
			})
		})
	}
}
