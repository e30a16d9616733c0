package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func TestWebAppGetsTheFrameworkFromGit(t *testing.T) {
	batchtest.RequireFull(t)
	t.Parallel()
	tools := newToolbox(t, "wo")
	wo := func(dir string, args ...string) (int, string) {
		command := tools.command(t, dir, filepath.Join(string(tools), "wo"), args...)
		said, _ := command.CombinedOutput()
		return command.ProcessState.ExitCode(), string(said)
	}

	library := copyOf(t, "../framework")
	for _, step := range []string{"init", "add .", "commit -m framework", "tag v0.1.0"} {
		const settings = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false -c tag.gpgsign=false "
		tools.run(t, library, "git", strings.Fields(settings+step)...)
	}
	status, said := wo(library, "check", ".")
	assert.Zero(t, status)
	assert.Empty(t, said)

	app := copyOf(t, "web-app")
	write := func(name, text string) {
		require.NoError(t, batch.WriteFiles(app, map[string][]byte{name: []byte(text)}))
	}
	manifest := "name = 'web-app'\n[deps]\nframework = { git = 'file://" + filepath.ToSlash(library) + "', rev = 'v0.1.0' }\n"
	write("wo.toml", manifest)
	status, said = wo(app, "build", ".")
	require.Zero(t, status, said)
	lock, err := os.ReadFile(filepath.Join(app, "wo.lock"))
	require.NoError(t, err)
	assert.Regexp(t, `\nframework [0-9a-f]{40,} v0.1.0 file://`, string(lock))
	checkBuiltShop(t, filepath.Join(app, "target", "web-app"))

	write("prying.wo", "use framework/internal\n")
	status, said = wo(app, "check", ".")
	assert.Equal(t, 1, status)
	assert.Contains(t, said, "WO-E108")

	write("wo.toml", "kind = 'junk'\n"+manifest)
	status, said = wo(app, "check", ".")
	assert.Equal(t, 2, status)
	assert.Contains(t, said, "WO-E109")
}

func checkBuiltShop(t *testing.T, executable string) {
	command := exec.CommandContext(t.Context(), executable, "0")
	command.Env = []string{"WO_DATA=" + t.TempDir(), "WA_TOKEN=s3cr3t"}
	shop := asCustomer(batchtest.Launch(t, command))
	assert.Equal(t, "201 "+mugJSON, shop.Do("POST /products", mugJSON).String())
}
