package match

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
)

// pixels are a Go image in a form that a device takes.
type pixels struct {
	data     pack.Data
	size     [3]int
	channels int
	// types has the channel type for each suffix of read_image that the pixels can serve. The first is the default.
	types  []channelType
	stored func() error
	// original is the memory that stored writes to.
	original pack.View
}

type channelType struct {
	suffix string
	code   uint32
}

var (
	bytePixels  = []channelType{{"f", cl.UnormInt8}, {"ui", cl.UnsignedInt8}}
	shortPixels = []channelType{{"f", cl.UnormInt16}, {"ui", cl.UnsignedInt16}}
	errPix      = errors.New("its size does not agree with the length of its Pix")
)

func (p *param) bindImage(a *Arg, value any) error {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the image is nil")
	}
	kind, most, err := imageLimits(p.Type.Name, p.device.Device)
	if err != nil {
		return err
	}
	px, err := pixelsOf(value, a.Receive)
	if err != nil {
		return err
	}
	for d, n := range px.size {
		if n < 1 || n > most[d] {
			return fmt.Errorf("it is %v pixels, and here an %s is from 1×1×1 to %v",
				grid.ExtentOf(px.size[:]...), p.Type.Name, grid.ExtentOf(most[:]...))
		}
	}
	a.Kind, a.Array.Host, a.Plan, a.Size = Picture, px.data.View, px.data.Plan, px.data.Size()
	a.Image = &Image{Type: kind, Size: px.size, Flags: cl.ReadOnly, Stored: px.stored, original: px.original}
	if p.ReadWrite {
		a.Image.Flags = cl.ReadWrite
	} else if p.Writable {
		a.Image.Flags = cl.WriteOnly
	}
	if a.Image.Format, err = px.format(p.ImageUse); err != nil {
		return err
	}
	formats, err := p.device.ImageFormats(a.Image.Flags, kind)
	if err == nil && !slices.Contains(formats, a.Image.Format) {
		return errors.New("the device lacks this format of image; every device has four channels, as in *image.RGBA")
	}
	return err
}

func imageLimits(name string, d *cl.Device) (cl.ImageType, [3]int, error) {
	width, height := d.MaxImage2D[0], d.MaxImage2D[1]
	switch name {
	case "image1d_t":
		return cl.Image1D, [3]int{width, 1, 1}, nil
	case "image1d_buffer_t":
		return cl.Image1DBuffer, [3]int{d.MaxImageBufferSize, 1, 1}, nil
	case "image1d_array_t":
		return cl.Image1DArray, [3]int{width, d.MaxImageArray, 1}, nil
	case "image2d_t":
		return cl.Image2D, [3]int{width, height, 1}, nil
	case "image2d_array_t":
		return cl.Image2DArray, [3]int{width, height, d.MaxImageArray}, nil
	case "image3d_t":
		return cl.Image3D, d.MaxImage3D, nil
	}
	return 0, [3]int{}, fmt.Errorf("%s is not an image type of OpenCL 1.2", name)
}

// format chooses the channel type that the kernel's reads and writes need.
func (px *pixels) format(use []string) (cl.ImageFormat, error) {
	order, ok := map[int]uint32{1: cl.OrderR, 2: cl.OrderRG, 4: cl.OrderRGBA}[px.channels]
	if !ok {
		return cl.ImageFormat{}, fmt.Errorf("it has %d channels; an image has 1, 2 or 4", px.channels)
	}
	for _, t := range px.types {
		if !slices.ContainsFunc(use, func(suffix string) bool { return strings.Replace(suffix, "h", "f", 1) != t.suffix }) {
			return cl.ImageFormat{Order: order, Type: t.code}, nil
		}
	}
	return cl.ImageFormat{}, fmt.Errorf("the kernel accesses it with the image%s functions, which are undefined for these "+
		"pixels; imagef takes an ocl.Image[float32], imagei an ocl.Image[int32], imageui an ocl.Image[uint32], and "+
		"imagef or imageui a standard image", strings.Join(use, " and image"))
}

func pixelsOf(value any, written bool) (pixels, error) {
	switch m := value.(type) {
	case *image.RGBA:
		return standardPixels(m.Pix, m.Stride, m.Rect, 4, 1)
	case *image.NRGBA:
		return standardPixels(m.Pix, m.Stride, m.Rect, 4, 1)
	case *image.Gray:
		return standardPixels(m.Pix, m.Stride, m.Rect, 1, 1)
	case *image.Gray16:
		return standardPixels(m.Pix, m.Stride, m.Rect, 1, 2)
	case *image.RGBA64:
		return standardPixels(m.Pix, m.Stride, m.Rect, 4, 2)
	case *image.NRGBA64:
		return standardPixels(m.Pix, m.Stride, m.Rect, 4, 2)
	case *image.Uniform:
		return pixels{}, errors.New("it has no bounds; draw it into an *image.RGBA")
	case image.Image:
		return drawnPixels(m, written)
	case *ocl.Image[float32], *ocl.Image[int32], *ocl.Image[uint32]:
		return pixelsOf(reflect.ValueOf(m).Elem().Interface(), written)
	case ocl.Image[float32]:
		return numberPixels(m, channelType{"f", cl.Float})
	case ocl.Image[int32]:
		return numberPixels(m, channelType{"i", cl.SignedInt32})
	case ocl.Image[uint32]:
		return numberPixels(m, channelType{"ui", cl.UnsignedInt32})
	}
	return pixels{}, errors.New("an image parameter takes an image.Image or an ocl.Image")
}

func standardPixels(pix []byte, stride int, bounds image.Rectangle, channels, depth int) (pixels, error) {
	px := pixels{size: [3]int{bounds.Dx(), bounds.Dy(), 1}, channels: channels, types: bytePixels}
	px.data.Plan = pack.Bytes
	if depth == 2 {
		px.data.Plan, px.types = pack.BigEndian16, shortPixels
	}
	var ok bool
	if px.data.View, ok = pack.Rows(pix, bounds.Dy(), grid.Mul(max(bounds.Dx(), 0), channels*depth), stride); !ok {
		return px, errPix
	}
	return px, nil
}

func numberPixels[T float32 | int32 | uint32](m ocl.Image[T], t channelType) (pixels, error) {
	orOne := func(n int) int {
		if n == 0 {
			return 1
		}
		return n
	}
	px := pixels{
		data: pack.Data{View: pack.Slice(m.Pix), Plan: pack.Bytes}, types: []channelType{t},
		size: [3]int{m.Width, orOne(m.Height), orOne(m.Depth)}, channels: orOne(m.Channels),
	}
	if min(m.Width, m.Height, m.Depth, m.Channels) < 0 || grid.Mul(grid.ExtentOf(px.size[:]...).Count(), px.channels) != len(m.Pix) {
		return px, errPix
	}
	return px, nil
}

func bindSampler(a *Arg, value any) error {
	s, ok := value.(ocl.Sampler)
	switch {
	case !ok:
		return errors.New("a sampler takes an ocl.Sampler")
	case s.Address > ocl.MirroredRepeat:
		return fmt.Errorf("%d is not an ocl.Address", s.Address)
	case s.Address >= ocl.Repeat && !s.Normalized:
		return errors.New("repeating is defined only for normalized coordinates; set Normalized")
	}
	a.Kind = Sampling
	a.Sampler = Sampler{Normalized: s.Normalized, Linear: s.Linear, Addressing: cl.ClampToEdge + cl.Addressing(s.Address)}
	return nil
}
