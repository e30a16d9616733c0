package check

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/internal/marks"
	"wo/frontend/project"
)

// goSources imports Go packages from their text, with no toolchain.
type goSources map[string]string

func (sources goSources) Import(importPath string) (*types.Package, error) {
	if sources[importPath] == "" {
		return nil, errors.New("there is none")
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path.Base(importPath), sources[importPath], 0)
	if err != nil {
		return nil, err
	}
	return (&types.Config{Importer: sources}).Check(importPath, fset, []*ast.File{file}, nil)
}

func TestGoMistakes(t *testing.T) {
	sources := goSources{
		"context": "package context; type Context interface{ Err() error }",
		"time":    "package time; func Now() int",
		"kit":     readFile(t, "testdata/kit.go"),
	}
	proj, _ := load(t, "testdata/go-mistakes.wo", project.Options{
		LoadGo: func(*project.Project, []string) (types.Importer, error) { return sources, nil },
	})
	marks.Check(t, proj.Files[0].Syntax.Source, proj.Diags.Sorted())
}

func TestOnlyUseGoLoadsGo(t *testing.T) {
	proj, prog := load(t, "testdata/accept/values.wo", project.Options{
		LoadGo: func(*project.Project, []string) (types.Importer, error) { return nil, errors.New("asked for Go") },
	})
	require.False(t, proj.Diags.HasErrors())
	assert.False(t, prog.UsesGo())
}
