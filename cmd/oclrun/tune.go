package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/bench/plot"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/internal/supervise"
)

type tuner struct {
	timing
	tries, wheres []string
	noVerify      bool
	timeout       time.Duration
	search        bench.Search

	typed *oclrun.Kernel // any that has been built, whose types say how to read the arrays
	model *oclrun.Kernel
	want  answers
}

func (a *app) tuneCommand() *cobra.Command {
	t := new(tuner)
	c := t.command(a, &cobra.Command{
		Use:   "tune FILE --size N[,N,N] [--try NAME=A,B,...] [--group N[,N,N]]... [flags] name=value...",
		Short: "Find the fastest work-group and macro values",
		Long: `Find the fastest combination of the macro values in --try and the work-groups in
each --group. With neither, it tries groups of each power of two. A single --group
may depend on the macros, as may --size.

Each result must agree with --expect or, failing that, with the first combination
that runs. One that hangs, crashes or loses the device is listed with its reason,
and the search goes on. Ctrl-C keeps the results so far. With --store, the search
can resume, and run and bench can take the best from the same file.`,
		Example: `  oclrun tune saxpy.cl --size 1048576 y=random:size x=random:size a=2.5
  oclrun tune matmul.cl --size 512,512 --try TILE=4,8,16,32 --group TILE,TILE --where 'group <= 256' \
      c=zeros:size a=random:size b=random:size n=size0 --store tuned.json --plot tuned.svg`,
	}, 200*time.Millisecond, t)
	f := c.Flags()
	f.StringArrayVar(&t.tries, "try", nil, "the values to try for a macro, as `NAME=A,B,...`")
	f.StringArrayVar(&t.wheres, "where", nil, "try only what meets a `CONDITION`, as in 'TILE*UNROLL <= 64'")
	f.BoolVar(&t.noVerify, "no-verify", false, "do not compare the results, for a kernel whose result depends on the group")
	f.IntVar(&t.search.MaxTrials, "max-trials", 0, "try at most `N` combinations, closing in on the fastest")
	f.DurationVar(&t.search.Budget, "max-time", 0, "begin no trial after this `TIME`, as in 2m")
	f.DurationVar(&t.timeout, "timeout", time.Minute, "fail a trial if its build, or one run of it, takes longer than this `TIME`; 0 is no limit")
	f.StringVar(&t.search.Store, "store", "", "keep each trial in a `FILE`, and do not repeat those in it")
	f.BoolVar(&t.search.Fresh, "fresh", false, "repeat the trials in --store")
	c.MarkFlagsMutuallyExclusive("no-verify", "expect")
	return c
}

func (t *tuner) lead(ctx context.Context) error {
	switch {
	case len(t.sizes) > 1:
		return errors.New("give one --size; bench compares several")
	case t.search.MaxTrials < 0 || t.search.Budget < 0:
		return errors.New("--max-trials and --max-time may not be negative; 0 is no limit")
	case t.timeout < 0:
		return errors.New("--timeout may not be negative; 0 is no limit")
	}
	show, finish := t.progressBar()
	s := newSupervisor(show)
	err := s.run(func(o order, take func(message)) error { return t.app.delegate(ctx, o, t.timeout, take) })
	finish()
	if !slices.ContainsFunc(s.trials, func(trial bench.Trial) bool { return trial.Device != "" }) { // there was no model
		return err
	}
	return errors.Join(err, t.report(s.tuning()))
}

func (t *tuner) measure(ctx context.Context) error {
	rt, err := t.open(false)
	if err != nil {
		return err
	}
	defer rt.Close()
	s, parent := &t.search, t.app.parent
	s.Runtime, s.File, s.Kernel, s.Build, s.Seed = rt, t.file, t.kernel, t.options(), t.seed
	if s.Store, s.Adjust = argument.ExpandHome(s.Store), t.adjust; s.Budget > 0 {
		s.Budget = max(s.Budget-parent.Spent, 1)
	}
	if err := t.planSpace(ctx); err != nil {
		return err
	}
	allowed := 0
	s.Allow = func(config bench.Config) bool {
		// One that cannot be judged passes, so that its trial tells why.
		if ok, err := t.meetsConditions(config); !ok && err == nil {
			return false
		}
		allowed++
		return true
	}
	var last heartbeat
	s.Progress = func(p bench.Progress) {
		m := message{Trial: &p.Last, Done: p.Done, Total: p.Total, Allowed: allowed}
		if last = (heartbeat{}); p.Best.Samples > 0 {
			m.Best = fmt.Sprintf("best: %v, %v", p.Best.Config, p.Best.Kernel.Median)
		}
		parent.send(m)
	}
	begin := func(trial bench.Trial) {
		// A message for every run would take the processor from a short kernel.
		if trial.Failed == bench.Build || trial.Failed != last.stage || t.timeout > 0 && time.Since(last.sent) >= t.timeout/ticksInTimeout {
			last = heartbeat{trial.Failed, time.Now()}
			parent.send(message{Begin: &trial})
		}
	}
	_, err = bench.Tune(supervise.With(ctx, &supervise.Supervisor[bench.Trial]{Trials: parent.Trials, Begin: begin}), *s)
	return err
}

// A heartbeat is the last word to the parent of the present trial.
type heartbeat struct {
	stage bench.Stage
	sent  time.Time
}

func (t *tuner) adjust(config bench.Config, c *bench.Case) error {
	c.N = t.problemSize(t.model, t.sizes[0], config)
	s, err := t.shapeOf(t.model, t.sizes[0], config)
	if err != nil {
		return err
	}
	arguments, err := t.arguments(t.model, s)
	if err != nil {
		return err
	}
	c.Verify = t.want.verifier(arguments, t.tolerance)
	return t.fill(c, s, arguments)
}

func (t *tuner) report(tuning bench.Tuning) error {
	best, found := tuning.Best()
	for i := range tuning.Trials {
		if trial := &tuning.Trials[i]; trial.Failed != "" { // one that was never built would get a heading of its own
			trial.Reason, trial.Precision = reword(trial.Reason), cmp.Or(best.Precision, trial.Precision)
			trial.Name, trial.Device, trial.Driver =
				cmp.Or(trial.Name, trial.Config.String()), cmp.Or(trial.Device, best.Device), cmp.Or(trial.Driver, best.Driver)
		}
	}
	var drawErr error
	if found { // first, since the reader of the standard output may never take it
		drawErr = draw(t.plot, func() (*plot.Figure, error) { return plot.Tuning(tuning) })
	}
	return errors.Join(drawErr, t.print(tuning))
}

func (t *tuner) print(tuning bench.Tuning) error {
	ties := tuning.Ties()
	if t.format == bench.JSON {
		tied := make([]bench.Config, len(ties))
		for i, tie := range ties {
			tied[i] = tie.Config
		}
		return t.app.printJSON(struct {
			bench.Tuning
			Ties []bench.Config `json:"ties"`
		}{tuning, tied})
	}
	best, found := tuning.Best()
	if err := bench.Write(t.app.stdout, t.format, tuning.Results()...); err != nil || !found || t.format != bench.Table {
		return err
	}
	_, err := fmt.Fprintf(t.app.stdout, "\n%sfastest of %d tried: %s\n", describeTies(ties), len(tuning.Trials), t.flagsFor(best.Config))
	return err
}

// describeTies returns a line, or "" if there is no tie.
func describeTies(ties []bench.Trial) string {
	const mostNamed = 3
	var names []string
	for _, tie := range ties[:min(len(ties), mostNamed)] {
		names = append(names, tie.Config.String())
	}
	if len(ties) > mostNamed {
		names = append(names, fmt.Sprint(len(ties)-mostNamed, " more"))
	}
	if names == nil {
		return ""
	}
	return "a tie: within the noise, the fastest cannot be told from " + strings.Join(names, "; ") + "\n"
}
