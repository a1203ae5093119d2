// Package oclrun runs OpenCL kernels from Go in one call.
//
//	const saxpy = `kernel void saxpy(global numeric *y, global const numeric *x, numeric a) {
//		size_t i = get_global_id(0);
//		y[i] += a * x[i];
//	}`
//	err := oclrun.Run(saxpy, len(y), y, x, 2.5) // y now holds the result
//
// [Run] builds the source once, checks each argument against the kernel's signature, moves the data by the fastest
// path that the device has, launches, and reads the results back. An argument arrives with the value that the caller
// meant, or the call returns an [*ArgError] that says what would work.
//
// A [Buffer] keeps data on the device between calls, and [Start] launches without waiting. [RunContext] drops a call
// whose context ends while it waits. [Open] makes a [Runtime]
// with a device, a precision and a memory limit of the caller's choice. Package ocl has the markers for local memory,
// direction and ranges.
//
// Everything is safe for concurrent use, and every Close but [Pinned.Close] is optional. A kernel is native code:
// run only those that you trust.
package oclrun
