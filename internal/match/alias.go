package match

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pack"
)

// separate applies the rules for arguments that share memory, so that the path which each takes cannot matter.
func (s *Signature) separate(args []move.Arg) error {
	for j := range args {
		for i := range args[:j] {
			if s.identical(&args[i], &args[j]) {
				args[i].Receive = args[i].Receive || args[j].Receive
				args[j] = move.Arg{Kind: move.Alias, Index: j, Got: args[j].Got, Same: i}
				break
			}
		}
	}
	for j := range args {
		for i := range args[:j] {
			if err := s.keepApart(&args[i], &args[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// identical reports whether two arguments are the same unwrapped memory, for one element type.
func (s *Signature) identical(a, b *move.Arg) bool {
	same := a.Kind == move.Host && b.Kind == move.Host && a.Data.View == b.Data.View ||
		a.Kind == move.Resident && b.Kind == move.Resident && a.Buffer.Same(b.Buffer)
	if !same || a.Marker != arg.Declared || b.Marker != arg.Declared || a.Constant != b.Constant {
		return false
	}
	at, bt := s.params[a.Index].Type, s.params[b.Index].Type
	return a.Data.Plan.Layout == b.Data.Plan.Layout && (a.Data.Plan.Identity || a.Got == b.Got) &&
		at.Kind == bt.Kind && at.Size == bt.Size && at.Len == bt.Len && at.Scalar().Kind == bt.Scalar().Kind
}

func (s *Signature) keepApart(a, b *move.Arg) error {
	inHost := func(a *move.Arg) bool { return a.Kind == move.Host || a.Kind == move.Picture }
	resident := a.Kind == move.Resident && b.Kind == move.Resident
	if resident && a.Buffer.SharesStorage(b.Buffer) && a.Data.Plan.Layout != b.Data.Plan.Layout {
		return arg.Errorf(b.Index, "the same Buffer is passed for %s, which lays it out differently; use two Buffers", s.params[a.Index].Name)
	}
	overlap := resident && a.Buffer.Overlaps(b.Buffer) || inHost(a) && inHost(b) && callersMemory(a).Overlaps(callersMemory(b))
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
func callersMemory(a *move.Arg) pack.View {
	if a.Kind == move.Picture && a.Image.Stored != nil {
		return a.Image.Original
	}
	return a.Data.View
}
