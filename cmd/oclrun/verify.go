package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

// answers are what a kernel should leave in its arguments, by their positions.
type answers map[int]array.Array

// expected reads what --expect gives.
func (t *timing) expected(k *oclrun.Kernel, s shape, arguments []argument.Argument) (answers, error) {
	want := answers{}
	for _, word := range t.expects {
		name, text, _ := strings.Cut(word, "=")
		i, err := findArray(name, arguments)
		if _, twice := want[i]; err == nil && twice {
			err = fmt.Errorf("%s is given twice", name)
		} else if err == nil {
			want[i], err = t.parser.Like(k, t.words, s.names, i, text)
		}
		if err != nil {
			return nil, fmt.Errorf("--expect %.200s: %w", word, err)
		}
	}
	return want, nil
}

// verifier returns a bench.Case's Verify, which is nil if there is nothing to check.
func (want answers) verifier(arguments []argument.Argument, tolerance float64) func() error {
	if len(want) == 0 {
		return nil
	}
	return func() error {
		for i, a := range arguments {
			answer, known := want[i]
			if !known {
				continue
			}
			got, err := a.Array()
			if err == nil {
				err = compare(got, answer, tolerance)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", a.Param.Name, err)
			}
		}
		return nil
	}
}

// compare holds each field of two arrays against the other's: integers exactly, and floats as bench.Near does.
func compare(got, want array.Array, tolerance float64) error {
	if got.Len() != want.Len() {
		return fmt.Errorf("it has %d elements, and the right result has %d", got.Len(), want.Len())
	}
	for _, f := range array.Fields(got.Elem) {
		var err error
		if f.Kind.IsFloat() {
			err = bench.Near(floats(got, f), floats(want, f), tolerance)
		} else {
			err = sameIntegers(got, want, f)
		}
		if err != nil && f.Name != "" {
			return fmt.Errorf("in %s, %w", f.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func floats(a array.Array, f array.Field) []float64 {
	values := make([]float64, a.Len())
	for i := range values {
		values[i] = a.Number(i, f).Float()
	}
	return values
}

func sameIntegers(got, want array.Array, f array.Field) error {
	for i := range got.Len() {
		if g, w := got.Number(i, f), want.Number(i, f); !bytes.Equal(g.Data, w.Data) {
			return fmt.Errorf("element %d is %v, want %v", i, g, w)
		}
	}
	return nil
}
