package fft

import (
	"fmt"
	"math"
	"strings"
)

// butterfly returns a function, in OpenCL C, that transforms so many elements in place with no loop.
func butterfly(radix int) string {
	var b codelet
	in := make([]string, radix)
	for k := range in {
		in[k] = b.let(fmt.Sprintf("w[%d].#", k))
	}
	for k, out := range b.transform(in) {
		fmt.Fprintf(&b, "\tw[%d] = (Complex){%sx, %[2]sy};\n", k, out)
	}
	return fmt.Sprintf("INLINE void dft%d(Complex *w) {\n%s}\n", radix, &b)
}

// A codelet is straight-line code that is being written. A complex value is a name, to which x and y are added for its parts.
type codelet struct {
	strings.Builder
	values int
}

// let returns a new value. Its parts come from one expression, with x and then y in the place of each #.
func (c *codelet) let(both string) string {
	return c.letParts(strings.ReplaceAll(both, "#", "x"), strings.ReplaceAll(both, "#", "y"))
}

func (c *codelet) letParts(x, y string) string {
	c.values++
	name := fmt.Sprint("v", c.values)
	fmt.Fprintf(c, "\tReal %sx = %s, %[1]sy = %[3]s;\n", name, x, y)
	return name
}

// transform returns the transform of in, by Cooley and Tukey's algorithm down to prime lengths.
func (c *codelet) transform(in []string) []string {
	n := len(in)
	rows := leastFactor(n)
	switch {
	case n == 1:
		return in
	case n == 2:
		return []string{c.let(in[0] + "# + " + in[1] + "#"), c.let(in[0] + "# - " + in[1] + "#")}
	case n == rows:
		return c.oddPrime(in)
	case n > 4 && n%4 == 0:
		rows = 4
	}
	cols, out := n/rows, make([]string, n)
	turned := make([][]string, rows)
	for j := range cols {
		column := make([]string, rows)
		for i := range column {
			column[i] = in[i*cols+j]
		}
		for k, v := range c.transform(column) {
			turned[k] = append(turned[k], c.turn(v, j*k, n))
		}
	}
	for i, row := range turned {
		for k, v := range c.transform(row) {
			out[i+k*rows] = v
		}
	}
	return out
}

// oddPrime works on the sums and differences of opposite elements, which halves the multiplications.
func (c *codelet) oddPrime(in []string) []string {
	n := len(in)
	var sums, differences []string
	total, out := in[0]+"#", make([]string, n)
	for j := 1; j <= n/2; j++ {
		sums, differences = append(sums, c.let(in[j]+"# + "+in[n-j]+"#")), append(differences, c.let(in[j]+"# - "+in[n-j]+"#"))
		total += " + " + sums[j-1] + "#"
	}
	out[0] = c.let(total)
	for k := 1; k <= n/2; k++ {
		even, odd := []string{in[0] + "#"}, []string{}
		for j := range sums {
			cos, sin := rootText((j+1)*k, n)
			even, odd = append(even, cos+" * "+sums[j]+"#"), append(odd, sin+" * "+differences[j]+"#")
		}
		a, b := c.let(strings.Join(even, " + ")), c.let(strings.Join(odd, " + "))
		out[k], out[n-k] = c.letParts(a+"x - "+b+"y", a+"y + "+b+"x"), c.letParts(a+"x + "+b+"y", a+"y - "+b+"x")
	}
	return out
}

// turn returns v times exp(-2πik/n).
func (c *codelet) turn(v string, k, n int) string {
	switch {
	case k == 0:
		return v
	case 4*k == n:
		return c.letParts(v+"y", "-"+v+"x")
	}
	cos, sin := rootText(k, n)
	return c.letParts(fmt.Sprintf("%s * %sx - %s * %[2]sy", cos, v, sin), fmt.Sprintf("%s * %sy + %s * %[2]sx", cos, v, sin))
}

// rootText returns the parts of exp(-2πik/n). The angle is taken from the nearest quarter turn, where it rounds least.
func rootText(k, n int) (x, y string) {
	quarters := (8*k + n) / (2 * n)
	sin, cos := math.Sincos(-math.Pi / 2 * float64(4*k-quarters*n) / float64(n))
	for range quarters % 4 {
		cos, sin = sin, -cos
	}
	return fmt.Sprintf("(T)%.17e", cos), fmt.Sprintf("(T)%.17e", sin)
}
