package oclrun_test

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"math"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

const images = `
#define AT (int2)(get_global_id(0), get_global_id(1))
#define AT3 (int4)(AT, get_global_id(2), 0)
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void mirror(read_only image2d_t in, write_only image2d_t out) {
	write_imagef(out, AT, read_imagef(in, nearest, (int2)(get_image_width(in) - 1 - AT.x, AT.y)));
}
uint4 fetch(int unused, read_only image2d_t from) { return read_imageui((from), nearest, AT); }
kernel void counts(read_only image2d_t in, global uint4 *out) { out[AT.y * get_global_size(0) + AT.x] = fetch(0, in); }
kernel void sample(read_only image2d_t in, sampler_t s, float2 at, global float *out) { *out = read_imagef(in, s, at).x; }
kernel void volume(read_only image3d_t in, write_only image2d_array_t out) { write_imagef(out, AT3, 2 * read_imagef(in, nearest, AT3)); }
kernel void lines(read_only image1d_t a, read_only image1d_array_t b, global int *out) {
	out[AT.x] = read_imagei(a, nearest, AT.x).x + read_imagei(b, nearest, (int2)(AT.x, 1)).x;
}`

func paint(m draw.Image) draw.Image {
	b := m.Bounds()
	for y := b.Min.Y; y < b.Max.Y; y++ {
		for x := b.Min.X; x < b.Max.X; x++ {
			m.Set(x, y, color.NRGBA64{uint16(x*4099 + y*259), uint16(y * 5003), uint16(x * y * 601), 0xFFFF})
		}
	}
	return m
}

func colors(m image.Image) []color.Color {
	b := m.Bounds()
	return fill(b.Dx()*b.Dy(), func(i int) color.Color { return m.At(b.Min.X+i%b.Dx(), b.Min.Y+i/b.Dx()) })
}

func TestStandardImagesAndSubImages(t *testing.T) {
	whole, part := image.Rect(-2, 1, 9, 8), image.Rect(1, 2, 6, 6)
	sub := func(m image.Image) image.Image {
		return m.(interface {
			SubImage(image.Rectangle) image.Image
		}).SubImage(part)
	}
	for name, blank := range map[string]func() draw.Image{
		"RGBA":     func() draw.Image { return image.NewRGBA(whole) },
		"NRGBA":    func() draw.Image { return image.NewNRGBA(whole) },
		"Gray":     func() draw.Image { return image.NewGray(whole) },
		"Gray16":   func() draw.Image { return image.NewGray16(whole) },
		"NRGBA64":  func() draw.Image { return image.NewNRGBA64(whole) },
		"Paletted": func() draw.Image { return image.NewPaletted(whole, palette.WebSafe) },
	} {
		t.Run(name, func(t *testing.T) {
			got, want, was := paint(blank()), paint(blank()), paint(blank())
			// In place, and not the last row, which must keep its pixels.
			check(t, oclrun.Run(kernel(t, images, "mirror"), ocl.Dim(part.Dx(), part.Dy()-1), sub(got), sub(got)))
			for y := part.Min.Y; y < part.Max.Y-1; y++ {
				for x := part.Min.X; x < part.Max.X; x++ {
					want.Set(x, y, was.At(part.Max.X-1-(x-part.Min.X), y))
				}
			}
			wantEqual(t, colors(got), colors(want))
		})
	}
}

func TestConvertedImageKeepsThePixelsThatAreNotWritten(t *testing.T) {
	in, out := image.NewRGBA(image.Rect(0, 0, 1, 1)), image.NewCMYK(image.Rect(0, 0, 2, 1))
	in.Set(0, 0, color.Black)
	out.SetCMYK(1, 0, color.CMYK{C: 10, M: 20, Y: 30, K: 40})
	check(t, oclrun.Run(kernel(t, images, "mirror"), ocl.Dim(1, 1), in, out))
	wantEqual(t, out.Pix, []byte{0, 0, 0, 255, 10, 20, 30, 40})
}

func TestDecodedJPEG(t *testing.T) {
	var file bytes.Buffer
	check(t, jpeg.Encode(&file, paint(image.NewRGBA(image.Rect(0, 0, 9, 5))), nil))
	photo := must(jpeg.Decode(&file))(t)
	got := make([][4]uint32, 45)
	check(t, oclrun.Run(kernel(t, images, "counts"), ocl.Dim(9, 5), photo, got))
	wantEqual(t, got, fill(45, func(i int) [4]uint32 {
		c := color.RGBAModel.Convert(photo.At(i%9, i/9)).(color.RGBA)
		return [4]uint32{uint32(c.R), uint32(c.G), uint32(c.B), 255}
	}))
	wantArgError(t, oclrun.Run(kernel(t, images, "mirror"), ocl.Dim(9, 5), photo, photo), "out", "draw.Image")
}

func TestGray16ArrivesInTheDevicesByteOrder(t *testing.T) {
	m, got := image.NewGray16(image.Rect(0, 0, 1, 1)), make([]uint32, 4)
	m.SetGray16(0, 0, color.Gray16{Y: 0x1234})
	check(t, oclrun.Run(kernel(t, images, "counts"), ocl.Dim(1, 1), m, got))
	wantEqual(t, got[:1], []uint32{0x1234})
}

func TestNumberImages(t *testing.T) {
	for _, channels := range []int{1, 4} {
		in := ocl.Image[float32]{Width: 4, Height: 3, Depth: 2, Channels: channels, Pix: ramp[float32](24 * channels)}
		out := in
		out.Pix = ramp[float32](len(in.Pix))
		check(t, oclrun.Run(kernel(t, images, "volume"), ocl.Dim(4, 3, 1), in, ocl.Out(&out)))
		wantEqual(t, out.Pix, append(fill(12*channels, func(i int) float32 { return 2 * in.Pix[i] }), make([]float32, 12*channels)...))
	}
	got := make([]int32, 2)
	check(t, oclrun.Run(kernel(t, images, "lines"), 2,
		ocl.Image[int32]{Width: 2, Pix: []int32{-1, -2}}, ocl.Image[int32]{Width: 2, Height: 2, Pix: []int32{0, 0, 10, 20}}, got))
	wantEqual(t, got, []int32{9, 18})
}

func TestSamplers(t *testing.T) {
	m := ocl.Image[float32]{Width: 2, Height: 1, Pix: []float32{10, 20}}
	for _, c := range []struct {
		sampler ocl.Sampler
		x, want float32
	}{
		{ocl.Sampler{}, 5, 20},
		{ocl.Sampler{Address: ocl.ClampToBorder}, 5, 0},
		{ocl.Sampler{Linear: true}, 1, 15},
		{ocl.Sampler{Normalized: true, Address: ocl.Repeat}, 1.25, 10},
		{ocl.Sampler{Normalized: true, Address: ocl.MirroredRepeat}, 1.25, 20},
	} {
		var got float32
		check(t, oclrun.Run(kernel(t, images, "sample"), 1, m, c.sampler, [2]float32{c.x, 0.5}, &got))
		if !(math.Abs(float64(got-c.want)) <= 0.1) {
			t.Errorf("%+v at %v gives %v, want %v", c.sampler, c.x, got, c.want)
		}
	}
}

func TestImageRefusals(t *testing.T) {
	sample := func(m, s any) error {
		return oclrun.Run(kernel(t, images, "sample"), 1, m, s, [2]float32{}, new(float32))
	}
	good := image.NewRGBA(image.Rect(0, 0, 2, 2))
	for want, m := range map[string]any{
		"takes an image.Image": []float32{1},
		"nil":                  (*image.RGBA)(nil),
		"0×0×1 pixels":         image.NewRGBA(image.Rectangle{}),
		"no bounds":            image.Black,
		"length of its Pix":    &image.Gray{Pix: []byte{1}, Stride: 2, Rect: good.Rect},
		"agree":                ocl.Image[float32]{Width: 2, Pix: []float32{1}},
		"3 channels":           ocl.Image[float32]{Width: 1, Channels: 3, Pix: make([]float32, 3)},
		"1×1×2 pixels":         ocl.Image[float32]{Width: 1, Depth: 2, Pix: make([]float32, 2)},
		"imagef functions":     ocl.Image[int32]{Width: 1, Pix: []int32{1}},
	} {
		wantArgError(t, sample(m, ocl.Sampler{}), "in", want)
	}
	wantArgError(t, oclrun.Run(saxpy, 1, good, nil, 1), "y", "pass its Pix")
	wantArgError(t, sample(good, 1), "s", "ocl.Sampler")
	wantArgError(t, sample(good, ocl.Sampler{Address: ocl.Repeat}), "s", "Normalized")
	wantArgError(t, sample(good, ocl.Sampler{Address: 9}), "s", "ocl.Address")
}

func TestImagesThatAreDrawnIntoMustNotOverlap(t *testing.T) {
	const two = `kernel void two(write_only image2d_t a, write_only image2d_t b) {
		write_imagef(a, (int2)(0), (float4)(1));
		write_imagef(b, (int2)(0), (float4)(1));
	}`
	m := image.NewAlpha(image.Rect(0, 0, 2, 2))
	left, right := m.SubImage(image.Rect(0, 0, 1, 2)), m.SubImage(image.Rect(1, 0, 2, 2))
	wantArgError(t, oclrun.Run(two, 1, m, right), "b", "overlaps")
	own := &struct{ draw.Image }{m}
	wantArgError(t, oclrun.Run(two, 1, own, own), "b", "overlaps")
	check(t, oclrun.Run(two, 1, left, right))
	wantEqual(t, m.Pix, []byte{255, 255, 0, 0})
}
