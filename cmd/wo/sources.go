package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wo/frontend/project"
)

// findSources lists the .wo files below path, tests included, and the directories
// searched for them. It skips what a project skips, and enters no link but path itself.
func findSources(path string) (files, dirs []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, []string{filepath.Dir(path)}, err
	}
	root := path + string(filepath.Separator) // with which WalkDir follows a link
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		base := entry.Name()
		skipped := name != root && project.IsSkipped(base)
		switch {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			dirs = append(dirs, name)
		case !skipped && strings.HasSuffix(base, ".wo"):
			files = append(files, name)
		}
		return nil
	})
	return files, dirs, err
}
