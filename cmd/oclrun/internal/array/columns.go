package array

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// ForStruct returns a source with a column for each of a struct's numbers, in their order, and notes on the choice.
// It pairs them as the library pairs members: by name, in any case, or else by position, if no name belongs at another.
func (s Source) ForStruct(elem *spec.Type) (_ Source, notes []string, _ error) {
	members := Names(Fields(elem))
	if s.Title != "" && len(members) > 1 { // if it is one member's, its rows are not to be taken for the others
		_, _, err := Source{Names: []string{s.Title}}.ForStruct(elem)
		return s, nil, err
	}
	columns, err := columnsOf(members, s.Names)
	var missing, unread []string
	moved := false
	for m, c := range columns {
		if c < 0 {
			missing = append(missing, members[m])
		}
		moved = moved || c >= 0 && c != m
	}
	for c, name := range s.Names {
		if !slices.Contains(columns, c) {
			unread = append(unread, name)
		}
	}
	switch lacking := strings.Join(missing, ", "); {
	case err != nil:
		return s, nil, err
	case len(missing) == len(members):
		return s, nil, nil
	case missing == nil && unread == nil:
		return s.only(columns), nil, nil
	case missing == nil:
		return s.only(columns), []string{fmt.Sprintf("the columns %.40q are named after no member, and are left out", unread)}, nil
	case len(s.Names) == len(members) && !moved:
		return s, []string{fmt.Sprintf("no column is named %s, so %.40q is read in its place", lacking, unread)}, nil
	default:
		return s, nil, fmt.Errorf("it has no column for the member %s; add one or, if that has another name, choose the "+
			"columns in the order %s, as in @data.csv:x,y", lacking, strings.Join(members, ", "))
	}
}

// columnsOf returns the column that is named after each member, or -1.
func columnsOf(members, names []string) ([]int, error) {
	columns := slices.Repeat([]int{-1}, len(members))
	for c, name := range names {
		m := slices.Index(members, name)
		if m < 0 {
			m = slices.IndexFunc(members, func(member string) bool { return strings.EqualFold(member, name) })
		}
		switch {
		case m < 0:
		case columns[m] < 0:
			columns[m] = c
		default:
			return nil, fmt.Errorf("columns %d and %d are both named after the member %s; choose the columns by their numbers, "+
				"as in @data.csv:1,2", columns[m]+1, c+1, members[m])
		}
	}
	return columns, nil
}

// only returns some of the places in the last dimension.
func (s Source) only(columns []int) Source {
	last, n := len(s.Shape)-1, len(columns)
	chosen := Source{Shape: append(slices.Clone(s.Shape[:last]), n)}
	for _, c := range columns {
		chosen.Names = append(chosen.Names, s.Names[c])
	}
	chosen.Get = func(dst Number, i int) error { return s.Get(dst, i/n*s.Shape[last]+columns[i%n]) }
	return chosen
}
