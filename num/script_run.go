package num

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute/compiled"
	"github.com/oclrun/oclrun/internal/script"
)

// An execution is one run of a script.
type execution struct {
	compiled.Execution
	variables []script.Variable // for each of the script's names
	bindings  []binding         // likewise
	gaps      []int             // the memories that span elements which are no variable's
	undo      []func()          // that make the results which have been sized empty again
}

var executions = sync.Pool{New: func() any { return new(execution) }}

// end frees the execution, and returns the script's failure.
func (x *execution) end(failure error) error {
	if failure != nil {
		for _, undo := range x.undo {
			undo()
		}
	}
	x.Reset()
	clear(x.bindings)
	x.gaps, x.undo = nil, nil
	executions.Put(x)
	return failure
}

// use adds the variables to the operation.
func (x *execution) use() error {
	for i := range x.Memories {
		if m := &x.Memories[i]; m.Data.Elem != nil {
			if err := x.Op.Use(m.Data, m.Written); err != nil {
				return fmt.Errorf("%s: %w", m.Name, err)
			}
		}
	}
	return nil
}

// run admits the operation, and runs the steps.
func (x *execution) run() error {
	scratch, host := x.Bytes()
	if err := x.Op.Admit(scratch + host); err != nil {
		return err
	}
	if err := x.Op.Commit(); err != nil {
		return err
	}
	copyBack := x.protectGaps()
	err := x.Run()
	if err == nil {
		copyBack()
	} else if errors.Is(err, oclrun.ErrOutOfMemory) {
		err = fmt.Errorf("%w; a host array goes in pieces only in some statements, such as y[r,c] = f(x[r,c]) and sums of whole axes", err)
	}
	return err
}

// needsProtection reports whether a memory would be read back over elements that are no variable's.
func (x *execution) needsProtection(memory int) bool {
	m := &x.Memories[memory]
	return slices.Contains(x.gaps, memory) && m.Written && x.Travels(m)
}

// protectGaps has the steps work on clones of such memories. It returns a function that copies the variables back from them.
func (x *execution) protectGaps() (copyBack func()) {
	copyBack = func() {}
	for i := range x.Memories {
		if !x.needsProtection(i) {
			continue
		}
		m := &x.Memories[i]
		original, clone, others := m.Data.Host, m.Data.Host.Clone(), copyBack
		m.Data.Host, copyBack = clone, func() {
			others()
			for j, b := range x.bindings {
				if b.written && x.variables[j].Memory == i {
					b.data.Host.CopyFrom(clone, original)
				}
			}
		}
	}
	return copyBack
}

// isOneLaunch reports whether the script is no more than a call of a kernel.
func (x *execution) isOneLaunch() bool {
	return x.IsOneLaunch() && len(x.undo) == 0 && !slices.ContainsFunc(x.gaps, x.needsProtection)
}
