package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	//go:embed programs/*.py
	programs embed.FS
	//go:embed programs/host.c
	hostSource string
)

// peer runs a program that verifies its own results, fails if they are wrong, and prints a line for each time:
// the job, the contender and the median in microseconds, with tabs between.
func (c *comparison) peer(name string, cmd *exec.Cmd) error {
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, &messages)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		micros, err := strconv.ParseFloat(fields[len(fields)-1], 64)
		if len(fields) != 3 || err != nil {
			return fmt.Errorf("%s printed %q", name, line)
		}
		c.record(fields[0], fields[1], time.Duration(micros*1e3))
	}
	return nil
}

// python runs one of the programs, with an interpreter that has all the modules that it needs. The program finds the arguments
// in peer.py. One that needs CuPy or PyTorch runs only beside a GPU.
func (c *comparison) python(name string, modules []string, arguments ...any) error {
	script, errScript := programs.ReadFile("programs/" + name)
	shared, errShared := programs.ReadFile("programs/peer.py")
	encoded, errJSON := json.Marshal(arguments)
	needsGPU := slices.Contains(modules, "cupy") || slices.Contains(modules, "torch")
	if err := errors.Join(errScript, errShared, errJSON); err != nil || needsGPU && !c.onGPU() {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.dir, "peer.py"), shared, 0o600); err != nil {
		return err
	}
	const hasAll = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	for _, interpreter := range []string{"python3", "/usr/bin/python3"} { // Debian's packages serve only the second
		if exec.Command(interpreter, append([]string{"-c", hasAll}, modules...)...).Run() == nil {
			cmd := exec.Command(interpreter, "-c", string(script), string(encoded))
			cmd.Env = append(os.Environ(), "PYTHONPATH="+c.dir+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"))
			return c.peer(name, cmd)
		}
	}
	c.note("%s is not installed, and is left out", strings.Join(modules, " or "))
	return nil
}

// host runs one mode of host.c, which it compiles the first time.
func (c *comparison) host(job, mode string, n, reps int) error {
	program := filepath.Join(c.dir, "host")
	if _, err := os.Stat(program); err != nil {
		cmd := exec.Command("cc", "-O2", "-x", "c", "-", "-o", program, "-lOpenCL")
		cmd.Stdin = strings.NewReader(hostSource)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("cc, which needs the OpenCL headers (Debian: ocl-icd-opencl-dev): %w\n%s", err, out)
		}
	}
	return c.peer("host.c", exec.Command(program, c.rt.Device().ID, job, mode, strconv.Itoa(n), strconv.Itoa(reps)))
}
