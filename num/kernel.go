package num

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/engine"
)

// defines are macros for a kernel's source. A value is written as by fmt.Print, so a spec.Kind is its type's name; a
// bool is 1 or 0.
type defines map[string]any

// build returns the named kernel of the texts, joined, with the defines before them. The runtime builds each distinct
// source once, and keeps it.
func (op operation) build(name string, macros defines, texts ...string) (*engine.Kernel, error) {
	return kernelFor(op, join(macros, texts...), func(source string) (string, error) { return source, nil }, name)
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

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// The bytes in a kernel's vectors: a cache line for a CPU, and the widest load for a GPU.
const cpuVector, gpuVector = 64, 16

// unaligned adds to a kernel's macros the promise that it needs no array to be aligned beyond its parameter's type. A CPU
// then works on any part of a slice in place.
func unaligned(macros defines) defines {
	macros[build.NoPointerCasts] = true
	return macros
}

// shaped adds GPU to the macros of a kernel that loads aligned vectors if that is 1.
func shaped(gpu bool, macros defines) defines {
	if macros["GPU"] = gpu; gpu {
		return macros
	}
	return unaligned(macros)
}
