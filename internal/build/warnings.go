package build

import (
	"regexp"
	"slices"
	"strings"
)

// A warningPolicy stands for the flags -w and -Werror. They are kept from the driver, since NVIDIA's applies either to
// every later build in the process.
type warningPolicy struct{ ignore, fail bool }

// takeWarningFlags returns the policy that flags ask for, and the other options. A driver that keeps no log of a
// build that has worked shows no warnings to act on, so -Werror is left to it.
func takeWarningFlags(flags []string, logsOnlyFailures bool) (warningPolicy, []string) {
	options := strings.Fields(strings.Join(flags, " "))
	policy := warningPolicy{ignore: slices.Contains(options, "-w"), fail: slices.Contains(options, "-Werror")}
	return policy, slices.DeleteFunc(options, func(option string) bool { return option == "-w" || option == "-Werror" && !logsOnlyFailures })
}

var warningLabel = regexp.MustCompile(`(?m)^(\S.*: )?warning: `)

// apply returns what is left of the log of a build that has worked, or the failure that its warnings amount to.
func (p warningPolicy) apply(log string) (string, error) {
	switch {
	case p.ignore:
		return "", nil
	case p.fail && warningLabel.MatchString(log):
		return "", &Error{Log: warningLabel.ReplaceAllString(log, "${1}error: ")}
	}
	return log, nil
}
