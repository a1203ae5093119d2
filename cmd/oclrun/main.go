// Oclrun runs, inspects, measures and tunes OpenCL kernels from the shell.
//
//	oclrun devices
//	oclrun inspect saxpy.cl
//	oclrun run saxpy.cl --size 3 y=1,2,3 x=@data.csv a=2.5
//	oclrun eval 'm[c] = mean[r](x[r,c])' x=@table.csv
//	oclrun bench saxpy.cl --size 1e6 y=random:size x=random:size a=2.5
//	oclrun tune saxpy.cl --size 1e6 y=random:size x=random:size a=2.5
//	oclrun gen saxpy.cl
//
// "oclrun help" says more, and docs/command.md is the manual.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by scripts/dist. go install records the module's own.
var version string

func main() {
	// A closed pipe then fails a write, instead of ending the process before it has saved its files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

// An app is one run of the command.
type app struct {
	stdout, stderr io.Writer
	args           []string
	parent         *parent // or nil, unless this is a child
	json           bool
	noted          map[string]bool
}

func (a *app) execute(ctx context.Context) error {
	a.noted = map[string]bool{}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, a.args...)) // for nil, cobra would read os.Args
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	refuseUnknownShells(root)
	return root.ExecuteContext(ctx)
}

// execute runs the command, and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr, args: args}
	switch err := a.execute(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "oclrun: interrupted")
		return 130 // as a shell reports SIGINT
	case errors.Is(err, syscall.EPIPE) && !strings.Contains(err.Error(), "\n"): // and nothing else has failed
		return 141 // as a shell reports SIGPIPE
	default:
		fmt.Fprintln(stderr, "oclrun:", explain(err))
		return 1
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "oclrun",
		Short: "Run, inspect, measure and tune OpenCL kernels",
		Example: `  oclrun devices
  oclrun inspect saxpy.cl
  oclrun run saxpy.cl --size 3 y=1,2,3 x=4,5,6 a=2.5`,
		Version:       fmt.Sprintf("%s (%s, %s/%s)", moduleVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
	})
	root.AddCommand(a.devicesCommand(), a.inspectCommand(), a.runCommand(), a.evalCommand(),
		a.benchCommand(), a.tuneCommand(), a.genCommand(), a.doctorCommand())
	for _, c := range root.Commands() {
		refuseRepeatedFlags(c)
	}
	return root
}

// refuseUnknownShells keeps cobra from printing help in place of a script, and calling that a success.
func refuseUnknownShells(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if c, _, err := root.Find([]string{"completion"}); err == nil {
		c.Args = cobra.ArbitraryArgs
		c.RunE = func(*cobra.Command, []string) error {
			return errors.New("name the shell: bash, zsh, fish or powershell")
		}
	}
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// note tells the user something once, however many calls give rise to it.
func (a *app) note(text string) {
	switch {
	case a.noted[text]:
	case a.parent != nil:
		a.parent.send(message{Note: text})
	default:
		fmt.Fprintln(a.stderr, "oclrun: note:", text)
	}
	a.noted[text] = true
}

func (a *app) printJSON(v any) error {
	e := json.NewEncoder(a.stdout)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
}
