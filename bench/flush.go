package bench

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// beyondCache returns a number of bytes that a device's caches hold little of: a multiple of 64 KiB.
func beyondCache(d ocl.Device) int {
	const unit = 64 << 10
	size := min(max(4*d.GlobalCache, 128<<20), 512<<20) // Intel's driver reports the second level of three
	switch {
	case trait.IsSimulator(d.Platform): // it has no cache, and would take minutes
		size = unit
	case d.Type == ocl.GPU: // NVIDIA reports its first-level caches, a tenth of the second level
		size = 512 << 20
	}
	return int(max(min(size, d.MaxAlloc, d.GlobalMemory/8)/unit, 1) * unit)
}

// Reading leaves the cache with nothing to write back in the next kernel's time. The compiler cannot know that the
// words are all zeros.
const flushSource = `kernel void flush(global uint4 *words) {
	size_t i = get_global_id(0);
	if (any(words[i] != 0)) words[i] = 0;
}`

// A flusher evicts everything else from a device's cache. A nil flusher does nothing.
type flusher struct {
	kernel *oclrun.Kernel
	words  *oclrun.Buffer[[4]uint32]
}

func newFlusher(rt *oclrun.Runtime) (*flusher, error) {
	k, err := rt.Kernel(flushSource, "")
	if err != nil {
		return nil, err
	}
	size := beyondCache(rt.Device())
	words, err := oclrun.NewBuffer[[4]uint32](rt, size/16)
	if err != nil {
		return nil, fmt.Errorf("flushing the cache takes %d bytes of the device's memory: %w", size, err)
	}
	return &flusher{k, words}, nil
}

func (f *flusher) flush() error {
	if f == nil {
		return nil
	}
	return oclrun.Run(f.kernel, f.words.Len(), f.words)
}

func (f *flusher) close() error {
	if f == nil {
		return nil
	}
	return f.words.Close()
}
