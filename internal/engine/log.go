package engine

import (
	"context"
	"fmt"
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
	l := &c.bound.Launch
	dims := c.request.Size.Dims
	if c.whole != nil {
		attrs = append(attrs, slog.String("piece", fmt.Sprintf("%d:%d", l.Offset[0], l.Offset[0]+l.Size[dims-1]/l.Group[dims-1])))
	}
	if c.launched {
		paths, sent, received := c.runtime.device.mover.Describe(&c.data)
		attrs = append(attrs, slog.String("group", grid.ExtentOf(l.Group[:dims]...).String()), slog.String("paths", strings.Join(paths, ",")),
			slog.Int("sent", sent), slog.Int("received", received), slog.Duration("time", c.took))
	}
	c.runtime.Log(c.ctx, "call", c.err, attrs...)
}
