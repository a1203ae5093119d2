// Softmax fits a softmax regression by gradient descent, to tell apart three clouds of points that overlap.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const (
	samples, features, classes = 600, 4, 3
	rate                       = 0.5
)

var steps = flag.Int("steps", 100, "how many steps of gradient descent to take")

// step measures how well the weights w fit, and then improves them.
const step = `
	score[n,c] := sum[f](x[n,f] * w[f,c])
	top[n]     := max[c](score[n,c])
	e[n,c]     := exp(score[n,c] - top[n])
	p[n,c]     := e[n,c] / sum[k](e[n,k])

	loss    = mean[n](-log(p[n,label[n]]))
	right   = sum[n](argmax[c](score[n,c]) == label[n])
	w[f,c] += rate * mean[n](x[n,f] * ((label[n] == c) - p[n,c]))`

func main() {
	flag.Parse()
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	points, labels := clouds()
	x, errX := oclrun.Upload(rt, points)
	label, errLabel := oclrun.Upload(rt, labels)
	defer x.Close()
	defer label.Close()
	if err := errors.Join(errX, errLabel); err != nil {
		return err
	}
	weights, loss, right := make([]float32, features*classes), float32(0), 0
	vars := num.Vars{
		"x": num.Shape(x, samples, features), "label": label, "w": num.Shape(weights, features, classes), "rate": rate,
		"loss": &loss, "right": &right,
	}
	for range *steps {
		if err := num.Do(context.Background(), rt, step, vars); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(w, "the loss is %.3f, and %d of %d points are labelled rightly\n", loss, right, samples)
	return err
}

// clouds returns random points. Those of class c are moved by 2 along axis c. The last feature is always 1, so that its weights
// are the intercepts.
func clouds() (points []float32, labels []int32) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range int32(samples) {
		point := [features]float32{features - 1: 1}
		for f := range features - 1 {
			point[f] = float32(random.NormFloat64())
		}
		point[n%classes] += 2
		points, labels = append(points, point[:]...), append(labels, n%classes)
	}
	return points, labels
}
