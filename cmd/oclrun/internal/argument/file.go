package argument

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/csvfile"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/npy"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/pngfile"
	"github.com/oclrun/oclrun/spec"
)

// file reads PATH or PATH:PART, where the part is columns or channels.
func (r reader) file(name string, elem *spec.Type) (array.Array, error) {
	s, elem, err := r.source(name, elem)
	if err != nil {
		return array.Array{}, err
	}
	if elem.Kind == spec.Struct {
		var notes []string
		if s, notes, err = s.ForStruct(elem); err != nil {
			return array.Array{}, err
		}
		for _, note := range notes {
			r.note("%s: %s", name, note)
		}
	}
	if err := r.checkBytes(array.Count(s.Shape)/max(len(array.Fields(elem)), 1), array.Size(elem)); err != nil {
		return array.Array{}, err
	}
	return s.As(elem)
}

// source returns a file's numbers, and their type: elem, unless a pointer to void or a script leaves it to the file.
func (r reader) source(name string, elem *spec.Type) (array.Source, *spec.Type, error) {
	f, err := r.load(name)
	if err != nil {
		return array.Source{}, nil, err
	}
	var s array.Source
	switch data, ext, part := f.data, f.ext, f.part; {
	case part != "" && (ext == ".npy" || ext == ".bin"):
		err = fmt.Errorf("a %s file has no columns to choose; leave out :%s", ext, part)
	case ext == ".npy" || ext == ".npz":
		return r.npy(data, elem)
	case ext == ".bin" && r.isForScript():
		err = errors.New("a .bin file does not show its type or its shape; use .npy or .csv")
	case ext == ".bin":
		s, err = bytesAs(data, elem, r.param.Type)
	case ext == ".png":
		if part == "" && (elem.Len == 3 || elem.Len == 4) {
			part = "rgba"[:elem.Len]
		}
		if err = r.checkPicture(data, max(len(strings.TrimPrefix(part, "gray")), 1), elem); err == nil {
			s, err = pngfile.Decode(data, part)
		}
	default:
		var notes []string
		s, notes, err = csvfile.Decode(data, csvfile.Options{Columns: part, Decimal: r.Decimal, Missing: r.Missing})
		for _, note := range notes {
			r.note("%s: %s", f.path, note)
		}
	}
	return s, r.textType(s, elem), err
}

// An input is a file's contents, and the columns or channels that are chosen.
type input struct {
	path, ext, part string
	data            []byte
}

// standardInput matches -, npy:- and the like, and any part after them.
var standardInput = regexp.MustCompile(`^(?:(csv|npy|png):)?-(?::(.*))?$`)

func (r reader) load(name string) (f input, err error) {
	if m := standardInput.FindStringSubmatch(name); m != nil && r.Stdin != nil {
		f = input{path: "the standard input", ext: "." + m[1], part: m[2]}
		f.data, err = r.Stdin()
		return f, err
	}
	f.path, f.part = splitPath(name)
	f.ext = strings.ToLower(filepath.Ext(f.path))
	f.data, err = os.ReadFile(f.path)
	return f, err
}

// checkPicture refuses, from its header, a picture that the device could not take.
func (r reader) checkPicture(file []byte, channels int, elem *spec.Type) error {
	width, height, err := pngfile.Size(file)
	if err != nil {
		return err
	}
	if err := r.checkBytes(width*height*channels/max(len(array.Fields(elem)), 1), array.Size(elem)); err != nil {
		return fmt.Errorf("it has %d×%d pixels: %w", width, height, err)
	}
	return nil
}

// ExpandHome replaces the ~ that begins a path, which no shell does after an @, and few after an =.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// splitPath asks the file system where the path ends, since both a path and a column's name may have colons.
func splitPath(name string) (path, part string) {
	name = ExpandHome(name)
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], ':') {
		if info, err := os.Stat(name[:end]); err == nil && !info.IsDir() {
			return name[:end], strings.TrimPrefix(name[end:], ":")
		}
	}
	return name, ""
}

func (r reader) npy(data []byte, elem *spec.Type) (array.Source, *spec.Type, error) {
	a, exact, err := npy.Decode(data)
	if err != nil {
		return array.Source{}, nil, err
	}
	if r.param.Type.Kind == spec.Void {
		elem = a.Elem
	} else if r.isForScript() {
		elem = r.scriptType(a.Elem)
	}
	if !exact && slices.ContainsFunc(array.Fields(elem), func(f array.Field) bool { return !f.Kind.IsFloat() }) {
		return array.Source{}, nil, errors.New("its long doubles are too fine for a double; for integers, save them as int64")
	}
	if from, to := a.Elem.Scalar(), elem.Scalar(); from.Kind.IsFloat() && to.Kind.IsFloat() && (to.Size < from.Size || !exact) {
		r.note("the file's floats are wider than %v, so each is rounded to the nearest", to)
	}
	return a.Source(), elem, nil
}

// bytesAs reads a file that holds a parameter's memory, and nothing else.
func bytesAs(data []byte, elem, declared *spec.Type) (array.Source, error) {
	size := array.Size(elem)
	switch {
	case declared.Kind == spec.Image || declared.Size > size:
		return array.Source{}, fmt.Errorf("a .bin file does not show how a %v lies in it; use .npy or .csv", declared)
	case len(data)%size != 0:
		return array.Source{}, fmt.Errorf("its %d bytes are not a whole number of %v, which takes %d", len(data), declared, size)
	}
	return array.Array{Elem: elem, Shape: []int{len(data) / size}, Data: data}.Source(), nil
}

// ReadsStdin reports whether a name=value word asks for the standard input.
func ReadsStdin(word string) bool {
	_, name, _ := strings.Cut(word, "=@")
	return standardInput.MatchString(name)
}
