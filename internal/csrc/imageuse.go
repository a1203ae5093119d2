package csrc

import (
	"slices"
	"strings"
)

// ImageUse returns the suffixes ("f", "h", "i", "ui") of the read_image and write_image functions that a kernel applies
// to its parameter at index, directly or through other functions. An image whose channels are of another kind gives
// undefined values, and no driver says so.
func (d *Declarations) ImageUse(kernel string, index int) []string {
	type slot struct {
		function string
		index    int
	}
	var suffixes []string
	seen := map[slot]bool{}
	for queue := []slot{{kernel, index}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		f, defined := d.functions[at.function]
		if suffix, ok := imageSuffix(at.function); ok && !defined {
			suffixes = append(suffixes, suffix)
		}
		if !defined || at.index >= len(f.params) {
			continue
		}
		for callee, position := range callsWith(f.tokens, f.params[at.index].name) {
			if next := (slot{callee, position}); !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	slices.Sort(suffixes)
	return slices.Compact(suffixes)
}

func imageSuffix(function string) (string, bool) {
	if suffix, ok := strings.CutPrefix(function, "read_image"); ok {
		return suffix, true
	}
	return strings.CutPrefix(function, "write_image")
}

// callsWith yields each function that body passes name to, and the argument's position.
func callsWith(body []token, name string) func(yield func(callee string, position int) bool) {
	return func(yield func(string, int) bool) {
		type call struct {
			callee   string // "" for brackets that are no call
			position int
		}
		var open []call
		previous := ""
		for _, t := range body {
			switch last := len(open) - 1; {
			case t.text == "(" && isIdentifier(previous):
				open = append(open, call{callee: previous})
			case t.text == "(" && last >= 0 && (previous == "(" || previous == ","):
				open = append(open, open[last]) // as in f((image)), which macros write
			case Bracket(t.text) > 0:
				open = append(open, call{})
			case last < 0:
			case Bracket(t.text) < 0:
				open = open[:last]
			case t.text == ",":
				open[last].position++
			case t.text == name && open[last].callee != "" && !yield(open[last].callee, open[last].position):
				return
			}
			previous = t.text
		}
	}
}
