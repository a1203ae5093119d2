package schedule

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A rig is a scheduler whose tasks only note in which batches they were executed.
type rig struct {
	*Scheduler
	mu      sync.Mutex
	batches []string
}

// A task is named by a letter.
type task struct {
	name    string
	weight  Weight
	during  func() error // its launch, or nil
	failure error
	ticket  Ticket
	job     Job
}

func (t *task) Weigh() Weight           { return t.weight }
func (t *task) Failure() error          { return t.failure }
func (t *task) End(failure error) error { return failure }

func (t *task) wait() error {
	<-t.job.Done()
	return t.job.Err()
}

func newRig(config Config) *rig {
	r := new(rig)
	config.Execute = func(tasks []Task, dependent bool) {
		names, failed := "", false
		for _, each := range tasks {
			t := each.(*task)
			if t.failure = nil; failed && dependent {
				t.failure = ErrSkipped
				continue
			}
			if names += t.name; t.during != nil {
				t.failure = t.during()
			}
			failed = t.failure != nil
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.batches = append(r.batches, names)
	}
	r.Scheduler = New(config)
	return r
}

func (r *rig) wantBatches(t *testing.T, want string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.batches, " "); got != want {
		t.Errorf("the batches are %q, want %q", got, want)
	}
}

type claims map[*Resource]Access

func (r *rig) start(ctx context.Context, t *task, on claims) *task {
	for resource, access := range on {
		t.ticket.Claim(resource, access)
	}
	r.Start(ctx, &t.ticket, t, &t.job)
	return t
}

// hold enters a resource, and returns the function that leaves it.
func (r *rig) hold(t *testing.T, resource *Resource, access Access) (leave func()) {
	ticket := &Ticket{Kind: Transfer}
	ticket.Claim(resource, access)
	if err := errors.Join(r.Enter(t.Context(), ticket), ticket.Inherited()); err != nil {
		t.Fatal(err)
	}
	return func() { r.Leave(ticket) }
}

func (r *rig) wantLoad(t *testing.T, running, waiting int) {
	t.Helper()
	if gotRunning, gotWaiting := r.Load(); gotRunning != running || gotWaiting != waiting {
		t.Errorf("%d run and %d wait, want %d and %d", gotRunning, gotWaiting, running, waiting)
	}
}

func TestReadersShareAndWritersTakeTurns(t *testing.T) {
	r, x := newRig(Config{}), new(Resource)
	leaveFirst, leaveSecond := r.hold(t, x, Read), r.hold(t, x, Read)
	w := r.start(t.Context(), &task{name: "w", weight: Weight{Alone: true}}, claims{x: Write})
	late := r.start(t.Context(), &task{name: "r"}, claims{x: Read}) // which must not pass the writer
	leaveSecond()
	r.wantLoad(t, 0, 2)
	leaveFirst()
	if err := errors.Join(w.wait(), late.wait()); err != nil {
		t.Fatal(err)
	}
	r.wantBatches(t, "w r")
}

func TestWithdrawnWriterLetsReadersIn(t *testing.T) {
	r, x := newRig(Config{}), new(Resource)
	defer r.hold(t, x, Read)()
	ctx, cancel := context.WithCancel(t.Context())
	writer, reader := r.start(ctx, &task{name: "w"}, claims{x: Write}), r.start(t.Context(), &task{name: "r"}, claims{x: Read})
	cancel()
	if errW, errR := writer.wait(), reader.wait(); !errors.Is(errW, context.Canceled) || errR != nil {
		t.Errorf("got %v and %v", errW, errR)
	}
	r.wantBatches(t, "r")
}

func TestChainsAreBatchedByWeight(t *testing.T) {
	light, half := Weight{Cost: time.Microsecond}, Weight{Cost: maxBatchCost / 2}
	for want, c := range map[string]struct {
		maxCalls int
		weights  []Weight
	}{
		"abcd":    {0, []Weight{light, light, light, light}},
		"ab cd":   {0, []Weight{half, half, half, half}},
		"a b cd":  {0, []Weight{light, {Alone: true}, light, light}},
		"ab c d":  {0, []Weight{light, light, {Cost: unknownCost}, light}},
		"a bcd":   {0, []Weight{{Share: 0.6}, {Share: 0.6}, light, light}},
		"abc d":   {3, []Weight{light, light, light, light}},
		"a b c d": {1, []Weight{light, light, light, light}},
	} {
		r, x := newRig(Config{MaxCalls: c.maxCalls}), new(Resource)
		leave := r.hold(t, x, Write)
		var last *task
		for i, w := range c.weights {
			last = r.start(t.Context(), &task{name: string(rune('a' + i)), weight: w}, claims{x: Write})
		}
		leave()
		if err := last.wait(); err != nil {
			t.Fatal(err)
		}
		r.wantBatches(t, want)
		r.wantLoad(t, 0, 0)
	}
}

func TestJobThatWaitsElsewhereStaysOutOfABatch(t *testing.T) {
	r, x, y := newRig(Config{}), new(Resource), new(Resource)
	leaveX, leaveY := r.hold(t, x, Write), r.hold(t, y, Read)
	a, b := r.start(t.Context(), &task{name: "a"}, claims{x: Write}), r.start(t.Context(), &task{name: "b"}, claims{x: Read, y: Write})
	leaveX()
	err := a.wait()
	leaveY()
	if err := errors.Join(err, b.wait()); err != nil {
		t.Fatal(err)
	}
	r.wantBatches(t, "a b")
}

func TestFailureStaysOnWhatShouldHaveBeenWritten(t *testing.T) {
	r, in, out, next := newRig(Config{}), new(Resource), new(Resource), new(Resource)
	leave := r.hold(t, in, Write)
	r.start(t.Context(), &task{name: "a", during: func() error { return errors.ErrUnsupported }}, claims{in: Read, out: Write})
	dependent := r.start(t.Context(), &task{name: "b"}, claims{out: Read, next: Write})
	leave()
	if err := dependent.wait(); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
	r.wantBatches(t, "a")
	r.hold(t, in, Write)()
	for i, c := range []struct {
		kind Kind
		told bool
	}{{Peek, true}, {Call, true}, {Call, false}} {
		ticket := &Ticket{Kind: c.kind}
		ticket.Claim(next, Read)
		if err := r.Enter(t.Context(), ticket); err != nil || errors.Is(ticket.Inherited(), errors.ErrUnsupported) != c.told {
			t.Errorf("caller %d: got %v and %v", i, err, ticket.Inherited())
		}
		r.Leave(ticket)
	}
}

// Each departure wakes the next in line and no other, so the work does not grow with the number that wait.
func TestLeavingStartsOnlyTheNextInLine(t *testing.T) {
	const n = 1000
	r, x, entered := newRig(Config{}), new(Resource), make(chan *Ticket)
	leave := r.hold(t, x, Write)
	tickets := make([]Ticket, n)
	for i := range tickets {
		tickets[i].Claim(x, Write)
		go func() {
			if r.Enter(t.Context(), &tickets[i]) == nil {
				entered <- &tickets[i]
			}
		}()
		for _, waiting := r.Load(); waiting <= i; _, waiting = r.Load() {
			runtime.Gosched()
		}
	}
	leave()
	for i := range tickets {
		r.wantLoad(t, 1, n-1-i)
		if <-entered != &tickets[i] {
			t.Fatalf("ticket %d is not served in its turn", i)
		}
		r.Leave(&tickets[i])
	}
}

func (r *rig) run(t *task) {
	var b Batch
	b.Add(t, t.weight)
	r.Run(&b)
}

func TestShortCallsOfGoroutinesAreCombinedByClass(t *testing.T) {
	r, class := newRig(Config{Combine: true}), new(History)
	// The test takes the leader's place, so that all the calls wait. Any that gives up waiting is called again.
	for attempt := 0; ; attempt++ {
		r.batches = nil
		r.batcher.leading.Store(true)
		var wg sync.WaitGroup
		for _, each := range []*task{{name: "s"}, {name: "c", weight: Weight{Class: class}}, {name: "s"}, {name: "c", weight: Weight{Class: class}}} {
			wg.Go(func() { r.run(each) })
		}
		for r.batcher.count.Load() < 4 && !r.batcher.overdue.Load() {
			runtime.Gosched()
		}
		r.batcher.resign()
		wg.Wait()
		if slices.Sort(r.batches); fmt.Sprint(r.batches) == "[cc ss]" {
			return
		} else if attempt == 100 || slices.ContainsFunc(r.batches, func(b string) bool { return strings.Contains(b, "c") && strings.Contains(b, "s") }) {
			t.Fatalf("the batches are %v", r.batches)
		}
	}
}

func TestCallsDoNotWaitForALongBatch(t *testing.T) {
	for _, weight := range []Weight{{}, {Cost: unknownCost}} { // the first is a surprise
		r, begun, others := newRig(Config{Combine: true}), make(chan struct{}), make(chan struct{})
		var wg sync.WaitGroup
		wg.Go(func() {
			r.run(&task{name: "l", weight: weight, during: func() error {
				close(begun)
				<-others
				return nil
			}})
		})
		<-begun
		r.run(&task{name: "a"})
		r.run(&task{name: "b"})
		close(others)
		wg.Wait()
		r.wantBatches(t, "a b l")
	}
}

func TestHistory(t *testing.T) {
	const short = 10 * time.Microsecond
	bounded, looping := new(History), new(History)
	if w := bounded.Weigh(Launch{Items: 1}); w.Cost != unknownCost {
		t.Errorf("a kernel that has never run costs %v", w.Cost)
	}
	bounded.Record(Launch{Items: 100}, short)
	looping.Record(Launch{100, 7}, short)
	got := []Weight{bounded.Weigh(Launch{Items: 50}), bounded.Weigh(Launch{Items: 300}), looping.Weigh(Launch{100, 7}), looping.Weigh(Launch{100, 9})}
	looping.Record(Launch{100, 7}, time.Second)
	looping.Record(Launch{100, 7}, short)
	got = append(got, looping.Weigh(Launch{100, 7}))
	want := []Weight{{Cost: short}, {Cost: 3 * short}, {Cost: short, Class: looping}, {Cost: unknownCost}, {Cost: time.Second / 2, Class: looping}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
