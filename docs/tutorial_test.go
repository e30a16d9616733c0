//go:build unix

package docs

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

// TestTutorial follows the tutorial, in a home directory and on a port of its own.
//
//	sh                    is run, and must print the output block after it, if any
//	sh serves             is left running until the next heading
//	wo file=PATH          is saved
//	wo file=PATH excerpt  must occur in that file
//	diff file=PATH        adds its + lines after its other lines
//
// All is real but systemd, for which testdata/bin stands in.
func TestTutorial(t *testing.T) {
	batchtest.RequireFull(t)
	t.Parallel()
	r := newReader(t)
	heading := ""
	for _, b := range readPage(t, tutorialPage).blocks {
		if b.heading != heading {
			r.stopServing()
			heading = b.heading
		}
		text, file := strings.ReplaceAll(b.text, "8080", r.port), filepath.Join(r.dir, b.file())
		switch {
		case b.language == "sh" && b.has("serves"):
			r.serve(text)
		case b.language == "sh":
			if printed := r.run(text); b.output != nil {
				require.Equal(t, b.output.text, printed, b.place)
			}
		case b.language == "wo" && b.has("excerpt"):
			require.Contains(t, readFile(t, file), text, b.place)
		case b.language == "wo":
			writeFile(t, file, text)
		case b.language == "diff":
			patch(t, file, text)
		default:
			require.Fail(t, "a block that nobody follows", b.place)
		}
	}
	assert.Empty(t, r.run("wo check 2>&1 && wo fmt -check ."), "the finished project")
}

// A reader is someone at a shell.
type reader struct {
	t         *testing.T
	dir, port string
	env       []string
	server    *exec.Cmd
}

func newReader(t *testing.T) *reader {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	r := &reader{t: t, dir: checkout, port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}

	var goSettings []string // which a new home would hide
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		goSettings = append(goSettings, name+"="+strings.TrimSpace(r.run("go env "+name)))
	}
	home := t.TempDir()
	installed, standIns := filepath.Join(home, "go", "bin"), filepath.Join(checkout, "docs", "testdata", "bin")
	r.env = append(goSettings, "GOPROXY=off", "HOME="+home, "PORT="+r.port, "PATH="+installed+":"+standIns+":"+os.Getenv("PATH"))
	t.Cleanup(func() {
		r.stopServing()
		r.run("systemctl --user stop guestbook-copy; systemctl --user stop guestbook")
	})
	return r
}

func (r *reader) shell(script string) *exec.Cmd {
	command := exec.Command("bash", "-e", "-o", "pipefail", "-c", script)
	command.Dir, command.Env, command.Stderr = r.dir, r.env, r.t.Output()
	if r.env != nil && !strings.Contains(script, "go install") { // which can use what go test has compiled
		command.Env = slices.Concat(r.env, batchtest.ToolEnv(r.t))
	}
	return command
}

// run returns what script prints, and stays in the directory where it ends.
func (r *reader) run(script string) string {
	said, err := r.shell(script + "\nprintf '\\0%s' \"$PWD\"").Output()
	require.NoError(r.t, err, "%s\n%s", script, said)
	printed, dir, _ := strings.Cut(string(said), "\x00")
	r.dir = dir
	return printed
}

func (r *reader) serve(script string) {
	server := r.shell("exec " + script)
	stdout, err := server.StdoutPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, server.Start())
	r.server = server
	giveUp := time.AfterFunc(time.Minute, func() { server.Process.Signal(syscall.SIGINT) }) // -watch outlives a program that fails
	defer giveUp.Stop()
	for lines := bufio.NewScanner(stdout); !strings.HasPrefix(lines.Text(), "listening on"); {
		require.True(r.t, lines.Scan(), "%s ended without listening", script)
	}
}

func (r *reader) stopServing() {
	if r.server != nil {
		assert.NoError(r.t, r.server.Process.Signal(syscall.SIGINT))
		assert.NoError(r.t, r.server.Wait())
		r.server = nil
	}
}

func patch(t *testing.T, file, diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		after += line[1:]
	}
	text := readFile(t, file)
	require.Equal(t, 1, strings.Count(text, before), "places in %s for\n%s", file, diff)
	writeFile(t, file, strings.Replace(text, before, after, 1))
}
