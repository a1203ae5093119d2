package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/spec"
)

func (a *app) inspectCommand() *cobra.Command {
	s := new(source)
	c := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show each kernel's parameters, struct layouts and local memory, and a call that fits",
		Example: `  oclrun inspect saxpy.cl
  oclrun inspect physics.cl --kernel step -D TILE=16 --precision single --json`,
		Args: cobra.MatchAll(needsFile, cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			s.file = args[0]
			return a.inspect(s)
		},
	}
	s.addFlags(c)
	return c
}

// A report is all that inspect finds.
type report struct {
	Device    string           `json:"device"`
	Precision oclrun.Precision `json:"precision"`
	Kernels   []kernelReport   `json:"kernels"`
}

type kernelReport struct {
	Name          string         `json:"name"`
	Params        []paramReport  `json:"params"`
	Structs       []structReport `json:"structs,omitempty"`
	LocalMemory   int64          `json:"local_memory"`
	MaxGroupSize  int            `json:"max_group_size"`
	RequiredGroup [3]int         `json:"required_group,omitzero"`
	Go            string         `json:"go"`
	Command       string         `json:"command"`
}

type paramReport struct {
	Name        string `json:"name"`
	Declaration string `json:"declaration"`
	Space       string `json:"space"`
	Type        string `json:"type"`
	Size        int    `json:"size"`
	Writable    bool   `json:"writable"`
	GoType      string `json:"go_type"`
}

type structReport struct {
	Name    string         `json:"name"`
	Size    int            `json:"size"`
	Align   int            `json:"align"`
	Members []memberReport `json:"members"`
}

type memberReport struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Size   int    `json:"size"`
}

func (a *app) inspect(s *source) error {
	rt, err := s.open(false)
	if err != nil {
		return err
	}
	defer rt.Close()
	kernels, err := s.kernels(rt)
	if err != nil {
		return err
	}
	a.noteWarnings(kernels[0])
	r := report{Device: rt.Device().String(), Precision: rt.Precision()}
	for _, k := range kernels {
		r.Kernels = append(r.Kernels, reportOn(k, s))
	}
	if a.json {
		return a.printJSON(r)
	}
	text := fmt.Sprintf("On %s, in %v precision:\n", r.Device, r.Precision)
	for _, k := range r.Kernels {
		text += "\n" + k.text()
	}
	_, err = fmt.Fprint(a.stdout, text)
	return err
}

func reportOn(k *oclrun.Kernel, s *source) kernelReport {
	limits := k.Limits()
	r := kernelReport{
		Name: k.Name(), Params: []paramReport{}, Go: goCall(k, s), Command: commandLine(k, s),
		LocalMemory: limits.LocalMemory, MaxGroupSize: limits.MaxGroupSize, RequiredGroup: limits.RequiredGroup,
	}
	for _, p := range k.Params() {
		r.Params = append(r.Params, paramReport{p.Name, p.String(), p.Space.String(), p.Type.String(), p.Type.Size, p.Writable, p.GoType()})
		r.addStructs(p.Type)
	}
	return r
}

// addStructs adds the layout of t, if it is a struct, and of those within it.
func (r *kernelReport) addStructs(t *spec.Type) {
	t = t.Scalar()
	layout := structReport{Name: t.Name, Size: t.Size, Align: t.Align}
	for _, m := range t.Members {
		if inner := m.Type.Scalar(); inner.Name == "struct" { // the compiler does not tell a member's typedef
			inner.Name = t.Name + "." + m.Name
		}
		layout.Members = append(layout.Members, memberReport{m.Name, m.Type.String(), m.Offset, m.Type.Size})
	}
	same := func(s structReport) bool { return s.Name == t.Name && slices.Equal(s.Members, layout.Members) }
	if t.Kind != spec.Struct || slices.ContainsFunc(r.Structs, same) {
		return
	}
	r.Structs = append(r.Structs, layout)
	for _, m := range t.Members {
		r.addStructs(m.Type)
	}
}

func (r kernelReport) text() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "kernel %s\n", r.Name)
	for _, p := range r.Params {
		fmt.Fprintf(w, "  %s\t%s\t%s\n", p.Declaration, p.Type, p.role())
	}
	for _, s := range r.Structs {
		fmt.Fprintf(w, "\n  %s: %d bytes, aligned to %d\n    offset\tsize\tmember\n", s.Name, s.Size, s.Align)
		for _, m := range s.Members {
			fmt.Fprintf(w, "    %d\t%d\t%s %s\n", m.Offset, m.Size, m.Type, m.Name)
		}
	}
	w.Flush()
	fmt.Fprintf(&text, "\n  local memory: %d bytes declared in the kernel\n", r.LocalMemory)
	if r.RequiredGroup != [3]int{} {
		fmt.Fprintf(&text, "  work-group: must be %s\n", joinSizes(r.RequiredGroup[:], "×"))
	} else {
		fmt.Fprintf(&text, "  work-group: up to %d work-items\n", r.MaxGroupSize)
	}
	fmt.Fprintf(&text, "\n  In Go:\n    %s\n", strings.NewReplacer("\n", "\n    ", "\t", "    ").Replace(r.Go))
	fmt.Fprintf(&text, "\n  In the shell:\n    %s\n", r.Command)
	return text.String()
}

func (p paramReport) role() string {
	switch {
	case p.Space == spec.Local.String():
		return "scratch"
	case p.Writable:
		return "in and out"
	}
	return "in"
}
