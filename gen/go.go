package gen

import (
	"bytes"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"wo"
	"wo/frontend/gosig"
)

// LocalDir is where a generated module has the project's own Go packages.
const LocalDir = "local"

// EmbeddedList is a file in LocalDir that names those which the packages there
// embed. They cannot say that they are generated.
const EmbeddedList = "_embedded.txt"

// GoCode is the Go that a program uses.
type GoCode struct {
	Signatures []gosig.Package  // of the packages that it imports
	Local      Files            // the project's packages, at their paths below LocalDir
	Embedded   Files            // what those embed, likewise
	Modules    []module.Version // those under [go], and all that they need
	Sums       []byte           // the lines of go.sum for Modules
}

// IsSource reports whether the Go tools compile a file of this name.
func IsSource(name string) bool { return path.Ext(name) == ".go" || path.Ext(name) == ".s" }

// embedded returns the files that are carried as they are, with their list.
func (code GoCode) embedded() Files {
	files, list := Files{}, []byte(Header+"\n\n")
	for _, name := range slices.Sorted(maps.Keys(code.Embedded)) {
		if code.Local[name] == nil {
			files[name], list = code.Embedded[name], fmt.Appendln(list, strings.TrimPrefix(name, LocalDir+"/"))
		}
	}
	if len(files) > 0 {
		files[path.Join(LocalDir, EmbeddedList)] = list
	}
	return files
}

// carried returns the project's Go files as generated ones.
func (code GoCode) carried() (Files, error) {
	files := Files{}
	for name, content := range code.Local {
		formatted, err := format.Source(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = append([]byte(Header+"\n\n"), formatted...)
	}
	return files, nil
}

// Probe returns a module with nothing but code in it, in which the go command can
// read the packages that the program of this name uses.
func (code GoCode) Probe(name string) (Files, error) {
	ours, err := ourModule()
	if err != nil {
		return nil, err
	}
	files := Files{"go.mod": goMod(code.modulePath(name), ours.Go.Version, code.Modules, ""), "go.sum": code.Sums}
	maps.Copy(files, code.Embedded)
	maps.Copy(files, code.Local)
	return files, nil
}

// modulePath leaves the project's name out unless it has packages of its own, so that
// projects with the same imports share what is built for those.
func (code GoCode) modulePath(name string) string {
	if len(code.Local) == 0 {
		name = "vm"
	}
	return ModulePath(name)
}

func ourModule() (*modfile.File, error) {
	content, err := wo.Sources.ReadFile("go.mod")
	if err != nil {
		return nil, err
	}
	return modfile.Parse("go.mod", content, nil)
}

// newest returns each of the modules once, at the highest version that is asked for.
func newest(lists ...[]module.Version) []module.Version {
	all := slices.Concat(lists...)
	module.Sort(all)
	slices.Reverse(all)
	all = slices.CompactFunc(all, func(a, b module.Version) bool { return a.Path == b.Path })
	slices.Reverse(all)
	return all
}

// mergeSums returns the distinct lines of go.sum files.
func mergeSums(files ...[]byte) []byte {
	lines := slices.SortedFunc(bytes.Lines(bytes.Join(files, nil)), bytes.Compare)
	return bytes.Join(slices.CompactFunc(lines, bytes.Equal), nil)
}

// Lacking returns those of needed that host does not require, or only in an
// older version. Go itself counts as the module "go".
func Lacking(host *modfile.File, needed []module.Version) []module.Version {
	has := map[string]string{}
	for _, r := range host.Require {
		has[r.Mod.Path] = r.Mod.Version
	}
	return slices.DeleteFunc(slices.Clone(needed), func(m module.Version) bool {
		if m.Path == "go" {
			return host.Go != nil && semver.Compare("v"+host.Go.Version, "v"+m.Version) >= 0
		}
		return semver.Compare(has[m.Path], m.Version) >= 0
	})
}

// RewriteImports returns the Go file src with each import path replaced by what
// move makes of it. Lines keep their numbers.
func RewriteImports(name string, src []byte, move func(imported string) (string, error)) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var out []byte
	done := 0
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		moved, err := move(imported)
		if err != nil {
			return nil, fmt.Errorf("%s imports %q: %w", name, imported, err)
		}
		start := fset.File(spec.Pos()).Offset(spec.Path.Pos())
		out, done = strconv.AppendQuote(append(out, src[done:start]...), moved), start+len(spec.Path.Value)
	}
	return append(out, src[done:]...), nil
}
