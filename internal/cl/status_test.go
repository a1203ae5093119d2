package cl

import (
	"errors"
	"strings"
	"testing"
)

func TestEveryStatusHasANameAndAMeaning(t *testing.T) {
	for s := Success; s >= -72; s-- {
		if unassigned := -29 <= s && s <= -20; strings.HasPrefix(s.Name(), "CL_") == unassigned || strings.HasSuffix(s.Error(), ": ") {
			t.Errorf("%d is %q", int32(s), s.Error())
		}
	}
	err := &Error{Call: createBuffer.name, Status: -61}
	const want = "clCreateBuffer: CL_INVALID_BUFFER_SIZE (-61): the buffer is empty or larger than the device allows"
	if err.Error() != want || !errors.Is(err, Status(-61)) {
		t.Errorf("got %v", err)
	}
}
