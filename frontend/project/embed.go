package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// What one embed may take in. Past these, builds get slow and files belong on disk.
const (
	maxEmbeddedBytes   = 32 << 20
	maxEmbeddedEntries = 10_000
)

// An EmbeddedFile is a file that goes into the executable.
type EmbeddedFile struct {
	Name    string // from the embedded directory, with slashes; "" if it was named itself
	Content string
}

// Embed reads the file name, or the files below that directory in the order of
// their names. The name counts from the root of the project, or of the dependency
// with the given key, and no link may lead out of that.
func (p *Project) Embed(dependency, name string) ([]EmbeddedFile, error) {
	name = path.Clean(name)
	if !fs.ValidPath(name) || strings.Contains(name, `\`) {
		return nil, errors.New("write a path within the project, from its root and with `/`")
	}
	if strings.Contains("/"+name, "/.") {
		return nil, errors.New("a name that starts with a dot is never embedded")
	}
	t := cmp.Or(p.dependencies[dependency], p.own)
	if _, isOnDisk := t.fsys.(disk); !isOnDisk { // it has no links, and never changes
		e := embedding{fsys: t.fsys, top: name}
		err := e.add(name)
		return e.files, err
	}
	root, err := os.OpenRoot(cmp.Or(t.dir, "."))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	e := embedding{fsys: root.FS(), top: name}
	err = e.add(name)
	for _, seen := range e.seen {
		p.Embedded = append(p.Embedded, below(t.dir, seen))
	}
	return e.files, err
}

type embedding struct {
	fsys  fs.FS
	top   string
	files []EmbeddedFile
	seen  []string // files and directories, and what was missing
	bytes int64
}

func (e *embedding) add(name string) error {
	if e.seen = append(e.seen, name); len(e.seen) > maxEmbeddedEntries {
		return fmt.Errorf("it holds more than %d files and directories", maxEmbeddedEntries)
	}
	info, err := fs.Stat(e.fsys, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the project has no %s", name)
	case err != nil:
		return fmt.Errorf("%s: %w", name, cmp.Or(errors.Unwrap(err), err))
	case info.IsDir():
		return e.addDirectory(name)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", name)
	}
	if e.bytes += info.Size(); e.bytes > maxEmbeddedBytes {
		return fmt.Errorf("with %s it is larger than the limit of %d MiB", name, maxEmbeddedBytes>>20)
	}
	content, err := fs.ReadFile(e.fsys, name)
	e.files = append(e.files, EmbeddedFile{strings.TrimPrefix(name[len(e.top):], "/"), string(content)})
	return err
}

func (e *embedding) addDirectory(dir string) error {
	entries, err := fs.ReadDir(e.fsys, dir)
	for _, entry := range entries {
		if err == nil && (entry.Name()[0] != '.' || entry.Name() == ".well-known") {
			err = e.add(path.Join(dir, entry.Name()))
		}
	}
	return err
}
