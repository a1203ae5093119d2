package pack

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

func (p *Plan) pairStruct(g reflect.Type, t *spec.Type, s step) error {
	fields, err := pairMembers(g, t)
	if err != nil {
		return at(s.member, err)
	}
	for i, m := range t.Members {
		field := fields[i]
		if field.Type == nil || field.Name == "_" { // the member is sent as zeros, and not read back
			continue
		}
		inner := step{goAt: s.goAt + int(field.Offset), devAt: s.devAt + m.Offset, member: s.member + "." + m.Name, passed: field.Type}
		if err := p.pair(field.Type, m.Type, inner); err != nil {
			return err
		}
	}
	return nil
}

// pairMembers returns g's field for each of t's members. For a member that a _ stands for, it is that or zero.
func pairMembers(g reflect.Type, t *spec.Type) ([]reflect.StructField, error) {
	var all, named []reflect.StructField
	for i := range g.NumField() {
		field := g.Field(i)
		if field.Name != "_" {
			named = append(named, field)
		}
		if field.Name != "_" || field.Type.Size() > 0 {
			all = append(all, field)
		}
	}

	byName := make([]reflect.StructField, len(t.Members))
	stranger := "" // a field that is named after no member
	for _, field := range named {
		if i := memberCalled(t, field.Name); i >= 0 && byName[i].Type == nil {
			byName[i] = field
		} else if stranger == "" {
			stranger = field.Name
		}
	}
	if stranger == "" && len(all) >= len(t.Members) {
		return byName, checkOmissions(t, byName, all)
	}

	inOrder := named
	if len(named) != len(t.Members) {
		inOrder = all
	}
	if len(inOrder) != len(t.Members) {
		return nil, miscount(t, byName, len(named), stranger)
	}
	for i, field := range inOrder {
		if other := memberCalled(t, field.Name); other >= 0 && other != i {
			return nil, fmt.Errorf("the field %s stands where member %s does, and is named after member %s, while %s is "+
				"named after none; give the fields the members' names or their order",
				field.Name, t.Members[i].Name, t.Members[other].Name, stranger)
		}
	}
	return inOrder, nil
}

// checkOmissions refuses a member without a field unless a _ stands for it: at its position, over its bytes, or with a
// type that fits it. Otherwise the padding in a struct that is laid out by hand would hide a forgotten member.
func checkOmissions(t *spec.Type, byName, all []reflect.StructField) error {
	for i, m := range t.Members {
		standsFor := func(f reflect.StructField) bool {
			return f.Name == "_" && (int(f.Offset) <= m.Offset && m.Offset < int(f.Offset+f.Type.Size()) ||
				new(Plan).pair(f.Type, m.Type, step{}) == nil)
		}
		if inPlace := len(all) == len(t.Members) && all[i].Name == "_"; byName[i].Type == nil && !inPlace && !slices.ContainsFunc(all, standsFor) {
			return fmt.Errorf("member %s has no field, and no _ stands for it", m.Name)
		}
	}
	return nil
}

func miscount(t *spec.Type, byName []reflect.StructField, fields int, stranger string) error {
	odd := "the field " + stranger + " has no member"
	if i := slices.IndexFunc(byName, func(f reflect.StructField) bool { return f.Type == nil }); i >= 0 && fields < len(t.Members) {
		odd = "member " + t.Members[i].Name + " has no field"
	}
	return fmt.Errorf("%v has %d members and the Go struct has %d: %s", t, len(t.Members), fields, odd)
}

// memberCalled finds the member that a Go field is named after, by the closest likeness: MaxSpeed is max_speed.
func memberCalled(t *spec.Type, field string) int {
	if field == "_" {
		return -1
	}
	bare := func(name string) string { return strings.ReplaceAll(name, "_", "") }
	for _, alike := range []func(member string) bool{
		func(member string) bool { return member == field },
		func(member string) bool { return strings.EqualFold(member, field) },
		func(member string) bool { return strings.EqualFold(bare(member), bare(field)) },
	} {
		if i := slices.IndexFunc(t.Members, func(m spec.Member) bool { return alike(m.Name) }); i >= 0 {
			return i
		}
	}
	return -1
}
