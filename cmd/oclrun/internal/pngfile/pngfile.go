// Package pngfile turns PNG files into numbers and back. As in read_imagef and read_imageui, a channel is a float from
// 0 to 1, or the integer that the file has. Colours are not multiplied by alpha.
package pngfile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

// Decode returns channels of a picture, in the shape (height, width) for one and (height, width, channels) for more.
// They are named by letters from "rgba", or as "gray"; "" is the one channel of a picture that has no colour. The
// numbers do not depend on whether the file uses a palette, grey levels or true colour.
func Decode(file []byte, channels string) (array.Source, error) {
	if _, _, err := Size(file); err != nil {
		return array.Source{}, err
	}
	m, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return array.Source{}, fmt.Errorf("it cannot be read as PNG: %w", err)
	}
	if channels == "" && !isGray(m) {
		return array.Source{}, errors.New("it has colour or transparency; choose its channels, as in @photo.png:rgba, :rgb or :gray")
	}
	gray := channels == "" || channels == "gray"
	if gray {
		channels = "r"
	} else if strings.Trim(channels, "rgba") != "" || len(channels) > 4 {
		return array.Source{}, fmt.Errorf("%q names no channels; use gray, or up to four of the letters r, g, b and a", channels)
	}
	width, n := m.Bounds().Dx(), len(channels)
	s := array.Source{Shape: []int{m.Bounds().Dy(), width}}
	if n > 1 {
		s.Shape = append(s.Shape, n)
	}
	s.Get = func(dst array.Number, i int) error {
		x, y := i/n%width, i/n/width
		c, full := pixel(m, x, y)
		level := c[strings.IndexByte("rgba", channels[i%n])]
		if gray {
			level = math.Round(0.299*c[0] + 0.587*c[1] + 0.114*c[2])
		}
		if dst.Kind.IsFloat() {
			level /= full
		}
		if err := dst.SetFloat(level); err != nil {
			return fmt.Errorf("pixel (%d, %d): %w", x, y, err)
		}
		return nil
	}
	return s, nil
}

// pixel returns red, green, blue and alpha, and their greatest value.
func pixel(m image.Image, x, y int) (rgba [4]float64, full float64) {
	switch c := m.At(x, y).(type) {
	case color.Gray16, color.RGBA64, color.NRGBA64:
		wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
		return [4]float64{float64(wide.R), float64(wide.G), float64(wide.B), float64(wide.A)}, math.MaxUint16
	default:
		narrow := color.NRGBAModel.Convert(c).(color.NRGBA)
		return [4]float64{float64(narrow.R), float64(narrow.G), float64(narrow.B), float64(narrow.A)}, math.MaxUint8
	}
}

func isGray(m image.Image) bool {
	for y := range m.Bounds().Dy() {
		for x := range m.Bounds().Dx() {
			if c, full := pixel(m, x, y); c != [4]float64{c[0], c[0], c[0], full} {
				return false
			}
		}
	}
	return true
}

// Check says why an array of this type and shape is no picture.
func Check(a array.Array) error {
	a = a.Flat()
	switch rank := len(a.Shape); {
	case a.Elem.Kind == spec.Struct || a.Elem.Kind == spec.Bool:
		return fmt.Errorf("a %v is no pixel; save it as .npy or .csv", a.Elem)
	case rank < 2 || rank > 3 || a.Len() == 0:
		return errors.New("a picture has a width and a height; give them, as in zeros:640,480")
	case rank == 3 && (a.Shape[2] == 2 || a.Shape[2] > 4):
		return fmt.Errorf("a picture has 1, 3 or 4 channels, not %d; save it as .npy", a.Shape[2])
	}
	return nil
}

// Encode returns the file for an array in a shape that Decode gives: 16 bits deep for ushort, and otherwise 8.
// Like write_imagef it clamps floats to the range from 0 to 1, and says how many it has clamped.
func Encode(a array.Array) (file []byte, clamped int, err error) {
	if err := Check(a); err != nil {
		return nil, 0, err
	}
	a = a.Flat()
	channels, kind, full := array.Count(a.Shape[2:]), a.Elem.Kind, float64(math.MaxUint8)
	if kind == spec.Uint16 {
		full = math.MaxUint16
	}
	var pix []byte
	for i := range a.Len() {
		level := array.Number{Kind: kind, Data: a.Element(i)}.Float()
		if kind.IsFloat() {
			if level < 0 || level > 1 {
				clamped++
			}
			level = math.Round(min(max(level, 0), 1) * full)
		}
		if math.IsNaN(level) || level < 0 || level > full {
			return nil, 0, fmt.Errorf("pixel (%d, %d) has %v, and a channel holds 0 to %v; save it as .npy or .csv",
				i/channels%a.Shape[1], i/channels/a.Shape[1], level, full)
		}
		pix = appendLevel(pix, level, full)
		if channels == 3 && i%3 == 2 {
			pix = appendLevel(pix, full, full)
		}
	}
	var out bytes.Buffer
	err = png.Encode(&out, picture(pix, image.Rect(0, 0, a.Shape[1], a.Shape[0]), channels == 1, kind == spec.Uint16))
	return out.Bytes(), clamped, err
}

func appendLevel(pix []byte, level, full float64) []byte {
	if full > math.MaxUint8 {
		pix = append(pix, byte(int(level)>>8))
	}
	return append(pix, byte(int(level)))
}

func picture(pix []byte, bounds image.Rectangle, gray, deep bool) image.Image {
	switch stride := len(pix) / bounds.Dy(); {
	case gray && deep:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case gray:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case deep:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
	default:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
	}
}
