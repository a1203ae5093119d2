package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// Each script that runs costs a build. So these scripts have several statements, and types are checked with --explain.

const table = "a,b\n1,2\n4,9\n7,1\n"

// npyOf returns a .npy file with the given dtype, shape and numbers.
func npyOf[T any](t *testing.T, dtype, shape string, numbers ...T) string {
	header := "{'descr': '" + dtype + "', 'fortran_order': False, 'shape': " + shape + ", }\n"
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	return string(ocltest.Must(binary.Append(append(file, header...), binary.LittleEndian, numbers))(t))
}

func wantNpy[T any](t *testing.T, name, dtype, shape string, numbers ...T) {
	t.Helper()
	header, data, _ := strings.Cut(readFile(t, name), "\n")
	wantPhrases(t, header, "'descr': '"+dtype+"'", "'shape': "+shape)
	ocltest.WantEqual(t, []byte(data), ocltest.Must(binary.Append(nil, binary.LittleEndian, numbers))(t))
}

func TestEvalPrintsAndSavesByShape(t *testing.T) {
	inFolder(t, "t.csv", table, "s.txt", "\uFEFF// the means of a table\r\nm[c] = sum[r](x[r,c]) / 4\r\nbig = x > 3\r\nat = argmax(x)\r\n")
	wantOutput(t, "eval @s.txt x=@t.csv", "m = [3 3]\nbig = [[false false]\n       [true true]\n       [true false]]\nat = 3\n")
	const asJSON = "{\n  \"m\": [3,3],\n  \"big\": [[false,false],[true,true],[true,false]],\n  \"at\": 3\n}\n"
	wantOutput(t, "eval @s.txt x=[[1,2],[4,9],[7,1]] --json --save big=big.npy --save at=at.npy --save m=m.csv", asJSON)
	wantNpy(t, "big.npy", "<b1", "(3,2,)", false, false, true, true, true, false)
	wantNpy(t, "at.npy", "<i8", "()", int64(3))
	ocltest.WantText(t, readFile(t, "m.csv"), "3\n3\n")

	piped := process(t, "eval @s.txt x=@-:b,a --save big=-")
	piped.Stdin = strings.NewReader(table)
	ocltest.WantText(t, string(ocltest.Must(piped.Output())(t)), "false,false\ntrue,true\nfalse,true\n")
}

func TestEvalKeepsFractions(t *testing.T) {
	inFolder(t, "x.npy", npyOf[int32](t, "<i4", "(4,)", 1, 2, 4, 2))
	for _, x := range []string{"1,2,4,2", "@x.npy"} {
		wantOutput(t, "eval m=sum(x)/len(x);s=0;s+=0.5 x="+x, "m = 2.25\ns = 0.5\n")
	}
	wantPhrases(t, invoke(t, "eval above=x>sum(x)/len(x) x=@x.npy --explain").stderr, "note: line 1, column 15", "drops its fraction")
	ocltest.WantText(t, invoke(t, "eval above=x>1.0*sum(x)/len(x) x=@x.npy --explain").stderr, "")
}

func TestEvalUpdatesWhatIsGiven(t *testing.T) {
	inFolder(t, "t.csv", "key,x\n0,1.5\n1,2\n0,4\n")
	wantOutput(t, "eval total[key[r]]+=x[r];s+=n key=@t.csv:key x=@t.csv:x total=zeros:n n=2 s=1", "total = [5.5 2]\ns = 3\n")

	const before = "kept"
	inFolder(t, "total.csv", before)
	wantFailure(t, "eval total[key[r]]+=x[r];s+=n key=0,5,0 x=1,2,3 total=zeros:n n=2 s=1 --save total=total.csv", "key[r] is 5, which is outside")
	ocltest.WantText(t, readFile(t, "total.csv"), before)
}

func TestEvalOnPicturesAndComplexNumbers(t *testing.T) {
	var picture bytes.Buffer
	ocltest.Check(t, png.Encode(&picture, &image.Gray{Pix: []byte{0, 51, 102, 153, 204, 255}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}))
	inFolder(t, "p.png", picture.String(), "z.npy", npyOf[complex64](t, "<c8", "(2,)", 1+2i, 3i))
	out := succeed(t, "eval q[c,r]=1-p[r,c];w=z*z p=@p.png z=@z.npy --precision single --save q=q.png --save w=w.npy")
	wantPhrases(t, out, "w = [(-3 4) (-9 0)]\n")
	wantNpy[complex64](t, "w.npy", "<c8", "(2,)", -3+4i, -9)
	got := ocltest.Must(png.Decode(strings.NewReader(readFile(t, "q.png"))))(t).(*image.Gray)
	ocltest.WantEqual(t, append(got.Pix, byte(got.Rect.Dx())), []byte{255, 102, 204, 51, 153, 0, 2})
}

func TestEvalTypesAndShapes(t *testing.T) {
	inFolder(t, "f4.npy", npyOf[float32](t, "<f4", "(1,2,1)", 1, 2), "f8.npy", npyOf[float64](t, "<f8", "(2,)", 1, 0),
		"u1.npy", npyOf[uint8](t, "|u1", "(2,)", 1, 2))
	float := ocltest.Widest("float64", "float32")
	for line, want := range map[string]string{
		"y=x x=1,2":                                 "y: 2 " + float,
		"y=x x=true,False":                          "y: 2 bool",
		"y=x x=[[true],[false]]":                    "y: 2×1 bool",
		"y=x x=true,2":                              "y: 2 " + float,
		"y=x x=[1]":                                 "y: 1 " + float,
		"y=a*x a=2 x=@f4.npy":                       "y: 1×2×1 float32",
		"y=0;y+=sum(x) x=@f4.npy":                   "y: float32",
		"y=x x=@f8.npy --precision single":          "y: 2 float32",
		"y=x*0.5 x=@u1.npy --precision single":      "y: 2 float32",
		"y=x*x x=@u1.npy":                           "y: 2 int32",
		"y=x/x x=@u1.npy":                           "y: 2 " + float,
		"y[r]=x[k[r]] x=1,2 k=@f8.npy":              "k: 2 int64",
		"j:=k+1;y[r]=x[j[r]] x=1,2 k=0,0,0":         "k: 3 int64",
		"y=k%2 k=1,2":                               "y: 2 int64",
		"y[(long)x[r]]+=1 x=0.5,1 y=zeros:2":        "x: 2 " + float,
		"y=dim(x,0) x=0.5,1":                        "x: 2 " + float,
		"y=uniform(seed,i)+x seed=1<<40 x=zeros:3":  "y: 3 " + float,
		"y=x x=random:4,3":                          "y: 3×4 " + float,
		"y+=1 y=zeros:shape(x) x=[[1,2,3],[4,5,6]]": "y: 2×3 " + float,
	} {
		wantPhrases(t, succeed(t, "eval --explain "+line), "  "+want+"\n")
	}
	wantPhrases(t, decode[map[string]string](t, succeed(t, "eval y=x x=1,2 --explain --json"))["explanation"], "kernels: 1")
}

func TestEvalRefusals(t *testing.T) {
	inFolder(t, "t.csv", table, "m.csv", "a,ok\n1,True\n2,False\n", "x.bin", "1234", "deep.npy", npyOf[float32](t, "<f4", "(1,1,1,1,1,1,1)", 1))
	for line, want := range map[string]string{
		"":                               "give the script first",
		"y = x":                          "in single quotes",
		"t.csv":                          "write @t.csv",
		"@none.txt":                      "reading the script: open none.txt",
		"@- x=@-":                        "both the script and a value",
		"y=(":                            "line 1, column 4",
		"t:=1":                           "no result",
		"y=x":                            `unknown name "x"; give it a value, as in x=1,2,3`,
		"y=x x=1 X=2":                    "X is given, and the script does not use it",
		"y=x x=1 x=2":                    "x is given twice",
		"y=x x=":                         "it has no value",
		"y=x x=[[1,2],[3]]":              "[3] does not have the shape of the first row",
		"y=x x=zeros:shape":              "give its size",
		"y=x x=zeros:len(q)":             `"q" is not given`,
		"y=x x=@x.bin":                   "does not show its type",
		"y=x x=@deep.npy":                "it has 7 axes",
		"y=x^2 x=1,2":                    "for a power, write pow",
		"y=x[m] x=5,6 m=true,false":      "m is a condition, which selects no elements",
		"y=x[m] x=5,6 m=@m.csv:ok":       "m is a condition, which selects no elements",
		"y=sum(~m) m=[true,false]":       "to negate a condition",
		"y=x x=9007199254740993":         "use a .npy file of integers or",
		"y=pi":                           "write M_PI, or else give it a value",
		"y=y+1":                          "y is not given, and is read",
		"y=sum":                          "sum is a function, and is not given",
		"y[k]=1":                         "k is not given, so it is an index",
		"y[k]=x[k] x=1":                  "write x=[1]",
		"x:=1;y=x x=2":                   "x is given or written",
		"t:=1;t=2;y=t":                   "write = for both",
		"y=long long=1":                  "cannot be a variable",
		"y[k[r]]+=1 k=0,1":               "as in y=zeros:10",
		"y[r]=x[k[r]] x=1,2 k=0,0.5":     "uses as an integer): number 2 of 2: 0.5 is not a whole number; round it, or cast it",
		"y=x x=1 --save q=q.csv":         "q is not one of the script's variables (x, y)",
		"y=x x=1 --save y=none/y.csv":    "there is no folder none",
		"y=x x=1 --device abacus":        "no OpenCL device matches",
		"y[a,b]=x[a]*x[b] x=zeros:1<<20": "y would have 1048576×1048576 elements",
	} {
		if message := wantFailure(t, "eval "+line, want); strings.Contains(message, "Vars") || strings.Contains(message, "num.") {
			t.Errorf("%s: the message is in Go's terms: %s", line, message)
		}
	}
}

func TestEvalCompletesNames(t *testing.T) {
	wantPhrases(t, "\n"+succeed(t, "__complete eval 't:=a*M_PI;m[c]=t*mean[r](x[r,c])' a=1 x"), "\nx=\nm=\n:")
}
