package script

// This file gives terms, statements and plans their printable forms.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/match"
)

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func join[T any](items []T, between string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, between)
}

// String returns t in the script's notation. A shared part is written out each time.
func (t *term) String() string {
	args := join(t.args, ",", (*term).String)
	switch t.op {
	case opIndex:
		return t.index.name
	case opSize:
		return fmt.Sprint(t.value)
	case opNumber:
		return t.name + either(t.number.Part == 1, ".imag", "")
	case opApply:
		return t.formula.Format(func(o expr.Operand) string { return t.args[o.Number].String() })
	case opLoad:
		return strings.TrimSuffix(t.array.name+either(t.array.part == 1, ".imag", "")+"["+args+"]", "[]")
	case opBound:
		return fmt.Sprintf("%s(%v)", t.name, t.args[0])
	case opRequire:
		return fmt.Sprintf("unless(%v, %v)", t.args[1], t.args[0])
	case opReduce:
		return fmt.Sprintf("%s[%v](%v)", t.name, t.index, t.args[0])
	case opScan:
		return fmt.Sprintf("cumsum[%s](%s)", t.index.name, args)
	case opGroup:
		return "group"
	}
	return t.name + "(" + args + ")"
}

func (k *index) String() string {
	if k.static {
		return fmt.Sprintf("%s in %d:%d", k.name, k.first, k.first+k.count)
	}
	return fmt.Sprintf("%s in %v:%v", k.name, k.lo, k.hi)
}

func (s statement) String() string {
	operator := []string{set: "=", scatterSet: "=", scatterAdd: "+=", atomicMax: "max=", atomicAdd: "+=", setIf: "=?"}[s.write]
	text := join(s.targets, ", ", (*term).String) + " " + operator + " " + join(s.values, ", ", (*term).String)
	if len(s.targets) == 0 {
		text = "check " + join(s.values, ", ", (*term).String)
	}
	return strings.TrimSuffix(text+" for "+join(s.indices, ", ", (*index).String), " for ")
}

// explain returns Plan.String.
func (w *planner) explain(kernels []*kernel, schedules []schedule) string {
	var b strings.Builder
	b.WriteString("arrays:\n")
	for _, v := range w.program.variables {
		if v.parts == nil {
			continue
		}
		note := ""
		if v.temporary {
			note = ", a temporary that is " + either(slices.Contains(w.scratch, v.parts[0].memory), "stored", "not stored")
		}
		element := match.TypeOf(v.parts[0].kind).String()
		if v.Complex {
			element = fmt.Sprint("complex", 16*bytesOf(v.parts[0].kind))
		} else if element = strings.ToLower(strings.TrimPrefix(element, "ocl.")); storedAs(v.parts[0].kind) != v.parts[0].kind {
			element = "bool"
		}
		fmt.Fprintf(&b, "  %s: %s%s\n", v.name, strings.TrimSpace(FormatShape(v.dims())+" "+element), note)
	}
	fmt.Fprintf(&b, "kernels: %d\n", len(kernels))
	for i, k := range kernels {
		fmt.Fprintf(&b, "  %d. %s\n", i+1, w.explainKernel(k, schedules[i]))
	}
	bytes := 0
	for _, s := range w.plan.Scratch {
		bytes += s.Len * bytesOf(s.Kind)
	}
	fmt.Fprintf(&b, "scratch memory: %d bytes\n", bytes)
	return b.String()
}

func (w *planner) explainKernel(k *kernel, s schedule) string {
	var results []string
	for _, st := range k.statements {
		switch line := w.script.Line(st.place); {
		case len(st.targets) == 0:
			placeIn(&results, fmt.Sprintf("a check of subscripts (line %d)", line))
		case st.targets[0].array.name == "":
			placeIn(&results, fmt.Sprintf("partial results for %s (line %d)", st.place.Text(), line))
		default:
			placeIn(&results, fmt.Sprintf("%s (line %d)", st.place.Text(), line))
		}
	}
	text := strings.Join(results, ", ")
	if p := k.product; p != nil {
		return fmt.Sprintf("%s: the matrix product of %d×%d and %d×%d", text, p.a.rows, p.a.cols, p.b.rows, p.b.cols)
	}
	outer, inner := k.indices()
	if len(outer) > 0 {
		text += ": " + FormatShape(counts(outer)) + " side by side"
	} else {
		text += ": once"
	}
	if inner != nil {
		text += fmt.Sprintf(", each for a row of %d", inner.count)
	}
	if s.resident {
		text += " that stays in registers"
	}
	if loops := find(opReduce, k.terms()...); len(loops) > 0 {
		var indices []*index
		for _, t := range loops {
			placeIn(&indices, t.index)
		}
		text += ", with " + count(len(indices), "reducing loop", "reducing loops")
	}
	return text
}
