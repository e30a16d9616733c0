package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"wo/cmd/internal/driver"
	"wo/frontend/diag"
	"wo/frontend/source"
)

// One fix can uncover another, but no program needs this many rounds unless two undo each other.
const maxFixRounds = 200

// fixProgram applies safe fixes to unit and checks it again, until there are none.
// It says which files it changed.
func fixProgram(unit *driver.Unit, load func() (*driver.Unit, error), stderr io.Writer) (_ *driver.Unit, err error) {
	applied := map[string]int{}
	defer func() {
		for _, path := range slices.Sorted(maps.Keys(applied)) {
			fmt.Fprintf(stderr, "%s: fixed %d\n", path, applied[path])
		}
	}()
	for range maxFixRounds {
		byFile := unit.SafeFixes()
		if len(byFile) == 0 {
			break
		}
		for src, fixes := range byFile {
			if done, err := fixFile(src, fixes); err != nil {
				return nil, fmt.Errorf("rewriting %s: %w", src.Path, err)
			} else if done {
				applied[src.Path] += len(fixes)
			}
		}
		if unit, err = load(); err != nil {
			return nil, err
		}
	}
	return unit, nil
}

// fixFile applies the fixes, unless the file has changed since it was read.
func fixFile(src *source.File, fixes []diag.Fix) (done bool, err error) {
	info, err := os.Stat(src.Path)
	if err != nil {
		return false, err
	}
	content, err := os.ReadFile(src.Path)
	if err != nil || source.NewFile("", "", content).Text != src.Text {
		return false, err
	}
	return true, replaceFile(src.Path, diag.Apply(content, fixes...), info.Mode())
}
