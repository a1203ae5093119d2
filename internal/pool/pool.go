// Package pool hands out device memory within a limit, and keeps what is given back for the next call: on a GPU,
// allocating costs more than a small call does.
package pool

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
)

// ErrOutOfMemory reports that memory could not be had, even after everything unused was freed.
var ErrOutOfMemory = errors.New("out of device memory")

// A Block is a buffer on the device.
type Block struct {
	Mem  cl.Mem
	Size int
}

// Config describes a Pool. Sizes are in bytes.
type Config struct {
	Limit    int  // of all blocks, idle ones too
	MaxBlock int  // of one block
	MaxIdle  int  // of the idle blocks
	Exact    bool // never lend a block that is larger than was asked for

	// Allocate returns an ErrOutOfMemory if the device is full.
	Allocate func(size int) (cl.Mem, error)
	Free     func(cl.Mem)
	// Collect gives back the blocks whose owners have been dropped.
	Collect func()
}

// A Pool is safe for concurrent use.
type Pool struct {
	config Config

	mu      sync.Mutex
	changed sync.Cond
	idle    []Block // the longest unused first
	stats   Stats
	lent    int // the part of stats.Live that calls under way will give back

	// Requests are served in order, or later ones would take the room that one has waited or collected for.
	asked, served uint64
}

// Stats describe a Pool.
type Stats struct{ Live, Idle, Allocations int }

const maxIdleBlocks = 256

// New returns an empty pool.
func New(config Config) *Pool {
	p := &Pool{config: config}
	p.changed.L = &p.mu
	return p
}

// Stats returns the present figures.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}

// Take returns a block of exactly size bytes, to be kept until Put.
func (p *Pool) Take(size int) (Block, error) {
	blocks := []Block{{Size: size}}
	err := p.get(blocks, false)
	return blocks[0], err
}

// Put gives back a block from Take.
func (p *Pool) Put(b Block) { p.put(false, b) }

// Borrow fills in blocks, whose sizes are set, for the length of one call: all of them or none. It waits for other
// borrowers if that will make room, so the caller must have nothing borrowed.
func (p *Pool) Borrow(blocks []Block) error { return p.get(blocks, true) }

// Return gives back the blocks of a Borrow.
func (p *Pool) Return(blocks []Block) { p.put(true, blocks...) }

func (p *Pool) get(blocks []Block, borrowed bool) error {
	need := 0
	for _, b := range blocks {
		if b.Size > p.config.MaxBlock {
			return fmt.Errorf("%w: %d bytes are needed in one buffer, and the device allows %d; work in pieces",
				ErrOutOfMemory, b.Size, p.config.MaxBlock)
		}
		need += b.Size
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	place := p.asked
	for p.asked++; place != p.served; {
		p.changed.Wait()
	}
	defer func() {
		p.served++
		p.changed.Broadcast()
	}()
	for collected := need > p.config.Limit; ; {
		err := ErrOutOfMemory
		if p.stats.Live+need <= p.config.Limit {
			err = p.fill(blocks, borrowed)
		}
		switch {
		case !errors.Is(err, ErrOutOfMemory):
			return err
		case p.lent > 0 && p.stats.Live-p.lent+need <= p.config.Limit:
			p.changed.Wait()
		case !collected:
			collected = true
			p.mu.Unlock()
			p.config.Collect()
			p.mu.Lock()
		default:
			return fmt.Errorf("%w: %d bytes are needed, and %d of the limit of %d are in use; close Buffers, or work in pieces",
				err, need, p.stats.Live, p.config.Limit)
		}
	}
}

// fill gets blocks that fit within the limit.
func (p *Pool) fill(blocks []Block, borrowed bool) error {
	rounded := 0
	for _, b := range blocks {
		rounded += p.class(b.Size)
	}
	round := borrowed && !p.config.Exact && p.stats.Live+rounded <= p.config.Limit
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
				p.shelve(borrowed, granted(blocks[j]))
				blocks[j].Mem = 0
			}
			return err
		}
		blocks[i].Mem = mem
		p.stats.Live += size
		if borrowed {
			p.lent += size
		}
	}
	for i, b := range blocks { // only now, so that another attempt asks for the same sizes
		blocks[i] = granted(b)
	}
	return nil
}

// class rounds a size up by at most an eighth, so that calls of similar sizes use the same blocks.
func (p *Pool) class(size int) int {
	return min(grid.RoundUp(size, max(256, 1<<bits.Len(uint(size))/16)), p.config.MaxBlock)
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

func (p *Pool) put(borrowed bool, blocks ...Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range blocks {
		p.shelve(borrowed, b)
	}
	p.changed.Broadcast()
}

func (p *Pool) shelve(borrowed bool, b Block) {
	p.stats.Live -= b.Size
	if borrowed {
		p.lent -= b.Size
	}
	if b.Size > p.config.MaxIdle {
		p.config.Free(b.Mem)
		return
	}
	p.idle = append(p.idle, b)
	p.stats.Idle += b.Size
	p.trim(p.config.MaxIdle)
}

// trim frees idle blocks until at most size bytes of them are left.
func (p *Pool) trim(size int) {
	for len(p.idle) > 0 && (p.stats.Idle > size || len(p.idle) > maxIdleBlocks) {
		p.config.Free(p.idle[0].Mem)
		p.stats.Idle -= p.idle[0].Size
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

// Close frees the idle blocks, and from then on each block as it is given back.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.config.MaxIdle = 0
	p.trim(0)
}
