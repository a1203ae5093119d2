package probe

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
)

// A questionnaire puts constant expressions to the compiler without running anything. Each becomes the length of an
// array in a kernel's signature, and the driver reports that parameter's type as, say, "char[48]*".
type questionnaire struct {
	typedefs    strings.Builder
	types       int
	expressions []string
	answers     []*int
}

// name returns a name for the type of a C expression, or for a type that is spelled out.
func (q *questionnaire) name(of string) string {
	q.types++
	name := "__oclrun_t" + strconv.Itoa(q.types)
	fmt.Fprintf(&q.typedefs, "typedef __typeof__(%s) %s;\n", of, name)
	return name
}

// ask has the value of an expression, which must not be negative, stored in answer.
func (q *questionnaire) ask(answer *int, format string, args ...any) {
	q.expressions = append(q.expressions, fmt.Sprintf(format, args...))
	q.answers = append(q.answers, answer)
}

const (
	kernelPrefix = "oclrun_probe_"
	perKernel    = 64 // a device need not take more than 128 pointers
)

func (q *questionnaire) source() string {
	var b strings.Builder
	b.WriteString(q.typedefs.String())
	for first := 0; first < len(q.expressions); first += perKernel {
		var params []string
		for i, e := range q.expressions[first:min(first+perKernel, len(q.expressions))] {
			params = append(params, fmt.Sprintf("__global char (*__oclrun_p%d)[1 + %s]", i, e)) // no array is empty
		}
		fmt.Fprintf(&b, "__kernel void %s%d(\n%s) {}\n", kernelPrefix, first, strings.Join(params, ",\n"))
	}
	return b.String()
}

var arrayLength = regexp.MustCompile(`\[(\d+)\]`)

// read stores the answers, and reports whether every question has one.
func (q *questionnaire) read(kernels []cl.KernelInfo) bool {
	answered := 0
	for _, k := range kernels {
		number, ours := strings.CutPrefix(k.Name, kernelPrefix)
		first, err := strconv.Atoi(number)
		if !ours || err != nil || first+len(k.Args) > len(q.answers) {
			continue
		}
		for i, arg := range k.Args {
			if found := arrayLength.FindStringSubmatch(arg.TypeName); found != nil {
				length, _ := strconv.Atoi(found[1])
				*q.answers[first+i] = length - 1
				answered++
			}
		}
	}
	return answered == len(q.answers)
}
