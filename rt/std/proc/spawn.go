package proc

import (
	"errors"
	"os"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/signal"
	"wo/rt/std/syserr"
)

// Spawn is proc.spawn.
func Spawn(t *rt.Task, name string, args *rt.List[string], at rt.Site) *rt.Child {
	t.Outward(at)
	readers, writers := pipes(3, at)
	cmd := command(name, args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = readers[0], writers[1], writers[2]
	c := start(t, cmd, readers[0], writers[1], writers[2])
	return &rt.Child{
		Id:     familyOf(t).enrol(c),
		Stdin:  handle.Add(t, writers[0]),
		Stdout: handle.Add(t, readers[1]),
		Stderr: handle.Add(t, readers[2]),
	}
}

// SpawnPTY is proc.spawn_pty.
func SpawnPTY(t *rt.Task, name string, args *rt.List[string], cols, rows int64, at rt.Site) *rt.Child {
	t.Outward(at)
	cmd := command(name, args)
	ours, theirs, err := attachTerminal(cmd, cols, rows)
	syserr.Check(err, at)
	c := start(t, cmd, theirs)
	c.terminal = ours
	h := handle.Add(t, ours)
	return &rt.Child{Id: familyOf(t).enrol(c), Stdin: h, Stdout: h, Stderr: -1}
}

// WaitWithin is proc.wait_dl.
func WaitWithin(t *rt.Task, id, ms int64, at rt.Site) (code rt.Opt[int64]) {
	f := familyOf(t)
	c := f.claim(id, at)
	defer func() { f.unclaim(id, code.OK) }()
	var err error
	if !c.hasExited() {
		t.Wait(func() { err = c.wait(t, ms) })
	}
	if err == handle.ErrDeadline {
		return code
	}
	handle.Check(err, at)
	return rt.Some(c.code)
}

// Signal is proc.signal. A child that has exited, but has not been waited for,
// takes any signal without effect.
func Signal(t *rt.Task, id, number int64, at rt.Site) {
	t.Outward(at)
	c := familyOf(t).find(id, at)
	if sig := signal.Native(number, at); !c.hasExited() {
		if err := c.group.signalLeader(sig); !errors.Is(err, os.ErrProcessDone) {
			syserr.Check(err, at)
		}
	}
}

// Resize is proc.resize.
func Resize(t *rt.Task, id, cols, rows int64, at rt.Site) {
	t.Outward(at)
	c := familyOf(t).find(id, at)
	if c.terminal == nil {
		panic(syserr.Trap("child has no terminal to resize", at))
	}
	syserr.Check(resize(c.terminal, cols, rows), at)
}

func (f *family) enrol(c *child) (id int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.spawned == nil {
		f.spawned = make(map[int64]*child)
	}
	f.lastID++
	f.spawned[f.lastID] = c
	return f.lastID
}

func (f *family) find(id int64, at rt.Site) *child {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.findLocked(id, at)
}

func (f *family) findLocked(id int64, at rt.Site) *child {
	c := f.spawned[id]
	if c == nil {
		panic(syserr.Trap("process id is not a live child", at))
	}
	return c
}

// claim makes the caller the one waiter of the child id.
func (f *family) claim(id int64, at rt.Site) *child {
	f.mu.Lock()
	defer f.mu.Unlock()
	c := f.findLocked(id, at)
	if c.awaited {
		panic(syserr.Trap("child already has a waiter", at))
	}
	c.awaited = true
	return c
}

func (f *family) unclaim(id int64, retire bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spawned[id].awaited = false
	if retire {
		delete(f.spawned, id)
	}
}
