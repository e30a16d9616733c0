package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// ErrNoModule means that no go.mod is in or above a directory.
var ErrNoModule = errors.New("it is in no Go module; run `go mod init` there or above")

// Enclosing finds the Go module around dir, which need not exist yet, and the
// import path that dir has in it.
func Enclosing(dir string) (module *modfile.File, importPath string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, "", err
	}
	for rel := ""; ; dir, rel = filepath.Dir(dir), path.Join(filepath.Base(dir), rel) {
		file := filepath.Join(dir, goMod)
		content, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			if dir == filepath.Dir(dir) {
				return nil, "", ErrNoModule
			}
			continue
		}
		if err == nil {
			module, err = modfile.ParseLax(file, content, nil)
		}
		if err != nil {
			return nil, "", err
		}
		if module.Module == nil {
			return nil, "", fmt.Errorf("%s names no module", file)
		}
		return module, path.Join(module.Module.Mod.Path, rel), nil
	}
}
