package num

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestGoBoolIsACondition(t *testing.T) {
	rt, got := ocltest.Default(t), []int32{0}
	ocltest.Check(t, Eval(rt, got, "~on", Vars{"on": int32(1)}))
	ocltest.WantEqual(t, got, []int32{-2})
	ocltest.WantError(t, Eval(rt, got, "~on", Vars{"on": true}), "write !")
}
