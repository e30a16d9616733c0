// Package batch builds many programs at once and runs them on both back ends,
// for tests that work inside this module.
//
// Linking is most of what building a small program costs. So each program
// becomes a package, and all of them go into one executable, together with the
// VM, whose bounds checks are on in a full run. Every run is still a process of its own.
// The Go packages that any of them uses are linked in too, once for all.
package batch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
	"golang.org/x/mod/modfile"

	"wo/framework"
	"wo/frontend"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/gen"
	"wo/gen/gopkg"
	"wo/lower"
)

// A Program is the result of compiling one file or project.
type Program struct {
	Path        string    // absolute; the VM reads the sources from there at each run
	Diagnostics string    // as the user sees them
	Go          gen.Files // without the runtime; nil if the program was rejected

	name string
	uses gen.GoCode
}

// Compile checks the program at path and, unless it is rejected, generates its Go.
func Compile(path string) (*Program, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	var goPackages gopkg.Loader
	if !Full {
		goPackages.Env = QuickBuilds
	}
	loaded, err := frontend.Load(path, project.Options{Framework: framework.Files, LoadGo: goPackages.Load})
	if err != nil {
		return nil, err
	}
	var shown strings.Builder
	if err := diag.Render(&shown, loaded.Diagnostics); err != nil {
		return nil, err
	}
	p := &Program{Path: path, Diagnostics: shown.String(), name: loaded.Project.Name, uses: goPackages.Code}
	if loaded.HasErrors() {
		return p, nil
	}
	p.Go, err = gen.Sources(lower.Program(loaded.Program), gen.Options{})
	return p, err
}

// UsesGo reports whether p has `use go`, so that even the VM needs it built.
func (p *Program) UsesGo() bool { return len(p.uses.Signatures) > 0 }

// packageName depends only on p's Go, so that under GOFLAGS=-trimpath the build cache
// still has the programs that have not changed.
func (p *Program) packageName() string {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(p.Go)) {
		fmt.Fprintf(digest, "%s\x00%s\x00", name, p.Go[name])
	}
	return fmt.Sprintf("p%x", digest.Sum(nil)[:8])
}

// A Batch is programs that have been built together.
type Batch struct {
	dir      string
	programs []*Program
}

const (
	modulePath = "wo.program" // below which generated code imports a project's Go packages
	entryPoint = "RunBatchedProgram"
	executable = "batch.exe"

	libraryPackage = "library"
)

// Build builds programs, none of them rejected, in the empty directory dir.
// flags, such as -race, go to go build.
func Build(dir string, programs []*Program, flags ...string) (*Batch, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := moduleFiles()
	if err != nil {
		return nil, err
	}
	entries := map[string]*Program{}
	for _, p := range programs {
		pkg := p.packageName()
		entries[pkg] = p
		for name, content := range p.Go {
			files[pkg+"/"+name] = bytes.Replace(content, []byte("\npackage main\n"), []byte("\npackage program\n"), 1)
		}
		files[pkg+"/batched-entry.go"] = []byte("package program\n\nfunc " + entryPoint + "() { main() }\n")
		if err := p.addGoCode(files); err != nil {
			return nil, err
		}
	}
	files["main.go"] = dispatcher(entries)
	if err := WriteFiles(dir, files); err != nil {
		return nil, err
	}
	if Full {
		flags = append(flags, "-tags=vmchecks")
	} else {
		flags = append(flags, "-gcflags="+modulePath+"/...="+quickCompile)
	}
	b := &Batch{dir, programs}
	return b, b.goTool("build", slices.Concat(flags, []string{"-ldflags=-s -w", "-o", executable, "."})...)
}

// addGoCode adds the Go packages of p's project to files, and what the VM needs to call all that p uses.
func (p *Program) addGoCode(files gen.Files) error {
	if !p.UsesGo() {
		return nil
	}
	for _, own := range []gen.Files{p.uses.Embedded, p.uses.Local} {
		for name, content := range own {
			name = path.Join(path.Base(gen.ModulePath(p.name)), name)
			if files[name] != nil && !bytes.Equal(files[name], content) {
				return fmt.Errorf("%s: another program has a different %s; rename the directory", p.Path, name)
			}
			files[name] = content
		}
	}
	library, err := p.uses.Library(libraryPackage)
	for name, content := range library {
		files[path.Join(p.packageName(), libraryPackage, name)] = content
	}
	return err
}

// Vet runs go vet on the Go of every program.
func (b *Batch) Vet() error { return b.goTool("vet", "./...") }

// goTool runs a go command, with flags that let it reuse what go test has compiled.
// Its complaints name programs by the paths of their sources.
func (b *Batch) goTool(command string, args ...string) error {
	tool := exec.Command("go", slices.Concat([]string{command, "-buildvcs=false"}, args)...)
	tool.Dir, tool.Env = b.dir, append(tool.Environ(), "GOWORK=off", "PWD="+b.dir, RareCollections)
	said, err := tool.CombinedOutput()
	if err == nil {
		return nil
	}
	var names []string
	for _, p := range b.programs {
		names = append(names, p.packageName(), p.Path)
	}
	return fmt.Errorf("go %s: %w\n%s", command, err, strings.NewReplacer(names...).Replace(string(said)))
}

// moduleFiles returns a go.mod and a go.sum that put this module, as it is on
// disk, within reach.
func moduleFiles() (map[string][]byte, error) {
	found, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(found)))
	files := map[string][]byte{}
	for _, name := range []string{"go.mod", "go.sum"} {
		if files[name], err = os.ReadFile(filepath.Join(root, name)); err != nil {
			return nil, err
		}
	}
	files["go.mod"] = fmt.Appendf(bytes.Replace(files["go.mod"], []byte("module wo\n"), []byte("module "+modulePath+"\n"), 1),
		"\nrequire wo v0.0.0\n\nreplace wo => %s\n", modfile.AutoQuote(root))
	return files, nil
}

func dispatcher(packages map[string]*Program) []byte {
	entries := jen.Dict{}
	for pkg, p := range packages {
		fields := jen.Dict{jen.Id("Main"): jen.Qual(path.Join(modulePath, pkg), entryPoint)}
		if p.UsesGo() {
			fields[jen.Id("Library")] = jen.Qual(path.Join(modulePath, pkg, libraryPackage), "Library")
		}
		entries[jen.Lit(pkg)] = jen.Values(fields)
	}
	file := jen.NewFile("main")
	file.Func().Id("main").Params().Block(
		jen.Qual("wo/golden/batch/dispatch", "Main").Call(jen.Map(jen.String()).Qual("wo/golden/batch/dispatch", "Entry").Values(entries)),
	)
	return []byte(file.GoString())
}

// WriteFiles writes files, which are named by slash-separated paths, under dir.
func WriteFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
