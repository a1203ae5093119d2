package schedule

import (
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/grid"
)

// A Divider cuts a row of work-groups into pieces as devices ask for them. Each device gets pieces that suit its speed, and they
// shrink towards the end so that all devices finish together.
type Divider struct {
	mu                      sync.Mutex
	total, step, next, done int
	takers                  []*Taker
}

// A Taker is one device's part in a Divider.
type Taker struct {
	least, most int     // groups in a piece
	last        int     // groups in the latest piece that has ended
	rate        float64 // groups a second; 0 if that is unknown, or the taker has given up
	gaveUp      bool
}

// pieceTime is how long a piece should take: long beside a launch, and short beside a person's patience.
const pieceTime = 20 * time.Millisecond

// NewDivider returns a Divider of so many groups, which it cuts only at multiples of step.
func NewDivider(total, step int) *Divider { return &Divider{total: total, step: step} }

// Join adds a device whose pieces should have from least to most groups.
func (d *Divider) Join(least, most int) *Taker {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := &Taker{least: d.round(float64(min(least, most))), most: most}
	d.takers = append(d.takers, t)
	return t
}

// round leaves few different sizes, so that pieces use the same blocks of memory.
func (d *Divider) round(groups float64) int { return grid.FloorPow2(int(groups)/d.step) * d.step }

// Take returns the taker's next piece. It returns false if there is none, or the other devices would finish all the rest
// before this one could finish a piece.
func (d *Divider) Take(t *Taker) (lo, hi int, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	left, others, fastest := float64(d.total-d.next), 0.0, true
	for _, other := range d.takers {
		if other != t {
			others, fastest = others+other.rate, fastest && other.rate <= t.rate
		}
	}
	if t.rate > 0 && !fastest && float64(t.least)/t.rate > left/others {
		t.rate, t.gaveUp = 0, true
	}
	if left == 0 || t.gaveUp {
		return 0, 0, false
	}
	size := min(t.rate*pieceTime.Seconds(), float64(4*t.last), float64(t.most))
	if others > 0 {
		size = min(size, left*t.rate/(t.rate+others)/2)
	}
	lo, d.next = d.next, min(d.next+max(d.round(size), t.least), d.total)
	return lo, d.next, true
}

// Done notes that a piece of so many groups has had the device for a time. It reports whether all groups are done.
func (d *Divider) Done(t *Taker, groups int, took time.Duration) (all bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.done += groups; !t.gaveUp {
		t.last, t.rate = groups, float64(groups)/max(took, 1).Seconds()
	}
	return d.done == d.total
}

// Progress returns the groups that are done, and all of them.
func (d *Divider) Progress() (done, total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.done, d.total
}
