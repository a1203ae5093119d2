package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// A snippet is a go block. It is a whole program; or declarations, if it begins with func, which are only compiled; or
// the body of a function that has ctx and rt, and returns an error. It runs in an empty folder. A comment that follows a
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
		gonum.org/v1/gonum/mat gonum.org/v1/gonum/blas/blas64`)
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

// file returns a snippet that is no program as a file of the runner, which knows it by number.
func (s snippet) file(number int) string {
	text := "//line " + s.name() + "\n" + s.code
	if strings.HasPrefix(s.code, "func ") {
		text += fmt.Sprintf("func init() { snippets[%q] = func(context.Context, *oclrun.Runtime) error { return nil } }\n", strconv.Itoa(number))
	} else {
		text = fmt.Sprintf("func init() { snippets[%q] = func(ctx context.Context, rt *oclrun.Runtime) error {\n%sreturn nil } }\n", strconv.Itoa(number), text)
	}
	head, code := "package main\n", regexp.MustCompile(`(?m)//.*|"[^"\n]*"`).ReplaceAllString(text, "")
	for _, p := range append(importable, module, module+"/ocl", module+"/num", module+"/bench", module+"/bench/plot") {
		if regexp.MustCompile(`[^\w.]` + path.Base(p) + `\.[A-Z]`).MatchString(code) {
			head += fmt.Sprintf("import %q\n", p)
		}
	}
	return head + text
}

const runner = `package main
import ("context"; "log"; "os"; "` + module + `")
var snippets = map[string]func(context.Context, *oclrun.Runtime) error{}
func main() {
	rt, err := oclrun.Default()
	if err == nil {
		err = snippets[os.Args[1]](context.Background(), rt)
	}
	if err != nil {
		log.Fatal(err)
	}
}`

// build returns the program that is made of files.
func build(t *testing.T, files ...string) string {
	dir := t.TempDir()
	program := filepath.Join(dir, "snippets.exe") // Windows needs the suffix
	args := []string{"build", "-o", program}
	for i, text := range files {
		args = append(args, filepath.Join(dir, fmt.Sprint("file", i, ".go")))
		ocltest.Check(t, os.WriteFile(args[len(args)-1], []byte(text), 0o600))
	}
	goCommand(t, args...)
	return program
}

func (s snippet) run(t *testing.T, program string, args ...string) {
	var out strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &out, os.Stderr // where a driver's own reports are looked for
	ocltest.Check(t, cmd.Run())
	for _, m := range printed.FindAllStringSubmatch(s.code, -1) {
		if !strings.Contains("\n"+out.String(), "\n"+m[1]+"\n") {
			t.Errorf("the page says that it prints\n%s\nand it prints\n%s", m[1], &out)
		}
	}
}

func TestSnippets(t *testing.T) {
	programs, parts := snippets(t)
	for _, s := range programs {
		t.Run(s.name(), func(t *testing.T) { s.run(t, build(t, s.code)) })
	}
	files := []string{runner}
	for i, s := range parts {
		files = append(files, s.file(i))
	}
	program := build(t, files...)
	for i, s := range parts {
		t.Run(s.name(), func(t *testing.T) { s.run(t, program, strconv.Itoa(i)) })
	}
}
