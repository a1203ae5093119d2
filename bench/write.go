package bench

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/perf/benchfmt"
)

// A Format is a way of writing results.
type Format string

// The formats. Each gives the device, the driver and the precision.
const (
	Table     Format = "table"     // for people
	JSON      Format = "json"      // an array, which encoding/json reads back into a []Result
	CSV       Format = "csv"       // a header and a row for each result, with times in nanoseconds
	Benchstat Format = "benchstat" // Go's benchmark format, with a line for each of a Timing's Batches
)

var writers = map[Format]func(io.Writer, []Result) error{
	Table: writeTable, JSON: writeJSON, CSV: writeCSV, Benchstat: writeBenchstat,
}

// MarshalText returns the format's name.
func (f Format) MarshalText() ([]byte, error) { return []byte(f), nil }

// UnmarshalText reads a format's name, in any case.
func (f *Format) UnmarshalText(text []byte) error {
	name := Format(strings.ToLower(strings.TrimSpace(string(text))))
	if writers[name] == nil {
		return fmt.Errorf("%q is not a format; use table, json, csv or benchstat", text)
	}
	*f = name
	return nil
}

// Write writes results in a format.
func Write(w io.Writer, format Format, results ...Result) error {
	if err := format.UnmarshalText([]byte(format)); err != nil {
		return named("", err)
	}
	return named("", writers[format](w, results))
}

func writeJSON(w io.Writer, results []Result) error {
	type withRates struct {
		Result
		GBps      float64 `json:"gbps,omitempty"`
		GFLOPS    float64 `json:"gflops,omitempty"`
		PeakShare float64 `json:"peak_share,omitempty"`
	}
	all := make([]withRates, len(results))
	for i, r := range results {
		all[i] = withRates{r, r.GBps(), r.GFLOPS(), r.PeakShare()}
	}
	return indented(w).Encode(all)
}

func indented(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e
}

func writeCSV(w io.Writer, results []Result) error {
	header := []string{"name", "n", "range", "device", "driver", "precision"}
	for _, phase := range []string{"kernel", "upload", "download", "call"} {
		header = append(header, phase+"_ns", phase+"_low_ns", phase+"_high_ns")
	}
	rows := [][]string{append(header,
		"samples", "stop", "verified", "flushed", "gbps", "gflops", "peak_gbps", "peak_gflops", "peak_share", "failed", "reason")}
	for _, r := range results {
		row := []string{asText(r.Name), strconv.Itoa(r.N), asText(r.Range), asText(r.Device), asText(r.Driver), r.Precision.String()}
		for _, t := range []Timing{r.Kernel, r.Upload, r.Download, r.Call} {
			row = append(row, nanoseconds(t.Median), nanoseconds(t.Low), nanoseconds(t.High))
		}
		row = append(row, strconv.Itoa(r.Samples), asText(string(r.Stop)), strconv.FormatBool(r.Verified), strconv.FormatBool(r.Flushed))
		for _, x := range []float64{r.GBps(), r.GFLOPS(), r.Peak.GBps, r.Peak.GFLOPS, r.PeakShare()} {
			row = append(row, unlessZero(x, strconv.FormatFloat(x, 'g', 6, 64)))
		}
		rows = append(rows, append(row, asText(string(r.Failed)), asText(r.Reason)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func nanoseconds(d time.Duration) string { return unlessZero(d, strconv.FormatInt(int64(d), 10)) }

// unlessZero leaves a cell empty where nothing was measured.
func unlessZero[T comparable](value T, text string) string {
	if value == *new(T) {
		return ""
	}
	return text
}

// wordyValue matches what begins with a letter and a spreadsheet still converts: a truth value, or a date.
var wordyValue = regexp.MustCompile(`(?i)^(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)` +
	`(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?[ ./-]*\d[\d ,./-]*)\s*$`)

// asText keeps a spreadsheet from taking a cell for a formula, a number or a date.
func asText(s string) string {
	if first, _ := utf8.DecodeRuneInString(s); s == "" || unicode.IsLetter(first) && !wordyValue.MatchString(s) {
		return s
	}
	return "'" + s
}

func writeBenchstat(w io.Writer, results []Result) error {
	out := benchfmt.NewWriter(w)
	for _, r := range results {
		if r.Failed != "" { // a line that is no benchmark, so benchstat passes over it
			if _, err := fmt.Fprintf(w, "--- FAIL: %s: %s: %s\n", r.benchmarkName(), r.Failed, oneLine(r.Reason)); err != nil {
				return err
			}
			continue
		}
		runs := max(len(r.Kernel.Batches), 1)
		for i := range runs {
			line := &benchfmt.Result{
				Config: r.configuration(), Name: benchfmt.Name(r.benchmarkName()), Iters: max(r.Samples/runs, 1), Values: r.batch(i).metrics(),
			}
			if err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// batch returns r with the medians of one of its batches.
func (r Result) batch(i int) Result {
	for _, t := range []*Timing{&r.Kernel, &r.Upload, &r.Download, &r.Call} {
		if i < len(t.Batches) {
			t.Median = t.Batches[i]
		}
	}
	return r
}

// benchmarkName has no spaces and does not begin in lower case. The words of a trial's name, such as TILE=16, become
// keys that benchstat can group by.
func (r Result) benchmarkName() string {
	words := fmt.Sprintf("%s n=%d %s", cmp.Or(oneLine(r.Name), "Kernel"), r.N, unlessZero(r.Flushed, "cache=flushed"))
	name := []rune(strings.Join(strings.Fields(words), "/"))
	name[0] = unicode.ToUpper(name[0])
	return string(name)
}

func (r Result) configuration() []benchfmt.Config {
	return []benchfmt.Config{
		{Key: "device", Value: []byte(oneLine(r.Device)), File: true},
		{Key: "driver", Value: []byte(oneLine(r.Driver)), File: true},
		{Key: "precision", Value: []byte(r.Precision.String()), File: true},
	}
}

// metrics returns what was measured, in the units of Go's benchmarks.
func (r Result) metrics() []benchfmt.Value {
	return slices.DeleteFunc([]benchfmt.Value{
		{Value: float64(r.Call.Median), Unit: "ns/op"},
		{Value: float64(r.Kernel.Median), Unit: "kernel-ns/op"},
		{Value: float64(r.Upload.Median), Unit: "upload-ns/op"},
		{Value: float64(r.Download.Median), Unit: "download-ns/op"},
		{Value: r.GBps(), Unit: "GB/s"},
		{Value: r.GFLOPS(), Unit: "GFLOP/s"},
	}, func(v benchfmt.Value) bool { return v.Value == 0 })
}

// oneLine turns each run of spaces and control characters into one space.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
