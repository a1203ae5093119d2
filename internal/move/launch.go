package move

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
)

func (l *lane) launch(c *Call) error {
	instance, err := c.Kernel.instances.get()
	if err != nil {
		return err
	}
	defer c.Kernel.instances.put(instance)
	if err := instance.set(c.Args); err != nil {
		return err
	}
	for i := range c.Args { // only now, when nothing can be refused any more
		if a := &c.Args[i]; a.Marker == arg.Out && (a.path == shared || a.path == inPlace) {
			if err := l.zero(a.mem, 0, a.size); err != nil {
				return err
			}
		}
	}
	r := &c.Launch
	if err := l.enqueue(c, instance, r, &l.launches[0]); err != nil || r.Rest == 0 {
		return err
	}
	rest := grid.Launch{Dims: 1, Offset: [3]int{r.RestOffset}, Size: [3]int{r.Rest, 1, 1}, Group: [3]int{1, 1, 1}}
	return l.enqueue(c, instance, &rest, &l.launches[1])
}

// enqueue makes one launch. If the call is timed, it leaves the launch's event in event.
func (l *lane) enqueue(c *Call, in *instance, r *grid.Launch, event *cl.Event) error {
	untried := l.device.Context.Device.CPU && !in.hasRun(r)
	if !untried && c.Phases == nil {
		event = nil
	}
	if err := l.queue.Launch(in.kernel, r.Dims, r.Offset, r.Size, r.Group, event); err != nil || !untried {
		return err
	}
	// PoCL compiles a kernel into its cache folder as it first runs it in some shape. If that fails, as on a full disk,
	// version 7 skips the launch and clFinish succeeds: only the launch's event tells.
	err := event.Wait()
	if c.Phases == nil {
		event.Release()
		*event = 0
	}
	if err != nil {
		return fmt.Errorf("the driver could not run it (PoCL needs room in its cache folder, $POCL_CACHE_DIR or ~/.cache/pocl): %w", err)
	}
	in.noteRun(r)
	return nil
}
