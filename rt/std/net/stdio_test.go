//go:build unix

package net

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/std/env"
)

const programVariable = "WO_TEST_PROGRAM"

// programs run in a process of their own, which is this test binary again.
var programs = map[string]func(*rt.Task, *rt.List[string]) int64{
	"echo until stopped": func(t *rt.Task, _ *rt.List[string]) int64 {
		env.Stopping(t)
		for {
			Write(t, 1, Read(t, 0, 99, at), at)
		}
	},
	"write to nobody": func(t *rt.Task, _ *rt.List[string]) int64 {
		Read(t, 0, 1, at)
		rt.Print(t, "ignored", at)
		return rt.Try(func() { Write(t, 1, "refused", at) }).Code
	},
	"close stdout": func(t *rt.Task, _ *rt.List[string]) int64 {
		Close(t, 1)
		rt.Print(t, "unseen", at)
		return int64(len(Read(t, 0, 99, at)))
	},
}

func TestMain(m *testing.M) {
	if main := programs[os.Getenv(programVariable)]; main != nil {
		rt.Main(rt.Program{Main: main})
	}
	m.Run()
}

func startProgram(t *testing.T, name string) (cmd *exec.Cmd, stdin io.WriteCloser, stdout io.ReadCloser) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd = exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), programVariable+"="+name)
	stdin, err = cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err = cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	return cmd, stdin, stdout
}

func TestAStopRequestCutsOffAReadOfStdin(t *testing.T) {
	cmd, stdin, stdout := startProgram(t, "echo until stopped")
	io.WriteString(stdin, "hello\n")
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "hello\n", line)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, cmd.Wait())
}

func TestAClosedPipeDoesNotEndTheProcess(t *testing.T) {
	cmd, stdin, stdout := startProgram(t, "write to nobody")
	stdout.Close()
	stdin.Close()
	assert.EqualError(t, cmd.Wait(), "exit status 9")
}

func TestClosingStdoutEndsTheReadersInput(t *testing.T) {
	cmd, stdin, stdout := startProgram(t, "close stdout")
	output, err := io.ReadAll(stdout)
	require.NoError(t, err)
	assert.Empty(t, output)
	io.WriteString(stdin, "abc")
	assert.EqualError(t, cmd.Wait(), "exit status 3")
}
