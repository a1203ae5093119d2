package num

import (
	"fmt"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/bridge"
	compiler "github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/move"
)

// defines are macros for a kernel's source. A value is written as by fmt.Print, so a spec.Kind is its type's name; a
// bool is 1 or 0.
type defines map[string]any

// build returns the named kernel of the texts, joined, with the defines before them. The runtime builds each distinct
// source once, and keeps it.
func build(rt *oclrun.Runtime, name string, macros defines, texts ...string) (*oclrun.Kernel, error) {
	return rt.Kernel(join(macros, texts...), name)
}

var joined, _ = lru.New[any, string](cacheSize)

// joinOnce remembers a source under a key that settles it, since to put it together takes as long as a launch.
func joinOnce[K comparable](key K, create func() (string, error)) (string, error) {
	return remember(joined, any(key), create)
}

func join(macros defines, texts ...string) string {
	var head strings.Builder
	for _, macro := range slices.Sorted(maps.Keys(macros)) {
		value := macros[macro]
		switch value {
		case true:
			value = 1
		case false:
			value = 0
		}
		fmt.Fprintf(&head, "#define %s %v\n", macro, value)
	}
	return strings.Join(append([]string{head.String()}, texts...), "\n")
}

// moverOf returns the device of a runtime that has been checked.
func moverOf(rt *oclrun.Runtime) *move.Device {
	device, _ := bridge.Device(rt)
	return device
}

// hardware describes the device of a runtime that has been checked. Unlike rt.Device, it copies nothing.
func hardware(rt *oclrun.Runtime) *cl.Device { return moverOf(rt).Context.Device }

// forcedGPU is the tests' way to run the kernels of either shape on any device.
var forcedGPU atomic.Pointer[bool]

// isGPU reports whether the kernels for a checked runtime should be shaped for a GPU (many work-items that read side by
// side, and local memory) and not for a CPU (few work-items, each with a long run of vectors).
func isGPU(rt *oclrun.Runtime) bool {
	if forced := forcedGPU.Load(); forced != nil {
		return *forced
	}
	return !hardware(rt).CPU
}

// annotate makes *err, if there is one, that of the named exported function. Use it as in defer annotate("Sum", &err).
func annotate(function string, err *error) {
	if *err != nil {
		*err = fmt.Errorf("num.%s: %w", function, *err)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// alignment is a number of elements at whose multiples any device can begin a slice of a Buffer.
const alignment = 1024

// pieces cuts n elements into ranges (lo, hi) of at most most, each within one grain or of whole grains.
func pieces(n, grain, most int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < n; lo = hi {
			if hi = lo + most/grain*grain; grain > most {
				hi = min(lo+most, (lo/grain+1)*grain)
			}
			if !yield(lo, min(hi, n)) {
				return
			}
		}
	}
}

// The bytes in a kernel's vectors: a cache line for a CPU, and the widest load for a GPU.
const cpuVector, gpuVector = 64, 16

// shaped adds GPU to a kernel's macros. A kernel that takes them casts no pointer unless GPU is 1.
func shaped(gpu bool, macros defines) defines {
	if macros["GPU"] = gpu; !gpu {
		macros[compiler.NoPointerCasts] = true
	}
	return macros
}

// groupSize returns the work-items in a group of a kernel that is shaped for a GPU: a power of two.
func groupSize(rt *oclrun.Runtime) int {
	return 1 << (bits.Len(uint(min(256, hardware(rt).MaxGroupSize))) - 1)
}
