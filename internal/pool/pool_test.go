package pool

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
)

// A device has room for so many bytes.
type device struct{ room int }

func (d *device) pool(limit int, collect func()) *Pool {
	return New(Config{
		Limit: limit, MaxBlock: limit, MaxIdle: limit, Collect: collect,
		Free: func(b Block) { d.room += b.Size },
		Allocate: func(size int) (cl.Mem, error) {
			if size > d.room {
				return cl.Mem{}, ErrOutOfMemory
			}
			d.room -= size
			return cl.Mem{}, nil
		},
	})
}

// borrow borrows one block, and returns a function that gives it back.
func borrow(t *testing.T, p *Pool, loan *Loan, size int) (giveBack func()) {
	t.Helper()
	blocks := []Block{{Size: size}}
	if err := p.Borrow(t.Context(), loan, blocks, false); err != nil {
		t.Error(err)
		return func() {}
	}
	return func() { p.Return(loan, blocks...) }
}

func awaitWaiting(p *Pool, n int) {
	for p.Stats().Waiting != n {
		runtime.Gosched()
	}
}

func TestSimilarSizesUseOneBlockAndCloseFreesIt(t *testing.T) {
	d := device{1 << 20}
	p := d.pool(1<<20, nil)
	for size := 9300; size < 10200; size += 100 {
		borrow(t, p, new(Loan), size)()
	}
	if s := p.Stats(); s != (Stats{Idle: 10240, Allocations: 1}) {
		t.Errorf("%+v", s)
	}
	giveBack := borrow(t, p, new(Loan), 1)
	p.Close()
	if giveBack(); d.room != 1<<20 {
		t.Errorf("%d bytes were never freed", 1<<20-d.room)
	}
}

func TestRefusedBorrowKeepsNothing(t *testing.T) {
	d, collections := device{1500}, 0
	p, blocks := d.pool(10_000, func() { collections++ }), []Block{{Size: 1000}, {Size: 1000}}
	err := p.Borrow(t.Context(), new(Loan), blocks, false)
	if !errors.Is(err, ErrOutOfMemory) || collections != 1 || p.Stats().Live != 0 || blocks[0] != (Block{Size: 1000}) {
		t.Errorf("%v after %d collections: %+v, %v", err, collections, p.Stats(), blocks)
	}
}

func TestSmallCallsDoNotStarveALargeOne(t *testing.T) {
	p := (&device{1024}).pool(1024, nil)
	giveBack, served := borrow(t, p, new(Loan), 256), make(chan int, 2)
	for i, size := range []int{1024, 256} {
		go func() {
			defer borrow(t, p, new(Loan), size)()
			served <- size
		}()
		awaitWaiting(p, i+1)
	}
	giveBack()
	if first, second := <-served, <-served; first != 1024 {
		t.Errorf("%d bytes were served before %d", first, second)
	}
}

func TestReservedMemoryIsThereWhenItIsNeeded(t *testing.T) {
	p, loan, served := (&device{1024}).pool(1024, nil), new(Loan), make(chan struct{})
	if err := p.Reserve(t.Context(), loan, 1<<40); err != nil { // which takes all that there is
		t.Fatal(err)
	}
	first := borrow(t, p, loan, 512)
	go func() {
		defer close(served)
		borrow(t, p, new(Loan), 256)()
	}()
	awaitWaiting(p, 1)
	borrow(t, p, loan, 512)() // ahead of the one that waits
	first()
	awaitWaiting(p, 1)
	p.Settle(loan)
	if <-served; p.Lendable() != 1024 || p.Stats().Live != 0 {
		t.Errorf("%+v", p.Stats())
	}
}

func TestLoanWithMemoryFailsRatherThanWait(t *testing.T) {
	p, loan := (&device{1024}).pool(1024, func() {}), new(Loan)
	defer borrow(t, p, new(Loan), 512)()
	defer borrow(t, p, loan, 256)()
	if err := p.Borrow(t.Context(), loan, []Block{{Size: 512}}, false); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func TestCancelledRequestsGiveUpTheirPlaces(t *testing.T) {
	p := (&device{1024}).pool(1024, nil)
	defer borrow(t, p, new(Loan), 512)()
	ctx, cancel := context.WithCancel(t.Context())
	errs := make(chan error)
	go func() { errs <- p.Borrow(ctx, new(Loan), []Block{{Size: 1024}}, false) }()
	go func() { errs <- p.Reserve(ctx, new(Loan), 1024) }()
	awaitWaiting(p, 2)
	cancel()
	for range 2 {
		if err := <-errs; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	borrow(t, p, new(Loan), 512)()
}
