//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeSource(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

func TestColourIsForTerminals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "main.wo")
	writeSource(t, path, "fn main() { print(3) }")
	onTerminal := func(settings ...string) string {
		check := exec.Command("wo", "check", path)
		check.Env = append(append(check.Environ(), "TERM=xterm", "NO_COLOR="), settings...)
		terminal, err := pty.Start(check)
		require.NoError(t, err)
		defer terminal.Close()
		shown, _ := io.ReadAll(terminal) // on Linux, the end is an error
		require.Error(t, check.Wait())
		return strings.ReplaceAll(string(shown), "\r\n", "\n")
	}
	piped, _ := exec.Command("wo", "check", path).CombinedOutput()
	assert.NotContains(t, string(piped), "\x1b")
	assert.Contains(t, onTerminal(), "\x1b[1;31merror WO-E209")
	assert.Equal(t, string(piped), onTerminal("NO_COLOR=1"))
	assert.Equal(t, string(piped), onTerminal("TERM=dumb"))
}

func TestWatch(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) { writeSource(t, filepath.Join(dir, name), text) }
	write("lib/wo.toml", `name = "lib"`)
	write("lib/word.wo", `pub fn word() -> Text { return "one" }`)
	write("app/wo.toml", "name = \"app\"\n[deps]\nlib = { path = \"../lib\" }")
	write("app/main.wo", "use lib\nuse time\nfn main(args: multi Text) { print(args[0] .. word()); time.sleep(60000) }")

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	watching := exec.CommandContext(ctx, "wo", "run", "-watch", filepath.Join(dir, "app"), "-say ")
	watching.Cancel = func() error { return watching.Process.Signal(syscall.SIGTERM) }
	output, err := watching.StdoutPipe()
	require.NoError(t, err)
	watching.Stderr = watching.Stdout
	require.NoError(t, watching.Start())
	lines := bufio.NewScanner(output)
	await := func(text string) {
		for !strings.Contains(lines.Text(), text) {
			require.True(t, lines.Scan(), "the output ended before %q", text)
		}
	}

	await("-say one")
	write("lib/word.wo", `pub fn word() -> Text { return "second" }`)
	await("-say second")
	write("app/main.wo", "use extra\nfn main() { print(more()) }")
	await("WO-E216")
	await("exit status 1; waiting")
	write("app/extra/more.wo", `pub fn more() -> Text { return "third" }`)
	await("third")
	write("app/extra/more.wo", `pub fn more() -> Text { return join(from file in values(embed("files")) select text_of_bytes(file), "+") }`)
	await("WO-E241")
	write("app/files/a.txt", "fourth")
	await("fourth")
	write("app/files/a.txt", "edited")
	await("edited")
	write("app/files/deep/b.txt", "fifth")
	await("+fifth")
	await("finished; waiting")
	require.NoError(t, watching.Process.Signal(os.Interrupt))
	require.NoError(t, watching.Wait())
}
