package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

type column struct {
	title string
	cell  func(Result) string
}

var columns = []column{
	{"name", func(r Result) string { return oneLine(r.Name) }},
	{"n", func(r Result) string { return unlessZero(r.N, strconv.Itoa(r.N)) }},
	{"kernel", func(r Result) string { return withNoise(r.Kernel) }},
	{"upload", func(r Result) string { return duration(r.Upload.Median) }},
	{"download", func(r Result) string { return duration(r.Download.Median) }},
	{"call", func(r Result) string { return withNoise(r.Call) }},
	{"GB/s", func(r Result) string { return figure(r.GBps()) }},
	{"GFLOP/s", func(r Result) string { return figure(r.GFLOPS()) }},
	{"of peak", func(r Result) string { return unlessZero(r.PeakShare(), fmt.Sprintf("%.0f%%", 100*r.PeakShare())) }},
	{"samples", func(r Result) string { return unlessZero(r.Samples, strconv.Itoa(r.Samples)) }},
	{"notes", notes},
}

// writeTable writes a table for each run of results that share a device and a precision.
func writeTable(w io.Writer, results []Result) error {
	var text strings.Builder
	for len(results) > 0 {
		n := 1
		for n < len(results) && heading(results[n]) == heading(results[0]) {
			n++
		}
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		text.WriteString(heading(results[0]) + peakNote(results[:n]) + "\n")
		for line := range strings.Lines(align(results[:n])) {
			text.WriteString(strings.TrimRight(line, " \n") + "\n")
		}
		results = results[n:]
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func heading(r Result) string {
	return oneLine(fmt.Sprintf("%s (%s), %v precision", r.Device, r.Driver, r.Precision))
}

func peakNote(results []Result) string {
	for _, r := range results {
		if r.Peak != (Peak{}) {
			return fmt.Sprintf("; peak %s GB/s, %s GFLOP/s", figure(r.Peak.GBps), figure(r.Peak.GFLOPS))
		}
	}
	return ""
}

// align lays out the columns that any of the results has something for.
func align(results []Result) string {
	rows := make([][]string, 1+len(results))
	for _, c := range columns {
		if slices.ContainsFunc(results, func(r Result) bool { return c.cell(r) != "" }) {
			rows[0] = append(rows[0], c.title)
			for i, r := range results {
				rows[i+1] = append(rows[i+1], c.cell(r))
			}
		}
	}
	var text strings.Builder
	tabs := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(tabs, strings.Join(row, "\t"))
	}
	tabs.Flush()
	return text.String()
}

func notes(r Result) string {
	if r.Failed != "" {
		return fmt.Sprintf("FAILED (%s): %s", r.Failed, oneLine(r.Reason))
	}
	words := []string{
		string(r.Stop), unlessZero(r.Flushed, "cache flushed"), unlessZero(!r.Verified, "not verified"),
		unlessZero(!r.Flushed && ratio(r.GBps(), r.Peak.GBps) > 1.1, "probably in cache"),
	}
	return strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), ", ")
}

func withNoise(t Timing) string {
	return unlessZero(t.Median, fmt.Sprintf("%s ±%.1f%%", duration(t.Median), 100*t.Noise()))
}

func duration(d time.Duration) string {
	x, units := float64(d), []string{"ns", "µs", "ms", "s"}
	for x >= 999.5 && len(units) > 1 {
		x, units = x/1000, units[1:]
	}
	return unlessZero(d, figure(x)+" "+units[0])
}

// figure gives three significant digits, or all before the point, and never an exponent.
func figure(x float64) string {
	if !(x > 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x*1.0005)))), 64)
}
