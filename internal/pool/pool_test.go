package pool

import (
	"errors"
	"runtime"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
)

// A device has room for so many bytes. Its handles are the sizes of its blocks.
type device struct{ room int }

func (d *device) pool(limit int, collect func()) *Pool {
	return New(Config{
		Limit: limit, MaxBlock: limit, MaxIdle: limit, Collect: collect,
		Free: func(mem cl.Mem) { d.room += int(mem) },
		Allocate: func(size int) (cl.Mem, error) {
			if size > d.room {
				return 0, ErrOutOfMemory
			}
			d.room -= size
			return cl.Mem(size), nil
		},
	})
}

func borrow(t *testing.T, p *Pool, sizes ...int) (blocks []Block) {
	t.Helper()
	for _, size := range sizes {
		blocks = append(blocks, Block{Size: size})
	}
	if err := p.Borrow(blocks); err != nil {
		t.Error(err)
	}
	return blocks
}

func TestSimilarSizesUseOneBlockAndCloseFreesIt(t *testing.T) {
	d := device{1 << 20}
	p := d.pool(1<<20, nil)
	for size := 9300; size < 10200; size += 100 {
		p.Return(borrow(t, p, size))
	}
	if s := p.Stats(); s != (Stats{Idle: 10240, Allocations: 1}) {
		t.Errorf("%+v", s)
	}
	late := borrow(t, p, 1)
	p.Close()
	if p.Return(late); d.room != 1<<20 {
		t.Errorf("%d bytes were never freed", 1<<20-d.room)
	}
}

func TestRefusedBorrowKeepsNothing(t *testing.T) {
	d, collections := device{1500}, 0
	p, blocks := d.pool(10_000, func() { collections++ }), []Block{{Size: 1000}, {Size: 1000}}
	err := p.Borrow(blocks)
	if !errors.Is(err, ErrOutOfMemory) || collections != 1 || p.Stats().Live != 0 || blocks[0] != (Block{Size: 1000}) {
		t.Errorf("%v after %d collections: %+v, %v", err, collections, p.Stats(), blocks)
	}
}

func TestSmallCallsDoNotStarveALargeOne(t *testing.T) {
	p := (&device{1024}).pool(1024, nil)
	running, served := borrow(t, p, 256), make(chan int, 2)
	for i, size := range []int{1024, 256} {
		go func() {
			blocks := borrow(t, p, size)
			served <- size
			p.Return(blocks)
		}()
		for asked := uint64(0); asked < uint64(i+2); runtime.Gosched() {
			p.mu.Lock()
			asked = p.asked
			p.mu.Unlock()
		}
	}
	p.Return(running)
	if first, second := <-served, <-served; first != 1024 {
		t.Errorf("%d bytes were served before %d", first, second)
	}
}
