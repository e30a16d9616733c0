package rt

// A program's life as a service: becoming ready, and taking over from another process.

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
)

// A Service is a [Store] that takes part in the life of its process.
type Service interface {
	// Attend comes before main.
	Attend(*Process)
}

// ErrRunAgain is what closing a store returns if the process that was taking over has failed.
var ErrRunAgain = errors.New("wo: the new process has failed, so this one starts its program again")

// lasting is what a process keeps from one run of its program to the next.
type lasting struct {
	states     sync.Map
	terminated latch // by a signal
}

// Lasting is [State] for a value that outlasts [ErrRunAgain].
func Lasting[T any](p *Process) *T { return stateIn[T](&p.lasting.states) }

// Terminated returns a channel that is closed once a signal has asked the process to stop.
func (p *Process) Terminated() <-chan struct{} { return p.lasting.terminated.Done() }

type readiness struct {
	mu    sync.Mutex
	hooks []func()
	once  sync.Once
}

// OnReady has f called by Ready.
func (p *Process) OnReady(f func()) {
	p.readiness.mu.Lock()
	defer p.readiness.mu.Unlock()
	p.readiness.hooks = append(p.readiness.hooks, f)
}

// Ready says that the program has started well, and is about to serve. It returns once it may.
func (p *Process) Ready() {
	p.readiness.once.Do(func() {
		p.readiness.mu.Lock()
		defer p.readiness.mu.Unlock()
		for _, hook := range p.readiness.hooks {
			hook()
		}
	})
}

// IsMain reports whether t runs main.
func (t *Task) IsMain() bool { return t == t.Process.main }

const takeoverSetting = "WO_TAKEOVER"

// TakesOver reports, once, whether the process is to take over from a running one. Its children are not.
func TakesOver() bool {
	defer os.Unsetenv(takeoverSetting)
	return os.Getenv(takeoverSetting) == "1"
}

// ErrNothingToTakeOver refuses a takeover for a program that has no data directory.
var ErrNothingToTakeOver = errors.New("WO_TAKEOVER=1 finds the running process by its data directory, and this program has none; " +
	"unset it, and on PostgreSQL start the new process beside the old one")

// systemd's reload runs a command, with MAINPID set, and waits for it to end. So that
// command starts the new process in the background, and ends when that is ready.
const reloadSetting = "WO_RELOAD_PIPE"

var commandLine = slices.Clone(os.Args) // as it was, whatever becomes of that

func isReload() bool { return os.Getenv(takeoverSetting) == "1" && os.Getenv("MAINPID") != "" }

func reload() (status int) {
	program, err := os.Executable()
	var heard, told *os.File
	if err == nil {
		heard, told, err = os.Pipe()
	}
	if err == nil {
		os.Unsetenv("MAINPID")
		files := []*os.File{os.Stdin, os.Stdout, os.Stderr, told}
		_, err = os.StartProcess(program, commandLine, &os.ProcAttr{Env: append(os.Environ(), reloadSetting+"=1"), Files: files})
		told.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "wo: cannot start the new process:", err)
		return statusRefused
	}
	if n, _ := heard.Read(make([]byte, 1)); n == 0 {
		return statusRefused // it has said why
	}
	return 0
}

// answerReload has Ready end the command that started this process, if there is one.
func (p *Process) answerReload() {
	if os.Getenv(reloadSetting) == "" {
		return
	}
	os.Unsetenv(reloadSetting)
	syscall.CloseOnExec(3)
	told := os.NewFile(3, "reload")
	p.OnReady(func() {
		_, _ = told.Write([]byte{1}) // it may have been killed
		told.Close()
	})
}
