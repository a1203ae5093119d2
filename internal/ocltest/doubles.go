package ocltest

var doubles bool

// Doubles reports whether the device has double precision. No test may assume so: without it, a test checks the result in
// float32, or the refusal.
func Doubles() bool { return doubles }

// Widest returns double if the device has double precision, and otherwise single.
func Widest[T any](double, single T) T {
	if doubles {
		return double
	}
	return single
}

// Refused checks the error of a call that needs double precision: there must be none on a device that has it, and on
// another it must say what is missing. It reports whether the call was refused.
func Refused(t TB, err error) bool {
	t.Helper()
	if doubles {
		Check(t, err)
	} else {
		WantError(t, err, "no double precision")
	}
	return !doubles
}
