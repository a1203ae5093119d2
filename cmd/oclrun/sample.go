package main

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/spec"
)

// sampleRange returns a range that k accepts, and its group if it needs one.
func sampleRange(k *oclrun.Kernel) (size, group []int) {
	limits, params := k.Limits(), k.Params()
	if required := limits.RequiredGroup; required != [3]int{} {
		size = required[:]
		for len(size) > 1 && size[len(size)-1] == 1 {
			size = size[:len(size)-1]
		}
		return size, nil
	}
	size, group = []int{1024}, []int{min(64, limits.MaxGroupSize)}
	if slices.ContainsFunc(params, func(p spec.Param) bool { return p.Type.Name == "image2d_t" }) {
		size, group = []int{64, 64}, []int{8, 8}
	}
	if !usesLocalMemory(k) {
		group = nil
	}
	return size, group
}

func usesLocalMemory(k *oclrun.Kernel) bool {
	return k.Limits().LocalMemory > 0 || slices.ContainsFunc(k.Params(), func(p spec.Param) bool { return p.Space == spec.Local })
}

// commandLine returns a command that runs k.
func commandLine(k *oclrun.Kernel, s *source) string {
	size, group := sampleRange(k)
	words := []string{"oclrun", "run", s.file, "--kernel", k.Name(), "--size", joinSizes(size, ",")}
	if group != nil {
		words = append(words, "--group", joinSizes(group, ","))
	}
	for i, values := range [][]string{s.defines, s.includes, s.flags, s.devices, s.precisions} {
		for _, value := range values {
			words = append(words, []string{"-D", "-I", "--flag=", "--device=", "--precision="}[i]+value)
		}
	}
	for _, p := range k.Params() {
		words = append(words, argument.Example(p))
	}
	return shellWords(words)
}

// shellWords joins words so that a shell takes them as they are.
func shellWords(words []string) string {
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w.,:/=@+-]+$`)

// goCall returns the body of a func(rt *oclrun.Runtime) error that runs k.
func goCall(k *oclrun.Kernel, s *source) string {
	const check = "\nif err != nil {\n\treturn err\n}\n"
	size, group := sampleRange(k)
	code := fmt.Sprintf("program, err := rt.CompileFile(%q, oclrun.BuildOptions{%s})", s.file, goOptions(k, s)) + check +
		fmt.Sprintf("kernel, err := program.Kernel(%q)", k.Name()) + check +
		fmt.Sprintf("const items = %s\n", joinSizes(size, " * "))
	args := []string{"kernel", "items"}
	if len(size) > 1 || group != nil {
		args[1] = "ocl.Dim(" + joinSizes(size, ", ") + ")"
	}
	if group != nil {
		args[1] += ".Group(" + joinSizes(group, ", ") + ")"
	}
	taken := []string{"_", "rt", "program", "kernel", "err", "items", "oclrun", "ocl"}
	for i, p := range k.Params() {
		name := strings.ReplaceAll(p.Name, "$", "_")
		for token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains(taken, name) {
			name += "Arg"
		}
		code += goDeclaration(name, p, (*engine.Kernel)(k).Info().Params[i].ImageUse) + "\n"
		taken, args = append(taken, name), append(args, name)
	}
	return code + "return oclrun.Run(" + strings.Join(args, ", ") + ")"
}

func goOptions(k *oclrun.Kernel, s *source) string {
	var fields, macros []string
	defines := s.options().Defines
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		macros = append(macros, fmt.Sprintf("%q: %q", name, defines[name]))
	}
	if macros != nil {
		fields = append(fields, "Defines: map[string]any{"+strings.Join(macros, ", ")+"}")
	}
	if s.includes != nil {
		fields = append(fields, fmt.Sprintf("IncludeDirs: %#v", s.includes))
	}
	if s.flags != nil {
		fields = append(fields, fmt.Sprintf("Flags: %#v", s.flags))
	}
	if s.precisions != nil {
		name := k.Precision().String()
		fields = append(fields, "Precision: oclrun."+strings.ToUpper(name[:1])+name[1:])
	}
	return strings.Join(fields, ", ")
}

func goDeclaration(name string, p spec.Param, imageUse []string) string {
	switch t := p.Type; {
	case p.Space == spec.Local && t.Size == 0:
		return name + " := ocl.LocalPerItem(1, ocl.Byte)"
	case p.Space == spec.Local:
		return name + " := ocl.LocalPerItem(1, ocl.Auto)"
	case t.Kind == spec.Image:
		rank, channel := argument.ImageRank(t), argument.ImageChannel(imageUse).GoType()
		sides := strings.Join([]string{"Width: 64", "Height: 64", "Depth: 64"}[:rank], ", ")
		return fmt.Sprintf("%s := ocl.Image[%s]{%s, Channels: 4, Pix: make([]%[2]s, 4%[4]s)}", name, channel, sides, strings.Repeat("*64", rank))
	case t.GoType() == "" && p.Space == spec.Private:
		return fmt.Sprintf("%s := ocl.Raw(make([]byte, %d))", name, t.Size)
	case t.GoType() == "":
		return fmt.Sprintf("%s := ocl.Raw(make([]byte, %d*items))", name, max(t.Size, 1))
	case p.Space == spec.Private:
		return "var " + name + " " + p.GoType()
	}
	return name + " := make(" + p.GoType() + ", items)"
}
