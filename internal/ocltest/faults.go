package ocltest

import (
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/standin"
)

// Faults are those of every device that the tests open.
var Faults standin.Faults

// Launch is the OpenCL function that launches a kernel.
const Launch = "clEnqueueNDRangeKernel"

// Watch calls f before each call of an OpenCL function, until restore is called. n counts those calls from 1.
func Watch(function string, f func(n int)) (restore func()) {
	return Faults.FailCalls(Failing(function, cl.Success, func(n int) bool {
		f(n)
		return false
	}))
}

// Failing returns a Decision that fails those calls of an OpenCL function which fails selects. n counts its calls from 1.
func Failing(function string, status cl.Status, fails func(n int) bool) standin.Decision {
	var calls atomic.Int64
	return func(call string) cl.Status {
		if call == function && fails(int(calls.Add(1))) {
			return status
		}
		return cl.Success
	}
}

// FailNth fails only the nth call of an OpenCL function, until restore is called.
func FailNth(function string, nth int, status cl.Status) (restore func()) {
	return Faults.FailCalls(Failing(function, status, func(n int) bool { return n == nth }))
}

// FailKernels has the driver accept each launch and then fail it with cl.OutOfResources, until restore is called.
func FailKernels() (restore func()) {
	return Faults.FailCommands(Failing(Launch, cl.OutOfResources, func(int) bool { return true }))
}
