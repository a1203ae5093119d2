// Montecarlo prices a European call option by simulation, and compares the price with Black and Scholes's formula.
// The random numbers are made on the device, and only two numbers come back.
package main

import (
	"context"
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

// simulate finds the mean of the discounted payoffs, and the half-width of its 95% confidence interval.
const simulate = `
	final[p in 0:paths] := spot * exp(r - v*v/2 + v*normal(seed, p))
	payoff := exp(-r) * max(final - strike, 0)
	price  = mean(payoff)
	margin = 1.96 * sqrt(var(payoff) / paths)`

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
	var price, margin float32
	err = num.Do(context.Background(), rt, simulate, num.Vars{
		"spot": spot, "strike": strike, "r": rate, "v": volatility, "paths": paths, "seed": seed, "price": &price, "margin": &margin,
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "simulation: %.2f ± %.2f\nformula:    %.2f\n", price, margin, blackScholes())
	return err
}

func blackScholes() float64 {
	d := (math.Log(spot/strike) + rate + volatility*volatility/2) / volatility
	return spot*distuv.UnitNormal.CDF(d) - strike*math.Exp(-rate)*distuv.UnitNormal.CDF(d-volatility)
}
