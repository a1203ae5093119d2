package pool

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
)

const maxIdleBlocks = 256

// class rounds a size up by at most an eighth, so that calls of similar sizes use the same blocks.
func (p *Pool) class(size int) int {
	return min(grid.RoundUp(size, max(256, 1<<bits.Len(uint(size))/16)), p.config.MaxBlock)
}

func (p *Pool) roundedSize(blocks []Block) (size int) {
	for _, b := range blocks {
		size += p.class(b.Size)
	}
	return size
}

// fill gets blocks that fit within the limit. If it fails, it leaves them as they were.
func (p *Pool) fill(loan *Loan, blocks []Block, round bool) error {
	granted := func(b Block) Block {
		if round {
			b.Size = p.class(b.Size)
		}
		return b
	}
	for i := range blocks {
		size := granted(blocks[i]).Size
		mem, err := p.find(size)
		if err != nil {
			for j := range blocks[:i] {
				p.shelve(loan, granted(blocks[j]))
				blocks[j].Mem = cl.Mem{}
			}
			return err
		}
		blocks[i].Mem = mem
		p.change(loan, 0, size)
	}
	for i, b := range blocks {
		blocks[i] = granted(b)
	}
	return nil
}

func (p *Pool) find(size int) (cl.Mem, error) {
	for i, b := range slices.Backward(p.idle) {
		if b.Size == size {
			p.idle = slices.Delete(p.idle, i, i+1)
			p.stats.Idle -= size
			return b.Mem, nil
		}
	}
	p.trim(p.config.Limit - p.stats.Live - size)
	mem, err := p.config.Allocate(size)
	if errors.Is(err, ErrOutOfMemory) && len(p.idle) > 0 { // another program has part of the device
		p.trim(0)
		mem, err = p.config.Allocate(size)
	}
	if err == nil {
		p.stats.Allocations++
	}
	return mem, err
}

func (p *Pool) shelve(loan *Loan, b Block) {
	p.change(loan, 0, -b.Size)
	if b.Size > p.config.MaxIdle {
		p.config.Free(b)
		return
	}
	p.idle = append(p.idle, b)
	p.stats.Idle += b.Size
	p.trim(p.config.MaxIdle)
}

// trim frees idle blocks until at most size bytes of them are left.
func (p *Pool) trim(size int) {
	for len(p.idle) > 0 && (p.stats.Idle > size || len(p.idle) > maxIdleBlocks) {
		p.config.Free(p.idle[0])
		p.stats.Idle -= p.idle[0].Size
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

// Empty frees the idle blocks.
func (p *Pool) Empty() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trim(0)
}

// Close frees the idle blocks, and from then on each block as it is given back.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.config.MaxIdle = 0
	p.trim(0)
}
