package gen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

type goStruct struct {
	Name, Doc string
	Fields    []string
	cName     string
}

// goType returns the Go type for t, and declares the structs in it. It returns "" if only ocl.Raw fits. A struct that
// has no name in C is called after its place. member is t's name within another struct, if it is in one.
func (g *generator) goType(t *spec.Type, place, member string) string {
	switch t.Kind {
	case spec.Vector, spec.Array:
		if elem := g.goType(t.Elem, place, member); elem != "" {
			return "[" + strconv.Itoa(t.Len) + "]" + elem
		}
		return ""
	case spec.Struct:
		if _, known := g.structs[t]; !known {
			g.structs[t] = g.declareStruct(t, place, member)
		}
		return g.structs[t]
	}
	return t.GoType()
}

func (g *generator) declareStruct(t *spec.Type, place, member string) string {
	s := goStruct{cName: cmp.Or(g.outline.structName(t, member), place), Fields: fieldNames(t.Members)}
	for i, m := range t.Members {
		typ := g.goType(m.Type, s.cName+"_"+m.Name, m.Name)
		if typ == "" {
			return ""
		}
		s.Fields[i] += " " + typ
	}
	if i := slices.IndexFunc(g.Structs, func(old goStruct) bool { return old.cName == s.cName && slices.Equal(old.Fields, s.Fields) }); i >= 0 {
		return g.Structs[i].Name
	}
	s.Name = exported(g.Prefix + "_" + s.cName)
	// Sources that share a header share its structs: the first file that is generated declares them.
	if other := g.Package.declared[s.Name]; other != nil && other.typ == "struct{"+strings.Join(s.Fields, "; ")+"}" {
		g.names[s.Name] = true
		return s.Name
	}
	s.Name = g.names.claim(s.Name, "Struct")
	g.checkUndeclared(s.Name, "the struct "+s.cName)
	s.Doc = docComment(s.Name, s.cName, "is the kernels' struct", g.outline.docs[s.cName])
	g.Structs = append(g.Structs, s)
	return s.Name
}

// fieldNames returns a name for each member. The library pairs them whatever the case and the underscores, so members
// that differ in no more get names that are like no member's, and then pair by position.
func fieldNames(members []spec.Member) []string {
	names, alike := make([]string, len(members)), map[string]int{}
	for i, m := range members {
		names[i] = exported(m.Name)
		alike[strings.ToLower(names[i])]++
	}
	for i, name := range names {
		if alike[strings.ToLower(name)] > 1 {
			for alike[strings.ToLower(names[i])] > 0 {
				names[i] += strconv.Itoa(i)
			}
			alike[strings.ToLower(names[i])]++
		}
	}
	return names
}
