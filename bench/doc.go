// Package bench measures and tunes OpenCL kernels.
//
// [Measure] times one call, phase by phase, after checking its result; [Benchmark] does so under go test -bench. A
// [Sweep] measures across sizes, precisions and devices. [Tune] searches work-group shapes and macro values for the
// fastest, and keeps what it finds in a file, from which [Search.Lookup] takes the best. [Write] prints results as a
// table, JSON, CSV or for benchstat, and the package plot, below this one, draws them.
//
// All of it is safe for concurrent use, but measurements that share a device slow one another down, and those that
// share an argument which the kernel writes must not overlap.
package bench
