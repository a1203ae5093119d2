package pack

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:noescape
func streamRounds(dst, src unsafe.Pointer, rounds int)

//go:noescape
func streamRoundsAVX512(dst, src unsafe.Pointer, rounds int)

//go:noescape
func narrowRounds(dst, src unsafe.Pointer, rounds int) (infinite bool)

//go:noescape
func widenRounds(dst, src unsafe.Pointer, rounds int)

const (
	cacheLine = 64
	perRound  = cacheLine / 4 // floats
)

// stream is copy, for as much as dst holds, with stores that go past the cache: they need not fetch the lines that
// they overwrite, and a device reads memory faster than it reads the caches of a dozen cores.
func stream(dst, src []byte) {
	done := copy(dst[:min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))%cacheLine), len(dst))], src)
	if rounds := (len(dst) - done) / cacheLine; rounds > 0 {
		to, from := unsafe.Pointer(&dst[done]), unsafe.Pointer(&src[done:len(dst)][0])
		if cpu.X86.HasAVX512F { // a store of a whole cache line makes a core a tenth faster
			streamRoundsAVX512(to, from, rounds)
		} else {
			streamRounds(to, from, rounds)
		}
		done += rounds * cacheLine
	}
	copy(dst[done:], src[done:])
}

// narrowMany converts some of n float64s, from the first on, and returns how many. It leaves infinities to its caller.
func narrowMany(dst, src run, n int) (done int) {
	if n < perRound || dst.stride != 4 || src.stride != 8 || narrowRounds(dst.at, src.at, n/perRound) {
		return 0
	}
	return n / perRound * perRound
}

// widenMany converts some of n float32s, from the first on, and returns how many.
func widenMany(dst, src run, n int) (done int) {
	if n < perRound || dst.stride != 8 || src.stride != 4 {
		return 0
	}
	widenRounds(dst.at, src.at, n/perRound)
	return n / perRound * perRound
}
