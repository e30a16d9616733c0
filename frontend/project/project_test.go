package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/syntax"
)

type files = map[string]string

func write(t *testing.T, dir string, content files) {
	t.Helper()
	for name, text := range content {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

// enter makes a new directory with the given content the working directory.
func enter(t *testing.T, content files) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mes idées")
	require.NoError(t, os.Mkdir(dir, 0o777))
	write(t, dir, content)
	t.Chdir(dir)
}

func load(t *testing.T, path string, opts project.Options) *project.Project {
	t.Helper()
	p, err := project.Load(path, opts)
	require.NoError(t, err)
	return p
}

func listing(p *project.Project) (list []string) {
	for _, file := range p.Files {
		list = append(list, file.Module+":"+file.Syntax.Source.Rel)
	}
	return list
}

var framework = fstest.MapFS{"app.wo": {Data: []byte("use http")}, "http/h.wo": {}, "jobs/j.wo": {}}

func TestDiscovery(t *testing.T) {
	enter(t, files{
		"app/main.wo": "", "app/a.wo": "", "app/a/z.wo": "", "app/a-b/x.wo": "", "app/B.wo": "", "app/x_test.wo": "",
		"app/dir.wo/y.wo": "", "app/notes.txt": "", "app/.hidden.wo": "", "app/a/wo.toml": "not toml",
		"app/a/target/t.wo": "", "app/data/d.wo": "", "app/node_modules/n.wo": "", "app/.git/g.wo": "", "outside/o.wo": "",
	})
	for link, target := range (files{"app/a/up": "..", "app/linked": "../outside", "app/dangling": "nowhere", "app/self": "self"}) {
		require.NoError(t, os.Symlink(target, link))
	}
	want := []string{":B.wo", "a-b:a-b/x.wo", ":a.wo", "a:a/z.wo", "dir.wo:dir.wo/y.wo", "linked:linked/o.wo", ":main.wo"}
	p := load(t, "./app/", project.Options{})
	assert.Equal(t, want, listing(p))
	assert.Equal(t, []string{"app", "target", "./app/B.wo"}, []string{p.Name, p.Target, p.Files[0].Syntax.Source.Path})
	assert.Equal(t, append(want, ":x_test.wo"), listing(load(t, "app", project.Options{Tests: true})))
}

func TestSingleFileIgnoresItsSurroundings(t *testing.T) {
	enter(t, files{"app/tool.wo": "use framework/jobs", "app/other.wo": "", "app/wo.toml": "not toml", "app/framework/f.wo": ""})
	p := load(t, "app/tool.wo", project.Options{Framework: framework})
	assert.Equal(t, []string{":tool.wo", "framework/jobs:framework/jobs/j.wo"}, listing(p))
	assert.Equal(t, "tool", p.Name)
	assert.Nil(t, p.Manifest)
}

func TestUnreadableSources(t *testing.T) {
	enter(t, files{"big/main.wo": "", "broken/main.wo": ""})
	require.NoError(t, os.Truncate("big/main.wo", syntax.MaxFileBytes+1))
	require.NoError(t, os.Symlink("nowhere", "broken/gone.wo"))
	for path, want := range (files{"big": "main.wo is larger than", "broken": "gone.wo", "absent": "absent"}) {
		_, err := project.Load(path, project.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestOverlayAndFlags(t *testing.T) {
	enter(t, files{"main.wo": "saved ?"})
	path, err := filepath.Abs("main.wo")
	require.NoError(t, err)
	opts := project.Options{Overlay: map[string][]byte{path: []byte("#if ON\nfn f() {}\n#end\n")}, Flags: []string{"ON"}}
	p := load(t, ".", opts)
	assert.Len(t, p.Files[0].Syntax.Decls, 1)
	assert.False(t, p.Diags.HasErrors())
	assert.True(t, load(t, ".", project.Options{}).Diags.HasErrors())
	_, err = project.Load(".", project.Options{Flags: []string{"ON=1"}})
	assert.ErrorContains(t, err, "not a bare name")
}

func TestUnreadableVersionIsWarnedOf(t *testing.T) {
	enter(t, files{"app/main.wo": ""})
	for demand, warnings := range map[string]int{"'^0.3'": 1, "0.3": 1, "''": 1, "'>= 0.1, < 1'": 1, "'>= 0.1'": 0} {
		write(t, "app", files{"wo.toml": "name = 'app'\n[runtime]\nwo = " + demand})
		p, err := project.Load("app", project.Options{})
		require.NoError(t, err)
		require.Len(t, p.Diags.Sorted(), warnings, demand)
		for _, d := range p.Diags.Sorted() {
			assert.Equal(t, 3, d.Span.Line())
		}
	}
}

func TestOnlyReachedDependencyModulesAreCompiled(t *testing.T) {
	enter(t, files{
		"app/wo.toml": "name = 'app'\n[deps]\nweb = { path = '../web' }\n", "app/z.wo": "use web/a\nuse framework",
		"web/wo.toml": "name = 'other'\nkind = 'odd'\n[runtime]\nwo = '9'", "web/root.wo": "broken ?",
		"web/a/a.wo": "use b", "web/a/a_test.wo": "", "web/a/sub/s.wo": "", "web/b/b.wo": "use web/a",
	})
	p := load(t, "app", project.Options{Framework: framework, Tests: true})
	assert.Equal(t, []string{
		":z.wo", "framework:framework/app.wo", "framework/http:framework/http/h.wo", "web/a:web/a/a.wo", "web/b:web/b/b.wo",
	}, listing(p))
	assert.False(t, p.Diags.HasErrors())
	assert.NoFileExists(t, "app/wo.lock")
	assert.NoDirExists(t, "app/.wo-deps")

	write(t, "app", files{"framework/own.wo": ""})
	assert.NotContains(t, listing(load(t, "app", project.Options{Framework: framework})), "framework:framework/app.wo")
}

func TestResolve(t *testing.T) {
	// Each use is followed by its module and any code.
	enter(t, files{
		"app/wo.toml": "name = 'app'\n[deps]\nweb = { path = '../web' }\n",
		"app/main.wo": `use fs -- std:fs
			use math -- math
			use httpd -- std:httpd
			use util/internal -- util/internal
			use util -- WO-E216
			use app -- WO-E216
			use web -- web
			use web/internal/x -- web/internal/x WO-E108
			use web/none -- WO-E216
			use sub -- WO-E216`,
		"app/fs/f.wo": "", "app/math/m.wo": "", "app/util/internal/i.wo": "",
		"web/wo.toml": "name = 'web'",
		"web/web.wo": `use sub -- web/sub
			use web/sub -- web/sub
			use web -- web
			use internal/x -- web/internal/x
			use web/internal/x -- web/internal/x
			use math -- std:math
			use httpd -- web/httpd
			use time -- std:time
			use util/internal -- WO-E216
			use framework -- WO-E216`,
		"web/sub/s.wo": "", "web/internal/x/x.wo": "", "web/httpd/h.wo": "", "web/time/t.wo": "",
	})
	p, checked := load(t, "app", project.Options{Framework: framework}), 0
	for _, file := range p.Files {
		for _, decl := range file.Syntax.Decls {
			var diags diag.List
			imported, _ := p.Resolve(file, decl.(*syntax.Use), &diags)
			got := imported.Module
			if imported.Standard {
				got = "std:" + got
			}
			for _, d := range diags.Sorted() {
				got += " " + string(d.Code)
			}
			use, want, _ := strings.Cut(file.Syntax.Source.LineText(decl.Span().Line()), " -- ")
			assert.Equal(t, want, strings.TrimSpace(got), "%s in %q", use, file.Module)
			checked++
		}
	}
	assert.Equal(t, 20, checked)
	assert.NotContains(t, listing(p), "web/time:web/time/t.wo")
}

func TestManifest(t *testing.T) {
	text := `name = "notes"
		version = "1"
		description = "d"
		kind = "library"
		[build]
		target = "out"
		runtime = 5
		[runtime]
		wo = ">= 0.1"
		[go]
		"github.com/google/uuid" = "v1.6.0"
		[share]
		anything = 1
		[[share.clients]]
		name = "x"`
	enter(t, files{"app/wo.toml": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")})
	p := load(t, "app", project.Options{})
	assert.Equal(t, []string{"notes", "app/out"}, []string{p.Name, p.Target})
	assert.True(t, p.IsLibrary())
	assert.Equal(t, files{"github.com/google/uuid": "v1.6.0"}, p.Manifest.GoModules)
}

func TestManifestFaults(t *testing.T) {
	const named, deps = "name = 'a'\n", "name = 'a'\n[deps]\n"
	enter(t, files{
		"app/lib/l.wo": "", "bare/b.wo": "", "nameless/wo.toml": "", "garbled/wo.toml": "\nname =",
		"nested/wo.toml": deps + "x = { path = '.' }",
	})
	for manifest, want := range (files{
		"":                                   "app/wo.toml:1: `name` is required",
		"\nname = ":                          "app/wo.toml:2: ",
		"\nname = 5":                         "app/wo.toml:2: `name` must be a string",
		"name =\u00a0'app'":                  `app/wo.toml:1: unexpected '\u00a0' (U+00A0)`,
		named + "version = “1”":              "app/wo.toml:2: unexpected '“' (U+201C)",
		"name = 'a/b'":                       "app/wo.toml:1: `name` names the executable",
		named + "Kind = 'program'":           "app/wo.toml:2: `Kind` is not a known key or section; did you mean `kind`?",
		named + "\n[extra]":                  "app/wo.toml:3: `extra` is not a known key",
		named + "[build]\ntargte = 'x'":      "app/wo.toml:3: `build.targte` is not a known key",
		named + "kind = 'plugin'":            "app/wo.toml: error WO-E109: ",
		named + "kind = ['library']":         "app/wo.toml: error WO-E109: ",
		named + "[runtime]\nwo = '>=0.2.1'":  "app/wo.toml needs wo >=0.2.1",
		named + "[runtime]\nwo = '0.2'":      "",
		named + "[runtime]\nwo = '0.1.0'":    "",
		named + "[runtime]\nwo = '0.10'":     "app/wo.toml needs wo 0.10",
		named + "[runtime]\nwo = '0.0.99'":   "",
		named + "[runtime]\nwo = '^2'":       "",
		deps + "a={path='x'}\na={path='y'}":  "app/wo.toml:4: ",
		deps + "'a/b' = {path='x'}":          "app/wo.toml:3: `deps.a/b` cannot follow `use`",
		deps + "while = {path='x'}":          "app/wo.toml:3: `deps.while` cannot follow `use`",
		deps + "a = '1.0'":                   "app/wo.toml:3: `deps.a` must be a table",
		deps + "a = {git='x'}":               "app/wo.toml:3: `deps.a` must be {",
		deps + "a={git='x',rev='y',path=''}": "app/wo.toml:3: `deps.a` must be {",
		deps + "a = {git='-x', rev='y'}":     "app/wo.toml:3: `deps.a.git` must be",
		deps + "a = {git='x', rev='--y'}":    "app/wo.toml:3: `deps.a.rev` must be",
		deps + "lib = {path='../bare'}":      "app/wo.toml: error WO-E107: ",
		deps + "a = {path='../bare'}":        "app/wo.toml: error WO-E106: the dependency `a` has no wo.toml",
		deps + "a = {path='../nameless'}":    "app/wo.toml: error WO-E106: the dependency `a` has no `name`",
		deps + "a = {path='../nested'}":      "app/wo.toml: error WO-E106: the dependency `a` has dependencies",
		deps + "a = {path='../garbled'}":     "app/../garbled/wo.toml:2: ",
	}) {
		write(t, "app", files{"wo.toml": manifest})
		if _, err := project.Load("app", project.Options{}); want == "" {
			assert.NoError(t, err, manifest)
		} else {
			assert.ErrorContains(t, err, want, manifest)
		}
	}
}
