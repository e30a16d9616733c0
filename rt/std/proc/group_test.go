//go:build unix

package proc

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
	"wo/rt/std/net"
)

// A lifeline is a named pipe that ends when the last process which has it open does.
type lifeline struct {
	t    *testing.T
	path string
	pipe *os.File
}

func newLifeline(t *testing.T) *lifeline {
	path := filepath.Join(t.TempDir(), "lifeline")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	t.Cleanup(func() { pipe.Close() })
	return &lifeline{t, path, pipe}
}

// held returns a script that leaves a grandchild holding l, and then does the rest.
func (l *lifeline) held(rest string) string {
	return fmt.Sprintf("exec 3>%q; trap '' HUP; sleep 60 & printf held >&3; %s", l.path, rest)
}

func (l *lifeline) awaitEnd() {
	l.pipe.SetReadDeadline(time.Now().Add(20 * time.Second))
	said, err := io.ReadAll(l.pipe)
	require.NoError(l.t, err)
	assert.Equal(l.t, "held", string(said))
}

func TestGroupsDieAtALimitAndAtTheEnd(t *testing.T) {
	task, capped, late, left := rttest.NewTask(t), newLifeline(t), newLifeline(t), newLifeline(t)
	rttest.Traps(t, rt.IO, "process stdout cap 1 bytes exceeded", func() { RunWithin(task, "sh", script(capped.held("echo ab; wait")), 0, 1, 0, at) })
	capped.awaitEnd()
	rttest.Traps(t, rt.IO, "process deadline exceeded after 500 ms", func() { RunWithin(task, "sh", script(late.held("wait")), 500, 0, 0, at) })
	late.awaitEnd()
	Run(task, "sh", script(left.held("exit")), at)
	require.NoError(t, task.Process.Close())
	left.awaitEnd()
}

// TestAsProgram is the program of the tests below, which run this executable again.
func TestAsProgram(t *testing.T) {
	task := rttest.NewTask(t)
	switch args := flag.Args(); {
	case len(args) == 0:
		t.Skip("run by other tests")
	case args[0] == "prompt":
		fmt.Println("child got", Run(task, "sh", script("read line; printf $line"), at).Out)
	default:
		Run(task, "sh", script(args[0]), at)
		Run(task, "true", rt.NewList[string](), at)
		net.Read(task, Spawn(task, "sh", script(args[1]), at).Stdout, 1, at)
		net.Read(task, SpawnPTY(task, "sh", script(args[2]), 0, 0, at).Stdout, 1, at)
		fmt.Println("started")
	}
	var line string
	fmt.Scanln(&line)
	fmt.Println("program got", line)
}

func TestGroupsDieWhenTheProgramIsKilled(t *testing.T) {
	left, piped, onTerminal := newLifeline(t), newLifeline(t), newLifeline(t)
	program := exec.Command(os.Args[0], "-test.run=TestAsProgram", left.held("exit"), piped.held("echo; wait"), onTerminal.held("echo; wait"))
	_, err := program.StdinPipe()
	require.NoError(t, err)
	output, err := program.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, program.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	program.Process.Kill()
	program.Wait()
	require.Equal(t, "started\n", line)
	for _, l := range []*lifeline{left, piped, onTerminal} {
		l.awaitEnd()
	}
}

func TestAChildBorrowsTheTerminal(t *testing.T) {
	task := rttest.NewTask(t)
	c := SpawnPTY(task, os.Args[0], rt.NewList("-test.run=TestAsProgram", "prompt"), 0, 0, at)
	net.Write(task, c.Stdin, "one\ntwo\n", at)
	assert.Contains(t, readToEnd(task, c.Stdout), "child got one\r\nprogram got two\r\n")
}
