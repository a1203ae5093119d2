package argument

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Names are the integers that an expression on the command line may use. Expressions are Go's, which for integers
// are C's.
type Names map[string]int

var (
	identifier = regexp.MustCompile(`\b[A-Za-z_]\w*`)
	crossed    = regexp.MustCompile(`^[1-9]\d*([x×]\d+)+$`) // 640x480
)

// usedIn returns those of n that are in text.
func (n Names) usedIn(text string) Names {
	used := Names{}
	for _, name := range identifier.FindAllString(text, -1) {
		if value, ok := n[name]; ok {
			used[name] = value
		}
	}
	return used
}

func (n Names) eval(text string) (constant.Value, error) {
	scope := types.NewPackage("", "")
	for name, value := range n {
		scope.Scope().Insert(types.NewConst(token.NoPos, scope, name, types.Typ[types.UntypedInt], constant.MakeInt64(int64(value))))
	}
	result, err := types.Eval(token.NewFileSet(), scope, token.NoPos, text)
	var wrong types.Error
	switch {
	case errors.As(err, &wrong) && strings.HasPrefix(wrong.Msg, "undefined") && len(n) > 0:
		return nil, fmt.Errorf("%q: %s; the names are %s", text, wrong.Msg, strings.Join(slices.Sorted(maps.Keys(n)), ", "))
	case errors.As(err, &wrong) && strings.HasSuffix(wrong.Msg, "division by zero"):
		return nil, fmt.Errorf("%q divides by zero", text)
	case err != nil || result.Value == nil:
		return constant.MakeUnknown(), nil //nolint:nilerr // the caller knows what was expected
	}
	return result.Value, nil
}

// Int returns the value of a whole number or an expression, such as 1e6, 1<<20 or size/64.
func (n Names) Int(text string) (int, error) {
	if i, err := strconv.Atoi(strings.TrimSpace(text)); err == nil { // so 010 is ten
		return i, nil
	}
	if strings.Contains(text, "^") {
		return 0, fmt.Errorf("%q: ^ is not a power; write 1<<20 for 2 to the 20th", text)
	}
	value, err := n.eval(text)
	if err != nil {
		return 0, err
	}
	if value = constant.ToInt(value); value.Kind() != constant.Int {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	i, exact := constant.Int64Val(value)
	if !exact {
		return 0, fmt.Errorf("%q is too large", text)
	}
	return int(i), nil
}

// Holds returns the value of a condition, such as TILE*TILE <= 256.
func (n Names) Holds(text string) (bool, error) {
	value, err := n.eval(text)
	if err != nil {
		return false, err
	}
	if value.Kind() != constant.Bool {
		return false, fmt.Errorf("%q is not a condition, such as 'TILE*TILE <= 256'", text)
	}
	return constant.BoolVal(value), nil
}

// Sizes returns the one to three sizes in 1024, 640,480 or 640x480.
func (n Names) Sizes(text string) ([]int, error) {
	if crossed.MatchString(text) {
		text = strings.NewReplacer("x", ",", "×", ",").Replace(text)
	}
	var sizes []int
	for part := range strings.SplitSeq(text, ",") {
		size, err := n.Int(part)
		switch {
		case err != nil:
			return nil, err
		case size < 0:
			return nil, fmt.Errorf("%d is negative", size)
		case len(sizes) > 0 && len(part) == 3 && part[0] == '0':
			return nil, fmt.Errorf("commas part the dimensions; write %s without them", text)
		case len(sizes) == 3:
			return nil, fmt.Errorf("%s has more than three dimensions", text)
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}
