package num

import (
	"cmp"

	"github.com/oclrun/oclrun/internal/engine"
)

// kernelFor returns the named kernel of the source for a key, or an engine.GroupLimit if that cannot run in the operation's
// groups. The operation then starts again, so it must get every kernel before it writes to an operand that it also reads.
func kernelFor[K comparable](op operation, key K, source func(K) (string, error), name string) (*engine.Kernel, error) {
	k, err := engine.Builtin(op.Operation, key, source, name)
	if err != nil {
		return nil, err
	}
	return k, k.Fits(min(cmp.Or(k.Info().RequiredGroup[0], largestGroup), op.groupSize()))
}

// fitting calls work, and again with smaller groups for as long as it meets a limit. No limit is remembered for the next
// operation, whose sums would otherwise depend on what had been run before it.
func (d device) fitting(work func(device) error) error {
	for {
		err := work(d)
		limit := int(engine.LimitIn(err))
		if limit == 0 || limit >= d.groupSize() {
			return err
		}
		d.groupLimit = limit
	}
}
