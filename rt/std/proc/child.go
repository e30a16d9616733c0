// Package proc is the standard module proc.
package proc

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt"
	"wo/rt/std/syserr"
)

// notStarted is the exit code of a program that could not be started.
const notStarted = 127

type child struct {
	started  bool
	group    group
	gone     atomic.Bool // its group is empty, and its id may be another's
	terminal *os.File    // our side of its terminal, if it has one
	exited   chan struct{}
	code     int64 // set once it has exited
	awaited  bool  // guarded by the family's lock
}

func (c *child) kill() {
	if c.started && !c.gone.Load() {
		c.group.kill()
	}
}

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// A family is the children of one program.
type family struct {
	mu      sync.Mutex
	running map[*child]*rt.Task // those whose groups are not empty, with the actor that started each
	spawned map[int64]*child    // by id, until their exit code is collected
	lastID  int64
	ended   bool
	keeper  keeper
}

func familyOf(t *rt.Task) *family { return rt.State[family](t.Process) }

func command(name string, args *rt.List[string]) *exec.Cmd {
	cmd := exec.Command(name, args.Items...)
	cmd.Env = environment()
	if errors.Is(cmd.Err, exec.ErrDot) { // the user's PATH says to look there
		cmd.Err = nil
	}
	return cmd
}

// start starts cmd, whose streams are all files, and closes the child's ends.
func start(t *rt.Task, cmd *exec.Cmd, childEnds ...*os.File) *child {
	defer closeAll(childEnds)
	c := &child{exited: make(chan struct{})}

	// Holding the lock keeps a child from starting unseen as the program ends.
	f := familyOf(t)
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.ended {
		f.keeper.start()
		g, err := startGroup(cmd)
		c.group, c.started = g, err == nil
	}
	if !c.started {
		c.code = notStarted
		close(c.exited)
		return c
	}
	f.keeper.add(c.group)
	if f.running == nil {
		f.running = make(map[*child]*rt.Task)
	}
	f.running[c] = t.Owner()
	go f.follow(c)
	return c
}

// follow collects c's exit code, and forgets c once what it started has gone too.
func (f *family) follow(c *child) {
	c.code = int64(c.group.wait())
	close(c.exited)
	for !c.group.isEmpty() && !f.hasEnded() {
		time.Sleep(time.Second / 4) // nothing announces the end of a group
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	c.gone.Store(true)
	f.keeper.remove(c.group)
	delete(f.running, c)
}

func (f *family) hasEnded() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ended
}

// Release kills the children of an actor that has died, or of the whole program.
func (f *family) Release(owner *rt.Task) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended = f.ended || owner == nil
	for c, starter := range f.running {
		if owner == nil || owner == starter {
			c.kill()
		}
	}
	if f.ended {
		f.keeper.stop()
	}
}

// pipes returns the two ends of n new pipes.
func pipes(n int, at rt.Site) (readers, writers []*os.File) {
	for range n {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(append(readers, writers...))
			syserr.Check(err, at)
		}
		readers, writers = append(readers, r), append(writers, w)
	}
	return readers, writers
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
