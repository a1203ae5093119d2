package main

import (
	"go/parser"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestInspect(t *testing.T) {
	inFolder(t)
	wantPhrases(t, succeed(t, "inspect saxpy.cl --precision single"), "global const numeric *x  float  in\n",
		"Precision: oclrun.Single", "y := make([]float32, items)", "return oclrun.Run(kernel, items, y, x, a)")
	wantPhrases(t, succeed(t, "inspect structs.cl --kernel drift"),
		"particle: 48 bytes, aligned to 16", "16      16    float3 speed", "4       1     uchar tag", "var rangeArg [2]int32")
	wantFailure(t, "inspect saxpy.cl --kernel saxby", `no kernel "saxby"; it has saxpy`)
}

// scripts/check-install compiles and runs the Go, which takes a toolchain.
func TestSuggestedCallsFit(t *testing.T) {
	inFolder(t)
	for file, name := range map[string]string{"plain.cl": "tiled", "images.cl": "invert"} {
		for _, k := range decode[report](t, succeed(t, "inspect --json "+file)).Kernels {
			ocltest.Must(parser.ParseExpr("func() error {" + k.Go + "}"))(t)
			if k.Name == name || k.Name == "sum" {
				wantPhrases(t, succeed(t, strings.TrimPrefix(k.Command, "oclrun")), " = [")
			}
			if k.Name == "tiled" && (k.LocalMemory < 32 || k.RequiredGroup != [3]int{4, 2, 1}) {
				t.Errorf("got %+v", k)
			}
		}
	}
}

func TestShellWords(t *testing.T) {
	if got, want := shellWords([]string{"a=1,2", "my file", "it's", "$(x)"}), `a=1,2 'my file' 'it'\''s' '$(x)'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
