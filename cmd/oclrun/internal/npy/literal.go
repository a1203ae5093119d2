package npy

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A literal is the Python in a header: a word or string, or what stands between brackets. The keys and values of a
// dictionary alternate.
type literal struct {
	text  string
	items []literal
	group bool
}

const maxDepth = 32

var (
	token     = regexp.MustCompile(`'[^']*'|"[^"]*"|\w+|[^\s,:]`)
	errHeader = errors.New("its header is damaged")
)

func parseLiteral(text string) (literal, error) {
	open := []literal{{}}
	for _, t := range token.FindAllString(text, -1) {
		item := literal{text: strings.Trim(t, `'"`)}
		switch t {
		case "(", "[", "{":
			if open = append(open, literal{group: true}); len(open) > maxDepth {
				return literal{}, errHeader
			}
			continue
		case ")", "]", "}":
			if item, open = open[len(open)-1], open[:len(open)-1]; len(open) == 0 {
				return literal{}, errHeader
			}
		}
		open[len(open)-1].items = append(open[len(open)-1].items, item)
	}
	if len(open) != 1 || len(open[0].items) != 1 {
		return literal{}, errHeader
	}
	return open[0].items[0], nil
}

// get returns a dictionary's value, or nothing.
func (l literal) get(key string) literal {
	for i := 0; i+1 < len(l.items); i += 2 {
		if l.items[i].text == key {
			return l.items[i+1]
		}
	}
	return literal{}
}

// shape reads a tuple of sizes.
func (l literal) shape() ([]int, error) {
	const maxDims = 64 // NumPy's
	if !l.group || len(l.items) > maxDims {
		return nil, errHeader
	}
	var shape []int
	for _, item := range l.items {
		size, err := strconv.Atoi(strings.TrimSuffix(item.text, "L")) // Python 2 wrote 3L
		if err != nil || size < 0 {
			return nil, errHeader
		}
		shape = append(shape, size)
	}
	return shape, nil
}
