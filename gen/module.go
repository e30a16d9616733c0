package gen

import (
	"bytes"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"wo"
	"wo/lower/ir"
)

// A generated module keeps its runtime in a module of its own, under the import
// path that it has here. So neither needs rewriting, and Go's build cache serves
// one compiled runtime to all programs.
const (
	runtimeModule = "wo"
	runtimeDir    = "runtime"
)

// parts are all the Go that a program is built from.
type parts struct {
	sources, local, runtime Files
	goVersion               string
	needed                  []module.Version // by the runtime
}

func assemble(sources Files, code GoCode) (p parts, err error) {
	p.sources = sources
	if p.local, err = code.carried(); err != nil {
		return p, err
	}
	var external []string
	if p.runtime, external, err = runtimeFor(p.sources); err != nil {
		return p, err
	}
	ours, err := ourModule()
	if err != nil {
		return p, err
	}
	p.goVersion, p.needed = ours.Go.Version, requirements(ours, external)
	return p, nil
}

// Module returns a whole Go module: the program, the project's Go packages, and
// the parts of the runtime that it imports.
func Module(prog *ir.Program, opts Options) (Files, error) {
	p, err := assembleProgram(prog, opts)
	if err != nil {
		return nil, err
	}
	return p.module(ModulePath(prog.Name), opts.Go)
}

func assembleProgram(prog *ir.Program, opts Options) (parts, error) {
	sources, err := Sources(prog, opts)
	if err != nil {
		return parts{}, err
	}
	return assemble(sources, opts.Go)
}

func (p parts) module(modulePath string, code GoCode) (Files, error) {
	files := p.sources
	maps.Copy(files, p.local)
	maps.Copy(files, code.embedded())
	for name, content := range p.runtime {
		files[path.Join(runtimeDir, name)] = content
	}
	files[path.Join(runtimeDir, "go.mod")] = goMod(runtimeModule, p.goVersion, p.needed, "")
	files["go.mod"] = goMod(modulePath, p.goVersion, newest(p.needed, code.Modules),
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => ./%s\n", runtimeModule, runtimeDir))
	sums, err := checksums(p.needed)
	if sums = mergeSums(sums, code.Sums); len(sums) > 0 {
		files["go.sum"] = sums
	}
	return files, err
}

// runtimeFor returns the runtime's files that sources need, and what those
// import from elsewhere.
func runtimeFor(sources Files) (runtime Files, external []string, err error) {
	runtime = Files{}
	seen := map[string]bool{}
	pending := goFilesOf(sources)
	own := len(pending)
	for i := 0; i < len(pending); i++ {
		file, err := parser.ParseFile(token.NewFileSet(), "", pending[i], parser.ImportsOnly)
		if err != nil {
			return nil, nil, err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			dir, isOurs := strings.CutPrefix(imported, runtimeModule+"/")
			if !isOurs && i >= own {
				external = append(external, imported)
			}
			if !isOurs || seen[imported] {
				continue
			}
			seen[imported] = true
			files, err := runtimePackage(dir)
			if err != nil {
				return nil, nil, err
			}
			maps.Copy(runtime, files)
			pending = append(pending, goFilesOf(files)...)
		}
	}
	return runtime, external, nil
}

func goFilesOf(files Files) (contents [][]byte) {
	for name, content := range files {
		if path.Ext(name) == ".go" {
			contents = append(contents, content)
		}
	}
	return contents
}

func runtimePackage(dir string) (Files, error) {
	names, err := fs.Glob(wo.Sources, dir+"/*.*")
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, name := range names {
		if !IsSource(name) || strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, err := wo.Sources.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[name] = append([]byte(Header+"\n\n"), content...)
	}
	return files, nil
}

// behind lists, for each module that the runtime imports, the others that this leads
// to. A test builds a program that uses all of the runtime, which keeps it complete.
var behind = map[string][]string{
	"github.com/jackc/pgx/v5":     {"github.com/jackc/pgpassfile", "github.com/jackc/pgservicefile", "golang.org/x/text"},
	"github.com/wneessen/go-mail": {"golang.org/x/crypto", "golang.org/x/text"},
}

// behindAny is what nearly all of them lead to.
const behindAny = "golang.org/x/sys"

// requirements picks the modules that provide imports out of ours.
func requirements(ours *modfile.File, imports []string) (needed []module.Version) {
	var paths []string
	for _, r := range ours.Require {
		if slices.ContainsFunc(imports, func(imported string) bool { return strings.HasPrefix(imported+"/", r.Mod.Path+"/") }) {
			paths = append(append(paths, r.Mod.Path, behindAny), behind[r.Mod.Path]...)
		}
	}
	for _, r := range ours.Require {
		if slices.Contains(paths, r.Mod.Path) {
			needed = append(needed, r.Mod)
		}
	}
	module.Sort(needed)
	return needed
}

func goMod(name, goVersion string, needed []module.Version, tail string) []byte {
	out := fmt.Appendf(nil, "%s\n\nmodule %s\n\ngo %s\n", Header, name, goVersion)
	if len(needed) > 0 {
		out = append(out, "\nrequire (\n"...)
		for _, r := range needed {
			out = fmt.Appendf(out, "\t%s %s\n", r.Path, r.Version)
		}
		out = append(out, ")\n"...)
	}
	return append(out, tail...)
}

// checksums returns the lines of our go.sum for the needed modules.
func checksums(needed []module.Version) (sums []byte, err error) {
	ours, err := wo.Sources.ReadFile("go.sum")
	for line := range bytes.Lines(ours) {
		if slices.ContainsFunc(needed, func(r module.Version) bool { return bytes.HasPrefix(line, []byte(r.Path+" "+r.Version)) }) {
			sums = append(sums, line...)
		}
	}
	return sums, err
}

var notInModulePath = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// ModulePath ends in the program's name, which is what go build calls the executable.
func ModulePath(name string) string {
	candidate := "wo.program/" + strings.Trim(notInModulePath.ReplaceAllString(name, "-"), "-")
	if module.CheckImportPath(candidate) != nil {
		return "wo.program/main"
	}
	return candidate
}
