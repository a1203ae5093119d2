package match

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"reflect"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
)

// maxDrawn is far beyond any device's images, and keeps an image with absurd bounds from being allocated.
const maxDrawn = 1 << 30

// drawnPixels serves any other image through a copy.
func drawnPixels(m image.Image, written bool) (pixels, error) {
	target, drawable := m.(draw.Image)
	if written && !drawable {
		return pixels{}, errors.New("it cannot be written; pass a draw.Image such as *image.RGBA")
	}
	var bounds image.Rectangle
	if err := operand.CallMethods(func() { bounds = m.Bounds() }); err != nil {
		return pixels{}, err
	}
	if bounds.Empty() || grid.Mul(bounds.Dx(), bounds.Dy()) > maxDrawn {
		return pixels{}, fmt.Errorf("its bounds, %v, are empty or too large", bounds)
	}
	var through draw.Image
	if err := operand.CallMethods(func() { through = copyOf(m, bounds) }); err != nil {
		return pixels{}, err
	}
	px, err := pixelsOf(through, written)
	if written {
		px.original = memoryOf(target, bounds.Size())
		px.stored = func() error { return operand.CallMethods(func() { drawChanges(target, through) }) }
	}
	return px, err
}

// copyOf returns a standard image of m, with 16 bits to a channel if its colours have.
func copyOf(m image.Image, bounds image.Rectangle) (standard draw.Image) {
	switch m.At(bounds.Min.X, bounds.Min.Y).(type) {
	case color.RGBA64, color.NRGBA64, color.Gray16, color.Alpha16:
		standard = image.NewRGBA64(bounds)
	default:
		standard = image.NewRGBA(bounds)
	}
	draw.Draw(standard, bounds, m, bounds.Min, draw.Src)
	return standard
}

// memoryOf returns the pixels of a standard image. Of any other it can tell only the value that it points to.
func memoryOf(m draw.Image, size image.Point) (view pack.View) {
	switch m := m.(type) {
	case *image.Paletted:
		view, _ = pack.Rows(m.Pix, size.Y, size.X, m.Stride)
	case *image.Alpha:
		view, _ = pack.Rows(m.Pix, size.Y, size.X, m.Stride)
	case *image.Alpha16:
		view, _ = pack.Rows(m.Pix, size.Y, 2*size.X, m.Stride)
	case *image.CMYK:
		view, _ = pack.Rows(m.Pix, size.Y, 4*size.X, m.Stride)
	default:
		if v := reflect.ValueOf(m); v.Kind() == reflect.Pointer {
			view = pack.Of(v)
		}
	}
	return view
}

// drawChanges sets the pixels of target that differ in through. The others keep their bits, which the way there and
// back would not: a CMYK colour, or the choice between equal entries of a palette.
func drawChanges(target draw.Image, through image.Image) {
	bounds, model := through.Bounds(), through.ColorModel()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if c := through.At(x, y); c != model.Convert(target.At(x, y)) {
				target.Set(x, y, c)
			}
		}
	}
}
