//go:build unix

package proc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
	"wo/rt/std/net"
)

const at = rttest.At

func script(text string) *rt.List[string] { return rt.NewList("-c", text) }

func readToEnd(task *rt.Task, h int64) (text string) {
	for data := net.Read(task, h, 99, at); data != ""; data = net.Read(task, h, 99, at) {
		text += data
	}
	return text
}

func TestRun(t *testing.T) {
	task := rttest.NewTask(t)
	assert.Equal(t, &rt.Proc{Code: 3, Out: "out\n", Err: "err\n"}, Run(task, "sh", script("echo out; echo err >&2; exit 3"), at))
	assert.Equal(t, &rt.Proc{Out: "$HOME; *\n"}, Run(task, "echo", rt.NewList("$HOME; *"), at))
	assert.Equal(t, &rt.Proc{Code: -1}, Run(task, "sh", script("kill -9 $$"), at))
	assert.Equal(t, &rt.Proc{Code: 127}, Run(task, "./no such program", script(""), at))
	assert.Len(t, Run(task, "sh", script("head -c 1048576 /dev/zero"), at).Out, 1<<20)

	// The descendant holds stdout until stderr has no reader.
	descendant := script("(while echo >&2; do sleep 0.05; done) & echo done")
	assert.Equal(t, "done\n", Run(task, "sh", descendant, at).Out)
}

func TestChildrenGetNoPasswordOfTheStore(t *testing.T) {
	task := rttest.NewTask(t)
	for ours, theirs := range map[string]string{
		"a:b@c?password=d":                                            "a:b@c?password=d",
		"postgres://ann:secret@a:1,b:2/shop?store=x":                  "postgres://ann@a:1,b:2/shop?store=x",
		"postgres://a/shop?pass%77ord=secret&store=x&sslpassword=key": "postgres://a/shop?store=x",
		"postgresql://ann@a?password=secret":                          "postgresql://ann@a",
		"postgres://a?password=sec@ret":                               "postgres://@@",
	} {
		t.Setenv("WO_DATA", ours)
		assert.Equal(t, "WO_DATA="+theirs+"\n", Run(task, "sh", script("env | grep ^WO_DATA="), at).Out)
	}
}

func TestRunLimits(t *testing.T) {
	task := rttest.NewTask(t)
	rttest.Traps(t, rt.IO, "process deadline exceeded after 10 ms", func() { RunWithin(task, "sleep", rt.NewList("60"), 10, 0, 0, at) })
	rttest.Traps(t, rt.IO, "process stdout cap 3 bytes exceeded", func() { RunWithin(task, "echo", rt.NewList("abc"), 0, 3, 0, at) })
	rttest.Traps(t, rt.IO, "process stderr cap 65536 bytes exceeded", func() { RunWithin(task, "sh", script("exec yes >&2"), -1, -1, -1, at) })
	rttest.CutsOff(t, func() { Run(rttest.Meanwhile(task, task.Process.RequestStop), "sleep", rt.NewList("60"), at) })
}

func TestSpawn(t *testing.T) {
	task := rttest.NewTask(t)
	c := Spawn(task, "sh", script("cat; echo err >&2; exit 4"), at)
	assert.Zero(t, WaitWithin(task, c.Id, 1, at))
	rttest.Traps(t, rt.IO, "child has no terminal to resize", func() { Resize(task, c.Id, 1, 1, at) })
	rttest.Traps(t, rt.IO, "Invalid argument", func() { Signal(task, c.Id, 1<<32+9, at) })

	waiter := rttest.Meanwhile(task, func() {
		rttest.Traps(t, rt.IO, "child already has a waiter", func() { WaitWithin(task, c.Id, 1, at) })
		net.Write(task, c.Stdin, "echoed", at)
		net.Close(task, c.Stdin)
	})
	assert.Equal(t, rt.Some[int64](4), WaitWithin(waiter, c.Id, 0, at))
	assert.Equal(t, "echoed err\n", readToEnd(task, c.Stdout)+" "+readToEnd(task, c.Stderr))
	rttest.Traps(t, rt.IO, "process id is not a live child", func() { Signal(task, c.Id, 9, at) })

	c = Spawn(task, "./no such program", script(""), at)
	assert.Empty(t, readToEnd(task, c.Stdout))
	assert.Equal(t, rt.Some[int64](127), WaitWithin(task, c.Id, 0, at))
}

func TestWhatKillsAChild(t *testing.T) {
	task := rttest.NewTask(t)
	cat := func(owner *rt.Task) int64 { return Spawn(owner, "cat", rt.NewList[string](), at).Id }
	signalled, awaited, left := cat(task), cat(task), cat(task)
	var orphan int64
	rttest.KillActor(t, task, func(self *rt.Task) { orphan = cat(self.NewRequest()) })
	assert.Equal(t, rt.Some[int64](-1), WaitWithin(task, orphan, 0, at))

	assert.Zero(t, WaitWithin(task, signalled, 1, at))
	Signal(task, signalled, 15, at)
	assert.Equal(t, rt.Some[int64](-1), WaitWithin(task, signalled, 0, at))

	task.Process.RequestStop()
	rttest.CutsOff(t, func() { WaitWithin(task, awaited, 0, at) })
	<-familyOf(task).find(awaited, at).exited

	assert.False(t, familyOf(task).find(left, at).hasExited())
	assert.NoError(t, task.Process.Close())
	<-familyOf(task).find(left, at).exited
}

func TestTerminal(t *testing.T) {
	task := rttest.NewTask(t)
	c := SpawnPTY(task, "sh", script("stty size </dev/tty; read line; stty size"), 0, -1, at)
	assert.Equal(t, []int64{c.Stdin, -1}, []int64{c.Stdout, c.Stderr})
	first := ""
	for !strings.HasSuffix(first, "\n") {
		first += net.Read(task, c.Stdout, 99, at)
	}
	assert.Equal(t, "24 80\r\n", first)
	assert.Zero(t, net.ReadWithin(task, c.Stdout, 1, 1, at))
	Resize(task, c.Id, 132, 50, at)
	net.Write(task, c.Stdin, "\n", at)
	assert.Equal(t, "\r\n50 132\r\n", readToEnd(task, c.Stdout))
	assert.Equal(t, rt.Some[int64](0), WaitWithin(task, c.Id, 0, at))
}
