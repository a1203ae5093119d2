package engine

import (
	"context"
	"errors"
	"time"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/stopwatch"
	"github.com/oclrun/oclrun/internal/transfer"
	"github.com/oclrun/oclrun/ocl"
)

// Phases are the times of a call's parts.
type Phases struct{ Upload, Kernel, Download time.Duration }

// Time is oclrun.Run with a wait after each phase.
func (k *Kernel) Time(size ocl.Range, args []any) (phases Phases, err error) {
	c, err := k.Begin(context.Background())
	if err != nil {
		return phases, err
	}
	c.phases = &phases
	err = c.Bind(grid.Range(size).Open(), args).Run()
	return phases, err
}

// A clock times the phases of a call. For one that is not timed, it does nothing.
type clock struct {
	phases *Phases
	worker *transfer.Worker
	since  stopwatch.Watch
}

func startClock(phases *Phases, w *transfer.Worker) clock {
	if phases == nil {
		return clock{}
	}
	return clock{phases, w, stopwatch.Start()}
}

// lap waits for the device, and returns the time since the last lap.
func (k *clock) lap() time.Duration {
	_ = k.worker.Wait() // Settle reports it
	took := k.since.Elapsed()
	k.since = stopwatch.Start()
	return took
}

func (k *clock) sent() {
	if k.phases != nil {
		k.phases.Upload = k.lap()
	}
}

func (k *clock) launched() {
	if k.phases != nil {
		k.lap()
	}
}

func (k *clock) stop() {
	if k.phases != nil {
		k.phases.Download, k.phases.Kernel = k.since.Elapsed(), k.worker.Queue.KernelTime()
	}
}

// A Snapshot holds the contents of the arguments that a call may change, so that a benchmark can put them back.
type Snapshot struct{ restores, closes []func() error }

// Snapshot checks a call as oclrun.Run would, and saves the arguments that it may change. Buffers are saved on the device.
func (k *Kernel) Snapshot(size ocl.Range, args []any) (*Snapshot, error) {
	c, err := k.Begin(context.Background())
	if err != nil {
		return nil, err
	}
	s := new(Snapshot)
	if c.Bind(grid.Range(size).Open(), args).admissible() {
		for i := 0; i < len(c.bound.Args) && err == nil; i++ {
			if a := &c.bound.Args[i]; a.Receive && a.Kind == match.Resident {
				err = s.saveBuffer(c.runtime, a)
			} else if a.Receive {
				s.saveHost(a.Array.Host, a.Image)
			}
		}
	}
	if err = errors.Join(c.end(), err); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Snapshot) saveBuffer(rt *Runtime, a *match.Arg) error {
	b := a.Array
	saved, err := rt.NewBuffer(b.Elem, b.Len, a.Plan, nil)
	if err != nil {
		return err
	}
	s.closes = append(s.closes, func() error { return rt.CloseBuffer(saved, true) })
	s.restores = append(s.restores, func() error { return rt.Copy(b, saved) })
	return rt.Copy(saved, b)
}

func (s *Snapshot) saveHost(view pack.View, image *match.Image) {
	saved := pack.Data{View: view.Clone(), Plan: pack.Bytes}
	s.restores = append(s.restores, func() error {
		var r pack.Receiver
		r.Reset(&pack.Data{View: view, Plan: pack.Bytes}, false)
		if err := r.Visit(saved.Plain(), 0); err != nil || image == nil || image.Stored == nil {
			return err
		}
		return image.Stored()
	})
}

// Restore puts the contents back. It may be called again and again.
func (s *Snapshot) Restore() error { return callAll(s.restores) }

// Close frees what the snapshot holds on the device.
func (s *Snapshot) Close() error { return callAll(s.closes) }

func callAll(steps []func() error) (err error) {
	for _, step := range steps {
		err = errors.Join(err, step())
	}
	return err
}
