// Montecarlo prices a European call option by simulation, and compares the price with Black and Scholes's formula.
// The random numbers are made on the device and stay there; the payoffs are never stored at all.
package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const (
	spot, strike     = 100.0, 105.0
	rate, volatility = 0.05, 0.2 // for the one year that the option runs

	paths = 50_000
	seed  = 1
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
	z, err := oclrun.NewBuffer[float32](rt, paths)
	if err != nil {
		return err
	}
	defer z.Close()
	if err := num.Normal(rt, z, seed); err != nil {
		return err
	}
	payoff := num.Expr("exp(-r) * max(spot*exp(r - v*v/2 + v*z) - strike, 0)",
		num.Vars{"z": z, "spot": spot, "strike": strike, "r": rate, "v": volatility})
	price, err := num.Mean(rt, payoff)
	if err != nil {
		return err
	}
	variance, err := num.Variance(rt, payoff)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "simulation: %.2f ± %.2f\nformula:    %.2f\n", price, 1.96*math.Sqrt(variance/paths), blackScholes())
	return err
}

func blackScholes() float64 {
	d := (math.Log(spot/strike) + rate + volatility*volatility/2) / volatility
	return spot*distuv.UnitNormal.CDF(d) - strike*math.Exp(-rate)*distuv.UnitNormal.CDF(d-volatility)
}
