package match

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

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
	if request.Group, err = s.workGroup(c.Args, request); err != nil {
		return err
	}
	if c.Launch, err = request.Resolve(&s.limits); err != nil {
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

// workGroup returns the group that the caller or the kernel has settled, or that the local specs imply. It returns no
// dimensions where any group will do.
func (s *Signature) workGroup(args []Arg, r grid.Request) (grid.Extent, error) {
	if required := s.kernel.RequiredGroup; required != [3]int{} {
		return requiredGroup(required, r)
	}
	if r.Group.Dims != 0 || r.Size.Count() == 0 {
		return r.Group, nil
	}
	const ask = "give the work-group that the kernel and its local memory are made for, as in ocl.Dim(n).Group(size)"
	if s.kernel.OwnLocal {
		return r.Group, errors.New("it declares local memory, which only fits groups of a certain size; " + ask)
	}
	n, first := 0, -1 // the length that the specs agree on, in their parameters' elements
	for i := range args {
		a, size := &args[i], s.kernel.Params[i].Type.Size
		if a.Kind != Local {
			continue
		}
		if _, _, perItem := a.local.Parts(); perItem {
			return r.Group, arg.Errorf(i, "its size depends on that of the group; %s", ask)
		}
		if s.kernel.Params[i].Type.Kind == spec.Void {
			return r.Group, arg.Errorf(i, "a void pointer has no elements to count, so its spec implies no group; %s", ask)
		}
		if size == 0 || a.LocalBytes%size != 0 || first >= 0 && a.LocalBytes/size != n {
			return r.Group, arg.Errorf(i, "the local specs do not all hold the same whole number of elements, so they imply no group; %s", ask)
		}
		n, first = a.LocalBytes/size, i
	}
	size := r.Size.N[0]
	switch most := min(s.limits.MaxGroup, s.limits.MaxGroups[0]); {
	case first < 0:
		return r.Group, nil
	case r.Size.Dims > 1 || r.Pad:
		return r.Group, arg.Errorf(first, "a local spec implies no group for a range that is padded or has several dimensions; %s", ask)
	case min(size, n) > most:
		return r.Group, arg.Errorf(first, "%d elements imply a group of more than the %d work-items that are allowed; %s", n, most, ask)
	case size > n && (bits.OnesCount(uint(n)) != 1 || size%n != 0):
		return r.Group, arg.Errorf(first, "its length, %d, is not a power of two that divides the range, %d, so it implies no group; %s", n, size, ask)
	}
	return grid.ExtentOf(min(size, n)), nil
}

// requiredGroup applies reqd_work_group_size, which PoCL wants repeated and Oclgrind would ignore.
func requiredGroup(required [3]int, r grid.Request) (grid.Extent, error) {
	whole, group := grid.ExtentOf(required[:]...), grid.ExtentOf(required[:r.Size.Dims]...)
	switch {
	case group.Count() != whole.Count():
		return group, fmt.Errorf("its reqd_work_group_size is %v, which has more dimensions than the range %v; use ocl.Dim with as many", whole, r.Size)
	case r.Group.Dims != 0 && r.Group != group:
		return group, fmt.Errorf("its reqd_work_group_size is %v, and the Group is %v; leave the Group out", group, r.Group)
	}
	return group, nil
}
