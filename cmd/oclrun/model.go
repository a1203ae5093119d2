package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
)

// A search's model is the first configuration that runs. It gives all others their parameters' types and, unless there
// is an --expect, the right result.

// A final error is one of the command line's, which no other configuration would mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// endsSearch reports whether there is no use in trying another configuration in this process.
func endsSearch(err error) bool {
	return errors.As(err, new(final)) || errors.Is(err, oclrun.ErrDeviceLost)
}

// macroValues yields each combination of the values to try, beginning with the first of each.
func (t *tuner) macroValues() iter.Seq[map[string]any] {
	names := slices.Sorted(maps.Keys(t.search.Defines))
	return func(yield func(map[string]any) bool) {
		for n := 0; ; n++ {
			defines, rest := map[string]any{}, n
			for _, name := range names {
				values := t.search.Defines[name]
				defines[name], rest = values[rest%len(values)], rest/len(values)
			}
			if rest > 0 || !yield(defines) {
				return
			}
		}
	}
}

// findModel gives up after a few builds, since a mistake in the source fails them all.
func (t *tuner) findModel(ctx context.Context) error {
	const mostBuilds = 16
	var failure error
	builds, fatal := 0, map[string]error{}
	for _, trial := range t.app.parent.Trials {
		if trial.Failed == bench.Build || trial.Failed == bench.Launch {
			fatal[trial.Config.String()] = fmt.Errorf("%s: %s", cmp.Or(trial.Config.String(), "the kernel"), trial.Reason)
		}
	}
	for defines := range t.macroValues() {
		tried, err := t.findModelWith(defines, fatal)
		if t.model != nil || endsSearch(err) {
			return err
		}
		if failure = cmp.Or(failure, err); tried {
			builds++
		}
		if builds == mostBuilds || ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(ctx.Err(), failure, errors.New("--where allows none of the combinations"))
}

// findModelWith tries each group with one set of macros, and returns the first failure if none works. It passes over
// the configurations that have failed in an earlier process, which they may have ended.
func (t *tuner) findModelWith(defines map[string]any, failed map[string]error) (built bool, failure error) {
	var k *oclrun.Kernel
	build := func(config bench.Config) (err error) {
		if !built {
			built = true
			k, err = t.watchedBuild(config)
		}
		return err
	}
	for i := range max(len(t.search.Groups), 1) {
		config := bench.Config{Defines: defines, Group: first(t.search.Groups[i:])}
		if err := failed[config.String()]; err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		if t.typed == nil && t.asksForArrays(t.wheres...) {
			if err := build(config); err != nil {
				return built, err
			}
		}
		if allowed, err := t.meetsConditions(config); err != nil {
			return built, final{err}
		} else if !allowed {
			continue
		}
		if err := build(config); err != nil {
			return built, err
		}
		err := t.tryAsModel(k, config)
		if err == nil || endsSearch(err) {
			return built, err
		}
		failure = cmp.Or(failure, err)
	}
	return built, failure
}

func (t *tuner) watchedBuild(config bench.Config) (k *oclrun.Kernel, err error) {
	err = t.watched(config, bench.Build, func() error {
		k, err = t.build(t.search.Runtime, config)
		return err
	})
	t.typed = cmp.Or(k, t.typed)
	return k, err
}

// watched takes a step outside bench.Tune under the parent's eye, as the steps of a trial are.
func (t *tuner) watched(config bench.Config, stage bench.Stage, step func() error) error {
	trial := bench.Trial{Config: config, Result: bench.Result{Failed: stage}}
	t.app.parent.send(message{Begin: &trial})
	err := step()
	var over message
	if errors.Is(err, oclrun.ErrDeviceLost) {
		trial.Reason, over.Trial = err.Error(), &trial
	}
	t.app.parent.send(over)
	return err
}

// tryAsModel runs a configuration once, and if that works makes it the model.
func (t *tuner) tryAsModel(k *oclrun.Kernel, config bench.Config) error {
	s, err := t.shapeOf(k, t.sizes[0], config)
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
	if err := t.watched(config, bench.Launch, func() error { return oclrun.Run(k, s.Range, argument.Values(arguments)...) }); err != nil {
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
