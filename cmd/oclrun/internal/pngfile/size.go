package pngfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/png"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

const (
	// maxSide squared is the most pixels that are read: those of the largest image that most devices take. A file of a
	// few kilobytes can hold more, and then takes gigabytes.
	maxSide = 16384
	// pixelsPerByte is the most that PNG's compression can reach, at one bit to a pixel.
	pixelsPerByte = 1032 * 8
)

// Size returns a picture's width and height. Without decoding it, it refuses one that is cut short or too large.
func Size(file []byte) (width, height int, err error) {
	config, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return 0, 0, fmt.Errorf("it cannot be read as PNG: %w", err)
	}
	const depthAt = 24 // in the first chunk, which DecodeConfig has checked
	pixels := array.Count([]int{config.Width, config.Height})
	if data, whole := dataBytes(file); !whole || pixels/pixelsPerByte*int(file[depthAt]) > data {
		return 0, 0, fmt.Errorf("it claims %d×%d pixels, and has only %d bytes; the file is cut short or damaged",
			config.Width, config.Height, len(file))
	}
	if pixels > maxSide*maxSide {
		return 0, 0, fmt.Errorf("it has %d×%d pixels, which is more than %d×%[3]d; cut it up, or save it as .npy",
			config.Width, config.Height, maxSide)
	}
	return config.Width, config.Height, nil
}

// dataBytes counts the compressed pixels, and reports whether the file's chunks lead to its closing one.
func dataBytes(file []byte) (count int, whole bool) {
	const signature, framing = 8, 12 // a chunk has a length and a type before it, and a checksum after
	for rest := file[signature:]; len(rest) >= framing; {
		length, kind := int(binary.BigEndian.Uint32(rest)), string(rest[4:8])
		if length < 0 || length > len(rest)-framing {
			break
		}
		switch rest = rest[framing+length:]; kind {
		case "IDAT":
			count += length
		case "IEND":
			return count, true
		}
	}
	return count, false
}
