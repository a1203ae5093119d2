// Package argument turns the command line's name=value words into a kernel's arguments, or a script's variables.
package argument

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/spec"
)

// A Parser reads arguments. It remembers the last for each parameter, and gives the very same memory again as long
// as its word, its type and the names that it uses stay the same: a search reads each file once.
type Parser struct {
	Decimal byte   // the mark in CSV files, or 0
	Missing string // the number for their missing values, or ""
	Seed    uint64
	Note    func(string) // is told what the user may not expect
	// Stdin, if not nil, returns the standard input each time that @- asks for it.
	Stdin func() ([]byte, error)

	last map[string]remembered
}

type remembered struct {
	key string
	Argument
}

// Forget makes the next Parse read everything anew, as it must once a kernel has written to the arguments.
func (s *Parser) Forget() { s.last = nil }

// An Argument is the value for a parameter.
type Argument struct {
	Param spec.Param
	Value any // as oclrun.Run takes it, or num.Vars for a script

	layout array.Array // without its Data
	memory any         // the slice in Value, if it has one
}

// HasArray reports whether the argument is memory of the host's: not a value, local memory or NULL.
func (a Argument) HasArray() bool { return a.memory != nil }

// Layout returns Array without its Data.
func (a Argument) Layout() array.Array { return a.layout }

// Array returns what the argument holds now.
func (a Argument) Array() (array.Array, error) { return fromGo(a.layout, a.memory) }

// Values returns arguments as oclrun.Run takes them.
func Values(arguments []Argument) []any {
	values := make([]any, len(arguments))
	for i, a := range arguments {
		values[i] = a.Value
	}
	return values
}

// Parse returns an argument for each of k's parameters. A count may use names, and the lengths of other arguments.
func (s *Parser) Parse(k *oclrun.Kernel, words []string, names Names) ([]Argument, error) {
	c, err := s.begin(k, words, names)
	if err != nil {
		return nil, err
	}
	arguments := make([]Argument, len(c.params))
	for i := range arguments {
		if arguments[i], err = c.argument(i); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

// A call is the words for one kernel or script.
type call struct {
	*Parser
	kernel  *oclrun.Kernel // nil for a script
	limits  Limits         // of a script
	params  []spec.Param
	texts   map[string]string // by parameter
	names   Names
	reading map[string]bool // the parameters whose words wait for another's length
}

func (s *Parser) begin(k *oclrun.Kernel, words []string, names Names) (*call, error) {
	params := k.Params()
	texts, err := byName(k.Name(), params, words)
	c := s.newCall(params, texts, names)
	c.kernel = k
	return c, err
}

func (s *Parser) newCall(params []spec.Param, texts map[string]string, names Names) *call {
	if s.last == nil {
		s.last = map[string]remembered{}
	}
	return &call{Parser: s, params: params, texts: texts, names: names, reading: map[string]bool{}}
}

func (c *call) argument(i int) (a Argument, err error) {
	p := c.params[i]
	if c.reading[p.Name] {
		return a, fmt.Errorf("the length of %s depends on itself; give it a number", p.Name)
	}
	c.reading[p.Name] = true
	defer delete(c.reading, p.Name)
	text, err := c.substitute(strings.TrimSpace(c.texts[p.Name]))
	key := fmt.Sprint(text, p, p.Type, p.GoType(), c.names.usedIn(text))
	if err == nil && c.last[p.Name].key == key {
		return c.last[p.Name].Argument, nil
	} else if err == nil {
		a, err = c.reader(i).read(text)
	}
	if err != nil && c.kernel == nil {
		return Argument{}, variableError(p, c.texts[p.Name], err)
	} else if err != nil {
		return Argument{}, fmt.Errorf("%s=%.200s (%v): %w", p.Name, c.texts[p.Name], p, err)
	}
	a.Param = p
	c.last[p.Name] = remembered{key, a}
	return a, nil
}

// Like reads the array that text gives for parameter i of k, as an answer to compare that with.
func (s *Parser) Like(k *oclrun.Kernel, words []string, names Names, i int, text string) (array.Array, error) {
	c, err := s.begin(k, words, names)
	if err == nil {
		text, err = c.substitute(strings.TrimSpace(text))
	}
	if err != nil {
		return array.Array{}, err
	}
	a, err := c.reader(i).read(text)
	if err != nil {
		return array.Array{}, err
	} else if !a.HasArray() {
		return array.Array{}, errors.New("that is no array")
	}
	return a.Array()
}

func (c *call) reader(i int) reader {
	r := reader{Parser: c.Parser, names: c.names, param: c.params[i], maxBytes: c.limits.Bytes, widest: c.limits.Float}
	if c.kernel != nil {
		r.maxBytes, r.imageUse = c.kernel.Runtime().Device().MaxAlloc, (*engine.Kernel)(c.kernel).Info().Params[i].ImageUse
	}
	return r
}

// Split returns the value of each name in the words.
func Split(words []string) (map[string]string, error) {
	texts := map[string]string{}
	for _, word := range words {
		name, text, ok := strings.Cut(word, "=")
		switch _, twice := texts[name]; {
		case !ok || name == "":
			return nil, fmt.Errorf("%q is not name=value; write no spaces within an argument, as in x=1,2,3", word)
		case twice:
			return nil, fmt.Errorf("%s is given twice", name)
		}
		texts[name] = text
	}
	return texts, nil
}

func byName(kernel string, params []spec.Param, words []string) (map[string]string, error) {
	var names, missing []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	texts, err := Split(words)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("kernel %s has no parameter %q; it has (%s)", kernel, name, strings.Join(names, ", "))
		}
	}
	for _, p := range params {
		if _, ok := texts[p.Name]; !ok {
			missing = append(missing, fmt.Sprintf("\n\t%v, as in %s", p, Example(p)))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("kernel %s has no argument for:%s", kernel, strings.Join(missing, ""))
	}
	return texts, nil
}

// Example returns a word that suits a parameter.
func Example(p spec.Param) string {
	value := "random:size"
	switch {
	case p.Space == spec.Local:
		value = "local:64"
	case p.Type.Kind == spec.Sampler:
		value = "nearest"
	case p.Type.Kind == spec.Image && p.Writable:
		value = "zeros:" + strings.Repeat(",64", ImageRank(p.Type))[1:]
	case p.Type.Kind == spec.Image:
		value = "random:" + strings.Repeat(",64", ImageRank(p.Type))[1:]
	case p.Space == spec.Private && p.Type.Elem == nil && p.Type.Kind != spec.Struct && !isRaw(p.Type):
		value = "1"
	case p.Space == spec.Private && len(array.Fields(elementOf(p.Type))) <= 16:
		value = strings.Repeat(",0", len(array.Fields(elementOf(p.Type))))[1:]
	case p.Space == spec.Private:
		value = "zeros:1"
	case p.Writable:
		value = "zeros:size"
	}
	return p.Name + "=" + value
}

// A reader reads the argument for one parameter.
type reader struct {
	*Parser
	names    Names
	param    spec.Param
	maxBytes int64
	imageUse []string
	widest   spec.Kind // the widest float of a script; Opaque for a kernel
}

func (r reader) isForScript() bool { return r.widest != spec.Opaque }

func (r reader) note(format string, args ...any) {
	r.Note(r.param.Name + ": " + fmt.Sprintf(format, args...))
}

func (r reader) read(text string) (Argument, error) {
	form, _, _ := strings.Cut(text, ":")
	switch p := r.param; {
	case r.isForScript():
		return r.variable(text)
	case text == "":
		return Argument{}, fmt.Errorf("it has no value; give one, as in %s", Example(p))
	case p.Space == spec.Local:
		return r.local(text)
	case form == "local" || form == "local-per-item":
		return Argument{}, fmt.Errorf("only a pointer that is declared local takes local memory; try %s", Example(p))
	case p.Type.Kind == spec.Sampler:
		return sampler(text)
	case p.Type.Kind == spec.Image:
		return r.image(text)
	case p.Space == spec.Private:
		return r.value(text)
	case strings.EqualFold(text, "null"):
		return Argument{}, nil
	}
	return r.pointer(text)
}

func (r reader) pointer(text string) (Argument, error) {
	a, err := r.array(text, elementOf(r.param.Type))
	if err != nil {
		return Argument{}, err
	}
	memory, err := toGo(a, isRaw(r.param.Type))
	a.Data = nil
	return Argument{Value: marked(memory, r.param.Type), layout: a, memory: memory}, err
}

// isExpression reports whether text is none of the other forms that an integer takes.
func isExpression(text string) bool {
	return !strings.ContainsAny(text, "@:,[{") && !array.IsNumber(text) && !fileName.MatchString(text)
}

func (r reader) value(text string) (Argument, error) {
	t := r.param.Type
	if t.Kind.IsInteger() && isExpression(text) {
		n, err := r.names.Int(text)
		if err != nil {
			return Argument{}, err
		}
		text = fmt.Sprint(n)
	}
	a, err := r.array(text, elementOf(t))
	switch {
	case err != nil:
		return Argument{}, err
	case isRaw(t):
		return Argument{Value: marked(a.Data, t)}, nil
	case a.Len() == 2 && t.Kind.IsFloat() && text[0] != '@':
		return Argument{}, errors.New("it takes one number; write a decimal point, not a comma")
	case a.Len() != 1:
		return Argument{}, fmt.Errorf("it takes one %v, not %d", t, a.Len())
	}
	value, err := oneToGo(a)
	return Argument{Value: value}, err
}
