package spec

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxGoType is the length in bytes beyond which GoType stops spelling out inner structs. Without it, a struct that
// holds two of another, and so on, would double the text at each level.
const maxGoType = 4096

// GoType returns, as Go source, a type that fits t. It returns "" if only ocl.Raw does. Where the text would run to
// thousands of characters, the structs within a struct are given by name.
func (t *Type) GoType() string {
	w := goWriter{written: map[*Type]string{}}
	return w.goType(t)
}

// A goWriter spells each type once, however often it is used.
type goWriter struct{ written map[*Type]string }

func (w goWriter) goType(t *Type) string {
	switch t.Kind {
	case Vector, Array:
		if elem := w.goType(t.Elem); elem != "" {
			return "[" + strconv.Itoa(t.Len) + "]" + elem
		}
		return ""
	case Struct:
		text, known := w.written[t]
		if !known {
			text = w.goStruct(t)
			w.written[t] = text
		}
		return text
	}
	return kinds[t.Kind].goType
}

func (w goWriter) goStruct(t *Type) string {
	types, length := make([]string, len(t.Members)), 0
	for i, m := range t.Members {
		if types[i] = w.goType(m.Type); types[i] == "" {
			return ""
		}
		length += len(types[i])
	}
	fields := fieldNames(t.Members)
	for i, m := range t.Members {
		if dims, _, isStruct := strings.Cut(types[i], "struct{"); isStruct && length > maxGoType {
			name := strings.TrimPrefix(m.Type.Scalar().Name, "struct ")
			if name == "struct" { // it has no name of its own
				name = m.Name
			}
			types[i] = dims + exported(name)
		}
		fields[i] += " " + types[i]
	}
	return "struct{ " + strings.Join(fields, "; ") + " }"
}

// fieldNames returns a Go name for each member: CurArg for cur_arg. Members that differ only in their underscores or
// their case keep the underscores, so that the fields can be told apart.
func fieldNames(members []Member) []string {
	names, count := make([]string, len(members)), map[string]int{}
	for i, m := range members {
		words := strings.FieldsFunc(exported(m.Name), func(r rune) bool { return r == '_' })
		for _, word := range words {
			names[i] += capitalized(word)
		}
		count[strings.ToLower(names[i])]++
	}
	for i, m := range members {
		if count[strings.ToLower(names[i])] > 1 {
			names[i] = exported(m.Name)
		}
	}
	return names
}

// exported makes a C name begin with a capital letter.
func exported(name string) string {
	if trimmed := strings.TrimLeft(name, "_0123456789"); trimmed != "" {
		return capitalized(trimmed)
	}
	return "X" + name
}

func capitalized(word string) string {
	_, size := utf8.DecodeRuneInString(word)
	return strings.ToUpper(word[:size]) + word[size:]
}
