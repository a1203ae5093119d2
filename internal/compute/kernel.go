package compute

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/engine"
)

// KernelFor returns the named kernel of the source for a key, or an engine.GroupLimit if that cannot run in the operation's
// groups. The operation then starts again, so it must get every kernel before it writes to an operand that it also reads.
func KernelFor[K comparable](op Op, key K, source func(K) (string, error), name string) (*engine.Kernel, error) {
	k, err := engine.Builtin(op.Operation, key, source, name)
	if err != nil {
		return nil, err
	}
	return k, k.Fits(min(cmp.Or(k.Info().RequiredGroup[0], LargestGroup), op.GroupSize()))
}

// Defines are macros for a kernel's source. A value is written as by fmt.Print, so a spec.Kind is its type's name; a
// bool is 1 or 0.
type Defines map[string]any

//go:embed macros.cl
var macrosCL string

// Join returns the source of the texts, after the given macros and those of macros.cl.
func Join(macros Defines, texts ...string) string {
	var head strings.Builder
	head.WriteString(csrc.NoWarnings) // some drivers print them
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
	return strings.Join(append([]string{head.String(), macrosCL}, texts...), "\n")
}

// Unaligned adds to a kernel's macros the promise that it needs no array to be aligned beyond its parameter's type. A CPU
// then works on any part of a slice in place.
func Unaligned(macros Defines) Defines {
	macros[build.NoPointerCasts] = true
	return macros
}

// Shaped adds GPU to the macros of a kernel that loads aligned vectors if that is 1.
func Shaped(gpu bool, macros Defines) Defines {
	if macros["GPU"] = gpu; gpu {
		return macros
	}
	return Unaligned(macros)
}
