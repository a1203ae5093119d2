package cl

var (
	createContext            = declare("clCreateContext")
	createBuffer             = declare("clCreateBuffer")
	createSubBuffer          = declare("clCreateSubBuffer")
	createImage              = declare("clCreateImage")
	createSampler            = declare("clCreateSampler")
	getSupportedImageFormats = declare("clGetSupportedImageFormats")
)

// A Context is a cl_context on one device.
type Context struct {
	Handle uintptr
	Device *Device
}

// NewContext creates a context on d.
func NewContext(d *Device) (Context, error) {
	defer setup()()
	f := begin(d)
	defer f.end()
	const contextPlatform = 0x1084
	properties := [...]uintptr{contextPlatform, d.Platform.Handle, 0}
	o, err := contexts.create(f, createContext, ref(f, &properties), 1, ref(f, &d.Handle), 0, 0)
	return Context{o.handle, d}, err
}

// Release gives the handle up. The driver keeps the context for as long as any of its objects lives.
func (c Context) Release() { contexts.dropHandle(c.Device, c.Handle) }

// A Mem is a cl_mem: a buffer, a part of one, or an image.
type Mem struct{ object }

func newMem(f *frame, fn *function, args ...uintptr) (Mem, error) {
	o, err := mems.create(f, fn, args...)
	return Mem{o}, err
}

// Release gives the handle up. It does not wait for the commands that use the memory.
func (m Mem) Release() { mems.drop(m.object) }

// MemFlags are cl_mem_flags.
type MemFlags uintptr

// The flags that oclrun uses.
const (
	ReadWrite    MemFlags = 1 << 0
	WriteOnly    MemFlags = 1 << 1
	ReadOnly     MemFlags = 1 << 2
	useHostPtr   MemFlags = 1 << 3
	AllocHostPtr MemFlags = 1 << 4
)

// NewBuffer allocates size bytes, which must not be zero.
func (c Context) NewBuffer(flags MemFlags, size int) (Mem, error) {
	f := begin(c.Device)
	defer f.end()
	return newMem(f, createBuffer, c.Handle, uintptr(flags), uintptr(size), 0)
}

// Share makes a buffer of the host's own memory, which must stay pinned until the commands that use it have ended.
func (c Context) Share(flags MemFlags, host []byte) (Mem, error) {
	f := begin(c.Device)
	defer f.end()
	return newMem(f, createBuffer, c.Handle, uintptr(flags|useHostPtr), uintptr(len(host)), f.bytes(host))
}

// Sub makes a buffer of a part of m. The offset must be a multiple of the device's BaseAlign.
func (m Mem) Sub(offset, size int) (Mem, error) {
	f := begin(m.device)
	defer f.end()
	const region = 0x1220
	return newMem(f, createSubBuffer, m.handle, 0, region, f.triple(0, [3]int{offset, size}))
}

// An ImageFormat is a cl_image_format.
type ImageFormat struct{ Order, Type uint32 }

// Channel orders and channel types.
const (
	OrderR    = 0x10B0
	OrderRG   = 0x10B2
	OrderRGBA = 0x10B5

	UnormInt8     = 0x10D2
	UnormInt16    = 0x10D3
	SignedInt32   = 0x10D9
	UnsignedInt8  = 0x10DA
	UnsignedInt16 = 0x10DB
	UnsignedInt32 = 0x10DC
	Float         = 0x10DE
)

// An ImageType is the cl_mem_object_type of an image.
type ImageType uint32

// The image types of OpenCL 1.2.
const (
	Image2D ImageType = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

// NewImage allocates an image. size is its region: the number of layers of an array follows the image's own dimensions.
// An Image1DBuffer lives in backing, which is otherwise zero.
func (c Context) NewImage(flags MemFlags, kind ImageType, format ImageFormat, size [3]int, backing Mem) (Mem, error) {
	desc := struct { // cl_image_desc
		kind                         ImageType
		width, height, depth, layers int
		_, _                         int    // pitches
		_, _                         uint32 // mipmap levels, samples
		buffer                       uintptr
	}{kind: kind, width: size[0], height: size[1], depth: size[2], buffer: backing.handle}
	switch kind {
	case Image1DArray:
		desc.layers, desc.height = size[1], 1
	case Image2DArray:
		desc.layers, desc.depth = size[2], 1
	}
	f := begin(c.Device)
	defer f.end()
	return newMem(f, createImage, c.Handle, uintptr(flags), ref(f, &format), ref(f, &desc), 0)
}

// ImageFormats lists the formats that the device offers for such images.
func (c Context) ImageFormats(flags MemFlags, kind ImageType) ([]ImageFormat, error) {
	// A cl_image_format is as wide as a handle, and is listed by the same convention.
	words, err := handleList(c.Device, getSupportedImageFormats, c.Handle, uintptr(flags), uintptr(kind))
	formats := make([]ImageFormat, len(words))
	for i, w := range words {
		formats[i] = ImageFormat{Order: uint32(w), Type: uint32(w >> 32)}
	}
	return formats, err
}

// A Sampler is a cl_sampler.
type Sampler struct{ object }

// Addressing is a cl_addressing_mode.
type Addressing uintptr

// The addressing modes that define what lies outside an image.
const (
	ClampToEdge Addressing = 0x1131 + iota
	Clamp
	Repeat
	MirroredRepeat
)

// NewSampler creates a sampler.
func (c Context) NewSampler(normalized bool, mode Addressing, linear bool) (Sampler, error) {
	f := begin(c.Device)
	defer f.end()
	const nearest = 0x1140 // and linear is the next
	o, err := samplers.create(f, createSampler, c.Handle, bit(normalized), uintptr(mode), nearest+bit(linear))
	return Sampler{o}, err
}

// Release gives the handle up.
func (s Sampler) Release() { samplers.drop(s.object) }

func bit(b bool) uintptr {
	if b {
		return 1
	}
	return 0
}
