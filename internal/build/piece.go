package build

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

// A Recipe is what a Program was built from. Its files may have changed since.
type Recipe struct {
	text  string // with the source's macros undefined at its end
	flags string
}

// A Piecewise is all that a kernel for pieces depends on, besides the kernel itself.
type Piecewise struct {
	Dims int
	// Offset is the part of the range's offset that the launch does not carry.
	Offset [3]int
	// Split has, for each parameter, an 's' if a piece has only its share of it, and otherwise a '-'.
	Split string
	// Ragged says that the range is no whole number of groups, and is not to be rounded up. The kernel must have no barrier.
	Ragged bool
}

//go:embed piece.cl
var pieceCL string

const pieceKernel, calledKernel = "oclrun_piece", "oclrun_piece.called"

// CompilePiecewise builds a kernel that runs k on a piece of its range, as piece.cl describes. It has k's parameters, and
// then ulongs: for each one that is split, the bytes that come before the piece's share; and the size of the range.
func CompilePiecewise(context cl.Context, recipe Recipe, k *Kernel, how Piecewise) (*Program, error) {
	piece := *k
	piece.Symbol, piece.Params = pieceKernel, slices.Clone(k.Params)
	addULong := func(name string) string {
		piece.Params = append(piece.Params, Param{Param: spec.Param{Name: name, Type: spec.Builtin("ulong")}})
		return name
	}
	var declarations, args []string
	for i, p := range k.Params {
		p.Name = fmt.Sprint("oclrun_", i)
		declaration, arg := p.String(), p.Name
		if p.ReadWrite {
			declaration = "read_write " + p.Type.Name + " " + p.Name
		}
		if how.Split[i] == 's' { // the kernel adds its index in the whole to the pointer
			arg = fmt.Sprintf("(%v void *)((%[1]v char *)%s - %s)", p.Space, p.Name, addULong(p.Name+"_before"))
		}
		declarations, args = append(declarations, declaration), append(args, arg)
	}
	test, attribute := "oclrun_place(0) < "+addULong("oclrun_size"), ""
	if !how.Ragged {
		test = "true"
	}
	for _, p := range piece.Params[len(k.Params):] {
		declarations = append(declarations, p.String())
	}
	if g := k.RequiredGroup; g != [3]int{} {
		attribute = fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d)))", g[0], g[1], g[2])
	}
	head := fmt.Sprintf("%s#define OCLRUN_LAST %d\n#define OCLRUN_OFFSET(d) (d == 0 ? %dUL : d == 1 ? %dUL : d == 2 ? %dUL : 0)\n%s",
		csrc.NoWarnings, how.Dims-1, how.Offset[0], how.Offset[1], how.Offset[2], pieceCL)
	tail := fmt.Sprintf("\n__kernel %s void %s(%s) { if (%s) %s(%s); }\n",
		attribute, pieceKernel, strings.Join(declarations, ", "), test, k.Name, strings.Join(args, ", "))
	if context.Device.Traits.Has(trait.FindsLocalsByName) {
		// A declaration before k's own gives it a symbol, and with that its variables. That fails if the source calls k.
		inline := "always_inline" // PoCL looks only within the launched kernel
		if context.Device.Traits.Has(trait.Simulated) {
			inline = "noinline" // Oclgrind lacks the intrinsic that LLVM leaves where it has inlined a restrict parameter
		}
		label := fmt.Sprintf("#define %s(...) %[1]s(__VA_ARGS__) __asm__(%q) __attribute__((%s)); __kernel void %[1]s(__VA_ARGS__)\n",
			k.Name, calledKernel, inline)
		if p, err := compilePiece(context, head+label+recipe.text+"\n#undef "+k.Name+tail, recipe.flags, piece, calledKernel); err == nil || k.OwnLocal {
			return p, err
		}
	}
	return compilePiece(context, head+recipe.text+tail, recipe.flags, piece, pieceKernel)
}

// compilePiece builds the source of a kernel for pieces, which must also have a kernel with the given symbol.
func compilePiece(context cl.Context, text, flags string, piece Kernel, symbol string) (*Program, error) {
	const refusal = "the driver cannot build the kernel to run in pieces; pass its arguments without ocl.Split\n"
	handle, log, err := context.Build(text, flags)
	if err != nil {
		return nil, &Error{Log: refusal + log, Err: err}
	}
	infos, err := handle.Describe(context.Device)
	if err == nil && symbol != pieceKernel && !slices.ContainsFunc(infos, func(info cl.KernelInfo) bool { return info.Name == symbol }) {
		err = &Error{Log: refusal}
	}
	if err != nil {
		handle.Release()
		return nil, err
	}
	if i := slices.IndexFunc(infos, func(info cl.KernelInfo) bool { return info.Name == pieceKernel && !info.Missing }); i >= 0 {
		piece.MaxGroupSize = infos[i].MaxGroupSize // on Mali it may be below k's
	}
	return &Program{Handle: handle, Kernels: []Kernel{piece}}, nil
}
