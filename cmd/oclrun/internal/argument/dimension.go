package argument

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/spec"
)

// query matches len(x), dim(x, 0) and shape(x).
var query = regexp.MustCompile(`\b(len|dim|shape)\(([^(),]*)(?:,([^()]*))?\)`)

// AsksForArrays reports whether any of the texts has len, dim or shape, for which Substitute needs the kernel.
func AsksForArrays(texts ...string) bool { return slices.ContainsFunc(texts, query.MatchString) }

// Substitute returns text with numbers in place of len(x), dim(x, 0) and shape(x). It reads the arrays that they name
// from words, as Parse would.
func (s *Parser) Substitute(k *oclrun.Kernel, words []string, names Names, text string) (string, error) {
	if !query.MatchString(text) {
		return text, nil
	}
	c, err := s.begin(k, words, names)
	if err != nil {
		return "", err
	}
	return c.substitute(text)
}

func (c *call) substitute(text string) (_ string, failure error) {
	if strings.HasPrefix(text, "@") { // a file or a column may have any name
		return text, nil
	}
	if _, isMacro := c.names["shape"]; !isMacro && (text == "zeros:shape" || text == "random:shape") {
		return strings.TrimSuffix(text, "shape") + c.rangeSizes(), nil
	}
	return query.ReplaceAllStringFunc(text, func(asked string) string {
		parts := query.FindStringSubmatch(asked)
		answer, err := c.answer(parts[1], strings.TrimSpace(parts[2]), strings.TrimSpace(parts[3]))
		if err != nil && failure == nil {
			failure = fmt.Errorf("%s: %w", asked, err)
		}
		return answer
	}), failure
}

// rangeSizes returns "size0,size1", or as many as the range has.
func (c *call) rangeSizes() string {
	sizes := "size0"
	for _, name := range []string{"size1", "size2"} {
		if _, ok := c.names[name]; ok {
			sizes += "," + name
		}
	}
	return sizes
}

var usesRange = regexp.MustCompile(`^(zeros|random):.*\b(size\d?|group\d?|shape$)`)

func (c *call) answer(function, name, axis string) (string, error) {
	i := slices.IndexFunc(c.params, func(p spec.Param) bool { return p.Name == name })
	if i < 0 && c.kernel == nil {
		return "", fmt.Errorf("%q is not given", name)
	} else if i < 0 {
		return "", fmt.Errorf("kernel %s has no parameter %q", c.kernel.Name(), name)
	}
	a, err := c.argument(i)
	_, hasRange := c.names["size"]
	switch shape := a.layout.Shape; {
	case err != nil && c.kernel != nil && !hasRange && usesRange.MatchString(c.texts[name]):
		return "", fmt.Errorf("%s=%s depends on the range in turn; give one of them a number", name, c.texts[name])
	case err != nil:
		return "", err
	case !a.HasArray():
		return "", fmt.Errorf("%s is no array", name)
	case (function == "dim") != (axis != ""):
		return "", errors.New("write len(x) for all the elements, dim(x, 0) for an axis, or shape(x) for all the axes")
	case function == "len" || function == "shape" && len(shape) == 0:
		return strconv.Itoa(a.layout.Len()), nil
	case function == "shape": // the width first, as in a range
		shape = slices.Clone(shape)
		slices.Reverse(shape)
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ","), nil
	default:
		d, err := strconv.Atoi(axis)
		if err != nil || d < 0 || d >= len(shape) {
			return "", fmt.Errorf("%s has the shape %v, and its axes are numbered from 0", name, shape)
		}
		return strconv.Itoa(shape[d]), nil
	}
}
