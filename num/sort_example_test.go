package num_test

import (
	"fmt"
	"log"
	"math"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func ExampleSort() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{3.5, float32(math.Inf(-1)), float32(math.NaN()), 2}
	fmt.Println(num.Sort(rt, x), x)
	// Output: <nil> [NaN -Inf 2 3.5]
}

func ExampleArgSort() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	order := make([]int, 4)
	fmt.Println(num.ArgSort(rt, order, []float32{30, 10, 20, 10}), order)
	// Output: <nil> [1 3 2 0]
}

func ExampleCumSum() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{1, -2, 4, 0.5}
	fmt.Println(num.CumSum(rt, x, x), x)
	// Output: <nil> [1 -1 3 3.5]
}

func ExampleFilter() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{0.25, -1, 3, -0.5, 7}
	n, err := num.Filter(rt, x, x, num.Expr("x > 0", num.Vars{"x": x}))
	fmt.Println(err, x[:n])
	// Output: <nil> [0.25 3 7]
}

func ExampleHistogram() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	counts := make([]int, 4)
	fmt.Println(num.Histogram(rt, counts, []float32{0, 0.1, 0.25, 0.9, 1, 2}, 0, 1), counts)
	// Output: <nil> [2 1 0 2]
}

func ExampleHistogramEdges() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	ages, counts := []float32{3, 17, 18, 40, 64, 65, 100}, make([]int, 3)
	fmt.Println(num.HistogramEdges(rt, counts, ages, []float64{0, 18, 65, math.Inf(1)}), counts)
	// Output: <nil> [2 3 2]
}

func ExampleTopK() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	scores := num.Matrix([]float32{0.1, 0.7, 0.2, 0.5, 0, 0.4}, 2, 3)
	best, labels := make([]float32, 4), make([]int, 4)
	fmt.Println(num.TopK(rt, best, labels, scores, 2), best, labels)
	// Output: <nil> [0.7 0.2 0.5 0.4] [1 2 0 2]
}

func ExampleQuantile() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	median := make([]float32, 1)
	fmt.Println(num.Quantile(rt, median, []float32{10, 7, 4, 3, 2, 1}, []float64{0.5}), median)
	// Output: <nil> [3.5]
}
