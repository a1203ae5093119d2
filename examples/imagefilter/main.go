// Imagefilter finds the edges in a PNG or JPEG picture, or in a disc that it draws, and saves them as edges.png.
//
// Usage:
//
//	imagefilter [PICTURE]
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"io"
	"log"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

const sobel = `kernel void sobel(write_only image2d_t edges, read_only image2d_t picture, sampler_t sampler) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float2 slope = 0;
	for (int y = -1; y <= 1; y++) {
		for (int x = -1; x <= 1; x++) {
			float brightness = dot(read_imagef(picture, sampler, at + (int2)(x, y)).xyz, (float3)(0.299f, 0.587f, 0.114f));
			slope += brightness * (float2)(x * (y ? 1 : 2), y * (x ? 1 : 2));
		}
	}
	write_imagef(edges, at, (float4)((float3)(length(slope) / 4), 1));
}`

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, paths []string) error {
	picture, err := load(paths)
	if err != nil {
		return err
	}
	size := picture.Bounds().Size()
	edges := image.NewRGBA(image.Rectangle{Max: size})
	if err := oclrun.Run(sobel, ocl.Dim(size.X, size.Y), edges, picture, ocl.Sampler{Address: ocl.ClampToEdge}); err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, edges); err != nil {
		return err
	}
	fmt.Fprintf(w, "the edges of %d×%d pixels are in edges.png\n", size.X, size.Y)
	return os.WriteFile("edges.png", file.Bytes(), 0o644)
}

func load(paths []string) (image.Image, error) {
	if len(paths) == 0 {
		return disc(), nil
	}
	file, err := os.Open(paths[0])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, _, err := image.Decode(file)
	if err != nil || picture.ColorModel() != color.GrayModel && picture.ColorModel() != color.Gray16Model {
		return picture, err
	}
	// A grey picture has one channel, and the kernel reads three.
	coloured := image.NewRGBA(picture.Bounds())
	draw.Draw(coloured, coloured.Rect, picture, coloured.Rect.Min, draw.Src)
	return coloured, nil
}

func disc() image.Image {
	const width, height, radius = 48, 32, 12
	picture := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.Black, color.RGBA{255, 160, 0, 255}})
	for i := range picture.Pix {
		if x, y := i%width-width/2, i/width-height/2; x*x+y*y < radius*radius {
			picture.Pix[i] = 1
		}
	}
	return picture
}
