package array

import (
	"encoding/json"
	"math"

	"github.com/oclrun/oclrun/spec"
)

// AppendText appends element i for people to read: 1.5, (1 2 3) or {id: 7, speed: (1 2 3)}.
func (a Array) AppendText(out []byte, i int) []byte {
	w := writer{out: out, rest: a.Element(i)}
	w.value(a.Elem)
	return w.out
}

// AppendJSON appends element i as a number, a list or an object. JSON has no NaN or infinities, so they are the
// strings "NaN", "Infinity" and "-Infinity".
func (a Array) AppendJSON(out []byte, i int) []byte {
	w := writer{out: out, rest: a.Element(i), json: true}
	w.value(a.Elem)
	return w.out
}

type writer struct {
	out, rest []byte
	json      bool
}

func (w *writer) say(text, inJSON string) {
	if w.json {
		text = inJSON
	}
	w.out = append(w.out, text...)
}

func (w *writer) value(t *spec.Type) {
	switch {
	case t.Elem != nil:
		w.say("(", "[")
		for i := range t.Len {
			if i > 0 {
				w.say(" ", ",")
			}
			w.value(t.Elem)
		}
		w.say(")", "]")
	case t.Kind == spec.Struct:
		w.say("{", "{")
		for i, m := range t.Members {
			if i > 0 {
				w.say(", ", ",")
			}
			quoted, _ := json.Marshal(m.Name) // a string cannot fail
			w.say(m.Name+": ", string(quoted)+":")
			w.value(m.Type)
		}
		w.say("}", "}")
	default:
		n := Number{t.Kind, w.rest}
		if text, x := n.String(), n.Float(); math.IsNaN(x) || math.IsInf(x, 0) {
			w.say(text, `"`+text+`"`)
		} else {
			w.say(text, text)
		}
		w.rest = w.rest[t.Size:]
	}
}
