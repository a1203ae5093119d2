package engine

import (
	"context"
	"log/slog"
	"strings"

	"github.com/oclrun/oclrun/internal/grid"
)

// Logs reports whether Log would write anything. rt may be nil.
func (rt *Runtime) Logs(ctx context.Context) bool {
	return rt != nil && rt.config.Logger != nil && rt.config.Logger.Enabled(ctx, slog.LevelDebug)
}

// Log writes a record about an event, with its failure if it has one. The caller has asked Logs.
func (rt *Runtime) Log(ctx context.Context, event string, failure error, attrs ...slog.Attr) {
	if failure != nil {
		attrs = append(attrs, slog.Any("error", failure))
	}
	rt.config.Logger.LogAttrs(ctx, slog.LevelDebug, "oclrun: "+event, attrs...)
}

// log writes the record of a call that has ended.
func (c *Call) log() {
	attrs := []slog.Attr{slog.String("kernel", c.kernel.info.Name), slog.String("range", c.request.String())}
	if c.launched {
		l := &c.bound.Launch
		paths, sent, received := c.runtime.device.mover.Describe(&c.data)
		attrs = append(attrs, slog.String("group", grid.ExtentOf(l.Group[:l.Dims]...).String()), slog.String("paths", strings.Join(paths, ",")),
			slog.Int("sent", sent), slog.Int("received", received), slog.Duration("time", c.took))
	}
	c.runtime.Log(c.ctx, "call", c.err, attrs...)
}
