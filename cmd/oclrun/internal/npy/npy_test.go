package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

// numPy runs testdata/crosscheck.py with Debian's Python, which is the one that has python3-numpy, or with $PYTHON.
func numPy(t *testing.T, step, dir string) string {
	t.Helper()
	python := os.Getenv("PYTHON")
	if python == "" {
		python = "/usr/bin/python3"
	}
	out, err := exec.Command(python, "testdata/crosscheck.py", step, dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v (this test needs python3-numpy, or $PYTHON set to a Python with NumPy)\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// NumPy saves arrays, each with a text of its shape and numbers. They are read here and held against that text; then
// they are written again, for NumPy to hold against its own.
func TestAgainstNumPy(t *testing.T) {
	dir := t.TempDir()
	names := strings.Fields(numPy(t, "write", dir))
	for _, name := range names {
		path := filepath.Join(dir, name)
		a, exact, err := Decode(read(t, path+".npy"))
		if err != nil || !exact {
			t.Fatalf("%s: exact %t, %v", name, exact, err)
		}
		shape, numbers, _ := strings.Cut(string(read(t, path+".txt")), "\n")
		texts, fields := strings.Fields(numbers), array.Fields(a.Elem)
		if fmt.Sprint(a.Shape) != shape || a.Len()*len(fields) != len(texts) {
			t.Fatalf("%s: got %v of %v, want %s with %d numbers", name, a.Shape, a.Elem, shape, len(texts))
		}
		for i, text := range texts {
			f := fields[i%len(fields)]
			got, want := a.Number(i/len(fields), f), array.Number{Kind: f.Kind, Data: make([]byte, 8)}
			if err := want.Parse(text); err != nil || got.String() != want.String() {
				t.Fatalf("%s: number %d is %v, want %s (%v)", name, i, got, text, err)
			}
		}
		if err := os.WriteFile(path+".ours.npy", Encode(a), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := numPy(t, "check", dir); got != fmt.Sprint(len(names)) || len(names) < 100 {
		t.Fatalf("NumPy has checked %s of %d files", got, len(names))
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func file(descr, shape, data string) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header))), []byte(header+data))
}

var refusals = []struct {
	file []byte
	want string
}{
	{nil, "not a .npy file"},
	{[]byte("PK\x03\x04"), "savez"},
	{[]byte(magic + "\x09\x00\x00\x00\x00\x00"), "version 9"},
	{[]byte(magic + "\x02\x00\xff\xff\xff\xff{"), "claims to be 4294967295 bytes"},
	{file("'<f8'", "(1000000000,)", "12345678"), "only 8 bytes follow"},
	{file("'<f8'", "(4294967296, 4294967296)", ""), "only 0 bytes follow"},
	{file("'<f8'", "(99999999999999999999,)", ""), "damaged"},
	{file("'<f8'", "(-1,)", ""), "damaged"},
	{file("'<f8'", "((1,),)", ""), "damaged"},
	{file("'<f8'", "(1,", ""), "damaged"},
	{file("'|u1'", "(1,)", "12"), "1 bytes follow its array"},
	{file("'<U3'", "(0,)", ""), "not one of numbers"},
	{file("'|O'", "(0,)", ""), "not one of numbers"},
	{file("'|V4'", "(0,)", ""), "not one of numbers"},
	{file("'<M8[s]'", "(0,)", ""), "not one of numbers"},
	{file("[]", "(1000000000000,)", ""), "no numbers"},
	{file("[('a', '<f8', (0,))]", "(1000000000000,)", ""), "no numbers"},
	{file("[('a', '<f8', (1000000000,))]", "(0,)", ""), "one element takes more"},
	{file("'<f16'", "()", strings.Repeat("\x00", 14)+"\xff\x3f"), "not x86's"}, // 1, on Arm
	{file("'<f16'", "()", strings.Repeat("\x00", 7)+"\x80\xfe\x7f"+strings.Repeat("\x00", 6)), "too large for a double"},
}

func TestRefusalsComeBeforeAllocation(t *testing.T) {
	for _, c := range refusals {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := Decode(c.file)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want an error with %q", c.file, err, c.want)
		}
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 1<<20 {
			t.Errorf("%q: %d bytes were allocated", c.file, bytes)
		}
	}
}

func TestRoundedLongDouble(t *testing.T) {
	a, exact, err := Decode(file("'<f16'", "(1L,)", "\x01\x00\x00\x00\x00\x00\x00\x80\xff\x3f"+strings.Repeat("\x00", 6)))
	if err != nil || exact || string(a.AppendText(nil, 0)) != "1" {
		t.Fatalf("got %v, exact %t, %v; want 1, not exact", a, exact, err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range refusals {
		f.Add(c.file)
	}
	f.Add(file("[('a', '>i2', (2,)), ('', '|V1'), ('b', [('c', '<c8')])]", "(1, 1)", "0123456789abc"))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, _, err := Decode(data)
		if err != nil {
			return
		}
		if len(a.Data) > len(data) || len(a.Data) != a.Len()*array.Size(a.Elem) {
			t.Fatalf("%d bytes gave %d, for %v of %v", len(data), len(a.Data), a.Shape, a.Elem)
		}
		if a.Elem.Kind != spec.Struct && len(a.Shape) < 64 { // a field may have any name, which C's members may not
			if again, _, err := Decode(Encode(a)); err != nil || !bytes.Equal(again.Data, a.Data) {
				t.Fatalf("written and read again, %v is %v, %v", a, again, err)
			}
		}
	})
}

// The rate is the same at each size if the time is proportional to the file.
func BenchmarkDecode(b *testing.B) {
	for _, n := range []int{1e5, 1e6, 1e7} {
		data := Encode(array.New(array.Scalar(spec.Float64), n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, _, err := Decode(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
