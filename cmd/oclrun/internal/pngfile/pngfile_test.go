package pngfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

var bounds = image.Rect(0, 0, 2, 1)

func saved(t testing.TB, m image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// numbers returns a file's shape and numbers as text, or else the error.
func numbers(file []byte, channels string, kind spec.Kind) string {
	s, err := Decode(file, channels)
	if err != nil {
		return err.Error()
	}
	a, err := s.As(array.Scalar(kind))
	if err != nil {
		return err.Error()
	}
	text := fmt.Append(nil, a.Shape)
	for i := range a.Len() {
		text = a.AppendText(append(text, ' '), i)
	}
	return string(text)
}

func TestDecode(t *testing.T) {
	palette := func(colors ...color.Color) image.Image {
		return &image.Paletted{Pix: []byte{0, 1}, Stride: 2, Rect: bounds, Palette: colors}
	}
	grays := []image.Image{
		&image.Gray{Pix: []byte{51, 255}, Stride: 2, Rect: bounds},
		&image.NRGBA{Pix: []byte{51, 51, 51, 255, 255, 255, 255, 255}, Stride: 8, Rect: bounds},
		palette(color.Gray{51}, color.White),
	}
	colours := []image.Image{
		&image.NRGBA{Pix: []byte{200, 100, 7, 3, 0, 255, 0, 255}, Stride: 8, Rect: bounds},
		palette(color.NRGBA{200, 100, 7, 3}, color.NRGBA{0, 255, 0, 255}),
	}
	deep := []image.Image{&image.Gray16{Pix: []byte{0x33, 0x33, 0xFF, 0xFF}, Stride: 4, Rect: bounds}}
	for _, c := range []struct {
		images   []image.Image
		channels string
		kind     spec.Kind
		want     string
	}{
		{grays, "", spec.Uint8, "[1 2] 51 255"},
		{grays, "rgba", spec.Int32, "[1 2 4] 51 51 51 255 255 255 255 255"},
		{append(deep, grays...), "", spec.Float32, "[1 2] 0.2 1"},
		{colours, "rgba", spec.Uint8, "[1 2 4] 200 100 7 3 0 255 0 255"},
		{colours, "bg", spec.Uint8, "[1 2 2] 7 100 0 255"},
		{colours, "gray", spec.Uint8, "[1 2] 119 150"},
		{colours, "", spec.Uint8, "it has colour"},
		{colours, "cmyk", spec.Uint8, `"cmyk" names no channels`},
		{deep, "", spec.Uint16, "[1 2] 13107 65535"},
		{deep, "", spec.Uint8, "pixel (0, 0): 13107 is out of range"},
	} {
		for _, m := range c.images {
			if got := numbers(saved(t, m), c.channels, c.kind); !strings.HasPrefix(got, c.want) {
				t.Errorf("%T, %q, %v: got %s, want %s", m, c.channels, c.kind, got, c.want)
			}
		}
	}
}

func TestEncode(t *testing.T) {
	for _, c := range []struct {
		kind   spec.Kind
		shape  []int
		values []float64
		want   string // the pixels and the number clamped, or the error
	}{
		{spec.Uint8, []int{2, 1}, []float64{1, 2}, "{1} {2} 0"},
		{spec.Uint16, []int{1, 1}, []float64{258}, "{258} 0"},
		{spec.Uint16, []int{1, 1, 3}, []float64{258, 0, 1}, "{258 0 1 65535} 0"},
		{spec.Int32, []int{1, 1, 4}, []float64{200, 100, 7, 3}, "{200 100 7 3} 0"},
		{spec.Float32, []int{1, 1, 3}, []float64{0.2, -1, 2}, "{51 0 255 255} 2"},
		{spec.Float32, []int{1, 2}, []float64{0, math.NaN()}, "pixel (1, 0) has NaN"},
		{spec.Int32, []int{2, 1}, []float64{0, 256}, "pixel (0, 1) has 256"},
		{spec.Uint8, []int{1, 1, 2}, nil, "a picture has 1, 3 or 4 channels"},
		{spec.Uint8, []int{4}, nil, "a picture has a width and a height"},
	} {
		a := array.New(array.Scalar(c.kind), c.shape...)
		for i, x := range c.values {
			if err := (array.Number{Kind: c.kind, Data: a.Element(i)}).SetFloat(x); err != nil {
				t.Fatal(err)
			}
		}
		file, clamped, err := Encode(a)
		got := fmt.Sprint(err)
		if m, err := png.Decode(bytes.NewReader(file)); err == nil {
			got = ""
			for y := range m.Bounds().Dy() {
				got += fmt.Sprint(m.At(0, y)) + " "
			}
			got += fmt.Sprint(clamped)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(saved(f, image.NewGray16(bounds)), "")
	f.Add(saved(f, image.NewNRGBA(bounds)), "bgr")
	f.Fuzz(func(t *testing.T, file []byte, channels string) {
		if s, err := Decode(file, channels); err == nil {
			if _, err := s.As(array.Scalar(spec.Uint16)); err != nil {
				t.Fatalf("a channel does not fit a ushort: %v", err)
			}
		}
	})
}

// claiming returns a grey picture of that size, in which so many bytes of zeros stand for the compressed pixels.
func claiming(side, depth, data int) []byte {
	chunk := func(kind string, content []byte) []byte {
		body := append([]byte(kind), content...)
		return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), body...), crc32.ChecksumIEEE(body))
	}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(side)), uint32(side))
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), chunk("IHDR", append(header, byte(depth), 0, 0, 0, 0)),
		chunk("IDAT", make([]byte, data)), chunk("IEND", nil))
}

func TestAHugePictureIsRefusedFromItsHeader(t *testing.T) {
	whole := claiming(16384, 1, 50_000)
	if width, height, err := Size(whole); width != 16384 || height != 16384 || err != nil {
		t.Errorf("the largest picture is %d×%d, %v", width, height, err)
	}
	for want, files := range map[string][][]byte{
		"20000×20000 pixels, which is more than 16384×16384": {claiming(20000, 1, 50_000)},
		"claims 1000000×1000000 pixels":                      {claiming(1_000_000, 8, 20)},
		"cut short":                                          {whole[:len(whole)-12], whole[:40_000], claiming(16384, 16, 50_000)},
	} {
		for _, file := range files {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Decode(file, "gray")
			runtime.ReadMemStats(&after)
			if spent := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || spent > 1<<20 {
				t.Errorf("got %v after %d bytes; want an error with %q", err, spent, want)
			}
		}
	}
}
