package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/oclrun/oclrun"
)

// The library's remedies are written in Go. These are the same for the command line.
var (
	remedies = strings.NewReplacer(
		"oclrun: ", "",
		"bench: tune: ", "",
		"bench: sweep: ", "",
		"bench: lookup: ", "",
		"as in ocl.Dim(n).Group(size)", "with --group",
		"use ocl.Dim with as many", "give --size as many",
		"choose a Group", "choose a --group",
		"add Pad()", "add --pad",
		"its Group,", "--group,",
		"its Offset,", "--offset,",
		"the Group is", "--group is",
		"leave the Group out", "leave --group out",
		"Group may", "--group may",
		"with Runtime.Kernel or Program.Kernel", "with --kernel",
		"give it its length, pass nil for NULL, or wrap it in ocl.In", "give it elements, or write null",
		"use Single or Best", "use --precision single",
		"set Normalized", "add normalized",
		"(guard mode adds", "(guard mode, which --no-guard turns off, adds",
	)
	goType = regexp.MustCompile(`\): got (struct \{.*\}|\[\d*\]struct \{.*\}|\S+); `)
)

// reword puts a message of the library's in the command's terms.
func reword(message string) string {
	return remedies.Replace(goType.ReplaceAllString(message, "): "))
}

// explain returns what the user is told of err.
func explain(err error) string {
	if failed := new(*oclrun.BuildError); errors.As(err, failed) {
		return "build failed:\n" + cmp.Or(strings.TrimSpace((*failed).Log), fmt.Sprint((*failed).Err))
	}
	return reword(err.Error())
}
