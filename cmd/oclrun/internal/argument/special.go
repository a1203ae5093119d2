package argument

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

func (r reader) local(text string) (Argument, error) {
	form, count, ok := strings.Cut(text, ":")
	local := map[string]func(int, ocl.Type) ocl.LocalSpec{"local": ocl.Local, "local-per-item": ocl.LocalPerItem}[form]
	if !ok || local == nil {
		return Argument{}, errors.New("local memory takes local:N, or local-per-item:N, where N counts its elements")
	}
	n, err := r.names.Int(count)
	if r.param.Type.Size == 0 {
		return Argument{Value: local(n, ocl.Byte)}, err
	}
	return Argument{Value: local(n, ocl.Auto)}, err
}

var addresses = map[string]ocl.Address{
	"edge": ocl.ClampToEdge, "border": ocl.ClampToBorder, "repeat": ocl.Repeat, "mirror": ocl.MirroredRepeat,
}

func sampler(text string) (Argument, error) {
	var s ocl.Sampler
	chosen := map[string]string{}
	for word := range strings.SplitSeq(text, ",") {
		setting := "filter"
		switch address, isAddress := addresses[word]; {
		case isAddress:
			s.Address, setting = address, "address"
		case word == "normalized":
			s.Normalized, setting = true, word
		case word == "nearest" || word == "linear":
			s.Linear = word == "linear"
		default:
			return Argument{}, fmt.Errorf("%q is no part of a sampler; join, with commas, nearest or linear; normalized; "+
				"and edge, border, repeat or mirror", word)
		}
		if other := chosen[setting]; other != "" && other != word {
			return Argument{}, fmt.Errorf("choose one of %s and %s", other, word)
		}
		chosen[setting] = word
	}
	return Argument{Value: s}, nil
}

// ImageRank counts an image's dimensions, its layers among them.
func ImageRank(t *spec.Type) int {
	switch t.Name {
	case "image1d_t", "image1d_buffer_t":
		return 1
	case "image2d_array_t", "image3d_t":
		return 3
	}
	return 2
}

// ImageChannel returns the type of channel for an image that read_image and write_image are used on with these suffixes.
func ImageChannel(use []string) *spec.Type {
	switch {
	case slices.Contains(use, "ui"):
		return array.Scalar(spec.Uint32)
	case slices.Contains(use, "i"):
		return array.Scalar(spec.Int32)
	}
	return array.Scalar(spec.Float32)
}

func (r reader) image(text string) (Argument, error) {
	switch ImageChannel(r.imageUse).Kind {
	case spec.Uint32:
		return imageOf[uint32](r, text)
	case spec.Int32:
		return imageOf[int32](r, text)
	}
	return imageOf[float32](r, text)
}

func imageOf[T float32 | int32 | uint32](r reader, text string) (Argument, error) {
	a, err := r.pixels(text, ImageChannel(r.imageUse))
	if err != nil {
		return Argument{}, err
	}
	pix, err := toGo(a, false)
	if err != nil {
		return Argument{}, err
	}
	size := [3]int{1, 1, 1}
	for d, n := range slices.Backward(a.Shape) {
		size[len(a.Shape)-1-d] = n
	}
	m := ocl.Image[T]{Width: size[0], Height: size[1], Depth: size[2], Channels: a.Elem.Len, Pix: pix.([]T)}
	a.Data = nil
	return Argument{Value: m, layout: a, memory: pix}, nil
}

// pixels returns an array with the image's dimensions. Its elements have four channels, unless a file has fewer.
func (r reader) pixels(text string, channel *spec.Type) (a array.Array, err error) {
	rank, elem := ImageRank(r.param.Type), spec.Builtin(channel.Name+"4")
	if name, isFile := strings.CutPrefix(text, "@"); isFile {
		var s array.Source
		if s, _, err = r.source(name, elem); err != nil {
			return a, err
		}
		if len(s.Shape) != rank+1 || s.Shape[rank] != 4 {
			elem = channel
		}
		if len(s.Shape) == rank+1 && s.Shape[rank] == 2 {
			elem = spec.Builtin(channel.Name + "2")
		}
		if len(s.Shape) == rank+1 && s.Shape[rank] == 1 {
			s.Shape = s.Shape[:rank]
		}
		s.Names = nil
		a, err = s.As(elem)
	} else {
		a, err = r.array(text, elem)
	}
	if err == nil && (len(a.Shape) != rank || a.Len() == 0) {
		err = fmt.Errorf("it has the shape %v, and an %s has %d dimensions and 1, 2 or 4 channels, as in %s",
			a.Shape, r.param.Type.Name, rank, Example(r.param))
	}
	return a, err
}
