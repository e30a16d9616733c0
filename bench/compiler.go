package main

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/tools/go/packages"
)

// module is ordinary code, repeated with other names for "Nth" to make a large program.
//
//go:embed programs/large/module.wo
var module string

func compilerSuites(w *workshop) []suite {
	large := &largeProgram{workshop: w}
	return []suite{
		{
			name: "check", size: 100000, ours: []side{large.timed("wo check", "check", large.check)},
			peers: []peer{{side: side{"go/types", large.typeCheckGo}, targets: all(2)}},
		},
		{
			name: "transpile", size: 100000, ours: []side{large.timed("wo2go", "transpile", large.transpile)},
			peers: []peer{{side: large.timed("go build", "transpile", large.buildGo), targets: all(5)}},
		},
		{
			name: "start", size: 200, ours: []side{startToExit("wo run", w.interpreted("programs/hello"))},
			peers: []peer{{side: startToExit("Go hello", w.goProgram("./peers/hello")), targets: all(1.0 / 3)}},
		},
		editSuite(w),
	}
}

func startToExit(label string, p program) side {
	return side{label, func(runs int) ([]sample, error) {
		command, err := p()
		var out []byte
		start := time.Now()
		for i := 0; i < runs && err == nil; i++ {
			out, err = output(command)
		}
		return []sample{{"start-to-exit", runs, micros(time.Since(start)), string(out)}}, err
	}}
}

// A largeProgram is a generated project and its Go. Its items are lines of .wo.
type largeProgram struct {
	*workshop
	lines int
}

func (l *largeProgram) source() string { return filepath.Join(l.dir, fmt.Sprint("large", l.lines)) }
func (l *largeProgram) goDir() string  { return l.source() + "-go" }

func (l *largeProgram) check() program     { return l.tool("wo").with("check", l.source()) }
func (l *largeProgram) transpile() program { return l.tool("wo2go").with("-o", l.goDir(), l.source()) }

// buildGo changes the program each time, so that Go has only the runtime in its cache.
func (l *largeProgram) buildGo() program {
	return func() ([]string, error) {
		change := fmt.Appendf(nil, "package main\n\nconst _ = %d\n", time.Now().UnixNano())
		return []string{"go", "-C", l.goDir(), "build", "-trimpath", "-o", os.DevNull},
			os.WriteFile(filepath.Join(l.goDir(), "change.go"), change, 0o666)
	}
}

// prepare writes the program at the given size, and transpiles it.
func (l *largeProgram) prepare(lines int) error {
	if l.lines == lines {
		return nil
	}
	l.lines = lines
	if err := os.MkdirAll(l.source(), 0o777); err != nil {
		return err
	}
	var calls strings.Builder
	files := map[string]string{}
	for i := range lines / strings.Count(module, "\n") {
		files[fmt.Sprintf("part%d.wo", i/5)] += strings.ReplaceAll(module, "Nth", fmt.Sprint(i))
		fmt.Fprintf(&calls, "  print(report%d())\n", i)
	}
	files["main.wo"] = "fn main() {\n" + calls.String() + "}\n"
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(l.source(), name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	command, err := l.transpile()()
	if err == nil {
		_, err = output(command)
	}
	return err
}

func (l *largeProgram) timed(label, row string, p func() program) side {
	return side{label, func(lines int) ([]sample, error) {
		if err := l.prepare(lines); err != nil {
			return nil, err
		}
		command, err := p()()
		if err != nil {
			return nil, err
		}
		start := time.Now()
		_, err = output(command)
		return []sample{{row, lines, micros(time.Since(start)), "accepted"}}, err
	}}
}

type loadedImports map[string]*packages.Package

func (l loadedImports) Import(path string) (*types.Package, error) { return l[path].Types, nil }

// typeCheckGo times parsing and checking the generated package. Its imports are loaded beforehand.
func (l *largeProgram) typeCheckGo(lines int) ([]sample, error) {
	if err := l.prepare(lines); err != nil {
		return nil, err
	}
	loaded, err := packages.Load(&packages.Config{Dir: l.goDir(), Mode: packages.LoadAllSyntax}, ".")
	if err != nil {
		return nil, err
	}
	names, imports := loaded[0].GoFiles, loadedImports(loaded[0].Imports)

	start, positions := time.Now(), token.NewFileSet()
	files := make([]*ast.File, len(names))
	for i, name := range names {
		if files[i], err = parser.ParseFile(positions, name, nil, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	_, err = (&types.Config{Importer: imports}).Check("main", positions, files, nil)
	return []sample{{"check", lines, micros(time.Since(start)), "accepted"}}, err
}
