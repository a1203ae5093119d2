package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A singleValue is a flag that refuses a second, different value. pflag would let the last one win.
type singleValue struct {
	pflag.Value
	given *string
}

func (v *singleValue) Set(text string) error {
	if v.given != nil && *v.given != text {
		return fmt.Errorf("it takes one value, and has been given %q already", *v.given)
	}
	v.given = &text
	return v.Value.Set(text)
}

// refuseRepeatedFlags covers every flag of a command that is neither a list nor a switch.
func refuseRepeatedFlags(c *cobra.Command) {
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if _, isList := f.Value.(pflag.SliceValue); !isList && f.NoOptDefVal == "" {
			if f.Value = (&singleValue{Value: f.Value}); f.DefValue == "0s" {
				f.DefValue = "0" // which the help takes for no default, whatever the flag's type
			}
		}
	})
}
