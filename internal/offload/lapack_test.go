package offload_test

import (
	"testing"

	"gonum.org/v1/gonum/lapack/testlapack"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestLAPACKPassesTestlapack(t *testing.T) {
	impl := forcedLAPACK(ocltest.Default(t))
	for name, suite := range map[string]func(*testing.T){
		"Dgetrf": func(t *testing.T) { testlapack.DgetrfTest(t, impl) },
		"Dgetrs": func(t *testing.T) { testlapack.DgetrsTest(t, impl) },
		"Dgetri": func(t *testing.T) { testlapack.DgetriTest(t, impl) },
		"Dgecon": func(t *testing.T) { testlapack.DgeconTest(t, impl) },
		"Dpotrf": func(t *testing.T) { testlapack.DpotrfTest(t, impl) },
		"Dpotrs": func(t *testing.T) { testlapack.DpotrsTest(t, impl) },
		"Dpotri": func(t *testing.T) { testlapack.DpotriTest(t, impl) },
		"Dpocon": func(t *testing.T) { testlapack.DpoconTest(t, impl) },
		"Dtrtrs": func(t *testing.T) { testlapack.DtrtrsTest(t, impl) },
		"Dtrtri": func(t *testing.T) { testlapack.DtrtriTest(t, impl) },
		"Dtrcon": func(t *testing.T) { testlapack.DtrconTest(t, impl) },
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
