package num

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/trait"
)

// kernelFor returns the named kernel of the source for a key, or a groupLimit if that cannot run in the operation's groups.
// The operation then starts again, so it must get every kernel before it writes to an operand that it also reads.
func kernelFor[K comparable](op operation, key K, source func(K) (string, error), name string) (*engine.Kernel, error) {
	k, err := engine.Builtin(op.Operation, key, source, name)
	if err != nil {
		return nil, err
	}
	// On Mali, a kernel that needs many registers cannot run in groups as large as the device allows.
	info := k.Info()
	group := min(cmp.Or(info.RequiredGroup[0], largestGroup), op.groupSize())
	if group > max(info.MaxGroupSize, 1) && !op.Traits.Has(trait.UnderstatesKernelGroup) {
		return nil, groupLimit(max(info.MaxGroupSize, 1))
	}
	return k, nil
}

// A groupLimit reports that a kernel runs only in groups of so many work-items, and that the operation's are larger.
type groupLimit int

func (n groupLimit) Error() string {
	return fmt.Sprintf("a kernel takes groups of at most %d work-items", int(n))
}

func (groupLimit) Unwrap() error { return engine.ErrRestart }

// fitting calls work, and again with smaller groups for as long as it meets a groupLimit. No limit is remembered for the
// next operation, whose sums would otherwise depend on what had been run before it.
func (d device) fitting(work func(device) error) error {
	for {
		err := work(d)
		if !errors.Is(err, engine.ErrRestart) {
			return err
		}
		var limit groupLimit
		errors.As(err, &limit)
		d.groupLimit = int(limit)
	}
}
