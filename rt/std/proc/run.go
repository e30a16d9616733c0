package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/syserr"
)

// The limits of proc.run.
const (
	defaultMillis = 30000
	defaultOutCap = 1 << 20
	defaultErrCap = 64 << 10
)

// Run is proc.run.
func Run(t *rt.Task, name string, args *rt.List[string], at rt.Site) *rt.Proc {
	return RunWithin(t, name, args, 0, 0, 0, at)
}

// RunWithin is proc.run_dl.
func RunWithin(t *rt.Task, name string, args *rt.List[string], ms, outCap, errCap int64, at rt.Site) *rt.Proc {
	t.Depart(at)
	readers, writers := pipes(2, at)
	defer closeAll(readers)
	cmd := command(name, args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, writers[0], writers[1]
	c := start(t, cmd, writers...)
	if !c.started {
		return &rt.Proc{Code: c.code}
	}

	stdout := &capture{name: "stdout", pipe: handle.NewStream(readers[0]), limit: orDefault(outCap, defaultOutCap)}
	stderr := &capture{name: "stderr", pipe: handle.NewStream(readers[1]), limit: orDefault(errCap, defaultErrCap)}
	ms = orDefault(ms, defaultMillis)
	var err error
	t.Wait(func() {
		var captures sync.WaitGroup
		captures.Go(func() { stdout.collect(c) })
		captures.Go(func() { stderr.collect(c) })
		if err = c.wait(t, ms); err != nil {
			c.kill()
			<-c.exited
		}
		// Its descendants may keep the pipes open, so take only what is there.
		stdout.pipe.SetReadDeadline(handle.LongAgo())
		stderr.pipe.SetReadDeadline(handle.LongAgo())
		captures.Wait()
	})
	if err == handle.ErrDeadline {
		err = fmt.Errorf("process deadline exceeded after %d ms", ms)
	}
	handle.Check(err, at)
	syserr.Check(cmp.Or(stdout.err, stderr.err), at)
	return &rt.Proc{Code: c.code, Out: stdout.text, Err: stderr.text}
}

func orDefault(limit, fallback int64) int64 { return cmp.Or(max(limit, 0), fallback) }

// wait waits for c to exit, for ms if that is positive. A stop request kills c.
func (c *child) wait(t *rt.Task, ms int64) error {
	var expired <-chan time.Time
	if ms > 0 {
		expired = time.After(rt.Millis(ms))
	}
	select {
	case <-c.exited:
		return nil
	case <-expired:
		return handle.ErrDeadline
	case <-t.Stopping():
		c.kill()
		return handle.ErrStopped
	}
}

// A capture is one of a child's outputs.
type capture struct {
	name  string
	pipe  handle.Stream
	limit int64

	text string
	err  error
}

// collect reads until the pipe ends, or is empty after its deadline was set.
func (out *capture) collect(c *child) {
	var appender rt.Appender
	for wait := true; ; {
		data, err := out.pipe.Read(defaultOutCap, wait)
		if wait && errors.Is(err, os.ErrDeadlineExceeded) {
			out.pipe.SetReadDeadline(time.Time{})
			wait = false
			continue
		}
		if err != nil {
			return
		}
		if int64(len(out.text)+len(data)) > out.limit {
			out.err = fmt.Errorf("process %s cap %d bytes exceeded", out.name, out.limit)
			c.kill()
			return
		}
		out.text = appender.Append(out.text, data)
	}
}
