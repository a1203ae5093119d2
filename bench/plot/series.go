package plot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/bench"
)

// A series is results that differ only in their size, in its order.
type series struct {
	label   string
	results []bench.Result
}

// traits are what tells results apart. One that all have in common goes in the title, and any other in the legend.
var traits = []func(bench.Result) string{
	func(r bench.Result) string { return r.Name },
	device,
	precision,
	func(r bench.Result) string {
		if r.Flushed {
			return "cache flushed"
		}
		return ""
	},
}

func device(r bench.Result) string    { return r.Device + " (" + r.Driver + ")" }
func precision(r bench.Result) string { return r.Precision.String() + " precision" }

// describe returns the traits of r that all of the results share, or those that they do not.
func describe(r bench.Result, all []bench.Result, shared bool, traits ...func(bench.Result) string) string {
	var words []string
	for _, trait := range traits {
		differs := slices.ContainsFunc(all, func(other bench.Result) bool { return trait(other) != trait(r) })
		if word := printable(trait(r)); differs != shared && word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}

// titles returns a title with the name that the results share, if any, and a subtitle with all else that they share.
func titles(kind string, results []bench.Result) (title, subtitle string) {
	if name := describe(results[0], results, true, traits[0]); name != "" {
		kind += " of " + name
	}
	return kind, describe(results[0], results, true, traits[1:]...)
}

// split groups results by the traits in which they differ, in the order of first appearance.
func split(results []bench.Result, traits ...func(bench.Result) string) (all []series) {
	for _, r := range results {
		label := describe(r, results, false, traits...)
		at := slices.IndexFunc(all, func(s series) bool { return s.label == label })
		if at < 0 {
			at, all = len(all), append(all, series{label: label})
		}
		all[at].results = append(all[at].results, r)
	}
	for _, s := range all {
		slices.SortStableFunc(s.results, func(a, b bench.Result) int { return cmp.Compare(a.N, b.N) })
	}
	return all
}

// timed returns the results that have a time, and that keep accepts.
func timed(results []bench.Result, keep func(bench.Result) bool) []bench.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool {
		return r.Failed != "" || r.Kernel.Median <= 0 || !keep(r)
	})
}
