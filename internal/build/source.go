package build

import (
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/oclrun/oclrun/internal/csrc"
)

// A Source is a program's main file, and the place where its includes are.
type Source struct {
	main csrc.File
	fsys fs.FS // nil for the operating system's files
}

// Text returns a source that is held in memory. It counts as a file in the working directory.
func Text(text string) Source { return Source{main: csrc.File{Name: "source", Text: text}} }

// File reads a source from fsys or, if that is nil, from the operating system.
func File(fsys fs.FS, name string) (Source, error) {
	s := Source{fsys: fsys}
	var err error
	s.main, err = s.read(name)
	return s, err
}

// Name returns what errors call the source.
func (s Source) Name() string { return s.main.Name }

func (s Source) read(name string) (csrc.File, error) {
	var f fs.File
	var err error
	if s.fsys == nil {
		name = filepath.Clean(name)
		f, err = os.Open(name)
	} else {
		name = path.Clean(name)
		f, err = s.fsys.Open(name)
	}
	if err != nil {
		return csrc.File{}, err
	}
	text, err := io.ReadAll(io.LimitReader(f, csrc.MaxSize+1))
	return csrc.File{Name: name, Text: string(text)}, errors.Join(err, f.Close())
}

//go:embed random.h
var randomHeader string

// finder knows the project's own header. For any other it looks beside the including file, then in dirs, then beside the main file.
func (s Source) finder(dirs []string) csrc.Finder {
	dirOf, join := path.Dir, path.Join
	if s.fsys == nil {
		dirOf, join = filepath.Dir, filepath.Join
	}
	found := map[string]csrc.File{} // a header is read once for each build, however often it is included
	return func(from, name string) (csrc.File, error) {
		if name == "oclrun/random.h" {
			return csrc.File{Name: name, Text: randomHeader}, nil
		}
		if s.fsys == nil && filepath.IsAbs(name) {
			return s.read(name)
		}
		for _, dir := range append(append([]string{dirOf(from)}, dirs...), dirOf(s.main.Name)) {
			candidate := join(dir, name)
			if f, ok := found[candidate]; ok {
				return f, nil
			}
			f, err := s.read(candidate)
			if err == nil {
				found[candidate] = f
				return f, nil
			}
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) && !errors.Is(err, syscall.ENOTDIR) {
				return f, err
			}
		}
		return csrc.File{}, fs.ErrNotExist
	}
}
