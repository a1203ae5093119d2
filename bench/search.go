package bench

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
)

// A Search describes a kernel, a problem to run it on, and the configurations to try: every combination of the values
// in Defines with the shapes in Groups.
type Search struct {
	Runtime *oclrun.Runtime // nil is the default

	// The source is Source, or else File: a path within FS or, if that is nil, of the operating system's.
	Source string
	File   string
	FS     fs.FS
	Kernel string              // its name; "" is the only one
	Build  oclrun.BuildOptions // for all configurations

	// Defines lists the values to try for each macro, as in oclrun.BuildOptions, and Groups the shapes of work-group.
	// A budgeted search takes neighbours in a list to be alike, so list them in order.
	Defines map[string][]any
	Groups  [][]int
	// Allow, if set, says whether a configuration is worth trying.
	Allow func(Config) bool

	// Case is the problem, without a Kernel. Each configuration gives it one, and sets the Group of its Size.
	Case Case
	// Adjust, if set, then changes a copy of the Case for a range or an argument that depends on the configuration. It
	// is called before the build, and for stored trials too, so it should be cheap.
	Adjust func(Config, *Case) error

	// MaxTrials limits the number of trials, stored ones included, and Budget the time in which new ones are begun.
	// With neither, every configuration is tried. With either, the search samples at random, by Seed, and then closes
	// in on the fastest.
	MaxTrials int
	Budget    time.Duration
	Seed      uint64

	// Store, if set, is the path of a file that keeps each trial as it ends. Trials found there are not run again,
	// unless Fresh is set. Any number of searches, and of processes, may share a file.
	Store string
	Fresh bool
	// Tag names whatever else the outcomes depend on and Tune cannot see, such as the contents of the arrays, the
	// reference or its tolerance. Trials stored under another Tag are not used.
	Tag string

	// Progress, if set, is called after each trial, and first for each stored one.
	// The leaders are then measured again, so the best may yet change.
	Progress func(Progress)
}

// A Config is one configuration of a Search.
type Config struct {
	Defines map[string]any `json:"defines,omitempty"`
	Group   []int          `json:"group,omitempty"` // nil if the Search has no Groups
}

// Int returns the value of a macro that is an integer, or a string that spells one. For any other it returns 0.
func (c Config) Int(name string) int {
	n, _ := strconv.ParseInt(fmt.Sprint(c.Defines[name]), 0, 0)
	return int(n)
}

// String describes the configuration, as in "TILE=16 UNROLL=4 group=16x4".
func (c Config) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		if value := c.Defines[name]; value == nil {
			words = append(words, name)
		} else {
			words = append(words, fmt.Sprintf("%s=%v", name, value))
		}
	}
	if len(c.Group) > 0 {
		words = append(words, "group="+strings.ReplaceAll(strings.Trim(fmt.Sprint(c.Group), "[]"), " ", "x"))
	}
	return strings.Join(words, " ")
}

// Prepare builds a configuration, usually the best, and returns its Case: ready for Measure, or to be run as
// oclrun.Run(c.Kernel, c.Size, c.Args...).
func (s Search) Prepare(config Config) (Case, error) {
	if err := s.settle(); err != nil {
		return Case{}, named("tune", err)
	}
	c, err := s.caseFor(config)
	if err != nil {
		return Case{}, named("tune", err)
	}
	program, err := s.compile(config)
	if err == nil {
		c.Kernel, err = program.Kernel(s.Kernel)
	}
	if err != nil {
		return Case{}, named("tune", err)
	}
	return c, nil
}

// settle checks what holds for all configurations, and fills in the runtime.
func (s *Search) settle() (err error) {
	switch {
	case (s.Source == "") == (s.File == ""):
		return errors.New("give either the Source or its File")
	case s.FS != nil && s.File == "":
		return errors.New("an FS goes with a File, not with a Source")
	case s.Case.Kernel != nil:
		return errors.New("the Case has a Kernel, but each configuration builds its own; leave it nil")
	case s.MaxTrials < 0 || s.Budget < 0:
		return fmt.Errorf("MaxTrials is %d and the Budget %v; neither may be negative, and 0 is no limit", s.MaxTrials, s.Budget)
	case s.Runtime == nil:
		s.Runtime, err = oclrun.Default()
	default:
		err = (*engine.Runtime)(s.Runtime).Check()
	}
	return cmp.Or(err, s.Case.checkFigures())
}

// caseFor returns the Case of a configuration, without its Kernel.
func (s *Search) caseFor(config Config) (c Case, err error) {
	c = s.Case
	if c.Args = slices.Clone(c.Args); len(config.Group) > 0 {
		c.Size = c.Size.Group(config.Group...)
	}
	if request := c.request(); request.Check() == nil { // the problem stays the same, however Adjust divides it up
		c.N = cmp.Or(c.N, request.Size.Count())
	}
	if s.Adjust != nil {
		err = s.Adjust(config, &c)
	}
	if len(config.Group) > 0 && c.request().Group.Dims == 0 { // Adjust has set a new range
		c.Size = c.Size.Group(config.Group...)
	}
	c.Name = strings.TrimSpace(cmp.Or(c.Name, s.Kernel) + " " + config.String())
	return c, err
}

// blank returns a trial that has no outcome yet.
func (s *Search) blank(config Config, c *Case) Trial {
	trial := Trial{Config: config, Result: c.label(s.Runtime)}
	if c.Kernel == nil {
		trial.Precision = s.precision()
	}
	return trial
}

func (s *Search) options(config Config) oclrun.BuildOptions {
	opts := s.Build
	opts.Defines = map[string]any{}
	maps.Copy(opts.Defines, s.Build.Defines)
	maps.Copy(opts.Defines, config.Defines)
	return opts
}

func (s *Search) compile(config Config) (*oclrun.Program, error) {
	switch opts := s.options(config); {
	case s.FS != nil:
		return s.Runtime.CompileFS(s.FS, s.File, opts)
	case s.File != "":
		return s.Runtime.CompileFile(s.File, opts)
	default:
		return s.Runtime.Compile(s.Source, opts)
	}
}
