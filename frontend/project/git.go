package project

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Git sets these for its hooks. They would turn our commands on the user's own repository.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_NAMESPACE", "GIT_PREFIX",
}

// git runs a git command in dir and returns its output. An error is one line.
func git(dir string, args ...string) (string, error) {
	command := exec.Command("git", args...)
	command.Dir = dir
	command.Env = slices.DeleteFunc(command.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(repositoryVariables, name)
	})
	out, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git says %q", strings.Join(strings.Fields(string(failed.Stderr)), " "))
	}
	return strings.TrimSpace(string(out)), err
}

// A checkout is the directory of a git work tree.
type checkout string

// git names the repository outright, or git would look for one in the directories above.
func (c checkout) git(args ...string) (string, error) {
	return git(string(c), append([]string{"--git-dir=.git", "--work-tree=."}, args...)...)
}

// commitAt returns the hash of the commit that name leads to.
func (c checkout) commitAt(name string) (string, error) {
	return c.git("rev-parse", "--verify", "--quiet", name+"^{commit}")
}

// find returns the commit that a tag, branch or hash names, or "".
func (c checkout) find(rev string) string {
	namespaces := []string{"refs/tags/", "refs/remotes/origin/", ""}
	if isFullHash(rev) {
		namespaces = []string{""} // no tag may pose as a locked commit
	}
	for _, namespace := range namespaces {
		if commit, err := c.commitAt(namespace + rev); err == nil && isFullHash(commit) {
			return commit
		}
	}
	return ""
}

func (c checkout) switchTo(commit string) error {
	_, err := c.git("checkout", "--quiet", "--detach", commit)
	return err
}

// isCloneOf reports whether c came from origin, a URL or a path from the directory base.
func (c checkout) isCloneOf(origin, base string) bool {
	recorded, _ := c.git("config", "--get", "remote.origin.url")
	if recorded == origin {
		return true
	}
	actual, _ := os.Stat(recorded)
	wanted, _ := os.Stat(filepath.Join(base, origin))
	return os.SameFile(actual, wanted)
}

// clone makes the absolute path c a checkout of origin at rev, and returns the commit.
func (c checkout) clone(origin, base, rev string) (string, error) {
	if _, err := git(base, "clone", "--quiet", "--no-checkout", "--origin=origin", "--", origin, string(c)); err != nil {
		return "", fmt.Errorf("cannot be fetched: %w", err)
	}
	commit := c.find(rev)
	if commit == "" && isFullHash(rev) {
		// A server may still have a commit that no branch or tag leads to.
		if _, err := c.git("fetch", "--quiet", "--", "origin", rev); err == nil {
			commit = c.find(rev)
		}
	}
	if commit == "" {
		return "", fmt.Errorf("has no tag, branch or commit `%s`", rev)
	}
	if err := c.switchTo(commit); err != nil {
		return "", fmt.Errorf("cannot be checked out: %w", err)
	}
	return commit, nil
}
