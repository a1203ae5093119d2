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

// evalRemedies pairs the patterns of remedies that are written for Go or for a kernel with what they are for eval.
var evalRemedies = [][2]string{
	{`^num\.\w+: `, ""},
	{`(unknown name "(\w+)"; .*)add it to Vars`, "${1}give it a value, as in $2=1,2,3 or $2=@data.csv"},
	{` \(the known names are \)`, ""},
	{`(\w+) is in Vars, and`, "$1 is given or written, and"},
	{`is not in Vars, so`, "is not given, so"},
	{`is not in Vars; add it`, "is not given; give it a value"},
	{`, or put \w+ in Vars`, ", or write = for both"},
	{`and not in Vars; (.*), or add it`, "and is not given; $1, or give it a value"},
	{`cannot be in Vars`, "cannot be a variable"},
	{`pass it with its size, as num\.Shape\((\w+), …\)`, "give it one, as in $1=zeros:10 or $1=zeros:640,480"},
	{`(\w+) is empty, and is read (.*); pass it with its size`, "$1 is not given, and is read $2; give it a value, as in $1=zeros:10"},
	{`(\w+) is one number, and takes no subscripts`, "$0; for an array of one, write $1=[1]"},
	{`is no \S+: give a list`, "does not have the shape of the first row: give a list"},
	{`, or use num\.Filter`, ""},
	{`or use float64`, "or use --precision double, with arrays of doubles"},
	{`the kernel's arrays`, "the script's variables"},
	{`name the parameter and`, "name the variable and"},
	{`use a wider type in the kernel or, to have`, "use --precision double or a .npy file of integers or, to have"},
	{`use a type of integers in the kernel`, "use a .npy file of integers"},
	{`num\.(Quantile finds|Sort does) that`, "in a Go program, $0"},
	{`or make the parameter a float`, "or cast it in the script, as in (long)x"},
	{`; --missing nan takes a float parameter`, ""},
}

// A rewordedError has another message than its cause.
type rewordedError struct {
	cause   error
	message string
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.cause }

// inEvalTerms returns err with the remedies that suit eval.
func inEvalTerms(err error) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	for _, pair := range evalRemedies {
		message = regexp.MustCompile(pair[0]).ReplaceAllString(message, pair[1])
	}
	return rewordedError{err, message}
}
