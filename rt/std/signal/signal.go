// Package signal is the standard module signal. Programs use Linux's signal
// numbers on every system.
package signal

import (
	"syscall"

	"wo/rt"
	"wo/rt/std/syserr"
)

// Linux's numbers for the signals that signal.on knows about.
const (
	hangUp       = 1
	interrupt    = 2
	user1        = 10
	user2        = 12
	terminate    = 15
	childChanged = 17
	resized      = 28
)

// On is signal.on.
func On(t *rt.Task, number int64, to *rt.Actor, at rt.Site) {
	switch number {
	case hangUp, user1, user2, childChanged, resized:
	case interrupt, terminate:
		panic(syserr.Trap("SIGTERM/SIGINT belong to the stop latch, not signal.on", at))
	default:
		panic(syserr.Trap("signal.on offers SIGWINCH/SIGCHLD/SIGHUP/SIGUSR1/SIGUSR2", at))
	}
	t.Process.OnSignal(func() { rt.Notify(t.Process, to, &rt.Signal{Sig: number}, at) }, Native(number, at))
}

// Native returns this system's signal for a Linux signal number.
func Native(number int64, at rt.Site) syscall.Signal {
	sig, ok := native(number)
	if !ok {
		syserr.Check(syscall.EINVAL, at)
	}
	return sig
}
