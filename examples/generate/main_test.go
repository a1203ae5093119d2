package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, "at half their speeds, the bodies have the energies [25 20]\n")
}

func TestAWrongCallFailsToCompile(t *testing.T) {
	dir := t.TempDir()
	generated, wrong := filepath.Join(dir, "bodies_cl.go"), filepath.Join(dir, "wrong.go")
	ocltest.Check(t, os.WriteFile(generated, ocltest.Must(os.ReadFile("bodies_cl.go"))(t), 0o666))
	ocltest.Check(t, os.WriteFile(wrong, []byte(`package main
import "github.com/oclrun/oclrun/ocl"
func main() {
	BrakeAll(nil, nil, ocl.Dim(1), []Body{}, 0.5)
	BrakeAll(nil, nil, ocl.Dim(1), []Body{})
	BrakeAll(nil, nil, ocl.Dim(1), []float32{}, 0.5)
	BrakeAll(nil, nil, ocl.Dim(1), []Body{}, "half")
}`), 0o666))
	out, _ := exec.Command("go", "build", "-o", os.DevNull, generated, wrong).CombinedOutput()
	ocltest.WantEqual(t, regexp.MustCompile(`wrong\.go:\d`).FindAllString(string(out), -1), []string{"wrong.go:5", "wrong.go:6", "wrong.go:7"})
}
