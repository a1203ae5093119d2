package match

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/pack"
)

// separate applies the rules for arguments that share memory, so that the path which each takes cannot matter.
func (s *Signature) separate(args []Arg) error {
	for j := range args {
		for i := 0; i < j && args[j].Plan != nil; i++ {
			if s.identical(&args[i], &args[j]) {
				args[i].Receive = args[i].Receive || args[j].Receive
				args[j] = Arg{Kind: Alias, Index: j, Got: args[j].Got, Same: i}
				break
			}
		}
	}
	for j := range args {
		for i := 0; i < j && args[j].Plan != nil; i++ {
			if err := s.keepApart(&args[i], &args[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// identical reports whether two arguments are the same unwrapped memory, for one element type.
func (s *Signature) identical(a, b *Arg) bool {
	same := a.Kind == b.Kind && (a.Kind == Host || a.Kind == Resident) && a.Array.Same(&b.Array)
	if !same || a.Direction != arg.Declared || b.Direction != arg.Declared || a.Constant != b.Constant || a.split != b.split {
		return false
	}
	at, bt := s.params[a.Index].Type, s.params[b.Index].Type
	return a.Plan.Layout == b.Plan.Layout && (a.Plan.Identity || a.Array.Elem == b.Array.Elem) &&
		at.Kind == bt.Kind && at.Size == bt.Size && at.Len == bt.Len && at.Scalar().Kind == bt.Scalar().Kind
}

func (s *Signature) keepApart(a, b *Arg) error {
	inHost := func(a *Arg) bool { return a.Kind == Host || a.Kind == Picture }
	resident := a.Kind == Resident && b.Kind == Resident
	if resident && a.Array.Storage == b.Array.Storage && a.Plan.Layout != b.Plan.Layout {
		return arg.Errorf(b.Index, "the same Buffer is passed for %s, which lays it out differently; use two Buffers", s.params[a.Index].Name)
	}
	overlap := resident && a.Array.Overlaps(&b.Array) || inHost(a) && inHost(b) && callersMemory(a).Overlaps(callersMemory(b))
	if !overlap {
		return nil
	}
	switch {
	case a.Receive && b.Receive:
		return arg.Errorf(b.Index, "it overlaps the argument for %s, and the kernel may write both; pass separate memory, or wrap "+
			"the one that is only read in ocl.In", s.params[a.Index].Name)
	// The output works on a copy, so the input stays as it was until the kernel has ended.
	case a.Receive:
		a.Private = true
	case b.Receive, !resident: // OpenCL does not define two buffers over the same host memory, even for reading
		b.Private = true
	}
	return nil
}

// callersMemory returns the host's memory that an argument is read from, or written to in the end.
func callersMemory(a *Arg) pack.View {
	if a.Kind == Picture && a.Image.Stored != nil {
		return a.Image.original
	}
	return a.Array.Host
}
