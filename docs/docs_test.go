// Package docs_test keeps the README and the manual true.
package docs_test

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

const module = "github.com/oclrun/oclrun"

func TestMain(m *testing.M) { ocltest.Main(m) }

type page struct{ path, text string }

func pages(t *testing.T) (all []page) {
	for _, path := range append(ocltest.Must(filepath.Glob("*.md"))(t), "../README.md") {
		all = append(all, page{path, string(ocltest.Must(os.ReadFile(path))(t))})
	}
	return all
}

// goCommand runs the go command in the module, and returns its output.
func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// anchors returns the names by which links reach the headings of a page.
func anchors(text string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for _, p := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(p.text, -1) {
			target, anchor := filepath.Join(filepath.Dir(p.path), cmp.Or(m[1], filepath.Base(p.path))), m[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(anchors(string(ocltest.Must(os.ReadFile(target))(t))), anchor) {
				t.Errorf("%s: %s has no heading #%s", p.path, target, anchor)
			}
		}
	}
}

// sources returns the text of the module's tests, or of its other Go files.
func sources(t *testing.T, tests bool) string {
	var all strings.Builder
	ocltest.Check(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && strings.HasSuffix(path, "_test.go") == tests {
			all.Write(ocltest.Must(os.ReadFile(path))(t))
		}
		return err
	}))
	return all.String()
}

// wantCited reports each first group of pattern in text that is not in the sources.
func wantCited(t *testing.T, text, pattern, sources string) {
	cited := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(cited) == 0 {
		t.Fatal("nothing matches", pattern)
	}
	for _, m := range cited {
		if !strings.Contains(sources, m[1]) {
			t.Errorf("the manual cites %q, and the code does not have it", m[1])
		}
	}
}

func TestCitedTestsExist(t *testing.T) {
	wantCited(t, string(ocltest.Must(os.ReadFile("guarantees.md"))(t)), "`((?:Test|Fuzz)\\w+)`", sources(t, true))
}

func TestCitedMessagesExist(t *testing.T) {
	byMessage, _, _ := strings.Cut(string(ocltest.Must(os.ReadFile("troubleshooting.md"))(t)), "## Without a message")
	wantCited(t, byMessage, "(?m)^\\| `(.*?)` \\|", sources(t, false))
}

func TestTheRootLinksNothingHeavy(t *testing.T) {
	linked := goCommand(t, "list", "-deps", module, module+"/ocl")
	if !strings.Contains(linked, "purego") {
		t.Fatalf("this is not the list of the root's packages:\n%s", linked)
	}
	heavy := regexp.MustCompile(`(?m)^.*(plot|cobra|pflag|progressbar|x/perf|moremath|gonum/stat|oclrun/(num|bench|cmd)).*$`)
	if found := heavy.FindAllString(linked, -1); found != nil {
		t.Errorf("a program that imports only the root and ocl links %v", found)
	}
}
