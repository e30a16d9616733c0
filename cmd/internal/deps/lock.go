package deps

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"wo/frontend/project"
)

const lockName = "wo.lock"

// readLock returns the locked commit of each git dependency that has a current entry.
func readLock(m *project.Manifest) (map[string]string, error) {
	commits := map[string]string{}
	file, err := project.ReadBeside(m.Dir, lockName)
	if file == nil || err != nil {
		return commits, err
	}
	wanted := map[string]project.Dependency{}
	for _, dep := range m.Dependencies {
		wanted[dep.Key] = dep
	}
	for i, line := range strings.Split(file.Text, "\n") {
		key, line := cutField(line)
		commit, line := cutField(line)
		rev, git := cutField(line)
		switch dep := wanted[key]; {
		case dep.Git == "":
		case !isFullHash(commit):
			return nil, &project.Error{Path: file.Path, Line: i + 1,
				Message: fmt.Sprintf("the entry for `%s` has no full commit hash; `wo update` rewrites the lock", key)}
		case (rev == "" || rev == dep.Rev) && (git == "" || git == dep.Git):
			commits[key] = strings.ToLower(commit)
		}
	}
	return commits, nil
}

func cutField(line string) (field, rest string) {
	line = strings.TrimSpace(line)
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], strings.TrimSpace(line[end:])
	}
	return line, ""
}

// isFullHash reports whether text spells out a SHA-1 or SHA-256 object name.
func isFullHash(text string) bool {
	hash, err := hex.DecodeString(text)
	return err == nil && (len(hash) == 20 || len(hash) == 32)
}

// writeLock replaces the lock in one step, by way of the directory scratch.
func writeLock(m *project.Manifest, commits map[string]string, scratch string) error {
	text := []byte("# generated; do not edit\n")
	for _, dep := range m.Dependencies {
		if dep.Git != "" {
			text = fmt.Appendln(text, dep.Key, commits[dep.Key], dep.Rev, dep.Git)
		}
	}
	draft := filepath.Join(scratch, lockName)
	if err := os.WriteFile(draft, text, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, m.Locate(lockName))
}
