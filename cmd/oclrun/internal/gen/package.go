package gen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// A Package is the Go package that a file is generated into, without that file.
type Package struct {
	Name     string
	declared map[string]*declaration
}

type declaration struct {
	file string
	typ  string // of a type, as types.ExprString gives it
}

// ReadPackage reads the other Go files in the folder of path. Without any, the package is named after the folder.
func ReadPackage(path string) (Package, error) {
	dir, own := filepath.Split(path)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return Package{}, err
	}
	p := Package{declared: map[string]*declaration{}}
	for _, entry := range entries {
		name := entry.Name()
		if built, _ := build.Default.MatchFile(dir, name); !built || name == own || filepath.Ext(name) != ".go" || entry.IsDir() {
			continue
		}
		// A file that is being edited may not parse to its end, and is the compiler's to report.
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if file == nil || file.Name.Name == "" {
			return p, fmt.Errorf("the package's name cannot be read: %w", err)
		}
		if strings.HasSuffix(name, "_test.go") {
			p.Name = cmp.Or(p.Name, strings.TrimSuffix(file.Name.Name, "_test"))
			continue
		}
		p.Name = file.Name.Name
		p.addDeclarations(name, file)
	}
	p.Name = cmp.Or(p.Name, scope{}.claim(strings.ToLower(exported(filepath.Base(dir))), "cl"))
	return p, nil
}

func (p *Package) addDeclarations(name string, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				p.declared[node.Name.Name] = &declaration{file: name}
			}
		case *ast.TypeSpec:
			p.declared[node.Name.Name] = &declaration{name, types.ExprString(node.Type)}
		case *ast.ValueSpec:
			for _, id := range node.Names {
				p.declared[id.Name] = &declaration{file: name}
			}
		default:
			return true
		}
		return false
	})
}
