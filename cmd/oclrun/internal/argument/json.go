package argument

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

// fromJSON reads what --json prints: a list of elements, or one element.
func fromJSON(text string, elem *spec.Type) (array.Source, error) {
	var whole json.RawMessage
	if err := json.Unmarshal([]byte(text), &whole); err != nil {
		return array.Source{}, fmt.Errorf(`it is not JSON (%w); write it in single quotes, as in '{"id":7,"speed":[1,2,3]}'`, err)
	}
	elements := []json.RawMessage{whole}
	if text[0] == '[' {
		if err := json.Unmarshal(whole, &elements); err != nil {
			return array.Source{}, err
		}
	}
	each := elem
	if !slices.ContainsFunc(elements, isNested) {
		each = array.Scalar(spec.Float64) // bare numbers, to be grouped as a list's are
	}
	var numbers []string
	for _, e := range elements {
		more, err := numbersIn(e, each)
		if err != nil {
			return array.Source{}, err
		}
		numbers = append(numbers, more...)
	}
	return list(numbers), nil
}

func isNested(value json.RawMessage) bool { return value[0] == '[' || value[0] == '{' }

// numbersIn returns the text of the numbers in a t, in the order of its fields.
func numbersIn(value json.RawMessage, t *spec.Type) ([]string, error) {
	if t.Elem == nil && t.Kind != spec.Struct {
		return []string{strings.Trim(string(value), `"`)}, nil
	}
	parts, err := partsOf(value, t)
	if err != nil {
		return nil, fmt.Errorf("%.40s is no %v: %w", value, t, err)
	}
	var numbers []string
	for i, part := range parts {
		inner := t.Elem
		if inner == nil {
			inner = t.Members[i].Type
		}
		more, err := numbersIn(part, inner)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, more...)
	}
	return numbers, nil
}

// partsOf returns a value for each lane or member.
func partsOf(value json.RawMessage, t *spec.Type) (parts []json.RawMessage, _ error) {
	var members map[string]json.RawMessage
	if t.Kind != spec.Struct || json.Unmarshal(value, &members) != nil {
		if n := t.Len + len(t.Members); json.Unmarshal(value, &parts) != nil || len(parts) != n {
			return nil, fmt.Errorf("give a list of %d", n)
		}
		return parts, nil
	}
	for _, m := range t.Members {
		if members[m.Name] == nil {
			return nil, errors.New("it lacks the member " + m.Name)
		}
		parts = append(parts, members[m.Name])
		delete(members, m.Name)
	}
	if len(members) > 0 {
		return nil, fmt.Errorf("there is no member %q", slices.Min(slices.Collect(maps.Keys(members))))
	}
	return parts, nil
}
