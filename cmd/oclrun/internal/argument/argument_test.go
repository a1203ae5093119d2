package argument

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/npy"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

const source = `typedef struct { short id; float2 at; } point;
kernel void k(int i, float f, int2 v, point p, global float *x, global long *l, global float3 *x3, global point *ps,
	global void *any, local float4 *tmp, read_only image2d_t m, sampler_t s) {}`

var names = Names{"size": 8, "TILE": 4}

// setUp returns the kernel, and a word for each of its parameters, in a folder with some files.
func setUp(t *testing.T) (*oclrun.Kernel, []string) {
	t.Chdir(t.TempDir())
	for name, data := range map[string][]byte{
		"table.csv": []byte("a,b,c\n1,2,3\n4,5,6\n"),
		"odd.npy":   npy.Encode(array.Array{Elem: array.Scalar(spec.Int32), Shape: []int{1}, Data: []byte{1, 0, 0, 1}}),
		"two.npy":   npy.Encode(array.New(array.Scalar(spec.Float64), 1, 3, 2)),
		"table.png": nil,
		"wide.csv":  []byte("n,at[0],at[1],id,u,v\n1,2,3,4,5,6\n"),
		"one.bin":   {0, 0, 0x80, 0x3F},
	} {
		ocltest.Check(t, os.WriteFile(name, data, 0o666))
	}
	k := ocltest.Must(ocltest.Default(t).Kernel(source, ""))(t)
	var words []string
	for _, p := range k.Params() {
		words = append(words, Example(p))
	}
	return k, words
}

// parseOne returns the value of one word, with the others as they are.
func parseOne(k *oclrun.Kernel, words []string, word string) (any, error) {
	name, _, _ := strings.Cut(word, "=")
	i := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, name+"=") })
	parser := Parser{Note: func(string) {}}
	arguments, err := parser.Parse(k, slices.Replace(slices.Clone(words), i, i+1, word), names)
	if err != nil {
		return nil, err
	}
	return arguments[i].Value, oclrun.Run(k, 0, Values(arguments)...) // which checks them
}

func TestForms(t *testing.T) {
	k, words := setUp(t)
	for word, want := range map[string]any{
		"i=1e3": int32(1000), "i=size/TILE": int32(2), "i=0x10": int32(16), "f= 2.5": float32(2.5),
		"i=1<<4": int32(16), "i=-2*3": int32(-6), "i=true": int32(1),
		"v=1,-2": [2]int32{1, -2}, "v=[1, -2]": [2]int32{1, -2},
		"p=7,1,2": "{7 [1 2]}", `p={"at":[1,"NaN"],"id":7}`: "{7 [1 NaN]}", "p=zeros:1": "{0 [0 0]}",
		"ps=[[7,[1,2]],[8,[3,4]]]": "[{7 [1 2]} {8 [3 4]}]", "ps=@table.csv": "[{1 [2 3]} {4 [5 6]}]",
		"ps=@wide.csv:at[0],at[1],id": "[{4 [2 3]}]", "ps=@wide.csv:v,u,n": "[{6 [5 1]}]",
		"ps=@wide.csv": "[{4 [2 3]}]", "i=len(m)/dim(m, 0)+len(x)": int32(72), "f=len(x3)": float32(8), "l=zeros:shape(x)": make([]int64, 8),
		"x=1, 2": []float32{1, 2}, "x=@table.csv:c,1": []float32{3, 1, 6, 4}, "x=@one.bin": []float32{1}, "x=NULL": nil,
		"x=zeros:2,TILE": make([]float32, 8), "x3=zeros:2": make([][3]float32, 2), "x3=@table.csv": [][3]float32{{1, 2, 3}, {4, 5, 6}},
		"l=@odd.npy": []int64{1<<24 + 1}, "l=[9007199254740993]": []int64{1<<53 + 1},
		"any=@odd.npy": ocl.Raw([]byte{1, 0, 0, 1}), "any=zeros:2": ocl.Raw([]byte{0, 0}),
		"tmp=local:TILE*TILE": ocl.Local(16, ocl.Auto), "tmp=local-per-item:2": ocl.LocalPerItem(2, ocl.Auto),
		"m=@table.csv":               ocl.Image[float32]{Width: 3, Height: 2, Depth: 1, Pix: []float32{1, 2, 3, 4, 5, 6}},
		"m=zeros:2,1":                ocl.Image[float32]{Width: 2, Height: 1, Depth: 1, Channels: 4, Pix: make([]float32, 8)},
		"s=linear,mirror,normalized": ocl.Sampler{Normalized: true, Linear: true, Address: ocl.MirroredRepeat},
	} {
		got, err := parseOne(k, words, word)
		if _, asText := want.(string); asText {
			got = fmt.Sprint(got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v; want %#v", word, got, err, want)
		}
	}
	// Not every device has images of two channels, so only the value counts.
	if m, _ := parseOne(k, words, "m=@two.npy"); !strings.HasPrefix(fmt.Sprint(m), "{3 1 1 2 ") {
		t.Errorf("an array of 1×3×2 is the image %v", m)
	}
}

func TestRefusals(t *testing.T) {
	k, words := setUp(t)
	for word, want := range map[string]string{
		"i=2.5": "i=2.5 (int i): 2.5 is not a whole number", "i=size<<40": "out of range", "i=1,2": "one int, not 2",
		"i=sise": "the names are TILE, size", "i=nan": "NaN", "i=2^3": "not a power", "x=@table.png": "cannot be read as PNG",
		"x=zeros:len(x)": "depends on itself", "i=len(z)": `no parameter "z"`, "i=len(f)": "f is no array",
		"i=dim(x,1)": "x has the shape [8]", "i=dim(x)": "write len(x)", "i=len(x,0)": "write len(x)",
		"i=": "as in i=1", "f=2,5": "decimal point", "f=16777217": "exactly", "v=1": "takes 2 numbers",
		`p={"id":1}`: "lacks the member at", `p={"id":1,"at":[1,2],"z":0}`: `no member "z"`, "p={id:1}": "not JSON",
		`p={"id":1,"at":[1]}`: "give a list of 2", `p={"id":null,"at":[1,2]}`: `"null" is not a number`,
		"x=1,,2": "number 2 of 3", "x=table.csv": "write x=@table.csv", "x=@absent.csv": "absent.csv", "x=[[1],2]": "not a number",
		"x=@odd.npy": "index [0]: a float cannot hold the integer 16777217", "x=@odd.npy:a": "no columns",
		"x=zeros": "as in zeros:1024", "x=zeros:-1": "negative", "x=zeros:1e15": "in one buffer", "x=zeros:1.5": "not a whole",
		"x=zeros:1<<40,1<<40": "in one buffer", "x=zeros:2^10": "not a power", "x=zeros:1/0": "divides by zero",
		"x=zeros:1e30": "too large", "x=zeros:1,1,1,1": "three dimensions", "x=local:4": "declared local",
		"x3=@one.bin": "use .npy", "l=@one.bin": "not a whole number of long", "tmp=zeros:4": "takes local:N",
		"m=zeros:4": "2 dimensions", "s=cubic": "no part of a sampler", "s=edge,border": "choose one",
	} {
		if got, err := parseOne(k, words, word); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want an error with %q", word, got, err, want)
		}
	}
	for want, words := range map[string][]string{
		"\n\tint i, as in i=1": words[1:], "i is given twice": append(words[:1:1], words...),
		`no parameter "z"; it has (i, f, `: {"z=1"}, "not name=value": {"x=1,", "2"},
	} {
		_, err := new(Parser).Parse(k, words, names)
		ocltest.WantError(t, err, want)
	}
}

func TestRandomAndMemory(t *testing.T) {
	k, words := setUp(t)
	words[4] = "x=random:size"
	x := func(p *Parser, size int) []float32 {
		return ocltest.Must(p.Parse(k, words, Names{"size": size}))(t)[4].Value.([]float32)
	}
	parser := &Parser{Seed: 1}
	first := x(parser, 1000)
	if least, most := slices.Min(first), slices.Max(first); least < 0 || least > 0.1 || most < 0.9 || most >= 1 {
		t.Errorf("the numbers run from %v to %v", least, most)
	}
	if &x(parser, 1000)[0] != &first[0] || len(x(parser, 10)) != 10 {
		t.Error("an argument is not read anew exactly when a name in it changes")
	}
	if ocltest.WantEqual(t, x(parser, 1000), first); slices.Equal(x(&Parser{Seed: 2}, 1000), first) {
		t.Error("the seed changes nothing")
	}
}

func FuzzArray(f *testing.F) {
	for _, text := range []string{"1,2,3", `[{"id":1,"at":[1,2]}]`, "[ ]", "zeros:size*2,2", "random:2x2"} {
		f.Add(text)
	}
	point := &spec.Type{Kind: spec.Struct, Members: []spec.Member{
		{Name: "id", Type: array.Scalar(spec.Int16)}, {Name: "at", Type: spec.Builtin("float2")},
	}}
	r := reader{Parser: new(Parser), names: names, maxBytes: 1 << 12}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || text[0] == '@' {
			return
		}
		if a, err := r.array(text, point); err == nil && a.Len() > 0 {
			printed := string(a.AppendJSON(nil, 0))
			if again, err := r.array(printed, point); err != nil || string(again.AppendJSON(nil, 0)) != printed {
				t.Fatalf("%s is read back as %v, %v", printed, again, err)
			}
		}
	})
}
