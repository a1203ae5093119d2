package gen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/spec"
)

// An outline is what the source's text shows and a compiler does not tell: comments, and the typedefs of the structs
// within structs. It expands no macro and tests no condition. Where that misleads it, only a name or a comment suffers.
type outline struct {
	docs    map[string]string // by the name of a function or a struct
	structs []definition
}

// A definition is a struct's.
type definition struct {
	name, tag string // name is its typedef's, or else its tag
	members   []string
	body      []string
}

var (
	lexeme = regexp.MustCompile(`(?m)//.*|/\*(?s:.*?)\*/|^[ \t]*#(?:.*\\\n)*.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\pL\pN_$]+|\S`)
	word   = regexp.MustCompile(`^[\pL_$]`)
	// numeric matches the types that follow the precision.
	numeric = regexp.MustCompile(`^numeric\d*$`)
)

// UsesNumeric reports whether the types in a source may depend on the precision.
func UsesNumeric(source string) bool {
	return slices.ContainsFunc(lexeme.FindAllString(source, -1), func(text string) bool {
		return numeric.MatchString(text) || strings.HasPrefix(strings.TrimSpace(text), "#") && strings.Contains(text, "numeric")
	})
}

// outlineOf cuts a source into its top-level declarations, each with the comment just above it.
func outlineOf(source string) outline {
	o := outline{docs: map[string]string{}}
	var tokens, comment []string
	depth, end, followsCode := 0, 0, false
	for _, at := range lexeme.FindAllStringIndex(source, -1) {
		text, breaks := strings.TrimSpace(source[at[0]:at[1]]), strings.Count(source[end:at[0]], "\n")
		isComment := strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
		followsCode = !isComment || followsCode && breaks == 0 // on its line
		if text == "" {                                        // a space beyond ASCII
			continue
		}
		if end = at[1]; tokens == nil && (breaks > 1 || text[0] == '#') {
			comment = nil
		}
		if isComment && tokens == nil && !followsCode {
			comment = append(comment, commentText(text))
		}
		if isComment || text[0] == '#' {
			continue
		}
		tokens, depth = append(tokens, text), max(depth+csrc.Bracket(text), 0)
		if depth == 0 && (text == ";" || text == "}" && functionName(tokens) != "") {
			o.add(tokens, strings.TrimSpace(strings.Join(comment, "\n")))
			tokens, comment = nil, nil
		}
	}
	return o
}

var (
	commentMarks = regexp.MustCompile(`^//[/!]* ?|^/\*[*!]* ?|\s*\*+/$`)
	margin       = regexp.MustCompile(`\n[ \t]*(\*+ ?)?`)
)

func commentText(comment string) string {
	return strings.Trim(margin.ReplaceAllString(commentMarks.ReplaceAllString(comment, ""), "\n"), "\n")
}

// outer returns the tokens that lie within no bracket, with each outermost opening bracket, and without attributes.
func outer(tokens []string) (kept []string) {
	depth := 0
	for i, token := range tokens {
		if depth == 0 && token != "__attribute__" && (i == 0 || tokens[i-1] != "__attribute__") {
			kept = append(kept, token)
		}
		depth += csrc.Bracket(token)
	}
	return kept
}

// functionName returns the name in a function's declaration, or "".
func functionName(tokens []string) string {
	tokens = outer(tokens)
	if n := len(tokens); n >= 3 && tokens[n-2] == "(" && word.MatchString(tokens[n-3]) {
		return tokens[n-3]
	}
	return ""
}

// declared returns the names that declarations declare.
func declared(tokens []string) (names []string) {
	tokens = outer(tokens)
	for i := 1; i < len(tokens); i++ {
		if word.MatchString(tokens[i-1]) && slices.Contains([]string{";", ",", "["}, tokens[i]) {
			names = append(names, tokens[i-1])
		}
	}
	return names
}

func (o *outline) add(tokens []string, doc string) {
	name, head := functionName(tokens), outer(tokens)
	if at, open := slices.Index(head, "struct"), slices.Index(tokens, "{"); name == "" && at >= 0 && open >= 0 {
		var d definition
		if word.MatchString(head[at+1]) {
			d.tag = head[at+1]
		}
		if names := declared(tokens); head[0] == "typedef" && names != nil {
			d.name = names[0]
		}
		d.name, d.body = cmp.Or(d.name, d.tag), tokens[open+1:]
		d.members, name = declared(d.body), d.name
		o.structs = append(o.structs, d)
	}
	o.docs[name] = cmp.Or(o.docs[name], doc)
}

// structName returns what the source calls a struct, or "". member is its name within another, if it is in one.
func (o *outline) structName(t *spec.Type, member string) string {
	name := strings.TrimSpace(strings.TrimPrefix(t.Name, "struct "))
	if name == "struct" || strings.ContainsAny(name, "([") {
		name = ""
	}
	var alike []string
	for _, d := range o.structs {
		if name != "" && (d.name == name || d.tag == name) {
			return d.name
		}
		if slices.EqualFunc(d.members, t.Members, func(name string, m spec.Member) bool { return name == m.Name }) {
			alike = append(alike, d.name)
		}
	}
	for _, candidate := range alike {
		if slices.ContainsFunc(o.structs, func(d definition) bool { return d.hasMember(candidate, member) }) {
			return candidate
		}
	}
	if len(alike) == 1 && member == "" { // under a second typedef
		return alike[0]
	}
	return name
}

// hasMember reports whether one of the struct's declarations has both that type and that name.
func (d definition) hasMember(typ, name string) bool {
	for declaration := range strings.SplitSeq(strings.Join(d.body, " "), ";") {
		if words := strings.Fields(declaration); slices.Contains(words, typ) && slices.Contains(words, name) {
			return true
		}
	}
	return false
}
