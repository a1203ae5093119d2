package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/csvfile"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/npy"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/pngfile"
)

// A saving is one --save.
type saving struct {
	word   string
	from   argument.Argument
	path   string
	format string
	shape  []int
}

// planSaves finds what is wrong with a --save before the kernel has taken its time.
func planSaves(words []string, arguments []argument.Argument, size []int) ([]saving, error) {
	var saves []saving
	for _, word := range words {
		s, err := planSave(word, arguments, size)
		if err == nil && slices.ContainsFunc(saves, func(other saving) bool { return other.path == s.path }) {
			err = errors.New("another --save goes to the same file")
		}
		if err != nil {
			return nil, fmt.Errorf("--save %s: %w", word, err)
		}
		saves = append(saves, s)
	}
	return saves, nil
}

func planSave(word string, arguments []argument.Argument, size []int) (s saving, err error) {
	name, path, ok := strings.Cut(word, "=")
	if !ok {
		return s, errors.New("name the parameter and the file, as in y=out.npy")
	}
	i, err := findArray(name, arguments)
	if err != nil {
		return s, err
	}
	layout := arguments[i].Layout()
	s = saving{word: word, from: arguments[i], format: strings.ToLower(filepath.Ext(path)), shape: layout.Shape}
	switch s.format {
	case ".npy", ".csv":
	case ".png":
		if len(s.shape) == 1 && len(size) == 2 && array.Count(size) > 0 && layout.Len()%array.Count(size) == 0 {
			if s.shape = []int{size[1], size[0]}; layout.Len() > array.Count(size) { // a pixel for each work-item
				s.shape = append(s.shape, layout.Len()/array.Count(size))
			}
		}
		if err := pngfile.Check(array.Array{Elem: layout.Elem, Shape: s.shape}); err != nil {
			return s, err
		}
	default:
		return s, errors.New("the file's name must end in .npy, .csv or .png")
	}
	s.path, err = destination(path)
	return s, err
}

func findArray(name string, arguments []argument.Argument) (int, error) {
	var names []string
	for i, a := range arguments {
		if a.HasArray() && a.Param.Name == name {
			return i, nil
		} else if a.HasArray() {
			names = append(names, a.Param.Name)
		}
	}
	return 0, fmt.Errorf("%s is not one of the kernel's arrays (%s)", name, strings.Join(names, ", "))
}

// destination returns the file that writing to path would write, if that can be replaced.
func destination(path string) (string, error) {
	path = argument.ExpandHome(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not an ordinary file", path)
	} else if err == nil && info.Mode().Perm()&0o222 == 0 { // which would not stop a rename
		return "", fmt.Errorf("%s is read-only; name another file", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s", filepath.Dir(path))
	}
	return filepath.Abs(path)
}

// save replaces no file until all are written, since one may be an input that a second try needs.
func (a *app) save(saves []saving) error {
	drafts := make([]string, len(saves))
	for i, s := range saves {
		drafts[i] = filepath.Join(filepath.Dir(s.path), ".oclrun-"+rand.Text())
		defer os.Remove(drafts[i])
		data, err := a.encode(s)
		if err == nil {
			err = writeDraft(drafts[i], s.path, data)
		}
		if err != nil {
			return fmt.Errorf("--save %s: %w", s.word, err)
		}
	}
	for i, s := range saves {
		if err := os.Rename(drafts[i], s.path); err != nil {
			return fmt.Errorf("--save %s: %w", s.word, err)
		}
	}
	return nil
}

func (a *app) encode(s saving) ([]byte, error) {
	values, err := s.from.Array()
	switch values.Shape = s.shape; {
	case err != nil:
		return nil, err
	case s.format == ".npy":
		return npy.Encode(values), nil
	case s.format == ".csv":
		return csvfile.Encode(values), nil
	}
	data, clamped, err := pngfile.Encode(values)
	if clamped > 0 {
		a.note(fmt.Sprintf("--save %s: %d values are not between 0 and 1, and are clamped", s.word, clamped))
	}
	return data, err
}

// writeDraft writes a new file to the disk, with the permissions of the one that it is to replace.
func writeDraft(draft, replaced string, data []byte) error {
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old, statErr := os.Stat(replaced); statErr == nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = f.Write(data)
	}
	return errors.Join(err, f.Sync(), f.Close())
}
