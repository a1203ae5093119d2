package bench

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func madeUp() []Result {
	timing := func(d time.Duration) Timing {
		return Timing{Median: d, Low: d - d/100, High: d + d/100, Batches: []time.Duration{d - 10, d + 10}}
	}
	return []Result{
		{
			Name: "saxpy", N: 1000, Range: "Dim(1000)", Device: "Some GPU", Driver: "Some Platform 1.2", Precision: oclrun.Single,
			Kernel: timing(2000), Upload: timing(30_000), Download: timing(999_700), Call: timing(1_500_000_000),
			Samples: 20, Stop: Steady, Verified: true, Bytes: 12000, Flops: 2000, Peak: Peak{GBps: 8, GFLOPS: 100},
		},
		{Name: "k N=2", N: 5, Device: "Some GPU", Driver: "Some Platform 1.2", Precision: oclrun.Single, Failed: Build, Reason: "no\n\tgood"},
		{
			Name: "k N=4", N: 5, Device: "A CPU", Driver: "Other 3", Precision: oclrun.Double,
			Kernel: Timing{Median: 500, Low: 500, High: 500}, Samples: 3, Stop: Outrun, Flushed: true,
		},
	}
}

func written(t *testing.T, format Format, results ...Result) string {
	var text strings.Builder
	ocltest.Check(t, Write(&text, format, results...))
	return text.String()
}

func TestTable(t *testing.T) {
	const want = `Some GPU (Some Platform 1.2), single precision; peak 8.00 GB/s, 100 GFLOP/s
name   n     kernel         upload   download  call          GB/s  GFLOP/s  of peak  samples  notes
saxpy  1000  2.00 µs ±1.0%  30.0 µs  1.00 ms   1.50 s ±1.0%  6.00  1.00     75%      20       steady
k N=2  5                                                                                      FAILED (build): no good

A CPU (Other 3), double precision
name   n  kernel        samples  notes
k N=4  5  500 ns ±0.0%  3        outrun, cache flushed, not verified
`
	if got := written(t, Table, madeUp()...); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestJSONReadsBack(t *testing.T) {
	text := written(t, JSON, madeUp()...)
	var results []Result
	var fields []map[string]any
	ocltest.Check(t, errors.Join(json.Unmarshal([]byte(text), &results), json.Unmarshal([]byte(text), &fields)))
	if f := fields[0]; !reflect.DeepEqual(results, madeUp()) || f["gbps"] != 6.0 || f["peak_share"] != 0.75 || f["precision"] != "single" {
		t.Errorf("got %s", text)
	}
	if got := written(t, JSON); got != "[]\n" {
		t.Errorf("no results are %q", got)
	}
}

func TestCSV(t *testing.T) {
	const want = "name,n,range,device,driver,precision,kernel_ns,kernel_low_ns,kernel_high_ns,upload_ns,upload_low_ns,upload_high_ns," +
		"download_ns,download_low_ns,download_high_ns,call_ns,call_low_ns,call_high_ns," +
		"samples,stop,verified,flushed,gbps,gflops,peak_gbps,peak_gflops,peak_share,failed,reason\n" +
		"saxpy,1000,Dim(1000),Some GPU,Some Platform 1.2,single,2000,1980,2020,30000,29700,30300," +
		"999700,989703,1009697,1500000000,1485000000,1515000000,20,steady,true,false,6,1,8,100,0.75,,\n" +
		"k N=2,5,,Some GPU,Some Platform 1.2,single,,,,,,,,,,,,,0,,false,false,,,,,,build,\"no\n\tgood\"\n"
	if got := written(t, CSV, madeUp()[:2]...); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-O2": "'-O2", "@a": "'@a", "\t=1": "'\t=1", " =1": "' =1", "007": "'007", "1-2": "'1-2",
		"true": "'true", "Mar 5": "'Mar 5", "sep-2": "'sep-2", "march": "march", "maxpool 2": "maxpool 2",
		`a,"b"`: `a,"b"`, "größe": "größe",
	} {
		rows := ocltest.Must(csv.NewReader(strings.NewReader(written(t, CSV, Result{Name: text, Device: text, Reason: text}))).ReadAll())(t)
		ocltest.WantEqual(t, []string{rows[1][0], rows[1][3], rows[1][len(rows[1])-1]}, []string{want, want, want})
	}
}

// readBenchmarks reads text as benchstat does.
func readBenchmarks(t *testing.T, text string) (all []*benchfmt.Result) {
	for reader := benchfmt.NewReader(strings.NewReader(text), "output"); reader.Scan(); {
		r, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("%v, in:\n%s", reader.Result(), text)
		}
		all = append(all, r.Clone())
	}
	return all
}

func TestBenchstatReadsItsFormat(t *testing.T) {
	results := madeUp()
	results[2].Name = "my\nk N=4"
	var got []string
	for _, r := range readBenchmarks(t, written(t, Benchstat, results...)) {
		kernel, _ := r.Value("kernel-sec/op")
		got = append(got, fmt.Sprintf("%s, %s, %s: %s x%d, %.0f ns, %d values",
			r.GetConfig("device"), r.GetConfig("driver"), r.GetConfig("precision"), r.Name, r.Iters, kernel*1e9, len(r.Values)))
	}
	ocltest.WantEqual(t, got, []string{
		"Some GPU, Some Platform 1.2, single: Saxpy/n=1000 x10, 1990 ns, 6 values",
		"Some GPU, Some Platform 1.2, single: Saxpy/n=1000 x10, 2010 ns, 6 values",
		"A CPU, Other 3, double: My/k/N=4/n=5/cache=flushed x3, 500 ns, 1 values",
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestWriteReportsFailures(t *testing.T) {
	ocltest.WantError(t, Write(fullDisk{}, "xml"), `"xml" is not a format`, "benchstat")
	for _, format := range []Format{Table, JSON, " CSV", Benchstat} {
		ocltest.WantError(t, Write(fullDisk{}, format, madeUp()...), "no space")
	}
}
