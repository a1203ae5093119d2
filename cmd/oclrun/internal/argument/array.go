package argument

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// array reads any of the forms that give elements.
func (r reader) array(text string, elem *spec.Type) (array.Array, error) {
	switch form, sizes, _ := strings.Cut(text, ":"); {
	case form == "zeros" || form == "random":
		a, err := r.zeros(sizes, elem)
		if err == nil && form == "random" {
			err = r.randomize(a)
		}
		return a, err
	case text[0] == '@':
		return r.file(text[1:], elem)
	case text[0] == '[' || text[0] == '{':
		s, err := fromJSON(text, elem)
		if err != nil {
			return array.Array{}, err
		}
		return s.As(elem)
	case fileName.MatchString(text):
		return array.Array{}, fmt.Errorf("to read a file, write %s=@%s", r.param.Name, text)
	}
	s := list(strings.Split(text, ","))
	return s.As(r.textType(s, elem))
}

var fileName = regexp.MustCompile(`(?i)\.(csv|tsv|txt|npy|png|bin)(:|$)`)

func list(numbers []string) array.Source {
	bools := len(numbers) > 0 && !slices.ContainsFunc(numbers, func(text string) bool { return !array.IsBool(strings.TrimSpace(text)) })
	return array.Source{Shape: []int{len(numbers)}, Bools: bools, Get: func(dst array.Number, i int) error {
		err := dst.Parse(strings.TrimSpace(numbers[i]))
		if err != nil && len(numbers) > 1 {
			return fmt.Errorf("number %d of %d: %w", i+1, len(numbers), err)
		}
		return err
	}}
}

// zeros takes sizes in the order of a range: the width first.
func (r reader) zeros(sizes string, elem *spec.Type) (array.Array, error) {
	if sizes == "" {
		return array.Array{}, errors.New("give the number of elements, as in zeros:1024 or random:size")
	}
	shape, err := r.names.Sizes(sizes)
	if err != nil {
		return array.Array{}, err
	}
	if err := r.checkBytes(array.Count(shape), array.Size(elem)); err != nil {
		return array.Array{}, err
	}
	slices.Reverse(shape)
	return array.New(elem, shape...), nil
}

// checkBytes refuses an array that the device could not take, before any memory is spent on it.
func (r reader) checkBytes(count, size int) error {
	if grid.Mul(count, size) > int(r.maxBytes) {
		return fmt.Errorf("that is more than the %d bytes that the device allows in one buffer", r.maxBytes)
	}
	return nil
}

// precision has the bits of each float's mantissa. A random number with no more is not rounded up to 1.
var precision = [...]int{spec.Float16: 11, spec.Float32: 24, spec.Float64: 53}

// randomize sets floats from 0 to below 1, and integers from 0 to 99, so that sums of them seldom overflow.
// Each parameter has its own stream.
func (r reader) randomize(a array.Array) error {
	name := fnv.New64a()
	name.Write([]byte(r.param.Name))
	random, fields := rand.New(rand.NewPCG(r.Seed, name.Sum64())), array.Fields(a.Elem)
	for i := range a.Len() {
		for _, f := range fields {
			var x float64
			switch {
			case f.Kind.IsFloat():
				x = math.Ldexp(float64(random.Uint64()>>(64-precision[f.Kind])), -precision[f.Kind])
			case f.Kind == spec.Bool:
				x = float64(random.IntN(2))
			default:
				x = float64(random.IntN(100))
			}
			if err := a.Number(i, f).SetFloat(x); err != nil {
				return err
			}
		}
	}
	return nil
}
