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
	w := &workspace{comparison: c}
	defer w.close()
	y, x := upload(w, hostY), upload(w, hostX)
	const single, chain, links = "one launch", "1,000 launches", 1000
	runs, chains := c.size(11), c.size(6)/4
	w.measure(single, "oclrun, Run", runs, func() error { return oclrun.Run(saxpy, smallCall, y, x, 1) })
	w.check(c.host(single, "launch", smallCall, runs))
	w.measure(chain, "oclrun, Start and one Wait", chains, func() error {
		return runChain(links, func() (*oclrun.Job, error) { return oclrun.Start(saxpy, smallCall, y, x, 1) })
	})
	w.check(c.host(chain, "chain", smallCall, chains))
	w.check(verifySaxpy(download(w, y), runs+1+(chains+1)*links))
	return w.err
}

// runChain starts n jobs, and waits for the last.
func runChain(n int, start func() (*oclrun.Job, error)) (err error) {
	var last *oclrun.Job
	for range n {
		if last, err = start(); err != nil {
			return err
		}
	}
	return last.Wait(context.Background())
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
