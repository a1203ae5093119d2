package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// descend is the script in plain Go, in float64.
func descend(w *[features][classes]float64, points []float32, labels []int32) (loss float64, right int) {
	before := *w
	for n, label := range labels {
		x, scores := points[n*features:][:features], make([]float64, classes)
		for f := range x {
			floats.AddScaled(scores, float64(x[f]), before[f][:])
		}
		total := floats.LogSumExp(scores)
		if loss += (total - scores[label]) / samples; floats.MaxIdx(scores) == int(label) {
			right++
		}
		for f := range x {
			share := rate * float64(x[f]) / samples
			w[f][label] += share
			for c, score := range scores {
				w[f][c] -= share * math.Exp(score-total)
			}
		}
	}
	return loss, right
}

func TestRun(t *testing.T) {
	*steps = ocltest.Scale(*steps, 3)
	var out strings.Builder
	ocltest.Check(t, run(&out))

	var w [features][classes]float64
	points, labels := clouds()
	for range *steps - 1 {
		descend(&w, points, labels)
	}
	loss, right := descend(&w, points, labels)
	ocltest.WantText(t, out.String(), fmt.Sprintf("the loss is %.3f, and %d of 600 points are labelled rightly\n", loss, right))
}
