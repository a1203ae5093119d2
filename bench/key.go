package bench

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/ocl"
)

func (s *Search) identity(config Config) (identity, error) {
	text, flags, err := s.expand(config)
	device, driver := identify(s.Runtime.Device())
	return identity{text, flags, s.Kernel, s.precision(), device, driver, s.Tag}, err
}

// An identity is what a key covers beside the Case.
type identity struct {
	text                string
	flags               []string
	kernel              string
	precision           oclrun.Precision
	device, driver, tag string
}

// sourceDigest digests what is built. The precision counts only for a source that can tell it.
func (id identity) sourceDigest() string {
	if !strings.Contains(id.text, "numeric") {
		id.precision = oclrun.Best
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", id.text, id.flags, id.precision))
	return fmt.Sprintf("%x", sum[:16])
}

// keyOf digests all that a trial's outcome depends on, but for the contents of its arrays and the code of its Verify.
// Stored trials are found by it: any change to what it digests makes every user's searches start afresh.
func keyOf(id identity, c *Case) string {
	args := make([]string, len(c.Args))
	for i, a := range c.Args {
		args[i] = describe(a)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %q %q %t %t",
		id.text, id.flags, id.kernel, id.precision, id.device, id.driver, id.tag, c.Size, args, c.Verify != nil, c.Sampling.Flush))
	return fmt.Sprintf("%x", sum[:16])
}

// expand returns a configuration's source with its includes, which may depend on its macros, and its compiler flags.
func (s *Search) expand(config Config) (text string, flags []string, err error) {
	source := build.Text(s.Source)
	if s.File != "" {
		if source, err = build.File(s.FS, s.File); err != nil {
			return "", nil, err
		}
	}
	opts := s.options(config)
	return build.Expand(source, build.Options{Defines: opts.Defines, IncludeDirs: opts.IncludeDirs, Flags: opts.Flags})
}

// macroText returns a macro's value as the compiler gets it, such as "1.5f" for a float32.
func macroText(value any) string {
	listing, _, _ := build.Expand(build.Text(""), build.Options{Defines: map[string]any{"M": value}})
	_, rest, _ := strings.Cut(listing, "#define M ")
	text, _, _ := strings.Cut(rest, "\n")
	return text
}

// precision returns what numeric is in the search's builds.
func (s *Search) precision() oclrun.Precision {
	switch p := cmp.Or(s.Build.Precision, s.Runtime.Precision()); {
	case p != oclrun.Best:
		return p
	case s.Runtime.Device().Double:
		return oclrun.Double
	}
	return oclrun.Single
}

// describe gives the type and the size of an array, and the value of anything else. It never gives an address.
func describe(value any) (text string) {
	defer func() {
		if recover() != nil { // in a method of a nil Matrix or Image, which the call goes on to refuse
			text = fmt.Sprintf("%T", value)
		}
	}()
	switch v := value.(type) {
	case ocl.Arg:
		marker := arg.Marker(v)
		return [...]string{arg.In: "in ", arg.Out: "out "}[marker.Direction()] + describe(marker.Value())
	case ocl.LocalSpec:
		return v.String()
	case oclrun.AnyBuffer:
		return fmt.Sprintf("%T(%d of %v)", v, v.Len(), v.Storage())
	case mat.Matrix, mat.CMatrix:
		rows, cols := v.(interface{ Dims() (int, int) }).Dims()
		return fmt.Sprintf("%T(%dx%d)", v, rows, cols)
	case image.Image:
		return fmt.Sprintf("%T%v", v, v.Bounds().Size())
	}
	return fmt.Sprintf("%T(%s)", value, outline(reflect.ValueOf(value), true))
}

// outline spells a value, with lengths for its slices. Behind a pointer is data that kernels change, so only a
// struct's outline is given there, for the sake of ocl.Image.
func outline(v reflect.Value, follow bool) string {
	switch v.Kind() {
	case reflect.Slice:
		return fmt.Sprint(v.Len())
	case reflect.Pointer:
		if elem := v.Elem(); follow && elem.Kind() == reflect.Struct && elem.FieldByName("Pix").IsValid() {
			return outline(elem, false)
		}
		return ""
	case reflect.Struct:
		fields := make([]string, v.NumField())
		for i := range fields {
			fields[i] = outline(v.Field(i), false)
		}
		return "{" + strings.Join(fields, " ") + "}"
	case reflect.Invalid:
		return ""
	}
	return fmt.Sprint(v)
}
