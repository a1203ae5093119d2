package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// A snippet is a go block. It is a whole program; or declarations, if it begins with func, which are only compiled; or
// the body of a function that has ctx and rt, and returns an error. It runs in a temporary folder. A comment that follows a
// call of fmt.Print is what that call prints.
type snippet struct {
	page string
	line int
	code string
}

var (
	goBlock = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	printed = regexp.MustCompile(`fmt\.Print.*\)\s+// (.*)`)
	// importable are the packages that a snippet may use without importing them.
	importable = strings.Fields(`context errors fmt image image/color math os slices strings testing testing/fstest time
		gonum.org/v1/gonum/mat gonum.org/v1/gonum/blas/blas64 gonum.org/v1/gonum/lapack/lapack64 gonum.org/v1/gonum/lapack/gonum`)
)

func snippets(t *testing.T) (programs, parts []snippet) {
	for _, p := range pages(t) {
		for _, at := range goBlock.FindAllStringSubmatchIndex(p.text, -1) {
			s := snippet{p.path, 1 + strings.Count(p.text[:at[2]], "\n"), p.text[at[2]:at[3]]}
			if strings.HasPrefix(s.code, "package ") {
				programs = append(programs, s)
			} else {
				parts = append(parts, s)
			}
		}
	}
	if len(programs) == 0 || len(parts) == 0 {
		t.Fatalf("found %d programs and %d other snippets", len(programs), len(parts))
	}
	return programs, parts
}

func (s snippet) name() string { return fmt.Sprintf("%s:%d", s.page, s.line) }

// file returns a snippet that is no program as a file of the runner.
func (s snippet) file() string {
	text := "//line " + s.name() + "\n" + s.code
	if !strings.HasPrefix(s.code, "func ") {
		text = fmt.Sprintf("func init() { snippets[%q] = func(ctx context.Context, rt *oclrun.Runtime) error {\n%sreturn nil } }\n", s.name(), text)
	}
	head, code := "package main\n", regexp.MustCompile(`(?m)//.*|"[^"\n]*"`).ReplaceAllString(text, "")
	for _, p := range append(importable, module, module+"/ocl", module+"/num", module+"/bench", module+"/bench/plot") {
		if regexp.MustCompile(`[^\w.]` + path.Base(p) + `\.[A-Z]`).MatchString(code) {
			head += fmt.Sprintf("import %q\n", p)
		}
	}
	return head + text
}

const refused = "refused, for want of double precision"

// runner runs all the snippets in one process, since a driver takes a second over its first build. It prints a form feed
// and the name before each. On a device without double precision, a snippet may end in the refusal of that.
const runner = `package main
import ("context"; "fmt"; "log"; "os"; "strings"; "` + module + `")
var snippets = map[string]func(context.Context, *oclrun.Runtime) error{}
func main() {
	for _, name := range os.Args[1:] {
		fmt.Println("\f" + name)
		rt, err := oclrun.Default()
		if snippet := snippets[name]; err == nil && snippet != nil {
			err = snippet(context.Background(), rt)
			if err != nil && !rt.Device().Double && strings.Contains(err.Error(), "no double precision") {
				fmt.Println("` + refused + `")
				continue
			}
		}
		if err != nil {
			log.Fatal(name, ": ", err)
		}
	}
}`

// output builds a program from files, and runs it. Debugging data would only slow the linker.
func output(t *testing.T, files, args []string) string {
	dir := t.TempDir()
	program := filepath.Join(dir, "snippets.exe") // Windows needs the suffix
	build := []string{"build", "-ldflags=-w", "-o", program}
	for i, text := range files {
		build = append(build, filepath.Join(dir, fmt.Sprint("file", i, ".go")))
		ocltest.Check(t, os.WriteFile(build[len(build)-1], []byte(text), 0o600))
	}
	goCommand(t, build...)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = t.TempDir(), os.Stderr // where a driver's own reports are looked for
	return string(ocltest.Must(cmd.Output())(t))
}

func (s snippet) check(t *testing.T, out string) {
	if strings.Contains(out, refused) {
		t.Log(s.name(), "is", refused)
		return
	}
	for _, m := range printed.FindAllStringSubmatch(s.code, -1) {
		if !strings.Contains("\n"+out, "\n"+m[1]+"\n") {
			t.Errorf("%s says that it prints\n%s\nand it prints\n%s", s.name(), m[1], out)
		}
	}
}

func TestSnippets(t *testing.T) {
	programs, parts := snippets(t)
	for _, s := range programs {
		s.check(t, output(t, []string{s.code}, nil))
	}
	files, names := []string{runner}, []string{}
	for _, s := range parts {
		files, names = append(files, s.file()), append(names, s.name())
	}
	for i, out := range strings.Split(output(t, files, names), "\f")[1:] {
		parts[i].check(t, out)
	}
}
