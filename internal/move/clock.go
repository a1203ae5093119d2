package move

import (
	"cmp"
	"time"
)

// A clock times the phases of a call, by waiting for the device after each. For a call that is not timed it is zero,
// and does nothing.
type clock struct {
	lane  *lane
	call  *Call
	since time.Time
}

func (l *lane) startClock(c *Call) clock {
	if c.Phases == nil {
		return clock{}
	}
	if l.timed == 0 { // a queue that keeps times is slower, so other calls do not use it
		var err error
		if l.timed, err = l.device.Context.NewQueue(true); err != nil {
			c.Err = err
			return clock{}
		}
	}
	l.queue = l.timed
	return clock{l, c, time.Now()}
}

func (k *clock) lap() time.Duration {
	k.call.Err = cmp.Or(k.call.Err, k.lane.queue.Finish())
	start := k.since
	k.since = time.Now()
	return k.since.Sub(start)
}

func (k *clock) uploaded() {
	if k.call != nil {
		k.call.Phases.Upload = k.lap()
	}
}

func (k *clock) launched() {
	if k.call != nil {
		k.lap()
	}
}

func (k *clock) stop() {
	if k.call == nil {
		return
	}
	c, l := k.call, k.lane
	c.Phases.Download, c.Phases.Kernel = time.Since(k.since), 0
	for i, event := range l.launches {
		if event != 0 && c.Err == nil {
			var spent time.Duration
			spent, c.Err = event.Duration()
			c.Phases.Kernel += spent
		}
		event.Release()
		l.launches[i] = 0
	}
	l.queue = l.plain
}
