// Package sourcetest holds the project's own source to the rules that no linter knows.
package sourcetest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers is the tree from the top down. A package imports only from its own line and
// those below. It belongs to the longest of these paths that it lies in.
var layers = [][]string{
	{"cmd"},
	{"repl"},
	{"trail/trailtest"},
	{"commands"},
	{"commands/internal/classic"},
	{"commands/internal/reports"},
	{"commands/internal"},
	{"commands/render", "commands/syntax"},
	{"trail/query"},
	{"trail/write"},
	{"trail/ogg"},
	{"filter"},
	{"trail/row", "trail/txn", "trail/charset", "trail/tablename", "trail/text"},
	{"trail"},
	{"trail/internal"},
	{"trail/format", "internal"},
}

func TestImportsRunDownTheTree(t *testing.T) {
	eachFile(t, func(name string, _ *token.FileSet, file *ast.File) {
		own := layerOf(path.Dir(name))
		if own < 0 {
			t.Errorf("%s: its package is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, isOurs := strings.CutPrefix(imported, "logdump/")
			if isOurs && !mayImport(path.Dir(name), imported) {
				t.Errorf("%s: imports %s", name, imported)
			}
		}
	})
}

func mayImport(importer, imported string) bool {
	if isIn(importer, "commands/render") && isIn(imported, "trail/query") {
		return false // a question's text lies with its command
	}
	if isIn(imported, "trail/trailtest") {
		return isIn(importer, "trail/trailtest") || importer == "cmd/trailgen"
	}
	return layerOf(importer) <= layerOf(imported)
}

func isIn(pkg, tree string) bool { return pkg == tree || strings.HasPrefix(pkg, tree+"/") }

func layerOf(pkg string) int {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) }); i >= 0 {
			return i
		}
	}
	return -1
}

// eachFile visits the module's Go files, but for the tests. Names are from its root.
func eachFile(t *testing.T, visit func(name string, positions *token.FileSet, file *ast.File)) {
	t.Helper()
	module := os.DirFS("../..")
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
		if err == nil {
			visit(name, positions, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
