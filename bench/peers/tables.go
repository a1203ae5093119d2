package main

import "fmt"

func init() {
	suites["sort-shapes"] = func(c *comparison) error { return c.timeTableJobs(tableSweep()) }
}

// A tableJob is one function at one type and shape, on Buffers.
type tableJob struct {
	function, dtype string // as sorting.py names them
	rows, cols      int
	k               int // the elements that are kept, or the number of quantiles, bins or distinct values
}

func (j tableJob) String() string {
	name := fmt.Sprintf("%s %s, %d", j.function, j.dtype, j.cols)
	if j.rows > 1 {
		name = fmt.Sprintf("%s %s, %d×%d", j.function, j.dtype, j.rows, j.cols)
	}
	if j.k > 0 {
		name += fmt.Sprintf(", k=%d", j.k)
	}
	return name
}

// reps returns how often to time the job. The time of a short call drifts, so it needs more.
func (j tableJob) reps() int {
	if j.rows*j.cols < 1e6 {
		return 101
	}
	return 11
}

// argument describes the job to sorting.py, which reports it under a name.
func (j tableJob) argument(name string) string {
	return fmt.Sprintf("%s;%s;%s;%d;%d;%d;%d", name, j.function, j.dtype, j.rows, j.cols, j.k, j.reps())
}

// tableSweep returns jobs at the types and the small, odd and skinny shapes that the other suites leave out.
func tableSweep() (jobs []tableJob) {
	const long = 10_000_019
	flat := func(function string, k int, dtypes ...string) {
		for _, dtype := range dtypes {
			for _, n := range []int{1000, 20_011, 300_007, long} {
				jobs = append(jobs, tableJob{function, dtype, 1, n, k})
			}
		}
	}
	flat("sort", 0, "float32", "float64", "int32")
	flat("argsort", 0, "float32", "float64")
	flat("top", 10, "float32", "float64")
	flat("top", 1000, "float32")
	flat("median", 0, "float32", "float64")
	flat("quantiles", 9, "float32")
	flat("quantiles", 99, "float32")
	flat("unique", 100, "int32")
	flat("unique", 1<<24, "int32")
	flat("cumsum", 0, "float32", "float64", "int64")
	flat("filter", 0, "float32", "float64")
	flat("histogram", 10, "float32")
	flat("histogram", 1000, "float32", "float64")
	flat("histogram", 100_000, "float32")
	flat("uniform", 0, "float32", "float64")
	flat("normal", 0, "float32", "float64")
	for _, dtype := range []string{"float32", "float64"} {
		for _, s := range [][2]int{{100, 100}, {1_000_000, 4}, {250_000, 17}, {32_000, 128}, {4000, 1025}, {1000, 4096}, {400, 10_007}, {4, 1_000_003}} {
			jobs = append(jobs, tableJob{"sortrows", dtype, s[0], s[1], 0}, tableJob{"top", dtype, s[0], s[1], min(s[1]/2, 10)})
		}
	}
	return jobs
}

// timeTableJobs times num at each job and then, on a GPU, CuPy and PyTorch.
func (c *comparison) timeTableJobs(jobs []tableJob) error {
	timers := map[string]func(*comparison, tableJob) error{
		"float32": timeTableJob[float32], "float64": timeTableJob[float64],
		"int32": timeTableJob[int32], "int64": timeTableJob[int64], "uint32": timeTableJob[uint32],
	}
	var args []string
	for _, j := range jobs {
		if j.rows > 1 {
			j.rows = max(j.rows>>c.shrink, 2)
		} else {
			j.cols = max(j.cols>>c.shrink, 1000)
		}
		if err := timers[j.dtype](c, j); err != nil {
			return fmt.Errorf("%v: %w", j, err)
		}
		args = append(args, j.argument(j.String()))
	}
	if !c.onGPU() {
		return nil
	}
	return c.python("cupy", sortingScript, args...)
}
