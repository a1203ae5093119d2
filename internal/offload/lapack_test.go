package offload_test

import (
	"testing"

	"gonum.org/v1/gonum/lapack/testlapack"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestLAPACKPassesTestlapack(t *testing.T) {
	impl := forcedLAPACK(ocltest.Default(t))
	for name, suite := range map[string]func(*testing.T){
		"Dgeqrf": func(t *testing.T) { testlapack.DgeqrfTest(t, impl) },
		"Dgelqf": func(t *testing.T) { testlapack.DgelqfTest(t, impl) },
		"Dormqr": func(t *testing.T) { testlapack.DormqrTest(t, impl) },
		"Dormlq": func(t *testing.T) { testlapack.DormlqTest(t, impl) },
		"Dorgqr": func(t *testing.T) { testlapack.DorgqrTest(t, impl) },
		"Dorglq": func(t *testing.T) { testlapack.DorglqTest(t, impl) },
		"Dgels":  func(t *testing.T) { testlapack.DgelsTest(t, impl) },
	} {
		t.Run(name, func(t *testing.T) { wantDevice(t, func() { suite(t) }) })
	}
}
