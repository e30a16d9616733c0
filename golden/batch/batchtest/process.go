package batchtest

import (
	"bufio"
	"context"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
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
	stderr strings.Builder
}

// Start starts p in the directory dir, with env added to its environment.
func (p Program) Start(t *testing.T, dir string, env []string, args ...string) *Process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	process := &Process{Cmd: p.built.Command(ctx, p.program, p.on, args...), t: t}
	process.Dir, process.Env, process.Stderr = dir, append(process.Env, env...), &process.stderr
	stdout, err := process.StdoutPipe()
	require.NoError(t, err)
	process.stdout = bufio.NewReader(stdout)
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		cancel()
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
