//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
)

const accountsApp = `
use framework
use framework/http

@table(index: [plan]) class Account { plan: Text, visits: Int = 0, debits: Int = 0, credits: Int = 0 }

migration "seed" { insert Account { plan: "free" } }

fn the_account() -> Account { return find(Account, 1)! }

fn main(args: multi Text) -> Int {
  if len(args) > 0 { return 0 }
  let app = App {}
  app.get("/visit", fn(req: Req) -> Resp {
    the_account().visits += 1
    return ok_text("${the_account().visits}")
  })
  app.get("/on/:plan", req => ok_text("${count(from a in Account where a.plan == req.params["plan"]! select a)}"))
  app.get("/balance", req => ok_text("${the_account().credits - the_account().debits}"))
  return app.serve("127.0.0.1", 0)
}
`

// accounts returns what makes wo commands for accountsApp, which all share a store and a home.
func accounts(t *testing.T) (wo func(args ...string) *exec.Cmd, home string) {
	home = t.TempDir()
	writeSource(t, filepath.Join(home, "main.wo"), accountsApp)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return func(args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, "wo", args...)
		command.Dir = home
		command.Env = append(command.Environ(), "WO_DATA=data", "HOME="+home)
		return command
	}, home
}

// A dialogue is a running command, whose input and output are pipes or a terminal.
type dialogue struct {
	*exec.Cmd
	t     *testing.T
	keys  io.Writer
	shown *bufio.Reader
}

func converse(t *testing.T, command *exec.Cmd) *dialogue {
	keys, err := command.StdinPipe()
	require.NoError(t, err)
	shown, err := command.StdoutPipe()
	require.NoError(t, err)
	command.Stderr = command.Stdout
	require.NoError(t, command.Start())
	d := &dialogue{command, t, keys, bufio.NewReader(shown)}
	t.Cleanup(d.kill)
	return d
}

func (d *dialogue) kill() {
	d.Process.Kill()
	d.Wait()
}

// say types keys, and returns what is shown up to the text awaited.
func (d *dialogue) say(keys, awaited string) (shown string) {
	d.t.Helper()
	_, err := io.WriteString(d.keys, keys)
	require.NoError(d.t, err)
	for !strings.HasSuffix(shown, awaited) {
		next, err := d.shown.ReadByte()
		require.NoError(d.t, err, "waiting for %q after %q", awaited, shown)
		shown += string([]byte{next})
	}
	return shown
}

func TestConsoleBesideAnApp(t *testing.T) {
	t.Parallel()
	wo, _ := accounts(t)
	app := converse(t, wo("run", "main.wo"))
	app.say("", "listening on ")
	site := "http://" + strings.TrimSpace(app.say("", "\n"))
	client := &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 8}}
	get := func(path string) string {
		resp, err := client.Get(site + path)
		if !assert.NoError(t, err) {
			return ""
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		assert.NoError(t, err)
		assert.Equal(t, http.StatusOK, resp.StatusCode, "%s", body)
		return string(body)
	}
	var (
		load   sync.WaitGroup
		visits atomic.Int64
	)
	visit := func() { get("/visit"); visits.Add(1) }
	loaded, unload := context.WithCancel(t.Context())
	defer load.Wait()
	defer unload()
	for range 4 {
		load.Go(func() {
			for loaded.Err() == nil && !t.Failed() {
				visit()
			}
		})
	}

	writer, reader := converse(t, wo("console", "-write", "main.wo")), converse(t, wo("console", "main.wo"))
	for i := range 10 {
		writer.say(fmt.Sprintf("update the_account() { plan: \"p%d\", visits: the_account().visits + 1 }\n", i), "saved: 1 changed in Account\n")
		visits.Add(1)
		require.Equal(t, "1 0", get(fmt.Sprint("/on/p", i))+" "+get(fmt.Sprint("/on/p", i-1)))
		reader.say("the_account().plan ..= \"?\"; time.sleep(2); insert Account { plan: the_account().plan }\n", fmt.Sprintf("p%d?", i))
		reader.say("", "not saved without -write: 1 inserted, 1 changed in Account\n")
	}

	// An entry that only reads holds up no writer, however long it takes.
	writer.say("print(\"reading\"); while the_account().plan != \"\" { }\n", "reading\n")
	visit()
	writer.kill()

	rounds, dice := 2, rand.New(rand.NewPCG(1, 2))
	if batch.Full {
		rounds = 16
	}
	for round := range rounds {
		victim := converse(t, wo("console", "-write", "main.wo"))
		victim.say("print(\"busy\"); while true { the_account().debits += 1; for i in range(0, 20000) { }; the_account().credits += 1; commit() }\n", "busy\n")
		time.Sleep(time.Duration(dice.IntN(30_000)) * time.Microsecond)
		require.NoError(t, victim.Process.Signal([]os.Signal{syscall.SIGKILL, syscall.SIGSTOP}[round%2]))
		visit()
		victim.Process.Signal(syscall.SIGCONT) // what it then commits must not undo that visit
		visit()
		require.Equal(t, "0", get("/balance"))
		victim.kill()
	}

	unload()
	load.Wait()
	assert.Equal(t, fmt.Sprint(visits.Load()+1), get("/visit"))
	reader.say("\"${count(Account)} ${the_account().visits}\"\n", fmt.Sprintf("1 %d\n", visits.Load()+1))
}

func TestConsoleOnAPipeWaitsForAnElse(t *testing.T) {
	t.Parallel()
	wo, _ := accounts(t)
	require.NoError(t, wo("run", "main.wo", "only create the store").Run())
	c := converse(t, wo("console", "main.wo"))
	c.say("1\nif false { print(\"if\") }\n", "1\n")
	c.say("else if false { }\n\n", "")
	assert.Equal(t, "else\n", c.say("else { print(\"else\") }\n", "\n"))
	c.say("2\n#if NONE\n#else\nif true { print(\"last\") }\n#end\n", "")
	assert.Contains(t, c.say("nothing\n", "\nnothing\n"), "2\nlast\nstdin:11:1: ")
}

func TestConsoleOnATerminal(t *testing.T) {
	t.Parallel()
	wo, home := accounts(t)
	require.NoError(t, wo("run", "main.wo", "only create the store").Run())
	const prompt, up, ctrlC, ctrlD = "wo write> ", "\x1b[A", "\x03", "\x04"
	open := func() *dialogue {
		command := wo("console", "-write", "main.wo")
		terminal, err := pty.Start(command)
		require.NoError(t, err)
		t.Cleanup(func() { terminal.Close() })
		d := &dialogue{command, t, terminal, bufio.NewReader(terminal)}
		assert.Contains(t, d.say("", prompt), "Tables: Account")
		return d
	}
	c := open()
	c.say("if true {\r", "... ")
	c.say("delete the_account()"+ctrlC, prompt)
	c.say("print(\"spin\" .. \"ning\"); the_account().plan = \"lost\"; while true { }\r", "spinning")
	assert.Contains(t, c.say(ctrlC, prompt), "the entry was interrupted")
	c.say("print(\"sleep\" .. \"ing\"); time.sleep(600000)\r", "sleeping")
	c.say(ctrlC, prompt)
	assert.Contains(t, c.say("\x1b[200~if false { 1 }\relse { 20 + 22 }\x1b[201~\r", prompt), "42\r\n")
	assert.Contains(t, c.say(`print("\x1b[2J")`+"\r", prompt), "\\x1b[2J\r\n")
	long := c.say("from i in range(0, 101) select { text: join(from j in range(0, 70) select \"x\", \"\") }\r", prompt)
	assert.Contains(t, long, "x…\r\n(the first 100 of 101 rows")
	c.say("the_account().plan\r", "free\r\n")
	c.say("", prompt)
	c.say(ctrlD, "\n")
	require.NoError(t, c.Wait())

	saved, err := os.Stat(filepath.Join(home, ".wo_history"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, saved.Mode().Perm())
	c = open()
	c.say(up+"\r", "free\r\n")
	c.kill()
}
