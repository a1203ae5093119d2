// Package pool hands out device memory within a limit, and keeps what is given back for the next call: on a GPU,
// allocating costs more than a small call does.
package pool

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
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
	Free     func(Block)
	// Collect gives back the blocks whose owners have been dropped.
	Collect func()
}

// A Pool is safe for concurrent use.
type Pool struct {
	config Config

	// Requests that may have to wait are served in order, or later ones would take the room that one has waited for.
	// The one that is being served has put a token in turn.
	turn    chan struct{}
	freed   chan struct{} // wakes that request
	waiting atomic.Int32

	mu       sync.Mutex
	idle     []Block // the longest unused first
	stats    Stats
	promised int // reserved by loans, and not borrowed yet
}

// Stats describe a Pool.
type Stats struct {
	Live, Idle  int // bytes
	Borrowed    int // the part of Live that calls under way will give back
	Allocations int
	Waiting     int // requests
}

// A Loan is the memory of one operation. It waits for memory only while it has none, so no two wait for each other. One
// that borrows more than once must therefore Reserve its total first. The zero value is ready for use.
type Loan struct{ reserved, used int }

func (l *Loan) unused() int { return max(l.reserved-l.used, 0) }

// New returns an empty pool.
func New(config Config) *Pool {
	return &Pool{config: config, turn: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
}

// Stats returns the present figures.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Waiting = int(p.waiting.Load())
	return stats
}

// Lendable returns the bytes that a call can have once the others have ended.
func (p *Pool) Lendable() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lendable()
}

func (p *Pool) lendable() int { return p.config.Limit - p.stats.Live + p.stats.Borrowed }

// room returns the bytes that are neither in use nor promised.
func (p *Pool) room() int { return p.config.Limit - p.stats.Live - p.promised }

// Take returns a block of exactly size bytes, to be kept until Put.
func (p *Pool) Take(ctx context.Context, size int) (Block, error) {
	blocks := []Block{{Size: size}}
	err := p.get(ctx, nil, blocks, true)
	return blocks[0], err
}

// Put gives back a block from Take.
func (p *Pool) Put(b Block) { p.Return(nil, b) }

// Borrow fills in blocks, whose sizes are set: all of them or none. Unless exact is set, they may come out larger.
func (p *Pool) Borrow(ctx context.Context, loan *Loan, blocks []Block, exact bool) error {
	return p.get(ctx, loan, blocks, exact)
}

// Return gives back blocks from Borrow.
func (p *Pool) Return(loan *Loan, blocks ...Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range blocks {
		p.shelve(loan, b)
	}
	p.wake()
}

// Reserve waits until size bytes can be promised to an empty loan. If there can never be so many it takes all that there
// can be, so the size may be a generous estimate. Settle ends the promise.
func (p *Pool) Reserve(ctx context.Context, loan *Loan, size int) error {
	if err := p.takeTurn(ctx); err != nil {
		return err
	}
	defer p.endTurn()
	p.mu.Lock()
	defer p.mu.Unlock()
	for min(size, p.lendable()) > p.room() {
		if err := p.awaitFreed(ctx); err != nil {
			return err
		}
	}
	p.change(loan, min(size, p.lendable()), 0)
	return nil
}

// Settle ends a loan that has returned its blocks.
func (p *Pool) Settle(loan *Loan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.change(loan, -loan.reserved, 0)
	p.wake()
}

// change adds to what a loan has reserved and to what it uses. A nil loan stands for blocks that are kept.
func (p *Pool) change(loan *Loan, reserved, used int) {
	if p.stats.Live += used; loan == nil {
		return
	}
	p.promised -= loan.unused()
	loan.reserved, loan.used = loan.reserved+reserved, loan.used+used
	p.promised += loan.unused()
	p.stats.Borrowed += used
}

func (p *Pool) get(ctx context.Context, loan *Loan, blocks []Block, exact bool) error {
	need := 0
	for _, b := range blocks {
		if b.Size > p.config.MaxBlock {
			return fmt.Errorf("%w: %d bytes are needed in one buffer, and the device allows %d; work in pieces, as ocl.Split does",
				ErrOutOfMemory, b.Size, p.config.MaxBlock)
		}
		need += b.Size
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	mayWait := loan == nil || *loan == Loan{}
	if mayWait {
		p.mu.Unlock()
		err := p.takeTurn(ctx)
		if p.mu.Lock(); err != nil {
			return err
		}
		defer p.endTurn()
	} else if short := need - loan.unused(); short > 0 { // so that nobody else takes the room that collecting makes
		p.change(loan, max(loan.used-loan.reserved, 0)+short, 0)
	}
	for collected := need > p.config.Limit; ; {
		room, err := p.room(), ErrOutOfMemory
		if !mayWait {
			room = min(loan.unused(), p.config.Limit-p.stats.Live)
		}
		if need <= room {
			err = p.fill(loan, blocks, !exact && !p.config.Exact && p.roundedSize(blocks) <= room)
		}
		switch {
		case !errors.Is(err, ErrOutOfMemory):
			return err
		case mayWait && p.stats.Borrowed+p.promised > 0 && need <= p.lendable():
			if err := p.awaitFreed(ctx); err != nil {
				return err
			}
		case !collected:
			collected = true
			p.mu.Unlock()
			p.config.Collect()
			p.mu.Lock()
		default:
			return fmt.Errorf("%w: %d bytes are needed, and %d of the limit of %d are in use; close Buffers, or work in pieces, as ocl.Split does",
				err, need, p.stats.Live, p.config.Limit)
		}
	}
}

func (p *Pool) takeTurn(ctx context.Context) error {
	select {
	case p.turn <- struct{}{}:
		return nil
	default:
	}
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	select {
	case p.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pool) endTurn() { <-p.turn }

// awaitFreed releases the lock until memory may have been freed.
func (p *Pool) awaitFreed(ctx context.Context) error {
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-p.freed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pool) wake() {
	select {
	case p.freed <- struct{}{}:
	default:
	}
}
