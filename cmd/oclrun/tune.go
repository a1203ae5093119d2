package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/bench/plot"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
)

type tuner struct {
	timing
	tries, wheres []string
	noVerify      bool
	search        bench.Search

	// model is the kernel of the first configuration that runs. It gives all others their parameters' types and,
	// unless there is an --expect, the right result.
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
that runs. Ctrl-C keeps the results so far; with --store, the search can resume.`,
		Example: `  oclrun tune saxpy.cl --size 1048576 y=random:size x=random:size a=2.5
  oclrun tune matmul.cl --size 512,512 --try TILE=4,8,16,32 --group TILE,TILE --where 'group <= 256' \
      c=zeros:size a=random:size b=random:size n=size0 --store tuned.json --plot tuned.svg`,
	}, 200*time.Millisecond, t.run)
	f := c.Flags()
	f.StringArrayVar(&t.tries, "try", nil, "the values to try for a macro, as `NAME=A,B,...`")
	f.StringArrayVar(&t.wheres, "where", nil, "try only what meets a `CONDITION`, as in 'TILE*UNROLL <= 64'")
	f.BoolVar(&t.noVerify, "no-verify", false, "do not compare the results, for a kernel whose result depends on the group")
	f.IntVar(&t.search.MaxTrials, "max-trials", 0, "try at most `N` combinations, closing in on the fastest")
	f.DurationVar(&t.search.Budget, "max-time", 0, "begin no trial after this `TIME`, as in 2m")
	f.StringVar(&t.search.Store, "store", "", "keep each trial in a `FILE`, and do not repeat those in it")
	f.BoolVar(&t.search.Fresh, "fresh", false, "repeat the trials in --store")
	c.MarkFlagsMutuallyExclusive("no-verify", "expect")
	return c
}

func (t *tuner) run(ctx context.Context) error {
	if len(t.sizes) > 1 {
		return errors.New("give one --size; bench compares several")
	}
	if t.search.MaxTrials < 0 || t.search.Budget < 0 {
		return errors.New("--max-trials and --max-time may not be negative; 0 is no limit")
	}
	rt, err := t.open(false)
	if err != nil {
		return err
	}
	defer rt.Close()
	s := &t.search
	s.Runtime, s.File, s.Kernel, s.Build, s.Seed = rt, t.file, t.kernel, t.options(), t.seed
	s.Store, s.Allow, s.Adjust = argument.ExpandHome(s.Store), t.allows, t.adjust
	var tuning bench.Tuning
	err = t.measuring(1, func(bar *progressbar.ProgressBar) (err error) {
		if err := t.planSpace(ctx); err != nil {
			return err
		}
		s.Progress = func(p bench.Progress) {
			if bar.ChangeMax(p.Total); p.Best.Samples > 0 {
				bar.Describe(fmt.Sprintf("best: %v, %v", p.Best.Config, p.Best.Kernel.Median))
			}
			_ = bar.Set(p.Done)
		}
		tuning, err = bench.Tune(ctx, *s)
		return err
	})
	if len(tuning.Trials) == 0 {
		return err
	}
	return errors.Join(err, t.report(tuning))
}

// macros returns those of -D and of a configuration.
func (t *tuner) macros(config bench.Config) map[string]any {
	all := t.options().Defines
	maps.Copy(all, config.Defines)
	return all
}

func (t *tuner) shapeOf(config bench.Config) (shape, error) {
	return t.shape(t.sizes[0], cmp.Or(joinSizes(config.Group, ","), first(t.groups)), t.macros(config))
}

func (t *tuner) adjust(config bench.Config, c *bench.Case) error {
	s, err := t.shapeOf(config)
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

// tryAsModel runs a configuration once, and if that works makes it the model.
func (t *tuner) tryAsModel(k *oclrun.Kernel, config bench.Config) error {
	s, err := t.shapeOf(config)
	if err != nil {
		return final{err}
	}
	defer t.parser.Forget() // the run changes the arguments
	arguments, err := t.arguments(k, s)
	if err == nil {
		t.want, err = t.expected(k, s, arguments)
	}
	if err = cmp.Or(err, t.fill(new(bench.Case), s, arguments)); err != nil {
		return final{err}
	}
	if t.search.Tag, err = t.tag(config, arguments); err != nil {
		return final{err}
	}
	if err := oclrun.Run(k, s.Range, argument.Values(arguments)...); err != nil {
		return err
	}
	for i, a := range arguments {
		if a.Param.Writable && a.HasArray() && t.trustsModel() {
			if t.want[i], err = a.Array(); err != nil {
				return final{err}
			}
		}
	}
	t.model = k
	t.app.noteWarnings(k)
	return nil
}

func (t *tuner) trustsModel() bool { return len(t.expects) == 0 && !t.noVerify }

// tag digests what bench.Tune cannot see, so that a stored verdict is not reused for other data or another right
// result. A model is told by its configuration, since its output may differ in the last bits from run to run.
func (t *tuner) tag(model bench.Config, arguments []argument.Argument) (string, error) {
	if t.search.Store == "" {
		return "", nil
	}
	digest := sha256.New()
	if fmt.Fprintln(digest, t.tolerance); t.trustsModel() {
		fmt.Fprintln(digest, model)
	}
	for i, a := range arguments {
		if !a.HasArray() {
			fmt.Fprintln(digest, a.Value)
			continue
		}
		given, err := a.Array()
		if err != nil {
			return "", err
		}
		fmt.Fprintln(digest, sha256.Sum256(given.Data), sha256.Sum256(t.want[i].Data))
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}

func (t *tuner) report(tuning bench.Tuning) (err error) {
	best, found := tuning.Best()
	for i := range tuning.Trials {
		if trial := &tuning.Trials[i]; trial.Failed != "" { // one that was never built would get a heading of its own
			trial.Reason, trial.Precision = reword(trial.Reason), cmp.Or(best.Precision, trial.Precision)
		}
	}
	if t.format == bench.JSON {
		err = t.app.printJSON(tuning)
	} else {
		err = bench.Write(t.app.stdout, t.format, tuning.Results()...)
	}
	if !found {
		return err
	}
	if t.format == bench.Table && err == nil {
		_, err = fmt.Fprintf(t.app.stdout, "\nfastest of %d tried: %s\n", len(tuning.Trials), t.flagsFor(best.Config))
	}
	return errors.Join(err, draw(t.plot, func() (*plot.Figure, error) { return plot.Tuning(tuning) }))
}
