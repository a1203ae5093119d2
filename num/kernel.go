package num

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/oclrun/oclrun"
	compiler "github.com/oclrun/oclrun/internal/build"
)

// defines are macros for a kernel's source. A value is written as by fmt.Print, so a spec.Kind is its type's name; a
// bool is 1 or 0.
type defines map[string]any

// build returns the named kernel of the texts, joined, with the defines before them. The runtime builds each distinct
// source once, and keeps it.
func build(rt *oclrun.Runtime, name string, macros defines, texts ...string) (*oclrun.Kernel, error) {
	return rt.Kernel(join(macros, texts...), name)
}

// cacheSize is the number of expressions that stay parsed, and of the sources that stay put together.
const cacheSize = 512

// remember returns what the cache has for key, and makes it if need be.
func remember[K comparable, V any](cache *lru.Cache[K, V], key K, create func() (V, error)) (V, error) {
	if v, ok := cache.Get(key); ok {
		return v, nil
	}
	v, err := create()
	if err == nil {
		cache.Add(key, v)
	}
	return v, err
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

// annotate makes *err, if there is one, that of the named exported function. Use it as in defer annotate("Sum", &err).
func annotate(function string, err *error) {
	if *err != nil {
		*err = fmt.Errorf("num.%s: %w", function, *err)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// powerFrom returns the least power of two that is n or more.
func powerFrom(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// The bytes in a kernel's vectors: a cache line for a CPU, and the widest load for a GPU.
const cpuVector, gpuVector = 64, 16

// unaligned adds to a kernel's macros the promise that it needs no array to be aligned beyond its parameter's type. A CPU
// then works on any part of a slice in place.
func unaligned(macros defines) defines {
	macros[compiler.NoPointerCasts] = true
	return macros
}

// shaped adds GPU to the macros of a kernel that loads aligned vectors if that is 1.
func shaped(gpu bool, macros defines) defines {
	if macros["GPU"] = gpu; gpu {
		return macros
	}
	return unaligned(macros)
}
