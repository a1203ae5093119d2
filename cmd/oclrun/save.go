package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
	path   string // or toStdout
	format string
	shape  []int
}

const toStdout = "-"

// piped are the formats of the names that stand for the standard output.
var piped = map[string]string{"-": ".csv", "csv:-": ".csv", "npy:-": ".npy", "png:-": ".png"}

func (s saving) isPiped() bool { return s.path == toStdout }

func addSaveFlag(c *cobra.Command, words *[]string) {
	c.Flags().StringArrayVar(words, "save", nil, "save an array, as `name=FILE` (.npy, .csv or .png); - is CSV on the standard output, and npy:- and png:- the others")
}

// planSaves finds what is wrong with a --save before the kernel has taken its time. A script has no size.
func (a *app) planSaves(words []string, arguments []argument.Argument, size []int) ([]saving, error) {
	var saves []saving
	for _, word := range words {
		s, err := planSave(word, arguments, size)
		if err == nil && slices.ContainsFunc(saves, func(other saving) bool { return other.path == s.path }) {
			err = errors.New("another --save goes to the same file")
		} else if err == nil && s.isPiped() && a.json {
			err = errors.New("--json goes to the standard output too; choose one")
		}
		if err != nil {
			return nil, fmt.Errorf("--save %s: %w", word, err)
		}
		if len(size) > 1 && len(s.shape) == 1 && s.shape[0] == array.Count(size) && s.shape[0] > slices.Max(size) {
			a.note(fmt.Sprintf("--save %s: it is saved with one dimension; for those of --size, give %s=zeros:shape", word, s.from.Param.Name))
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
	s = saving{word: word, from: arguments[i], format: cmp.Or(piped[path], strings.ToLower(filepath.Ext(path))), shape: layout.Shape}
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
		return s, errors.New("the file's name must end in .npy, .csv or .png; or write - for the standard output")
	}
	if s.path = toStdout; piped[path] == "" {
		if s.path, err = destination(path); err == nil {
			err = checkFolder(s.path)
		}
	}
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

// save writes the files, and then whatever goes to the standard output.
func (a *app) save(ctx context.Context, saves []saving) error {
	var files []file
	var pipedData []byte
	for _, s := range saves {
		data, err := a.encode(s)
		switch {
		case err != nil:
			return fmt.Errorf("--save %s: %w", s.word, err)
		case s.isPiped():
			pipedData = data
		default:
			files = append(files, file{s.path, data})
		}
	}
	err := replaceFiles(ctx, files...)
	if pipedData != nil {
		_, pipeErr := a.stdout.Write(pipedData)
		err = errors.Join(err, pipeErr)
	}
	return err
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
