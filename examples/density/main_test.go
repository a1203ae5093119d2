package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, "device: "+ocltest.Default(t).Device().String()+`
x:      [-1 0 0.5 3]
single: [0.21297 0.26596 0.25159 0.03599]
`+ocltest.Widest("double: [0.212965337015 0.265961520268 0.251588818462 0.035993977675]", "single: [0.21297 0.26596 0.25159 0.03599]")+`
gonum:  [0.212965337015 0.265961520268 0.251588818462 0.035993977675]
`)
}
