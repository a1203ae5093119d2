// Package eval finds the variables of a script on the command line: it reads those that are given, and makes the results
// that are not. No parameter declares their types, so those follow from the script.
package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A Script is a parsed script, and what it does with each name.
type Script struct {
	syntax   *expr.Script
	used     []string        // all its names but those of functions, in the order of first use
	written  []string        // by = or +=, in the order of the first write
	updated  map[string]bool // written by += or by several statements
	own      map[string]bool // temporaries, indices and constants
	integers map[string]bool // used where only an integer will do
}

// Parse returns the script in code, or its first syntax error.
func Parse(code string) (*Script, error) {
	syntax, err := expr.ParseScript(code)
	if err != nil {
		return nil, err
	}
	s := &Script{syntax: syntax, updated: map[string]bool{}, own: map[string]bool{}, integers: integerNames(syntax)}
	for _, st := range syntax.Statements {
		s.noteTarget(st)
		st.Walk(s.noteName)
	}
	if s.written == nil {
		return nil, errors.New("the script has no result, since := defines a temporary; write = for what is to be printed")
	}
	return s, nil
}

func (s *Script) noteTarget(st expr.Statement) {
	s.noteIndices(st.Target.Args())
	switch name := st.Target.Text(); {
	case st.Operator == ":=":
		s.own[name] = true
	case slices.Contains(s.written, name):
		s.updated[name] = true
	case !s.own[name]:
		s.written, s.updated[name] = append(s.written, name), st.Operator == "+="
	}
}

func (s *Script) noteName(n *expr.Node) {
	switch name := n.Text(); {
	case n.Form() == expr.Reduction:
		s.noteIndices(n.Args()[:len(n.Args())-1])
	case (n.Form() == expr.Name || n.Form() == expr.Element) && !slices.Contains(s.used, name):
		s.used, s.own[name] = append(s.used, name), s.own[name] || expr.IsConstant(name) || name == expr.Index
	}
}

func (s *Script) noteIndices(subscripts []*expr.Node) {
	for _, n := range subscripts {
		if n.Form() == expr.Name || n.Form() == expr.Range {
			s.own[n.Text()] = true
		}
	}
}

// Names returns the names that may be given values: the inputs, and then what is written.
func (s *Script) Names() []string {
	inputs := slices.DeleteFunc(slices.Clone(s.used), func(name string) bool { return s.own[name] || slices.Contains(s.written, name) })
	return append(inputs, s.written...)
}

// Variables returns the script's variables: the inputs, and then what it writes, in that order.
func (s *Script) Variables(parser *argument.Parser, words []string, limits argument.Limits) ([]argument.Argument, error) {
	texts, err := argument.Split(words)
	if err != nil {
		return nil, err
	}
	var params []spec.Param
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if err := s.checkUsed(name, texts); err != nil {
			return nil, err
		}
		params = append(params, spec.Param{Name: name, Type: array.Scalar(s.defaultKind(name, limits.Float)), Writable: slices.Contains(s.written, name)})
	}
	given, err := parser.Variables(params, texts, limits)
	if err != nil {
		return nil, err
	}
	results, err := s.results(given, limits)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(given, results)
	slices.SortStableFunc(all, func(a, b argument.Argument) int {
		return slices.Index(s.written, a.Param.Name) - slices.Index(s.written, b.Param.Name)
	})
	if quotient := s.integerQuotient(all); quotient != nil {
		parser.Note(s.syntax.Errorf(quotient, "no array or result holds floats, so a quotient of integers drops its fraction, as in C; "+
			"to keep it, multiply by 1.0 first; to round down, use div").Error())
	}
	return all, nil
}

// checkUsed refuses a name that neither the script nor another value uses.
func (s *Script) checkUsed(name string, texts map[string]string) error {
	if slices.Contains(s.used, name) {
		return nil
	}
	for other, text := range texts {
		if other != name && argument.Mentions(text, name) {
			return nil
		}
	}
	return fmt.Errorf("%s is given, and the script does not use it; correct the name, or leave it out (the script has %s)",
		name, strings.Join(s.Names(), ", "))
}

// defaultKind returns the type of a variable whose numbers have none of their own.
func (s *Script) defaultKind(name string, float spec.Kind) spec.Kind {
	if s.integers[name] {
		return spec.Int64
	}
	return float
}
