package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/oclrun/oclrun"
)

func init() {
	suites["calls"] = func(c *comparison) error { return errors.Join(timeLaunches(c), timeGoroutines(c)) }
}

const smallCall = 1 << 10

// timeLaunches times calls on Buffers, which move no data: one at a time, and as a chain of jobs.
func timeLaunches(c *comparison) error {
	hostY, hostX := make([]float32, smallCall), make([]float32, smallCall)
	saxpyInputs(hostY, hostX)
	y, errY := oclrun.Upload(c.rt, hostY)
	x, errX := oclrun.Upload(c.rt, hostX)
	defer y.Close()
	defer x.Close()
	const single, chain, links = "one launch", "1,000 launches", 1000
	runs, chains := c.size(11), c.size(6)/4
	err := errors.Join(errY, errX,
		c.time(single, "oclrun, Run", runs, func() error { return oclrun.Run(saxpy, smallCall, y, x, 1) }),
		c.host(single, "launch", smallCall, runs),
		c.time(chain, "oclrun, Start and one Wait", chains, func() (err error) {
			var last *oclrun.Job
			for range links {
				if last, err = oclrun.Start(saxpy, smallCall, y, x, 1); err != nil {
					return err
				}
			}
			return last.Wait(context.Background())
		}),
		c.host(chain, "chain", smallCall, chains),
		y.ReadAt(hostY, 0))
	if err != nil {
		return err
	}
	return verifySaxpy(hostY, runs+1+(chains+1)*links)
}

// timeGoroutines times small calls on host slices, as the time that passes for each call completed.
func timeGoroutines(c *comparison) error {
	calls := c.size(11)
	for _, who := range []struct {
		name       string
		goroutines int
	}{{"oclrun, 8 goroutines", 8}, {"oclrun, 1 goroutine", 1}, {"oclrun, 64 goroutines", 64}} {
		each, errs := max(8*calls/who.goroutines, 1), make([]error, who.goroutines)
		var wg sync.WaitGroup
		start := time.Now()
		for g := range errs {
			wg.Go(func() {
				y, x := make([]float32, smallCall), make([]float32, smallCall)
				saxpyInputs(y, x)
				for i := 0; i < each && errs[g] == nil; i++ {
					errs[g] = oclrun.Run(saxpy, smallCall, y, x, 1)
				}
				errs[g] = errors.Join(errs[g], verifySaxpy(y, each))
			})
		}
		wg.Wait()
		c.record("small calls", who.name, time.Since(start)/time.Duration(each*who.goroutines))
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	return nil
}
