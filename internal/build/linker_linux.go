package build

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
)

// checkLinker refuses to build where PoCL could not run ld. It does so at a kernel's first launch in each shape of
// group, and before version 7 it ends the process if that fails.
func checkLinker() error {
	const needs = "PoCL runs the linker ld for each kernel, "
	if signal.Ignored(syscall.SIGCHLD) {
		return errors.New(needs + "and cannot wait for it while this process ignores SIGCHLD; handle that signal with signal.Notify")
	}
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if slices.ContainsFunc(dirs, hasLinker) || slices.ContainsFunc(compilerDirs(), hasLinker) {
		return nil
	}
	return errors.New(needs + "and $PATH has none; add its folder, usually /usr/bin, to $PATH, or install binutils")
}

// hasLinker looks for ld, or for one that is named after its target, such as x86_64-conda-linux-gnu-ld.
func hasLinker(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, "ld")); err == nil {
		return true
	}
	named, _ := filepath.Glob(filepath.Join(dir, "*-conda-linux-gnu-ld"))
	return len(named) > 0
}

var poclLibrary = regexp.MustCompile(`(/.*)/libpocl\.so`)

// compilerDirs returns the other folders in which PoCL's compiler looks: one of them is beside PoCL's library.
func compilerDirs() []string {
	dirs := filepath.SplitList(os.Getenv("COMPILER_PATH"))
	mapped, _ := os.ReadFile("/proc/self/maps") // without it, there is one folder less
	if found := poclLibrary.FindSubmatch(mapped); found != nil {
		dirs = append(dirs, filepath.Join(string(found[1]), "..", "bin"))
	}
	return dirs
}
