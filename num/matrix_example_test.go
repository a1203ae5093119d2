package num_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func ExampleMatMul() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	a := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	var c mat.Dense
	if !rt.Device().Double { // gonum's matrices hold float64, and MatMul does not round them
		c.Mul(a, a.T())
	} else if err := num.MatMul(rt, &c, a, a.T()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(&c))
	// Output:
	// ⎡14  32⎤
	// ⎣32  77⎦
}

func ExampleMatMulShaped() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	power, err := oclrun.Upload(rt, []float32{1, 1, 1, 0})
	if err != nil {
		log.Fatal(err)
	}
	for range 4 { // the 16th power holds Fibonacci numbers, and never leaves the device
		if err := num.MatMulShaped(rt, power, num.Matrix(power, 2, 2), num.Matrix(power, 2, 2)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(power.Read())
	// Output: [1597 987 987 610] <nil>
}

func ExampleMatVec() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	a, y := num.Matrix([]float32{1, 2, 3, 4, 5, 6}, 2, 3), make([]float32, 3)
	err = num.MatVec(rt, y, a.T(), []float32{10, 1})
	fmt.Println(y, err)
	// Output: [14 25 36] <nil>
}

func ExampleTranspose() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	a := []int{1, 2, 3, 4, 5, 6}
	err = num.Transpose(rt, a, num.Matrix(a, 2, 3))
	fmt.Println(a, err)
	// Output: [1 4 2 5 3 6] <nil>
}

func ExampleBLAS() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	defer blas64.Use(blas64.Implementation())
	blas64.Use(num.BLAS(rt))

	// The rest of the program is plain gonum. A product as small as this one stays on the host.
	var cube mat.Dense
	cube.Pow(mat.NewDense(2, 2, []float64{1, 2, 3, 4}), 3)
	fmt.Println(mat.Formatted(&cube))
	// Output:
	// ⎡ 37   54⎤
	// ⎣ 81  118⎦
}
