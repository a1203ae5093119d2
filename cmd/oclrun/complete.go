package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

// What cannot be found out is not offered: a shell that is completing a word has no place for an error.

func complete(c *cobra.Command, flag string, offer cobra.CompletionFunc) {
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, offer)) // it fails only for a flag that does not exist
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func completeDevices(*cobra.Command, []string, string) (offers []string, _ cobra.ShellCompDirective) {
	devices, _ := ocl.Devices()
	for _, d := range devices {
		offers = append(offers, cobra.CompletionWithDesc(d.ID, d.Name))
		if !slices.Contains(offers, string(d.Type)) {
			offers = append(offers, string(d.Type))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// eachKernel visits the kernels that the command line so far leaves to choose from.
func (s source) eachKernel(args []string, visit func(*oclrun.Kernel)) {
	// cobra parses the flags twice when it completes, which doubles the lists.
	s.file, s.devices, s.precisions = first(args), slices.Compact(s.devices), slices.Compact(s.precisions)
	rt, err := s.open(false)
	if err != nil {
		return
	}
	defer rt.Close()
	if kernels, err := s.kernels(rt); err == nil {
		for _, k := range kernels {
			visit(k)
		}
	}
}

func (s *source) completeKernels(_ *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
	s.eachKernel(args, func(k *oclrun.Kernel) { offers = append(offers, k.Name()) })
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// completeWords offers files, and then the parameters that have no argument yet.
func (s *source) completeWords(_ *cobra.Command, args []string, word string) (offers []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 || strings.Contains(word, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	s.eachKernel(args, func(k *oclrun.Kernel) {
		for _, p := range k.Params() {
			if !isGiven(p.Name, args) {
				offers = append(offers, cobra.CompletionWithDesc(p.Name+"=", p.String()))
			}
		}
	})
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveKeepOrder
}

// completeVariables offers files, and then the script's names that have no value yet.
func completeVariables(_ *cobra.Command, args []string, word string) (offers []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 || strings.Contains(word, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	// The shell passes the script as it was typed, in its quotes.
	if _, script, err := readScript(strings.Trim(args[0], `'"`), strings.NewReader("")); err == nil {
		for _, name := range script.Names() {
			if !isGiven(name, args[1:]) {
				offers = append(offers, name+"=")
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveKeepOrder
}

func isGiven(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, name+"=") })
}
