package build

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/csrc"
)

// Options are the settings of one build.
type Options struct {
	Defines     map[string]any
	IncludeDirs []string
	Flags       []string
	Double      bool // numeric is double
}

// settings are Options as the compiler gets them. Defines become lines of source and folders are searched here, so
// that no value or name is ever read as a compiler option.
type settings struct {
	defines     string
	includeDirs []string
	flags       []string
}

func (o Options) settings() (settings, error) {
	s := settings{includeDirs: slices.Clone(o.IncludeDirs)}
	defines := map[string]any{}
	for flags := o.Flags; len(flags) > 0; flags = flags[1:] {
		flag := strings.TrimSpace(flags[0])
		if severalOptions.MatchString(flag) {
			return s, fmt.Errorf("the flag %q is more than one option; give each as an element of Flags", flag)
		}
		if (flag == "-D" || flag == "-I") && len(flags) > 1 {
			flags = flags[1:]
			flag += flags[0]
		}
		if define, ok := strings.CutPrefix(flag, "-D"); ok {
			name, value, valued := strings.Cut(strings.TrimSpace(define), "=")
			if defines[name] = value; !valued {
				defines[name] = nil
			}
		} else if dir, ok := strings.CutPrefix(flag, "-I"); ok {
			s.includeDirs = append(s.includeDirs, strings.TrimSpace(dir))
		} else if flag != "" {
			s.flags = append(s.flags, flag)
		}
	}
	maps.Copy(defines, o.Defines)
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		line, err := defineLine(name, defines[name])
		if err != nil {
			return s, fmt.Errorf("the define %q: %w", name, err)
		}
		s.defines += line
	}
	return s, nil
}

// severalOptions matches a flag in which a define or a folder cannot be told from the options around it.
var severalOptions = regexp.MustCompile(`\s-[DI]|^-[DI].*\s-cl-|[\x00\r\n]`)

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

func defineLine(name string, value any) (string, error) {
	if !macroName.MatchString(name) {
		return "", fmt.Errorf("a name is a C identifier, such as TILE or SQUARE(x)")
	}
	text, err := literal(reflect.ValueOf(value))
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(text, "\x00\r\n") || strings.HasSuffix(strings.TrimSpace(text), `\`) {
		return "", fmt.Errorf("the value %q would not stay on its line; remove the line break or the last backslash", text)
	}
	if csrc.OpensComment(text) {
		return "", fmt.Errorf("the value %q opens a comment and does not close it", text)
	}
	return "#define " + name + " " + text + "\n", nil
}

// literal spells a Go value in OpenCL C. A string is already code.
func literal(v reflect.Value) (string, error) {
	switch {
	case !v.IsValid():
		return "1", nil // as -DNAME
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.Kind() == reflect.Bool:
		if v.Bool() {
			return "1", nil
		}
		return "0", nil
	case v.CanInt() && v.Int() == math.MinInt64: // in C a negation, of a number that no long holds
		return "(-9223372036854775807L - 1)", nil
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), nil
	case v.CanUint() && v.Uint() > math.MaxInt64:
		return strconv.FormatUint(v.Uint(), 10) + "UL", nil
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), nil
	case v.CanFloat():
		return floatLiteral(v.Float(), v.Type().Bits()), nil
	}
	return "", fmt.Errorf("got %v; a value is a string of code, a number, a bool or nil", v.Type())
}

func floatLiteral(x float64, bits int) string {
	switch {
	case math.IsNaN(x):
		return "NAN"
	case math.IsInf(x, 1):
		return "INFINITY"
	case math.IsInf(x, -1):
		return "-INFINITY"
	}
	text := strconv.FormatFloat(x, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0" // or 1/X would be an integer division
	}
	if bits == 32 {
		text += "f"
	}
	return text
}
