package main

import (
	"errors"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestRemediesAreInTheCommandsTerms(t *testing.T) {
	const source = `kernel void k(local float *tile) {}`
	for flag, r := range map[string]ocl.Range{
		"with --group": ocl.Dim(8), "--group, 2×2,": ocl.Dim(8).Group(2, 2), "--offset, (1, 1),": ocl.Dim(8).Offset(1, 1),
		"add --pad": ocl.Dim(8).Group(3), "--group may": ocl.Dim(1 << 20).Group(1 << 20),
	} {
		err := oclrun.Run(source, r, ocl.LocalPerItem(1, ocl.Auto))
		ocltest.WantError(t, err)
		ocltest.WantError(t, errors.New(explain(err)), flag)
	}
}
