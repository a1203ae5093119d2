package fft

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed pass_gpu.cl
var passGPUCL string

const (
	held      = 16 // the elements that a work-item usually has. It may have twice as many, for a long line.
	gpuPrime  = 47 // the greatest whose butterfly fits in registers, or for doubles nearly does
	leastRun  = 32 // the bytes that neighbouring work-items must read side by side, to waste none of a memory transaction
	leastTeam = 8  // the work-items that it takes to read along a line
)

type gpuShape struct {
	group     int // the most work-items
	partBytes int // of a real number
	tileBytes int // the local memory for a tile, before its gaps
}

// most returns the elements in the largest tile.
func (s gpuShape) most() int { return min(2*held*s.group, s.tileBytes/s.partBytes) }

func (s gpuShape) limit() limit {
	abreast := leastRun / (2 * s.partBytes)
	return limit{longest: s.most(), abreast: abreast, across: max(s.most()/abreast, gpuPrime), prime: gpuPrime}
}

// A gpuVariant is compiled for one size and mode, so that every index into its registers is a constant.
type gpuVariant struct {
	gpuShape
	types
	size, lines                 int
	mode                        mode
	fromAcross, toAcross, whole bool
	fromCut, toCut              bool
}

func (s gpuShape) launch(p *pass, t types) launch {
	v := gpuVariant{s, t, p.size, 0, p.mode, p.from.step*p.inner > 1, p.to.step*p.inner > 1, p.columns == 1, p.cuts(p.from), p.cuts(p.to)}
	if !v.fromAcross && p.size <= held*(s.group/2) {
		v.group /= 2 // so that fewer wait at each barrier
	}
	v.lines = max(min(max(held, greatestFactor(p.size))*v.group, s.most())/p.size, 1)
	if v.fromAcross {
		v.lines = min(grid.FloorPow2(max(v.lines, min(s.limit().abreast, s.most()/p.size))), v.group)
	}
	return launch{variant: v, size: ocl.Dim(grid.CeilDiv(p.lines(), v.lines) * v.group)}
}

// radices returns those of the stages. If a line has too few butterflies for neighbouring work-items to read or write a run of
// memory, a stage of radix 1 does that for them.
func (v gpuVariant) radices() []int {
	radices := factors(v.size, max(held, v.size/v.group, greatestFactor(v.size)))
	if !v.fromAcross && v.size/radices[0] < leastTeam {
		radices = slices.Insert(radices, 0, 1)
	}
	if !v.toAcross && v.size/radices[len(radices)-1] < leastTeam {
		radices = append(radices, 1)
	}
	return radices
}

// banks returns the numbers that local memory can serve at once.
func (v gpuVariant) banks() int { return 128 / v.partBytes }

// stages returns the macro STAGES, and the room that a line takes in local memory.
func (v gpuVariant) stages(radices []int) (text string, room int) {
	done, across, room := 1, v.fromAcross, v.size
	for i, radix := range radices {
		t := turn(v.size / done)
		if v.partBytes == 4 && t[1] != 0 { // the low bits are too small for a float, and cost a long multiplication
			t = [2]uint64{t[0] + 1, 0}
		}
		text += fmt.Sprintf("BUTTERFLIES(%d, %d, %d, %#xUL, %#xUL) ", radix, done, compute.Flag(across), t[0], t[1])
		if i == len(radices)-1 {
			break
		}
		gap := 0
		if radix%4 == 0 && done < v.banks() && done*radix < v.size {
			gap, room = done, max(room, v.size+v.size/radix)
		}
		text += fmt.Sprintf("EXCHANGE(%d, %d, %d, %d, %d, %d) ", radix, done, compute.Flag(across), gap, radices[i+1], compute.Flag(v.toAcross))
		done, across = done*radix, v.toAcross
	}
	return text, room
}

// pitch returns the least distance between lines at which those that are worked on side by side begin in different banks.
func (v gpuVariant) pitch(room int, radices []int) int {
	along := v.size / radices[0]
	switch {
	case v.fromAcross:
		along = max(v.banks()/v.lines, 1)
	case radices[0] == 1:
		along = 1
	case along >= v.banks() || along&(along-1) != 0:
		return room
	}
	return room + (3*along-room%(2*along))%(2*along)
}

func (v gpuVariant) source() (string, error) {
	radices, most := v.radices(), 0
	for _, radix := range radices {
		most = max(most, grid.CeilDiv(v.lines*v.size/radix, v.group)*radix)
	}
	stages, room := v.stages(radices)
	macros := compute.Defines{
		"LANES": "", "GROUP": v.group, "SIZE": v.size, "LINES": v.lines, "MODE": int(v.mode),
		"FROM_ACROSS": v.fromAcross, "TO_ACROSS": v.toAcross, "WHOLE": v.whole, "PITCH": v.pitch(room, radices), "HELD": most,
		"FROM_CUT": v.fromCut, "TO_CUT": v.toCut, "FIRST": radices[0], "LAST": radices[len(radices)-1], "STAGES": stages,
	}
	return v.join(macros, radices, passGPUCL), nil
}
