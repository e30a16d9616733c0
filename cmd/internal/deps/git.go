package deps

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

// find returns the commit that a tag, a branch of the origin or a hash names, or "".
func (c checkout) find(rev string) string {
	namespaces := []string{"refs/tags/", "refs/remotes/origin/", ""}
	if isFullHash(rev) {
		namespaces = []string{""} // no tag may pose as a locked commit
	} else if _, err := c.commitAt("refs/heads/" + rev); err == nil {
		namespaces = namespaces[:2] // the branch that cloning made follows nothing
	}
	for _, namespace := range namespaces {
		if commit, err := c.commitAt(namespace + rev); err == nil && isFullHash(commit) {
			return commit
		}
	}
	return ""
}

// hasForGood reports whether rev is a tag or a commit that c has. Only the origin
// can say where a branch is now.
func (c checkout) hasForGood(rev string) bool {
	_, err := c.commitAt("refs/tags/" + rev)
	return err == nil || strings.HasPrefix(c.find(rev), strings.ToLower(rev))
}

// refresh learns the origin's branches and tags, and leaves the work tree alone.
func (c checkout) refresh() error {
	_, err := c.git("fetch", "--quiet", "--tags", "--force", "--prune", "--no-recurse-submodules", "origin")
	return failure("fetched", err)
}

// switchTo checks rev out, and returns its commit. Git keeps any edits, or refuses.
func (c checkout) switchTo(rev string) (string, error) {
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
	_, err := c.git("checkout", "--quiet", "--detach", commit)
	return commit, failure("checked out", err)
}

// fillSubmodules puts each submodule at the commit that c records for it.
func (c checkout) fillSubmodules() error {
	if _, err := os.Stat(filepath.Join(string(c), ".gitmodules")); err != nil {
		return nil
	}
	args := []string{"submodule", "--quiet", "update", "--init", "--recursive"}
	// Git lets no repository name submodules on this machine. One that is here itself may.
	if origin := c.origin(); filepath.IsAbs(origin) || strings.HasPrefix(origin, "file://") {
		args = append([]string{"-c", "protocol.file.allow=always"}, args...)
	}
	_, err := git(string(c), args...)
	return failure("given its submodules", err)
}

func (c checkout) origin() string {
	url, _ := c.git("config", "--get", "remote.origin.url")
	return url
}

// isCloneOf reports whether c came from origin, a URL or a path from the directory base.
func (c checkout) isCloneOf(origin, base string) bool {
	recorded := c.origin()
	if recorded == origin {
		return true
	}
	actual, _ := os.Stat(recorded)
	wanted, _ := os.Stat(filepath.Join(base, origin))
	return os.SameFile(actual, wanted)
}

// clone makes the absolute path c a repository of origin, with nothing checked out.
func (c checkout) clone(origin, base string) error {
	_, err := git(base, "clone", "--quiet", "--no-checkout", "--origin=origin", "--", origin, string(c))
	return failure("fetched", err)
}

func failure(participle string, err error) error {
	if err != nil {
		return fmt.Errorf("cannot be %s: %w", participle, err)
	}
	return nil
}
