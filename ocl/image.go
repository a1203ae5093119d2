package ocl

// An Image is a grid of numbers for an image parameter, where the standard library's images do not fit: float
// pixels, 32-bit integer pixels, or three dimensions. The kernel reads it with read_imagef, read_imagei or
// read_imageui, according to T. Pass it by value or by pointer; either way, a kernel's writes arrive in Pix.
type Image[T float32 | int32 | uint32] struct {
	// Width, Height and Depth are in pixels. A Height or Depth of 0 counts as 1. The layers of an image array are its
	// last dimension: Height for image1d_array_t, Depth for image2d_array_t.
	Width, Height, Depth int
	// Channels is 1, 2 or 4; 0 counts as 1.
	Channels int
	// Pix holds channel c of pixel (x, y, z) at ((z*Height+y)*Width+x)*Channels + c.
	Pix []T
}

// A Sampler is the argument for a sampler_t. The zero value takes the nearest pixel, at coordinates in pixels,
// and repeats the edge outside the image.
type Sampler struct {
	Normalized bool // coordinates run from 0 to 1
	Linear     bool // interpolate between pixels
	Address    Address
}

// An Address says what a Sampler finds outside the image.
type Address uint8

// The addressing modes. Repeat and MirroredRepeat need normalized coordinates.
const (
	ClampToEdge    Address = iota // the nearest pixel of the edge
	ClampToBorder                 // zeros
	Repeat                        // the image, tiled
	MirroredRepeat                // the image, tiled with every other copy mirrored
)
