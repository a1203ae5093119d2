package fft

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed pass_gpu.cl
var passGPUCL string

const (
	held      = 16  // the elements that a work-item usually has. It may have twice as many, for a long line.
	gpuPrime  = 127 // the greatest that has a butterfly. Bluestein's algorithm is about as fast there.
	leastRun  = 32  // the bytes that neighbouring work-items must read side by side, to waste none of a memory transaction
	leastTeam = 8   // the work-items that it takes to read along a line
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
	across := max(s.most()/abreast, held)
	return limit{longest: s.most(), abreast: abreast, across: across, prime: min(gpuPrime, across)}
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
	prime := greatestFactor(p.size)
	work, each := p.size, max(held, prime) // for a line, and for a work-item
	if isShared(prime) {
		work, each = p.size/prime*s.share(prime).count*held, held
	}
	if !v.fromAcross && work <= held*(s.group/2) {
		v.group /= 2 // so that fewer wait at each barrier
	}
	v.lines = max(min(each*v.group/work, s.most()/p.size), 1)
	if v.fromAcross {
		v.lines = min(grid.FloorPow2(max(v.lines, min(s.limit().abreast, s.most()/p.size))), v.group)
	}
	return launch{variant: v, size: ocl.Dim(grid.CeilDiv(p.lines(), v.lines) * v.group)}
}

// radices returns those of the stages. Shared butterflies work in local memory, and others may be too few in a line for
// neighbouring work-items to read or write a run of memory. A stage of radix 1 does that for them.
func (v gpuVariant) radices() []int {
	var shared []int
	rest := v.size
	for isShared(greatestFactor(rest)) {
		shared = slices.Insert(shared, 0, greatestFactor(rest))
		rest /= shared[0]
	}
	radices := factors(rest, max(held, v.size/v.group, greatestFactor(rest)))
	if radices[0] > 1 && !v.fromAcross && v.size/radices[0] < leastTeam {
		radices = slices.Insert(radices, 0, 1)
	}
	if radices = append(radices, shared...); shared != nil || !v.toAcross && v.size/radices[len(radices)-1] < leastTeam {
		radices = append(radices, 1)
	}
	return radices
}

// banks returns the numbers that local memory can serve at once.
func (v gpuVariant) banks() int { return 128 / v.partBytes }

// stages returns the macro STAGES, and the room that a line takes in local memory.
func (v gpuVariant) stages(radices []int) (text string, room int) {
	done, room := 1, v.size
	// macro returns one of stage i's, up to its last arguments.
	macro := func(name, part string, i int) string {
		layout := compute.Flag(i == 0 && v.fromAcross || i > 0 && v.toAcross)
		if isShared(radices[i]) {
			name, layout = name+"_SHARES", v.share(radices[i]).pairs
		}
		return fmt.Sprintf("%s(%s%d, %d, %d", name, part, radices[i], done, layout)
	}
	for i, radix := range radices {
		t := turn(v.size / done)
		if v.partBytes == 4 && t[1] != 0 { // the low bits are too small for a float, and cost a long multiplication
			t = [2]uint64{t[0] + 1, 0}
		}
		text += fmt.Sprintf("%s, %#xUL, %#xUL) ", macro("BUTTERFLIES", "", i), t[0], t[1])
		if i == len(radices)-1 {
			break
		}
		gap := 0
		if radix%4 == 0 && done < v.banks() && done*radix < v.size {
			gap, room = done, max(room, v.size+v.size/radix)
		}
		put := macro("PUT", "#, ", i)
		done *= radix
		exchange := fmt.Sprintf("%s, %d) %s, %[2]d) ", put, gap, macro("GET", "#, ", i+1))
		text += strings.ReplaceAll(exchange, "#", "x") + strings.ReplaceAll(exchange, "#", "y")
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
	radices, most, shared := v.radices(), 0, ""
	for i, radix := range radices {
		tasks, each := v.lines*v.size/radix, radix
		if isShared(radix) {
			s := v.share(radix)
			if tasks, each = tasks*s.count, 2*s.pairs+1; radix != radices[i-1] {
				shared += s.source()
			}
		}
		most = max(most, grid.CeilDiv(tasks, v.group)*each)
	}
	stages, room := v.stages(radices)
	macros := compute.Defines{
		"LANES": "", "GROUP": v.group, "SIZE": v.size, "LINES": v.lines, "MODE": int(v.mode),
		"FROM_ACROSS": v.fromAcross, "TO_ACROSS": v.toAcross, "WHOLE": v.whole, "PITCH": v.pitch(room, radices), "HELD": most,
		"FROM_CUT": v.fromCut, "TO_CUT": v.toCut, "FIRST": radices[0], "LAST": radices[len(radices)-1], "STAGES": stages,
	}
	return v.join(macros, slices.DeleteFunc(radices, isShared), shared+passGPUCL), nil
}
