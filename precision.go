package oclrun

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/ocl"
)

// A Precision says what the type numeric is, in a kernel and in ocl.Numeric. The zero value is unset.
//
// A source may use numeric, and numeric2 to numeric16, without defining them; one that defines numeric keeps its own.
// In single precision, a source that uses numeric and no double gets float literals too.
type Precision uint8

// The precisions.
const (
	Best   Precision = iota + 1 // Double where the device has it, otherwise Single
	Single                      // numeric is float
	Double                      // numeric is double
)

var precisionNames = [...]string{"unset", "best", "single", "double"}

// String returns "best", "single", "double" or "unset".
func (p Precision) String() string {
	if p > Double {
		return "Precision(" + strconv.Itoa(int(p)) + ")"
	}
	return precisionNames[p]
}

// MarshalText returns what String does.
func (p Precision) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what String returns, in any case. No text is unset.
func (p *Precision) UnmarshalText(text []byte) error {
	word := strings.TrimSpace(string(text))
	for i, name := range precisionNames {
		if strings.EqualFold(word, name) || word == "" {
			*p = Precision(i)
			return nil
		}
	}
	return fmt.Errorf("%q is not a precision; use best, single or double", text)
}

// orEnvironment returns p or, if that is unset, what $OCLRUN_PRECISION says.
func (p Precision) orEnvironment() (Precision, error) {
	if p == 0 {
		if err := p.UnmarshalText([]byte(os.Getenv("OCLRUN_PRECISION"))); err != nil {
			return 0, fmt.Errorf("$OCLRUN_PRECISION: %w", err)
		}
	}
	return p, nil
}

// isDouble reports whether numeric is double on a device.
func (p Precision) isDouble(d *ocl.Device) (bool, error) {
	switch {
	case p > Double:
		return false, fmt.Errorf("%v is not a precision; use Best, Single or Double", p)
	case p == Double && !d.Double:
		return false, fmt.Errorf("%s has no double precision; use Single or Best, or another device", d.Name)
	}
	return p != Single && d.Double, nil
}

func precisionOf(double bool) Precision {
	if double {
		return Double
	}
	return Single
}
