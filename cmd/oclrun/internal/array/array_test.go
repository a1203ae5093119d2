package array

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/spec"
)

func number(kind spec.Kind) Number { return Number{kind, make([]byte, Scalar(kind).Size)} }

// check takes a want that begins with ! for a part of the error.
func check(t *testing.T, what any, got string, err error, want string) {
	t.Helper()
	if phrase, refused := strings.CutPrefix(want, "!"); refused && (err == nil || !strings.Contains(err.Error(), phrase)) {
		t.Errorf("%v: got %s, %v; want an error with %q", what, got, err, phrase)
	} else if !refused && (err != nil || got != want) {
		t.Errorf("%v: got %s, %v; want %s", what, got, err, want)
	}
}

func TestParse(t *testing.T) {
	for kind, cases := range map[spec.Kind]map[string]string{
		spec.Int64: {
			"9007199254740993": "9007199254740993", "9007199254740993.0": "9007199254740993",
			"9.007199254740993e15": "9007199254740993", "-9223372036854775808": "-9223372036854775808",
			"9223372036854775808": "!out of range", "-9223372036854775809": "!out of range", "1e400": "!out of range",
			"9007199254740992.5": "!not a whole", "1.00000000000000000001": "!not a whole", "1e-400": "!not a whole",
			"1e-999999999": "!not a whole", "0e999999999": "0", "010": "10", "010.0": "10", "0x10": "16", "+3": "3", "−3": "-3",
			"-0": "0", "TRUE": "1", "nan": "!not a whole", "inf": "!out of range",
			"": "!not a number", "1_000": "!not a number", "0x1_0": "!not a number", "1/2": "!not a number",
		},
		spec.Uint64: {
			"18446744073709551615": "18446744073709551615", "0xFFFFFFFFFFFFFFFF": "18446744073709551615",
			"18446744073709551616": "!out of range", "-1": "!out of range",
		},
		spec.Int8: {"-128": "-128", "128": "!-128 to 127"},
		spec.Bool: {"true": "true", "0": "false", "2": "!not a bool"},
		spec.Float32: {
			"0.1": "0.1", "16777216": "16777216", "16777217": "!exactly", "16777217.0": "16777216", "1e39": "!out of range",
			"100000000000000000000": "!exactly", "18446744073709551616": "1.8446744e+19", "9223372036854775807": "!exactly",
			"1.00000005960464477539062500001": "1.0000001", // a tie, if it went through a float64
			"-0":                              "-0", "-nan": "NaN", "-inf": "-Infinity", "Infinity": "Infinity", "1e-5": "1e-05",
		},
		spec.Float64: {"9007199254740993": "!exactly", "1000000": "1000000", "100000000000000000000": "1e+20"},
		spec.Float16: {"2048": "2048", "2049": "!exactly", "0.5": "0.5", "7e4": "!infinite"},
	} {
		for text, want := range cases {
			n := number(kind)
			err := n.Parse(text)
			check(t, kind.String()+" "+text, n.String(), err, want)
		}
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct {
		from, to   spec.Kind
		text, want string
	}{
		{spec.Int64, spec.Float64, "9007199254740993", "!exactly"},
		{spec.Int64, spec.Float64, "-9223372036854775808", "-9.223372036854776e+18"},
		{spec.Uint64, spec.Float32, "18446744073709551615", "!exactly"},
		{spec.Uint64, spec.Int64, "9223372036854775808", "!out of range"},
		{spec.Int8, spec.Int64, "-5", "-5"},
		{spec.Int8, spec.Uint8, "-5", "!out of range"},
		{spec.Float64, spec.Int64, "9223372036854775808", "!out of range"},
		{spec.Float64, spec.Int32, "2.5", "!not a whole"},
		{spec.Float64, spec.Float32, "1e39", "!infinite"},
		{spec.Float64, spec.Float32, "0.1", "0.1"},
		{spec.Bool, spec.Float16, "true", "1"},
	} {
		from, to := number(c.from), number(c.to)
		if err := from.Parse(c.text); err != nil {
			t.Fatal(err)
		}
		err := to.Set(from)
		check(t, c, to.String(), err, c.want)
	}
}

var point = &spec.Type{Name: "point", Kind: spec.Struct, Members: []spec.Member{
	{Name: "id", Type: Scalar(spec.Int8)}, {Name: "at", Type: spec.Builtin("float2")},
}}

func TestAs(t *testing.T) {
	float3, float4 := spec.Builtin("float3"), spec.Builtin("float4")
	for _, c := range []struct {
		elem             *spec.Type
		shape, wantShape []int
		names            []string
		want             string // the first element
	}{
		{float3, []int{6}, []int{2}, nil, "(0 1 2)"},
		{float3, []int{4, 3}, []int{4}, nil, "(0 1 2)"},
		{float3, []int{6, 1}, []int{2}, nil, "(0 1 2)"},
		{float4, []int{3, 8}, []int{3, 2}, nil, "(0 1 2 3)"},
		{float4, []int{3, 2, 2}, []int{3}, nil, "(0 1 2 3)"},
		{float4, []int{4, 3}, nil, nil, "!each row has 3 numbers"},
		{float4, []int{6}, nil, nil, "!takes 4 numbers"},
		{point, []int{2, 3}, []int{2}, []string{"a", "b", "c"}, "{id: 0, at: (1 2)}"},
		{point, []int{2, 3}, []int{2}, []string{"at[1]", "ID", "at[0]"}, "{id: 1, at: (2 0)}"},
		{point, []int{2, 3}, nil, []string{"x", "y", "id"}, "!no column for the member at[0], at[1]"},
		{point, []int{2, 4}, []int{2}, []string{"at[1]", "remarks", "id", "at[0]"}, "{id: 2, at: (3 0)}"},
		{point, []int{2, 4}, nil, []string{"id", "at[0]", "at[1]", "ID"}, "!columns 1 and 4 are both named"},
	} {
		count := func(dst Number, i int) error { return dst.SetFloat(float64(i)) }
		var a Array
		s, _, err := Source{Shape: c.shape, Names: c.names, Get: count}.ForStruct(c.elem)
		if err == nil {
			a, err = s.As(c.elem)
		}
		got := ""
		if err == nil && slices.Equal(a.Shape, c.wantShape) {
			got = string(a.AppendText(nil, 0))
		}
		check(t, c, got, err, c.want)
	}
}

func TestErrorsGiveTheIndex(t *testing.T) {
	a := Array{Scalar(spec.Uint8), []int{2, 3}, []byte{0, 0, 0, 0, 0, 200}}
	_, err := a.Source().As(Scalar(spec.Int8))
	check(t, a, "", err, "!index [1 2]: 200 is out of range")
}

// FuzzParse holds an accepted integer against exact arithmetic, and any number against its own text.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"0", "-1.5e3", "0x1p4", "18446744073709551615", "nan", "16777217"} {
		for kind := spec.Bool; kind <= spec.Float64; kind++ {
			f.Add(text, uint8(kind-spec.Bool))
		}
	}
	f.Fuzz(func(t *testing.T, text string, k uint8) {
		kind := spec.Bool + spec.Kind(k)%(spec.Float64-spec.Bool+1)
		n, again := number(kind), number(kind)
		if n.Parse(text) != nil {
			return
		}
		if want, ok := new(big.Int).SetString(text, 10); ok {
			got, _ := big.NewFloat(n.Float()).Int(nil)
			if kind.IsInteger() {
				got.SetString(n.String(), 10)
			}
			if got.Cmp(want) != 0 {
				t.Fatalf("%s became the %v %v", text, kind, got)
			}
		}
		if err := again.Parse(n.String()); err != nil || !bytes.Equal(n.Data, again.Data) && !math.IsNaN(n.Float()) {
			t.Fatalf("%q is written as %v, which is read as %v, %v", text, n, again, err)
		}
		if out := (Array{Elem: Scalar(kind), Data: n.Data}).AppendJSON(nil, 0); !json.Valid(out) {
			t.Fatalf("%s is not JSON", out)
		}
	})
}
