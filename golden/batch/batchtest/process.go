package batchtest

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wo/golden/batch"
)

// timeLimit is how long a process may live. It ends a test that would wait forever.
const timeLimit = time.Minute

// A Process is a program that is running. It does not outlive its test.
type Process struct {
	*exec.Cmd
	t      *testing.T
	stdout *bufio.Reader
	stderr transcript
}

// A transcript can be read while a process writes it.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// Start starts p in the directory dir, with env added to its environment.
func (p Program) Start(t *testing.T, dir string, env []string, args ...string) *Process {
	t.Helper()
	command := p.Command(t, args...)
	command.Dir, command.Env = dir, append(command.Env, env...)
	return Launch(t, command)
}

// Command returns the command that runs p.
func (p Program) Command(t *testing.T, args ...string) *exec.Cmd {
	return p.built.Command(t.Context(), p.program, p.on, args...)
}

// Launch starts any command.
func Launch(t *testing.T, command *exec.Cmd) *Process {
	t.Helper()
	process := &Process{Cmd: command, t: t}
	process.Stderr = &process.stderr
	stdout, err := process.StdoutPipe()
	require.NoError(t, err)
	process.stdout = bufio.NewReader(stdout)
	require.NoError(t, process.Start())
	overdue := time.AfterFunc(timeLimit, func() { command.Process.Kill() })
	t.Cleanup(func() {
		overdue.Stop()
		command.Process.Kill()
		process.Wait()
	})
	return process
}

// Line waits for the next line of output.
func (p *Process) Line() string {
	p.t.Helper()
	line, err := p.stdout.ReadString('\n')
	if err != nil {
		p.t.Fatalf("the program ended early: %+v", p.Finish())
	}
	return strings.TrimSuffix(line, "\n")
}

// Expect requires the next lines of output to be these.
func (p *Process) Expect(lines ...string) {
	p.t.Helper()
	for _, line := range lines {
		require.Equal(p.t, line, p.Line())
	}
}

// AwaitLog waits until standard error has text.
func (p *Process) AwaitLog(text string) {
	p.t.Helper()
	Await(p.t, "standard error has "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

// Await waits until a condition holds.
func Await(t *testing.T, condition string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeLimit / 2); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", condition)
	}
}

// Finish waits for the process to end. The outcome has the output not yet read.
func (p *Process) Finish() batch.Outcome {
	p.t.Helper()
	var rest strings.Builder
	_, err := p.stdout.WriteTo(&rest)
	require.NoError(p.t, err)
	p.Wait()
	return batch.Outcome{Stdout: rest.String(), Stderr: p.stderr.String(), Status: p.ProcessState.ExitCode()}
}

// Stop sends a signal and then does as Finish.
func (p *Process) Stop(signal os.Signal) batch.Outcome {
	p.t.Helper()
	require.NoError(p.t, p.Process.Signal(signal))
	return p.Finish()
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
