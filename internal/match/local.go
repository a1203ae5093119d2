package match

import (
	"fmt"
	"math"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// resolve sets a matched call's launch, and the sizes of its local arguments.
func (s *Signature) resolve(c *Call, request grid.Request) (err error) {
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == Local {
			if a.LocalBytes, err = localBytes(a.local, s.kernel.Params[i].Type, s.numeric); err != nil {
				return arg.Blame(i, err)
			}
		}
	}
	// A spec that could never fit is the better thing to report, even if the group is missing too.
	if err := s.checkLocalMemory(c.Args); err != nil {
		return err
	}
	if c.Launch, err = s.launch(c.Args, request); err != nil {
		return err
	}
	for i := range c.Args {
		if _, _, perItem := c.Args[i].local.Parts(); perItem {
			c.Args[i].LocalBytes = grid.Mul(c.Args[i].LocalBytes, c.Launch.GroupItems())
		}
	}
	return s.checkLocalMemory(c.Args)
}

// localBytes returns the size of a spec's elements, for a pointer to elem.
func localBytes(local arg.Local, elem *spec.Type, numeric spec.Kind) (int, error) {
	n, code, _ := local.Parts()
	t, scalar := ocl.Type(code), elem.Scalar()
	remedy := func() string { return "ocl.Local(n, " + LocalTypeFor(elem) + ")" }
	kind := KindOf(t)
	if t == ocl.Numeric {
		kind = numeric
		if elem.Name == "numeric" { // which the source may have defined for itself
			kind = scalar.Kind
		}
	}
	switch {
	case local == arg.Local{}:
		return 0, fmt.Errorf("the zero LocalSpec asks for nothing; make one with %s", remedy())
	case n < 1:
		return 0, fmt.Errorf("the length is %d, and must be at least 1", n)
	case t == ocl.Byte:
		return n, nil
	case t == ocl.Auto && elem.Size > 0:
		return grid.Mul(n, elem.Size), nil
	case kind != spec.Opaque && kind == scalar.Kind:
		if elem.Kind == spec.Vector && elem.Len == 3 && n < math.MaxInt/2 {
			n += (n + 2) / 3 // three lanes take the room of four
		}
		return grid.Mul(n, scalar.Size), nil
	case kind != spec.Opaque && elem.Kind == spec.Void:
		return grid.Mul(n, spec.Builtin(kind.String()).Size), nil
	case t == ocl.Numeric:
		return 0, fmt.Errorf("numeric is %v here, and the elements are %v; use %s", kind, elem, remedy())
	}
	return 0, fmt.Errorf("the spec is of %v, and the elements are %v; use %s", t, elem, remedy())
}

// checkLocalMemory holds the kernel's own local memory and its arguments' against the device's. PoCL aborts rather
// than refuse. Each argument counts from a multiple of its alignment, which is exactly how NVIDIA counts.
func (s *Signature) checkLocalMemory(args []Arg) error {
	limit := s.device.LocalMemory
	total, largest := s.kernel.LocalBase, -1
	for i := range args {
		if a := &args[i]; a.Kind == Local {
			total = grid.RoundUp(total, max(s.kernel.Params[i].Type.Align, 1)) + min(a.LocalBytes, 1<<48)
			if largest < 0 || a.LocalBytes > args[largest].LocalBytes {
				largest = i
			}
		}
	}
	switch {
	case total <= limit:
		return nil
	case largest < 0:
		return fmt.Errorf("it declares %d bytes of local memory, and the device has %d; make its local arrays smaller", total, limit)
	case total == args[largest].LocalBytes || args[largest].LocalBytes > limit:
		return arg.Errorf(largest, "it asks for %d bytes of local memory, and the device has %d; ask for less",
			args[largest].LocalBytes, limit)
	}
	return arg.Errorf(largest, "its %d bytes bring the kernel's local memory to %d, and the device has %d; ask for less",
		args[largest].LocalBytes, total, limit)
}
