package grid

import "testing"

func TestHintAllows(t *testing.T) {
	hint := func(stride int, steps ...int) Hint { return Hint{Strides: [3][]Factor{{{N: stride}}}, Steps: steps} }
	byArgument := Hint{Strides: [3][]Factor{{{N: 2, Param: 1, Scaled: true}}}}
	args := func(param int) int { return 32 * param }
	for name, c := range map[string]struct {
		hint            Hint
		size, group     int
		chosen, implied bool
	}{
		"no stride":             {Hint{}, 1000, 8, true, true},
		"the stride":            {hint(64), 1024, 64, true, true},
		"less than the stride":  {hint(64), 1024, 32, false, false},
		"a multiple of it":      {hint(64), 1024, 128, false, false},
		"one group":             {hint(64), 48, 48, true, true},
		"a step":                {hint(512, 256), 1024, 256, true, true},
		"a short step":          {hint(64, 2), 1024, 2, false, true},
		"a halo":                {hint(62), 1024, 64, false, true},
		"beyond any group":      {hint(4096), 1024, 64, true, true},
		"an argument":           {byArgument, 1024, 64, true, true},
		"less than an argument": {byArgument, 1024, 16, false, true},
	} {
		l := Launch{Dims: 1, Size: [3]int{c.size, 1, 1}, Group: [3]int{c.group, 1, 1}}
		if chosen, implied := c.hint.Allows(l, false, 1024, args), c.hint.Allows(l, true, 1024, args); chosen != c.chosen || implied != c.implied {
			t.Errorf("%s: allowed as the runtime's choice: %v, and as a spec's: %v", name, chosen, implied)
		}
	}
}
