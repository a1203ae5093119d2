package num

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/trait"
)

// kernelFor returns the named kernel of the source for a key, made fit for the device's driver. An operation must get every
// kernel before it writes to an operand that it also reads, since it starts again if one cannot run in its groups.
func kernelFor[K comparable](op operation, key K, source func(K) (string, error), name string) (*engine.Kernel, error) {
	k, err := engine.Builtin(op.Operation, key, func(key K) (string, error) {
		text, err := source(key)
		if op.Double && op.Traits.Has(trait.SingleLiterals) {
			text = doublesAsBits(text)
		}
		return text, err
	}, name)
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

// floating matches the floating literals that num writes, with any suffix, and the constants that no float can hold.
var floating = regexp.MustCompile(`\b(0x[\da-f.]+p[-+]?\d+|\d+\.\d*(e[-+]?\d+)?|\d+e[-+]?\d+)f?|\bDBL_M(IN|AX)\b`)

// doublesAsBits writes each double in a source by its bits, since clvk rounds every literal to a float.
func doublesAsBits(source string) string {
	named := strings.NewReplacer("DBL_MIN", "0x1p-1022", "DBL_MAX", "0x1.fffffffffffffp1023")
	return floating.ReplaceAllStringFunc(source, func(literal string) string {
		x, err := strconv.ParseFloat(named.Replace(literal), 64)
		if err != nil { // it has the suffix of a float
			return literal
		}
		return fmt.Sprintf("as_double(%#xUL)", math.Float64bits(x))
	})
}
