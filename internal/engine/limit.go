package engine

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/trait"
)

// A GroupLimit reports that a kernel runs only in groups of so many work-items, before anything of it has been launched. On
// Mali, a kernel that needs many registers cannot run in groups as large as the device allows.
//
// An Operation that ends with one is not counted, since its caller begins it again with smaller groups.
type GroupLimit int

func (n GroupLimit) Error() string {
	return fmt.Sprintf("the driver runs it in groups of at most %d work-items; give it a smaller Group", int(n))
}

// LimitIn returns the GroupLimit that err wraps, or 0.
func LimitIn(err error) GroupLimit {
	if err == nil {
		return 0
	}
	var limit GroupLimit
	errors.As(err, &limit)
	return limit
}

// Fits returns a GroupLimit unless k can run in groups of so many work-items.
func (k *Kernel) Fits(group int) error {
	most := max(k.info.MaxGroupSize, 1)
	if group > most && !k.program.runtime.Hardware().Traits.Has(trait.UnderstatesKernelGroup) {
		return GroupLimit(most)
	}
	return nil
}
