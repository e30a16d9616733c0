package lsp

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wo/cmd/internal/driver"
	"wo/frontend"
	"wo/frontend/builtin"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/gen/gopkg"
)

// A program is the checked project that some documents belong to.
type program struct {
	*frontend.Result
	root string // "" for a document by itself
	err  error  // why there is no Result

	index *index // made on first use
}

// programOf returns the program that doc is part of. A document that its project
// skips is a program by itself.
func (s *server) programOf(doc *document) *program {
	if s.membership[doc] != nil {
		return s.membership[doc]
	}
	root := s.rootOf(doc)
	if root != "" && s.programs[root] == nil {
		s.programs[root] = s.load(root, doc)
	}
	p := s.programs[root]
	if p == nil || p.err == nil && !p.has(doc) {
		p = s.load("", doc)
	}
	s.membership[doc] = p
	return p
}

func (s *server) load(root string, doc *document) *program {
	proj, err := s.read(root, doc, doc.text)
	if err != nil {
		return &program{root: root, err: err}
	}
	return &program{Result: frontend.Check(proj), root: root}
}

// read reads the project at root with the editor's texts, and with text for doc.
func (s *server) read(root string, doc *document, text string) (*project.Project, error) {
	opts := driver.Options(s.defines)
	opts.Tests, opts.Overlay, opts.LoadGo = true, map[string][]byte{}, s.goLoader(root)
	if root == "" {
		return readAlone(doc.source.Path, text, opts)
	}
	for _, open := range s.documents {
		if opts.Overlay[open.source.Path] = []byte(open.text); !exists(open.source.Path) {
			opts.Unsaved = append(opts.Unsaved, open.source.Path)
		}
	}
	opts.Overlay[doc.source.Path] = []byte(text)
	return project.Load(root, opts)
}

// readAlone reads text as the one file of a program. A project starts from a path
// that exists, so the null device stands in for the file.
func readAlone(path, text string, opts project.Options) (*project.Project, error) {
	standIn, err := filepath.Abs(os.DevNull)
	if err != nil {
		return nil, err
	}
	opts.Overlay[standIn] = []byte(text)
	proj, err := project.Load(standIn, opts)
	if err == nil {
		proj.Files[0].Syntax.Source.Path = path
	}
	return proj, err
}

// goLoader keeps the Go packages that it reads until a file is saved, because it
// runs the go command, which is too slow for every keystroke.
func (s *server) goLoader(root string) project.GoLoader {
	return func(p *project.Project, paths []string) (types.Importer, error) {
		key := fmt.Sprintf("%q %q", root, paths)
		if s.goPackages[key] == nil {
			importer, err := new(gopkg.Loader).Load(p, paths)
			if err != nil {
				return nil, err
			}
			s.goPackages[key] = importer
		}
		return s.goPackages[key], nil
	}
}

func (p *program) has(doc *document) bool {
	return slices.ContainsFunc(p.Project.Files, func(f *project.File) bool { return f.Syntax.Source.Path == doc.source.Path })
}

// rootOf returns the PATH that the user would give to `wo run` for doc, once it is
// saved, or "" if that is not on disk.
func (s *server) rootOf(doc *document) string {
	if doc.source.Path != "" {
		if root := s.guessRoot(doc); exists(root) {
			return root
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// guessRoot is sure only under a manifest. Elsewhere it must not take a folder of
// scripts for one program.
func (s *server) guessRoot(doc *document) string {
	path := doc.source.Path
	dir := filepath.Dir(path)
	if root := nearestWith("wo.toml", dir); root != "" {
		return root
	}
	tree, _ := s.parse(doc.source)
	siblings, otherMain := s.surveySiblings(path)
	switch above := nearestWith("main.wo", dir); {
	case hasMain(tree) && otherMain:
		return path
	case !hasMain(tree) && !otherMain && above != "":
		return above
	case siblings || usesOwnModule(tree):
		return dir
	}
	return path
}

// nearestWith returns dir or the nearest directory above it that holds name, or "".
func nearestWith(name, dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, name)) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// surveySiblings reports whether there are other sources beside path, and whether one declares main.
func (s *server) surveySiblings(path string) (found, main bool) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || !strings.HasSuffix(name, ".wo") || name == filepath.Base(path) {
			continue
		}
		found = true
		content, _ := os.ReadFile(filepath.Join(filepath.Dir(path), name))
		if tree, _ := s.parse(source.NewFile(name, name, content)); hasMain(tree) {
			return true, true
		}
	}
	return found, false
}

func hasMain(tree *syntax.File) bool {
	return slices.ContainsFunc(tree.Dropped, func(name syntax.Ident) bool { return name.Name == "main" }) ||
		slices.ContainsFunc(tree.Decls, func(decl syntax.Decl) bool {
			fn, ok := decl.(*syntax.Func)
			return ok && fn.Name.Name == "main"
		})
}

func usesOwnModule(tree *syntax.File) bool {
	return slices.ContainsFunc(tree.Decls, func(decl syntax.Decl) bool {
		use, ok := decl.(*syntax.Use)
		return ok && len(use.Path) > 0 && !builtin.IsModule(use.Path[0].Name) && use.Path[0].Name != "framework"
	})
}

// locate returns where the editor finds a span of the program of from. It fails
// for what is built in.
func (s *server) locate(from *document, span source.Span) (protocol.Location, bool) {
	if span.File == nil {
		return protocol.Location{}, false
	}
	// An open file keeps the editor's own spelling of its URI.
	holder := from
	if path := span.File.Path; path != from.source.Path {
		if holder = s.documentAt(path); !filepath.IsAbs(path) {
			return protocol.Location{}, false
		}
	}
	if holder != nil {
		return protocol.Location{URI: holder.uri, Range: holder.rangeOf(span)}, true
	}
	return protocol.Location{URI: uri.File(span.File.Path), Range: holder.rangeOf(span)}, true
}

func (s *server) documentAt(path string) *document {
	for _, doc := range s.documents {
		if doc.source.Path == filepath.Clean(path) {
			return doc
		}
	}
	return nil
}
