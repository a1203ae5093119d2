// Leastsquares fits a linear model with gonum, and moves its large products to the device with one line.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const (
	observations = 600
	predictors   = 48
	noise        = 0.01
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	blas64.Use(num.BLAS(rt)) // all that follows is plain gonum

	x, y := observe()
	beta, err := fit(x, y)
	if err != nil {
		return err
	}
	var residuals mat.VecDense
	residuals.MulVec(x, beta)
	residuals.SubVec(y, &residuals)
	fmt.Fprintf(w, "%d observations of %d predictors\n", observations, predictors)
	fmt.Fprintf(w, "first coefficients: %.2f\n", beta.RawVector().Data[:4])
	fmt.Fprintf(w, "standard deviation of the residuals: %.2f\n", stat.StdDev(residuals.RawVector().Data, nil))
	return nil
}

// observe makes up data in which predictor j has the coefficient (j+1)/2.
func observe() (*mat.Dense, *mat.VecDense) {
	random := rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(observations, predictors, nil), mat.NewVecDense(observations, nil)
	for i := range observations {
		response := noise * random.NormFloat64()
		for j := range predictors {
			x.Set(i, j, random.NormFloat64())
			response += x.At(i, j) * float64(j+1) / 2
		}
		y.SetVec(i, response)
	}
	return x, y
}

// fit solves the normal equations XᵀX·β = Xᵀy. Nearly all of the work is XᵀX, which goes to the device.
func fit(x *mat.Dense, y *mat.VecDense) (*mat.VecDense, error) {
	var gram mat.SymDense
	gram.SymOuterK(1, x.T())
	var factors mat.Cholesky
	if !factors.Factorize(&gram) {
		return nil, errors.New("the predictors are collinear")
	}
	var moments, beta mat.VecDense
	moments.MulVec(x.T(), y)
	return &beta, factors.SolveVecTo(&beta, &moments)
}
