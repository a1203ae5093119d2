// Components finds the few signals behind the readings of many sensors, by principal component analysis.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const (
	samples = 300
	sensors = 50
	noise   = 0.1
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
	variances, directions, err := analyze(rt, observe())
	if err != nil {
		return err
	}
	var total, explained float32
	for _, v := range variances {
		total += v
	}
	fmt.Fprintf(w, "%d samples of %d sensors\n", samples, sensors)
	kept := 0
	for ; explained < 0.99*total; kept++ {
		explained += variances[kept]
		fmt.Fprintf(w, "component %d has %.1f%% of the variance; changes of sign: %d\n",
			kept+1, 100*variances[kept]/total, signChanges(directions[kept*sensors:][:sensors]))
	}
	fmt.Fprintf(w, "the rest is noise of %.2f\n", math.Sqrt(float64(total-explained)/float64(sensors-kept)))
	return nil
}

// observe makes up the readings along a bar that vibrates in three modes, with a row for each sample.
func observe() []float32 {
	random, readings := rand.New(rand.NewPCG(1, 2)), make([]float32, 0, samples*sensors)
	for range samples {
		a, b, c := 4*random.NormFloat64(), 2*random.NormFloat64(), random.NormFloat64()
		for s := range sensors {
			x := math.Pi * (float64(s) + 0.5) / sensors
			readings = append(readings, float32(20+a*math.Cos(x)+b*math.Cos(2*x)+c*math.Cos(3*x)+noise*random.NormFloat64()))
		}
	}
	return readings
}

// analyze returns the variance along each component, greatest first, and a row with the direction of each. The centred readings
// stay on the device.
func analyze(rt *oclrun.Runtime, readings []float32) (variances, directions []float32, err error) {
	buffer, err := oclrun.Upload(rt, readings)
	if err != nil {
		return nil, nil, err
	}
	defer buffer.Close()
	x := num.Matrix(buffer, samples, sensors)
	if err := num.Do(context.Background(), rt, "x[r,c] = x[r,c] - mean[k](x[k,c])", num.Vars{"x": x}); err != nil {
		return nil, nil, err
	}
	variances, directions = make([]float32, sensors), make([]float32, sensors*sensors)
	if err := num.SVD(rt, nil, variances, directions, x); err != nil {
		return nil, nil, err
	}
	for i, singular := range variances {
		variances[i] = singular * singular / (samples - 1)
	}
	return variances, directions, nil
}

func signChanges(x []float32) (count int) {
	for i := range x[1:] {
		if x[i]*x[i+1] < 0 {
			count++
		}
	}
	return count
}
