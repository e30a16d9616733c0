//go:build !unix

package proc

import (
	"os/exec"
	"syscall"
)

// A group is, on this system, a child alone.
type group struct{ cmd *exec.Cmd }

func startGroup(cmd *exec.Cmd) (group, error) { return group{cmd}, cmd.Start() }

func (g group) wait() int {
	g.cmd.Wait()
	return g.cmd.ProcessState.ExitCode()
}

func (g group) signalLeader(sig syscall.Signal) error { return g.cmd.Process.Signal(sig) }
func (g group) kill()                                 { g.cmd.Process.Kill() }
func (g group) isEmpty() bool                         { return true }

type keeper struct{}

func (keeper) start()       {}
func (keeper) add(group)    {}
func (keeper) remove(group) {}
func (keeper) stop()        {}
