package move

import (
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
)

// An Image describes the device's side of an image argument.
type Image struct {
	Type   cl.ImageType
	Flags  cl.MemFlags
	Format cl.ImageFormat
	Size   [3]int
	// Original is the caller's memory, as far as is known, if the argument's Data is a copy that will be drawn into it.
	Original pack.View
	// Stored, if not nil, is called once the argument's Data holds the kernel's result.
	Stored func() error
}

// A Sampler is the value of a sampler argument.
type Sampler struct {
	Normalized, Linear bool
	Addressing         cl.Addressing
}

type imageUse struct {
	kind  cl.ImageType
	flags cl.MemFlags
}

// Supports reports whether the device has the image's format. The caller has entered the device.
func (d *Device) Supports(image *Image) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	use := imageUse{image.Type, image.Flags}
	if d.formats[use] == nil {
		formats, err := d.Context.ImageFormats(image.Flags, image.Type)
		if err != nil {
			return false, err
		}
		d.formats[use] = formats
	}
	return slices.Contains(d.formats[use], image.Format), nil
}

func (l *lane) placeImage(a *Arg) (err error) {
	context, image := l.device.Context, a.Image
	if image.Type == cl.Image1DBuffer {
		if a.base, err = context.NewBuffer(cl.ReadWrite, a.Data.Size()); err != nil {
			return err
		}
	}
	a.mem, err = context.NewImage(image.Flags, image.Type, image.Format, image.Size, a.base)
	a.owned = true
	return err
}

func (l *lane) sendImage(a *Arg) (err error) {
	pixels := a.Data.Plain()
	switch {
	case !a.sent():
		pixels = make([]byte, a.Data.Size())
	case pixels == nil:
		if pixels, err = l.packed(&a.Data); err != nil {
			return err
		}
	}
	return l.queue.WriteImage(a.mem, a.Image.Size, l.pin(pixels))
}

func (l *lane) fetchImage(a *Arg) error {
	pixels := l.pin(make([]byte, a.Data.Size()))
	if err := l.queue.ReadImage(a.mem, a.Image.Size, pixels); err != nil {
		return err
	}
	err := l.receive(&a.Data, false, func(v pack.Visitor) error { return l.visitWhenDone(pixels, a.Data.Grain(), v) })
	if err != nil || a.Image.Stored == nil {
		return err
	}
	return a.Image.Stored()
}
