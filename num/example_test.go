package num_test

import (
	"context"
	"fmt"
	"log"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func ExampleDo() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	const script = `
		total[r]   := sum[c](x[r,c])
		share[r,c]  = x[r,c] / total[r]
		largest[r]  = argmax[c](x[r,c])`
	x := num.Shape([]float32{1, 2, 5, 8, 4, 4}, 2, 3)
	var share []float32
	var largest []int
	err = num.Do(context.Background(), rt, script, num.Vars{"x": x, "share": &share, "largest": &largest})
	fmt.Printf("%.3f %v %v\n", share, largest, err)
	// Output: [0.125 0.250 0.625 0.500 0.250 0.250] [2 0] <nil>
}

func ExampleEval() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float32{-1, 0, 3}, make([]float32, 3)
	err = num.Eval(rt, y, "exp(-0.5*(x-mu)*(x-mu)/(s*s)) / (s*sqrt(2*M_PI))", num.Vars{"x": x, "mu": 0, "s": 1.5})
	fmt.Printf("%.4f %v\n", y, err)
	fmt.Println(num.Eval(rt, y, "x - m", num.Vars{"x": x, "mu": 0}))
	// Output:
	// [0.2130 0.2660 0.0360] <nil>
	// num.Eval: in "x - m", at character 5: unknown name "m"; add it to Vars (the known names are mu, x, i)
}

func ExampleExpr() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Sum[int](rt, num.Expr("x > limit", num.Vars{"x": []float32{3, 1, 4, 1, 5}, "limit": 2})))
	// Output: 3 <nil>
}

func ExampleSum() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Sum[float32](rt, []float32{1.5, 2, 4}))
	// Output: 7.5 <nil>
}

func ExampleMin() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Min[uint32](rt, []int{3, 1 << 40, 5}))
	fmt.Println(num.Min[uint32](rt, []int{3, -1, 5}))
	// Output:
	// 3 <nil>
	// 0 num.Min: the result does not fit in uint32; ask for a type that holds it
}

func ExampleMax() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Max[float32](rt, []float32{3, 7, 5}))
	fmt.Println(num.Max[float32](rt, []float32{}))
	// Output:
	// 7 <nil>
	// 0 num.Max: too few elements: the max needs at least 1, and there are 0
}

func ExampleArgMin() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.ArgMin(rt, []uint32{7, 3, 5, 3}))
	// Output: 1 <nil>
}

func ExampleArgMax() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.ArgMax(rt, []float32{3, 7, 5, 7}))
	// Output: 1 <nil>
}

func ExampleMean() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Mean(rt, []float32{1, 2, 6}))
	// Output: 3 <nil>
}

func ExampleVariance() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Variance(rt, []float32{1e7 + 1, 1e7 + 3, 1e7 + 5}))
	// Output: 4 <nil>
}

func ExampleNorm() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	norm, err := num.Norm(rt, []float32{3e30, 4e30}) // whose squares no float32 holds
	fmt.Printf("%.3g %v\n", norm, err)
	// Output: 5e+30 <nil>
}

func ExampleDot() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Dot[int](rt, []int32{1, 2, 3}, []int32{4, 5, 6}))
	// Output: 32 <nil>
}

func ExampleReduce() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(num.Reduce[uint32](rt, []uint32{2, 3, 7}, num.Operator("b * a", 1)))
	// Output: 42 <nil>
}

func ExampleReduceRows() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	m := num.Matrix([]float32{
		1, 2, 3,
		5, 6, 7,
	}, 2, 3)
	means := make([]float32, 2)
	fmt.Println(num.ReduceRows(rt, means, m, num.OpMean), means)
	// Output: <nil> [2 6]
}

func ExampleReduceCols() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	points := []float32{ // a slice has as many columns as dst has elements
		1, 10,
		2, 30,
		6, 20,
	}
	centre := make([]float32, 2)
	fmt.Println(num.ReduceCols(rt, centre, points, num.OpMean), centre)
	// Output: <nil> [3 20]
}

func ExampleUniform() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x := make([]float32, 4)
	fmt.Printf("%v %.3f\n", num.Uniform(rt, x, 0), x)
	// Output: <nil> [0.399 0.881 0.736 0.605]
}

func ExampleNormal() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	x := make([]float32, 3)
	fmt.Printf("%v %.3f\n", num.Normal(rt, x, 42), x)
	// Output: <nil> [2.128 2.161 -0.408]
}
