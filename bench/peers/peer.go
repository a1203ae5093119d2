package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A peer is a program that verifies its own results, fails if they are wrong, and prints a line for each time:
// the job, the contender and the median in microseconds, with tabs between.
func (c *comparison) peer(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, &messages)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		micros, err := strconv.ParseFloat(fields[len(fields)-1], 64)
		if len(fields) != 3 || err != nil {
			return fmt.Errorf("%s printed %q", program, line)
		}
		c.record(fields[0], fields[1], time.Duration(micros*1e3))
	}
	return nil
}

// python runs a peer's script with an interpreter that has the module that it needs.
func (c *comparison) python(module, script string, args ...string) error {
	const has = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
	for _, interpreter := range []string{"python3", "/usr/bin/python3"} { // Debian's packages serve only the second
		if exec.Command(interpreter, "-c", has, module).Run() == nil {
			return c.peer(interpreter, append([]string{"-c", script}, args...)...)
		}
	}
	c.note("%s is not installed, and is left out", module)
	return nil
}

// cc compiles a peer, once, and runs it.
func (c *comparison) cc(name, source string, args ...string) error {
	program := filepath.Join(c.dir, name)
	if _, err := os.Stat(program); err != nil {
		cmd := exec.Command("cc", "-O2", "-x", "c", "-", "-o", program, "-lOpenCL")
		cmd.Stdin = strings.NewReader(source)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("cc, which needs the OpenCL headers (Debian: ocl-icd-opencl-dev): %w\n%s", err, out)
		}
	}
	return c.peer(program, args...)
}
