// Peers times oclrun beside hand-written C and other libraries, on the default device and in one run. Every result is
// verified before its time counts.
//
// Usage:
//
//	go run ./bench/peers [-rounds N] [-shrink N] [SUITE...]
//
// With no suite, it runs all but the sweeps, whose names end in shapes. A peer that is not installed is reported and left out.
package main

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/oclrun/oclrun"
)

// suites holds each comparison by name. A suite's file adds it in an init function.
var suites = map[string]func(*comparison) error{}

func main() {
	rounds := flag.Int("rounds", 3, "how often to run each suite; the median of the rounds is reported")
	shrink := flag.Int("shrink", 0, "halve the large problems this many times, for a quick check")
	flag.Parse()
	if err := run(os.Stdout, flag.Args(), *rounds, *shrink); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, names []string, rounds, shrink int) error {
	known := slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Clone(known), func(name string) bool { return strings.HasSuffix(name, "shapes") })
	}
	if rounds < 1 || shrink < 0 {
		return fmt.Errorf("-rounds must be at least 1, and -shrink at least 0")
	}
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "oclrun-peers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Fprintf(w, "%v, driver %s\n", rt.Device(), rt.Device().DriverVersion)
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("there is no suite %q; there are %v", name, known)
		}
		c := &comparison{rt: rt, shrink: shrink, dir: dir}
		for range rounds { // so that a drift in the machine's speed touches every contender alike
			if err := suites[name](c); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		if err := c.print(w); err != nil {
			return err
		}
	}
	return nil
}
