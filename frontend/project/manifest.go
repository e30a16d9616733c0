package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
)

// LanguageVersion is the version of the language that this compiler implements.
const LanguageVersion = "0.2.0"

const (
	manifestName     = "wo.toml"
	maxManifestBytes = 1 << 20 // also of a lock
)

// A Manifest is what a project's wo.toml says.
type Manifest struct {
	Dir          string // the project's root
	Name         string
	Library      bool
	Target       string            // relative to Dir unless absolute
	Dependencies []Dependency      // sorted by key
	GoModules    map[string]string // module path to version
	Retired      []string          // see [store] retired
	Postgres     bool              // see [store] postgres

	warnings diag.List
}

// A Dependency is a git repository at a revision, or else a directory.
type Dependency struct {
	Key      string
	Git, Rev string
	Path     string
}

// Locate resolves a path written in the manifest.
func (m *Manifest) Locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return below(m.Dir, path)
}

func (m *Manifest) fault(code diag.Code, format string, args ...any) error {
	return &Error{Path: below(m.Dir, manifestName), Code: code, Message: fmt.Sprintf(format, args...)}
}

// ReadBeside reads a manifest or lock in dir. It returns nil if there is none.
func ReadBeside(dir, name string) (*source.File, error) {
	content, err := diskTree("", dir).readAtMost(name, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return source.NewFile(below(dir, name), name, content), err
}

// ReadManifest reads that of the project in root. It returns nil if there is none.
func ReadManifest(root string) (*Manifest, error) {
	file, err := ReadBeside(root, manifestName)
	if file == nil || err != nil {
		return nil, err
	}
	top, err := parseTOML(file)
	if err != nil {
		return nil, err
	}
	m := decodeManifest(top, root)
	if m.Name == "" {
		top.refuse("name", `is required, as in name = "notes"`)
	}
	if top.err != nil {
		return nil, top.err
	}
	kind := top.values["kind"]
	if m.Library = kind == "library"; !m.Library && kind != nil && kind != "program" {
		return nil, m.fault(diag.BadKind, `kind is %q; it must be "program" or "library"`, fmt.Sprint(kind))
	}
	if err := m.checkVersion(top.section("runtime")); err != nil {
		return nil, err
	}
	for _, dep := range m.Dependencies {
		if isDirectory(below(root, dep.Key)) {
			return nil, m.fault(diag.DependencyName, "the dependency `%s` has the name of a directory in the project; rename one", dep.Key)
		}
	}
	return m, nil
}

// decodeManifest checks what the manifests of projects and dependencies share.
func decodeManifest(top section, dir string) *Manifest {
	top.allow("name", "version", "description", "kind", "build", "runtime", "deps", "go", "store", "share")
	top.text("version")
	top.text("description")
	top.section("runtime").allow("wo")
	build := top.section("build")
	build.allow("target", "runtime")

	m := &Manifest{Dir: dir, Name: top.text("name"), Target: cmp.Or(build.text("target"), defaultTarget)}
	if m.Name == "." || m.Name == ".." || strings.ContainsAny(m.Name, "/\x00"+string(filepath.Separator)) {
		top.refuse("name", "names the executable, so it cannot be a path")
	}
	store := top.section("store")
	store.allow("retired", "postgres")
	m.Retired, m.Postgres = store.texts("retired"), store.truth("postgres")
	deps := top.section("deps")
	for _, key := range deps.keys() {
		m.Dependencies = append(m.Dependencies, decodeDependency(deps, key))
	}
	modules := top.section("go")
	m.GoModules = make(map[string]string, len(modules.values))
	for _, module := range modules.keys() {
		m.GoModules[module] = modules.text(module)
	}
	return m
}

func decodeDependency(deps section, key string) Dependency {
	entry := deps.section(key)
	entry.allow("git", "rev", "path")
	dep := Dependency{Key: key, Git: entry.text("git"), Rev: entry.text("rev"), Path: entry.text("path")}
	isGit := dep.Git != "" && dep.Rev != "" && len(entry.values) == 2
	isPath := dep.Path != "" && len(entry.values) == 1
	switch {
	case !isName(key):
		deps.refuse(key, "cannot follow `use`; a key is one name that is no keyword")
	case !isGit && !isPath:
		deps.refuse(key, `must be { git = "…", rev = "…" } or { path = "…" }`)
	case strings.HasPrefix(dep.Git, "-") || strings.ContainsFunc(dep.Git, unicode.IsControl) || dep.Git != strings.TrimSpace(dep.Git):
		entry.refuse("git", "must be a URL or a path, and cannot start with a dash")
	case strings.HasPrefix(dep.Rev, "-") || strings.ContainsFunc(dep.Rev, unicode.IsControl) || strings.Contains(dep.Rev, " "):
		entry.refuse("rev", "must be a tag, a branch or a commit, and cannot start with a dash")
	}
	return dep
}

// isName asks the parser, which alone knows what a name is.
func isName(text string) bool {
	file := syntax.Parse(source.NewFile("", "", []byte("use "+text)), nil, new(diag.List))
	if len(file.Decls) != 1 {
		return false
	}
	use, ok := file.Decls[0].(*syntax.Use)
	return ok && len(use.Path) == 1 && use.Path[0].Name == text
}

// checkVersion refuses a demand for a later language, and warns of one that it cannot read.
func (m *Manifest) checkVersion(runtime section) error {
	demand, _ := runtime.values["wo"].(string)
	wanted, ok := parseVersion(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(demand), ">=")))
	ours, _ := parseVersion(LanguageVersion)
	if ok && slices.Compare(wanted[:], ours[:]) > 0 {
		return fmt.Errorf("%s needs wo %s, but this is %s", runtime.file.Path, demand, LanguageVersion)
	}
	if !ok && runtime.values["wo"] != nil {
		m.warnings.Report(diag.Ignored, runtime.spanOf("wo"), "`runtime.wo` has no effect in this form; write the lowest version that will do, as in wo = \">= %s\"", LanguageVersion)
	}
	return nil
}

func parseVersion(text string) (version [3]uint64, ok bool) {
	for i, part := range strings.SplitN(text, ".", len(version)) {
		var err error
		if version[i], err = strconv.ParseUint(part, 10, 64); errors.Is(err, strconv.ErrSyntax) {
			return version, false
		}
	}
	return version, true
}
