package standin

import (
	"bytes"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trait"
)

// A Quirk changes what a driver does. It is given the layer below it.
type Quirk func(next cl.Layer) cl.Layer

// All returns a Quirk that has each of the given ones.
func All(quirks ...Quirk) Quirk {
	return func(next cl.Layer) cl.Layer {
		for _, quirk := range quirks {
			next = quirk(next)
		}
		return next
	}
}

// On returns a Quirk that takes the calls of one function, and passes on the others.
func On(name string, take func(c *cl.Call, next cl.Layer) cl.Status) Quirk {
	return func(next cl.Layer) cl.Layer {
		return func(c *cl.Call) cl.Status {
			if c.Name == name {
				return take(c, next)
			}
			return next(c)
		}
	}
}

// DropsFills accepts a fill that asks for no event, and does nothing. Apple's driver may do so.
var DropsFills = On("clEnqueueFillBuffer", func(c *cl.Call, next cl.Layer) cl.Status {
	if c.Args[len(c.Args)-1] == 0 {
		return cl.Success
	}
	return next(c)
})

// CountsTicks gives the times of events in ticks of 125/3 ns, as Apple's own GPUs do.
var CountsTicks = On("clGetEventProfilingInfo", func(c *cl.Call, next cl.Layer) cl.Status {
	status, time := next(c), cl.Pointee[uint64](c, 3, 1)
	time[0] = time[0] / 125 * 3
	return status
})

// RefusesNull takes no NULL for a buffer, like clvk. The stand-in tells one from a number by the kernel's parameter.
var RefusesNull = On("clSetKernelArg", func(c *cl.Call, next cl.Layer) cl.Status {
	const addressSpace = 0x1196
	if c.Args[2] == 8 && c.Args[3] != 0 && [8]byte(cl.Pointee[byte](c, 3, 8)) == [8]byte{} {
		if space := query[uint32]("clGetKernelArgInfo", c.Args[0], c.Args[1], addressSpace); space == cl.AddressGlobal || space == cl.AddressConstant {
			return cl.InvalidMemObject
		}
	}
	return next(c)
})

// CopiesUnaligned works on a copy of the host's memory unless its address and size are multiples of 64, as Intel's GPUs do.
var CopiesUnaligned = On("clCreateBuffer", func(c *cl.Call, next cl.Layer) cl.Status {
	const use, copied = 1 << 3, 1 << 5 // CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR
	if c.Args[1]&use != 0 && (c.Args[2]|c.Args[3])%64 != 0 {
		c.Args[1] ^= use | copied
	}
	return next(c)
})

// JoinsTypeNames reports the types of parameters without whitespace, as the specification would have it.
var JoinsTypeNames = On("clGetKernelArgInfo", func(c *cl.Call, next cl.Layer) cl.Status {
	const typeName = 0x1198
	status := next(c)
	if c.Args[2] != typeName {
		return status
	}
	// A name that PoCL has changed keeps its space: no driver does both.
	if name := cl.Pointee[byte](c, 4, int(c.Args[3])); !bytes.Contains(name, []byte(" _cl_")) {
		clear(name[copy(name, bytes.ReplaceAll(name, []byte(" "), nil)):])
	}
	return status
})

// ReportsProgramLocal reports for each kernel the local memory of all the kernels in its program, as clvk does.
var ReportsProgramLocal = On("clGetKernelWorkGroupInfo", func(c *cl.Call, next cl.Layer) cl.Status {
	const kernelProgram, kernelNames, localMemory = 0x1194, 0x1168, 0x11B2
	status := next(c)
	if status != cl.Success || c.Args[2] != localMemory {
		return status
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	program, total := query[uintptr]("clGetKernelInfo", c.Args[0], kernelProgram), 0
	names := query[[1 << 14]byte]("clGetProgramInfo", program, kernelNames)
	for name := range strings.SplitSeq(strings.TrimRight(string(names[:]), "\x00"), ";") {
		if kernel := invoke("clCreateKernel", program, address(&pinner, &[]byte(name + "\x00")[0]), 0); kernel != 0 {
			total += query[int]("clGetKernelWorkGroupInfo", kernel, c.Args[1], localMemory)
			invoke("clReleaseKernel", kernel)
		}
	}
	cl.Pointee[int](c, 4, 1)[0] = total
	return status
})

// Compilers that OpenCL allows, or that exist.
var (
	// SingleLiterals reads 0.1 as a float even where it has doubles, as clvk does.
	SingleLiterals = buildsWith("-cl-single-precision-constant")
	// FlushesSubnormals treats subnormal floats as zero, as Apple's GPUs do.
	FlushesSubnormals = buildsWith("-cl-denorms-are-zero")
)

func buildsWith(flag string) Quirk {
	return On("clBuildProgram", func(c *cl.Call, next cl.Layer) cl.Status {
		var pinner runtime.Pinner
		defer pinner.Unpin()
		options := []byte(string(Text(c, 3)) + " " + flag + "\x00")
		c.Args[3] = address(&pinner, &options[0])
		return next(c)
	})
}

// limitGroups is the Quirk for a Pose.KernelGroup. A lower limit of the device below stands, unless that understates them.
func limitGroups(below *cl.Device, limit func(params, required int) int) Quirk {
	const numArgs, groupSize, requiredGroup = 0x1191, 0x11B0, 0x11B1
	var mu sync.Mutex
	limits := map[uintptr]int{} // by kernel; a handle that the driver uses again is given a new limit
	limitOf := func(kernel uintptr) int {
		mu.Lock()
		defer mu.Unlock()
		return limits[kernel]
	}
	return All(
		On("clCreateKernel", func(c *cl.Call, next cl.Layer) cl.Status {
			status := next(c)
			if status == cl.Success {
				params := query[uint32]("clGetKernelInfo", c.Result, numArgs)
				group := query[[3]int]("clGetKernelWorkGroupInfo", c.Result, below.Handle, requiredGroup)
				mu.Lock()
				defer mu.Unlock()
				limits[c.Result] = limit(int(params), group[0]*group[1]*group[2])
			}
			return status
		}),
		On("clGetKernelWorkGroupInfo", func(c *cl.Call, next cl.Layer) cl.Status {
			status := next(c)
			if c.Args[2] != groupSize {
				return status
			}
			if answer, n := cl.Pointee[int](c, 4, 1), limitOf(c.Args[0]); n < answer[0] || below.Traits.Has(trait.UnderstatesKernelGroup) {
				answer[0] = n
			}
			return status
		}),
		On("clEnqueueNDRangeKernel", func(c *cl.Call, next cl.Layer) cl.Status {
			if group := cl.Pointee[int](c, 5, 3); group[0]*group[1]*group[2] > limitOf(c.Args[1]) {
				return invalidWorkGroupSize
			}
			return next(c)
		}),
	)
}

// Text returns the C string that argument i of a call points to.
func Text(c *cl.Call, i int) []byte {
	n := 0
	for cl.Pointee[byte](c, i, n+1)[n] != 0 {
		n++
	}
	return cl.Pointee[byte](c, i, n)
}

// invoke calls the real driver, so that no fault can get in the way, and returns what the function does.
func invoke(function string, args ...uintptr) (result uintptr) {
	direct := cl.Device{Layer: func(c *cl.Call) cl.Status {
		status := cl.Direct(c)
		result = c.Result
		return status
	}}
	_ = direct.Invoke(function, args...) // the result is the status, or a handle that would be taken for one
	return result
}

// query invokes one of the clGet…Info functions. If that fails, the answer is zero.
func query[T any](function string, args ...uintptr) T {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	answer := new(T)
	invoke(function, append(args, unsafe.Sizeof(*answer), address(&pinner, answer), 0)...)
	return *answer
}

// address returns p as the driver takes it. It stays valid until the pinner lets go.
func address[T any](pinner *runtime.Pinner, p *T) uintptr {
	pinner.Pin(p)
	return uintptr(unsafe.Pointer(p))
}
