package schedule

import (
	"slices"
	"testing"
	"time"
)

// simulate runs devices of the given speeds, in groups a second, and returns when the last ends and the longest piece's time.
func simulate(t *testing.T, total, step int, speeds ...float64) (end, longest float64) {
	type device struct {
		*Taker
		speed, freeAt float64
		groups        int
	}
	d, next := NewDivider(total, step), 0
	var working []*device
	for _, speed := range speeds {
		working = append(working, &device{Taker: d.Join(16, total/8), speed: speed})
	}
	for len(working) > 0 {
		v := slices.MinFunc(working, func(a, b *device) int { return int(1e9 * (a.freeAt - b.freeAt)) })
		if end = v.freeAt; v.groups > 0 {
			d.Done(v.Taker, v.groups, time.Duration(1e9*float64(v.groups)/v.speed))
		}
		lo, hi, ok := d.Take(v.Taker)
		if !ok {
			working = slices.DeleteFunc(working, func(w *device) bool { return w == v })
			continue
		}
		if lo != next || lo%step != 0 {
			t.Fatalf("a piece is from %d up to %d, after %d", lo, hi, next)
		}
		next, v.groups = hi, hi-lo
		v.freeAt, longest = v.freeAt+float64(v.groups)/v.speed, max(longest, float64(v.groups)/v.speed)
	}
	if done, _ := d.Progress(); done != total {
		t.Fatalf("%d of %d groups are done", done, total)
	}
	return end, longest
}

func TestDevicesFinishTogether(t *testing.T) {
	const total = 100_003
	for _, speeds := range [][]float64{{1e5}, {1e5, 1e5}, {1e6, 1e4}, {1e6, 1e3}, {2e3, 1e5, 3e4}} {
		together := 0.0
		for _, speed := range speeds {
			together += speed
		}
		if end, longest := simulate(t, total, 4, speeds...); end > 1.02*total/together || longest > pieceTime.Seconds() {
			t.Errorf("at %v they take %.4f s, where %.4f would do, with a piece of %.4f s", speeds, end, total/together, longest)
		}
	}
}
