package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// A Number is the first bytes of Data, read as Kind.
type Number struct {
	Kind spec.Kind
	Data []byte
}

func (n Number) signed() bool { return spec.Int8 <= n.Kind && n.Kind <= spec.Int64 }

// bits returns the number's bytes, extended by its sign.
func (n Number) bits() uint64 {
	var word [8]byte
	spare := 64 - 8*copy(word[:], n.Data[:Scalar(n.Kind).Size])
	bits := binary.LittleEndian.Uint64(word[:])
	if n.signed() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// Float returns the nearest float64.
func (n Number) Float() float64 {
	switch bits := n.bits(); {
	case n.Kind == spec.Float16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case n.Kind == spec.Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case n.Kind == spec.Float64:
		return math.Float64frombits(bits)
	case n.signed():
		return float64(int64(bits))
	default:
		return float64(bits)
	}
}

// String returns the shortest text that Parse reads as the same number.
func (n Number) String() string {
	switch {
	case n.Kind == spec.Bool:
		return strconv.FormatBool(n.bits() != 0)
	case n.signed():
		return strconv.FormatInt(int64(n.bits()), 10)
	case n.Kind.IsInteger():
		return strconv.FormatUint(n.bits(), 10)
	}
	x, width, whole := n.Float(), 32, 1<<24
	if n.Kind == spec.Float64 {
		width, whole = 64, 1<<53
	}
	switch size := math.Abs(x); {
	case math.IsInf(x, 0): // as JavaScript, Python, R and Go all read it
		return strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, width), "+") + "inity"
	case size != 0 && size < 1e-4, size > float64(whole): // beyond whole, the shortest digits are not the integer's own
		return strconv.FormatFloat(x, 'e', -1, width)
	}
	return strconv.FormatFloat(x, 'f', -1, width)
}

// Set makes n equal to m, or says why it cannot be. Only a float that goes into a float may be rounded.
func (n Number) Set(m Number) error {
	switch {
	case m.Kind.IsFloat():
		return n.SetFloat(m.Float())
	case m.signed() && int64(m.bits()) < 0:
		return n.setInteger(true, -m.bits())
	}
	return n.setInteger(false, m.bits())
}

// SetFloat is Set for a float64.
func (n Number) SetFloat(x float64) error { return n.put(reflect.ValueOf(x)) }

func (n Number) put(v reflect.Value) error {
	if n.Kind != spec.Bool {
		return pack.Value(n.Data, Scalar(n.Kind), v)
	}
	if err := pack.Value(n.Data, Scalar(spec.Uint8), v); err != nil || n.Data[0] > 1 {
		return fmt.Errorf("%v is not a bool; use 0, 1, false or true", v)
	}
	return nil
}

// setInteger takes a magnitude of at most 1<<63 if it is negative.
func (n Number) setInteger(negative bool, magnitude uint64) error {
	v := reflect.ValueOf(magnitude)
	if negative {
		v = reflect.ValueOf(int64(-magnitude))
	}
	if err := n.put(v); err != nil || !n.Kind.IsFloat() {
		return err
	}
	if got := math.Abs(n.Float()); got >= 1<<64 || uint64(got) != magnitude {
		return n.inexact(fmt.Sprint(v))
	}
	return nil
}

func (n Number) inexact(integer string) error {
	better := "a wider type"
	if n.Kind == spec.Float64 {
		better = "a type of integers"
	}
	return fmt.Errorf("a %v cannot hold the integer %s exactly; use %s in the kernel or, to have it rounded, give it as the float %[2]s.0",
		n.Kind, integer, better)
}

// maxText is above the longest exact spelling of a float64. Reading longer digits would take quadratic time.
const maxText = 1100

// IsNumber reports whether Parse takes text for a number, be it one that does not fit.
func IsNumber(text string) bool {
	_, err := strconv.ParseFloat(canonical(text), 64)
	return len(text) <= maxText && !errors.Is(err, strconv.ErrSyntax) && !strings.Contains(text, "_")
}

// IsBool reports whether text is true or false, in any case.
func IsBool(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// canonical respells a number for strconv.ParseFloat.
func canonical(text string) string {
	if rest, ok := strings.CutPrefix(text, "−"); ok { // a typeset minus
		text = "-" + rest
	}
	switch {
	case strings.EqualFold(text, "true"):
		return "1"
	case strings.EqualFold(text, "false"):
		return "0"
	case strings.EqualFold(text, "-nan"): // as C prints it
		return "nan"
	case strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP"):
		return text + "p0"
	}
	return text
}

// Parse is Set for a number as people write it. It is an integer if it has neither a point nor an exponent.
func (n Number) Parse(text string) error {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil && text != "-0" {
		return n.setInteger(i < 0, uint64(max(i, -i)))
	}
	if !IsNumber(text) {
		return fmt.Errorf("%.40q is not a number", text)
	}
	width := 64
	if n.Kind == spec.Float32 {
		width = 32 // rounding twice could miss the nearest
	}
	spelt := canonical(text)
	x, err := strconv.ParseFloat(spelt, width)
	switch {
	case err != nil:
		return fmt.Errorf("%.40s is out of range for a %v", text, n.Kind)
	case math.IsNaN(x) || math.IsInf(x, 0), n.Kind.IsFloat() && !isInteger(text):
		return n.SetFloat(x)
	}
	return n.parseExactly(spelt, x)
}

func isInteger(text string) bool {
	if strings.ContainsAny(text, "xX") {
		return !strings.ContainsAny(text, ".pP")
	}
	return !strings.ContainsAny(text, ".eE")
}

// parseExactly reads a number near x that may not be rounded, since it or n is an integer.
func (n Number) parseExactly(text string, x float64) error {
	exact, ok := new(big.Rat).SetString(text)
	switch {
	case !ok || !exact.IsInt():
		return fmt.Errorf("%.40s is not a whole number; round it, or make the parameter a float", text)
	case n.Kind.IsFloat():
		if err := n.SetFloat(x); err != nil || exact.Cmp(new(big.Rat).SetFloat64(n.Float())) == 0 {
			return err
		}
		return n.inexact(exact.Num().String())
	case exact.Num().IsUint64():
		return n.setInteger(false, exact.Num().Uint64())
	case exact.Num().IsInt64():
		return n.setInteger(true, -uint64(exact.Num().Int64()))
	}
	return fmt.Errorf("%.40s is out of range for a %v", text, n.Kind)
}
