package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

// A comparison gathers the times of one suite. The first contender at each job is the one that the others are held
// against: oclrun.
type comparison struct {
	rt     *oclrun.Runtime
	shrink int
	dir    string // for the peers' programs
	rows   []*row
	notes  []string
}

type row struct {
	job, contender string
	times          []time.Duration // one for each round
}

func (c *comparison) onGPU() bool { return c.rt.Device().Type == ocl.GPU }

// byDevice returns the first value on a GPU, and the second on any other device.
func (c *comparison) byDevice(gpu, other int) int {
	if c.onGPU() {
		return gpu
	}
	return other
}

// size returns 2^log2, halved -shrink times, but not below 2^6.
func (c *comparison) size(log2 int) int { return 1 << max(log2-c.shrink, 6) }

// time records the median of reps calls of f, after one that is not timed.
func (c *comparison) time(job, contender string, reps int, f func() error) error {
	return c.timeFrom(job, contender, reps, func() error { return nil }, f)
}

// timeFrom is time for an f whose input is restored before each call, and outside its time.
func (c *comparison) timeFrom(job, contender string, reps int, restore, f func() error) error {
	times := make([]time.Duration, reps+1)
	for i := range times {
		if err := restore(); err != nil {
			return err
		}
		start := time.Now()
		if err := f(); err != nil {
			return err
		}
		times[i] = time.Since(start)
	}
	c.record(job, contender, median(times[1:]))
	return nil
}

// timeOnce records the first call of f.
func (c *comparison) timeOnce(job, contender string, f func() error) error {
	start := time.Now()
	err := f()
	c.record(job, contender, time.Since(start))
	return err
}

// A problem is one of a list of jobs, which a Python peer then does too. String returns the job's name.
type problem interface {
	fmt.Stringer
	time(c *comparison) error // times oclrun, and verifies its result
	forPython() []any
}

func timeAll[P problem](c *comparison, problems []P) error {
	for _, p := range problems {
		if err := p.time(c); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

func forPython[P problem](problems ...P) [][]any {
	return grid.Tabulate(len(problems), func(i int) []any { return problems[i].forPython() })
}

func (c *comparison) record(job, contender string, t time.Duration) {
	i := slices.IndexFunc(c.rows, func(r *row) bool { return r.job == job && r.contender == contender })
	if i < 0 {
		i, c.rows = len(c.rows), append(c.rows, &row{job: job, contender: contender})
	}
	c.rows[i].times = append(c.rows[i].times, t)
}

// note adds a line below the table, once.
func (c *comparison) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (c *comparison) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\njob\tcontender\tµs\tfirst ÷ this")
	for i, first := range c.rows {
		if slices.ContainsFunc(c.rows[:i], func(r *row) bool { return r.job == first.job }) {
			continue
		}
		for _, r := range c.rows[i:] {
			if t := median(r.times); r.job == first.job {
				fmt.Fprintf(table, "%s\t%s\t%.1f\t%.3g\n", r.job, r.contender, t.Seconds()*1e6, float64(median(first.times))/float64(t))
			}
		}
	}
	for _, note := range c.notes {
		fmt.Fprintln(table, note)
	}
	return table.Flush()
}
