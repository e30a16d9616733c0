package deps_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/cmd/internal/deps"
	"wo/frontend/project"
)

type files = map[string]string

var fetching = project.Options{Fetch: deps.Fetch}

func write(t *testing.T, dir string, content files) {
	t.Helper()
	for name, text := range content {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@localhost"}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// publish commits a version of the library in dir, moves the tag v1 to it and returns its hash.
func publish(t *testing.T, dir, version string) string {
	t.Helper()
	write(t, dir, files{"wo.toml": "name = 'lib'", "lib.wo": "-- " + version})
	git(t, dir, "init", "-q", "-b", "main")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-q", "-m", version)
	git(t, dir, "tag", "-f", "-a", "-m", version, "v1")
	return git(t, dir, "rev-parse", "HEAD")
}

func enterApp(t *testing.T) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := filepath.Join(t.TempDir(), "mes idées")
	write(t, dir, files{"app/main.wo": "use web"})
	t.Chdir(dir)
	dependOn(t, "../the repo", "v1")
}

func dependOn(t *testing.T, origin, rev string, more ...string) {
	t.Helper()
	write(t, "app", files{"wo.toml": fmt.Sprintf("name = 'app'\n[deps]\nweb = { git = %q, rev = %q }\n%s", origin, rev, strings.Join(more, "\n"))})
}

func compiledVersion(t *testing.T) string {
	t.Helper()
	p, err := project.Load("app", fetching)
	require.NoError(t, err)
	return strings.TrimPrefix(p.Files[1].Syntax.Source.Text, "-- ")
}

func loadError() error {
	_, err := project.Load("app", fetching)
	return err
}

func lock(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("app/wo.lock")
	require.NoError(t, err)
	return string(text)
}

func TestLockPinsAMovedTagUntilUpdate(t *testing.T) {
	enterApp(t)
	first := publish(t, "the repo", "one")
	assert.Equal(t, "one", compiledVersion(t))
	assert.Equal(t, "# generated; do not edit\nweb "+first+" v1 ../the repo\n", lock(t))

	second := publish(t, "the repo", "two")
	require.NoError(t, os.RemoveAll("app/.wo-deps"))
	assert.Equal(t, "one", compiledVersion(t))

	require.NoError(t, deps.Update("app"))
	assert.Equal(t, "two", compiledVersion(t))
	assert.Contains(t, lock(t), second)
}

func TestPulledLockIsCheckedOut(t *testing.T) {
	enterApp(t)
	first := publish(t, "the repo", "one")
	assert.Equal(t, "one", compiledVersion(t))
	pull := func(commit string) { write(t, "app", files{"wo.lock": "web " + commit + " v1 ../the repo\n"}) }

	second := publish(t, "the repo", "two")
	publish(t, "the repo", "three")
	pull(second)
	assert.Equal(t, "two", compiledVersion(t))
	assert.Equal(t, "web "+second+" v1 ../the repo\n", lock(t))

	require.NoError(t, os.RemoveAll("the repo"))
	pull(first)
	assert.Equal(t, "one", compiledVersion(t), "a commit that the checkout has needs no origin")

	write(t, "app", files{".wo-deps/web/lib.wo": "-- edited"})
	pull(second)
	assert.Regexp(t, "WO-E106.*`web` cannot be checked out.*lib.wo", loadError())
	pull(first)
	assert.Equal(t, "edited", compiledVersion(t))
}

func TestChangedRevLocksWhereTheBranchIsNow(t *testing.T) {
	enterApp(t)
	publish(t, "the repo", "one")
	assert.Equal(t, "one", compiledVersion(t))
	second := publish(t, "the repo", "two")
	dependOn(t, "../the repo", "main")
	assert.Equal(t, "two", compiledVersion(t))
	assert.Contains(t, lock(t), second)

	git(t, "the repo", "branch", "-m", "renamed")
	require.NoError(t, os.Remove("app/wo.lock"))
	assert.ErrorContains(t, loadError(), "has no tag, branch or commit `main`")
}

func TestSubmodulesFollowTheirCommit(t *testing.T) {
	enterApp(t)
	write(t, "app", files{"main.wo": "use web/inner"})
	publish(t, "inner", "one")
	publish(t, "the repo", "outer")
	git(t, "the repo", "-c", "protocol.file.allow=always", "submodule", "add", "../inner")
	publish(t, "the repo", "outer with one")
	assert.Equal(t, "one", compiledVersion(t))

	publish(t, "inner", "two")
	git(t, "the repo/inner", "pull", "-q")
	publish(t, "the repo", "outer with two")
	dependOn(t, "../the repo", "main")
	assert.Equal(t, "two", compiledVersion(t))
}

func TestCacheServesWithoutItsOrigin(t *testing.T) {
	enterApp(t)
	commit := publish(t, "the repo", "one")
	assert.Equal(t, "one", compiledVersion(t))
	write(t, "app", files{".wo-deps/web/lib.wo": "-- edited"})

	require.NoError(t, os.Remove("app/wo.lock"))
	assert.Equal(t, "edited", compiledVersion(t))
	assert.Contains(t, lock(t), commit)

	require.NoError(t, os.RemoveAll("the repo"))
	short := "\uFEFF# mine\r\n\r\ngone 123\r\nweb " + commit + "\r\n"
	write(t, "app", files{"wo.lock": short})
	assert.Equal(t, "edited", compiledVersion(t))
	assert.Equal(t, short, lock(t))
}

func TestChangedEntryCountsAsNone(t *testing.T) {
	enterApp(t)
	first := publish(t, "the repo", "one")
	assert.Equal(t, "one", compiledVersion(t))
	publish(t, "the repo", "two")
	git(t, "the repo", "branch", "next")
	publish(t, "fork", "forked")
	here, err := os.Getwd()
	require.NoError(t, err)
	for _, step := range []struct{ origin, rev, want string }{
		{"../the repo", "next", "two"},
		{"../the repo", first[:10], "one"},
		{"file://" + here + "/fork", "v1", "forked"},
	} {
		dependOn(t, step.origin, step.rev)
		assert.Equal(t, step.want, compiledVersion(t))
		assert.Contains(t, lock(t), " "+step.rev+" "+step.origin+"\n")
	}
}

func TestFailedFetchChangesNothing(t *testing.T) {
	enterApp(t)
	assert.ErrorContains(t, loadError(), "WO-E106: the dependency `web` cannot be fetched")
	assert.NoDirExists(t, "app/.wo-deps")
	assert.NoFileExists(t, "app/wo.lock")

	publish(t, "the repo", "one")
	assert.Equal(t, "one", compiledVersion(t))
	before := lock(t)
	publish(t, "the repo", "two")

	dependOn(t, "../the repo", "v9")
	assert.ErrorContains(t, loadError(), "has no tag, branch or commit `v9`")
	dependOn(t, "../the repo", "v1", "zip = { git = '../absent', rev = 'v1' }")
	assert.ErrorContains(t, deps.Update("app"), "the dependency `zip` cannot be fetched")

	dependOn(t, "../the repo", "v1")
	assert.Equal(t, before, lock(t))
	assert.Equal(t, "one", compiledVersion(t))
	cached, err := os.ReadDir("app/.wo-deps")
	require.NoError(t, err)
	assert.Len(t, cached, 1)
}

func TestSurroundingRepositoryIsNotTheCache(t *testing.T) {
	enterApp(t)
	publish(t, "the repo", "one")
	own := publish(t, "app", "app")
	dependOn(t, "../the repo", "v1")
	write(t, "app", files{".wo-deps/web/wo.toml": "name = 'lib'", "wo.lock": "web " + own})
	assert.ErrorContains(t, loadError(), "not a git checkout")

	here, err := os.Getwd()
	require.NoError(t, err)
	t.Setenv("GIT_INDEX_FILE", here+"/hook-index")
	require.NoError(t, deps.Update("app"))
	assert.NoFileExists(t, "hook-index")
	assert.Equal(t, own, git(t, "app", "rev-parse", "HEAD"))
}

func TestUnusableLockOrGit(t *testing.T) {
	enterApp(t)
	publish(t, "the repo", "one")
	write(t, "app", files{"wo.lock": "\nweb --detach"})
	assert.ErrorContains(t, loadError(), "app/wo.lock:2: ")
	write(t, "app", files{"wo.lock": "web " + strings.Repeat("1", 40)})
	assert.ErrorContains(t, loadError(), "has no tag, branch or commit `1111")
	t.Setenv("PATH", "")
	assert.ErrorContains(t, loadError(), "WO-E106: the dependency `web` needs the git command")
}
