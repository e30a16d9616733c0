//go:build full && linux

// Package deploy tests takeovers between real processes, with clients on loopback.
package deploy

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
	"wo/rt/db/tools"
)

var suite batchtest.Suite

func TestMain(m *testing.M) {
	suite.Main(m, "testdata/shop-1.wo", "testdata/shop-2.wo", "testdata/shop-3.wo", "testdata/ticker.wo")
}

// A site is a directory and a port, on which releases follow each other, on alternate back ends.
type site struct {
	t          *testing.T
	data, port string
	starts     int
}

func newSite(t *testing.T) *site { return &site{t: t, data: t.TempDir(), port: batchtest.FreePort(t)} }

func (s *site) start(release int, env ...string) *batchtest.Process {
	s.starts++
	p := suite.Program(fmt.Sprint("shop-", release), []batch.BackEnd{batch.Go, batch.VM}[s.starts%2])
	return p.Start(s.t, s.data, append(env, "WO_DATA="+s.data, "WO_TAKEOVER=1"), s.port)
}

// A crowd is clients that keep their connections, and never repeat a request.
type crowd struct {
	sync.WaitGroup
	stop     atomic.Bool
	placed   atomic.Int64
	acked    sync.Map
	failures sync.Map
}

func newCrowd(server *batchtest.Server) *crowd {
	c := new(crowd)
	for client := range 64 {
		c.Go(func() {
			var conn *batchtest.Conn
			for i := 0; !c.stop.Load(); i++ {
				key, reply, err := fmt.Sprint(client, "/", i), batchtest.Reply{}, error(nil)
				if conn == nil {
					conn, err = server.TryDial()
				}
				if err == nil {
					reply, err = conn.Try(server.Request("POST /orders", key))
				}
				if reply.Status == 200 {
					c.placed.Add(1)
					c.acked.Store(key, true)
				} else {
					c.failures.Store(fmt.Sprint(reply, err), true)
				}
				if conn != nil && (err != nil || reply.Closes || client%8 == 0) {
					conn.Close()
					conn = nil
				}
				time.Sleep(time.Duration(client%16*client) * time.Millisecond / 8) // some are idle for most of the time
			}
		})
	}
	return c
}

func (c *crowd) awaitProgress(t *testing.T) {
	goal := c.placed.Load() + 50
	batchtest.Await(t, "orders are placed", func() bool { return c.placed.Load() >= goal })
}

// finish checks that every acknowledged order is there, and that each order is shipped once.
func (c *crowd) finish(s *site, server *batchtest.Server) {
	c.stop.Store(true)
	c.Wait()
	stored := map[string]bool{}
	for key := range strings.FieldsSeq(server.Get("/keys")) {
		stored[key] = true
	}
	for key := range c.acked.Range {
		require.True(s.t, stored[key.(string)], "order %s was acknowledged", key)
	}
	batchtest.Await(s.t, "the queue is empty", func() bool { return strings.HasSuffix(server.Get("/unshipped"), " 0") })
	assert.Equal(s.t, "200 0 0", server.Get("/unshipped"))
	assert.Zero(s.t, server.Stop(syscall.SIGTERM).Status)
	_, err := tools.Store{Path: s.data}.Check()
	assert.NoError(s.t, err)
}

// Each pair of releases follows the other somewhere in it.
var releases = []int{2, 2, 1, 3, 3, 1, 1, 2, 3, 2}

func TestNoRequestFailsInTwentyTakeovers(t *testing.T) {
	s := newSite(t)
	server := s.start(1).Listening()
	c := newCrowd(server)
	for i := range 20 {
		c.awaitProgress(t)
		release, old := releases[i%len(releases)], server
		if i%3 == 0 {
			broken := s.start(release, "BROKEN=1").Finish()
			require.Contains(t, broken.Stderr, "this release is broken")
			c.awaitProgress(t)
		}
		slow := old.Dial().Send(old.Request("GET /slow", ""))
		server = s.start(release).Listening()
		assert.Equal(t, fmt.Sprint("200 ", release), server.Do("POST /orders", fmt.Sprint("after/", i)).String())
		assert.Equal(t, 200, slow.Receive().Status)
		left := old.Finish()
		require.Zero(t, left.Status, left.Stderr)
	}
	c.finish(s, server)
	for failure := range c.failures.Range {
		t.Error(failure)
	}
}

func TestNoAcknowledgedWriteIsLostWhenEitherSideIsKilled(t *testing.T) {
	s, dice := newSite(t), rand.New(rand.NewPCG(17, 17))
	server := s.start(1).Listening()
	c := newCrowd(server)
	for i := range 20 {
		c.awaitProgress(t)
		release := releases[i%len(releases)]
		sides := []*batchtest.Process{server.Process, s.start(release)}
		time.Sleep(time.Duration(dice.IntN(1<<dice.IntN(10))) * time.Millisecond)
		victim := dice.IntN(2)
		sides[victim].Stop(syscall.SIGKILL)
		if victim == 0 {
			server = sides[1].Listening()
			continue
		}
		server = s.start(release).Listening() // from the old one if that has carried on, and else afresh
		left := sides[0].Finish()
		require.Zero(t, left.Status, left.Stderr)
	}
	c.finish(s, server)
}

func TestTakeoversThatComeTogetherGoOneByOne(t *testing.T) {
	s := newSite(t)
	first := s.start(2).Listening()
	c := newCrowd(first)
	all := []*batchtest.Process{first.Process, s.start(2), s.start(2), s.start(2)}
	for _, p := range all[1:] {
		p.Listening()
	}
	last := s.start(2).Listening()
	for _, p := range all {
		left := p.Finish()
		assert.Zero(t, left.Status, left.Stderr)
	}
	c.finish(s, last)
	for failure := range c.failures.Range {
		t.Error(failure)
	}
}

func TestAProgramWithOneTaskAndNoServerIsTakenOver(t *testing.T) {
	data, ticks := t.TempDir(), 0
	start := func(on batch.BackEnd) *batchtest.Process {
		p := suite.Program("ticker", on).Start(t, data, []string{"WO_DATA=" + data, "WO_TAKEOVER=1"})
		p.Expect("ticking")
		return p
	}
	old, last := start(batch.Go), start(batch.VM)
	for _, left := range []batch.Outcome{old.Finish(), last.Stop(syscall.SIGTERM)} {
		var own, all int
		_, err := fmt.Sscan(left.Stdout, &own, &all)
		require.NoError(t, err, left)
		ticks += own
		assert.Equal(t, ticks, all)
		assert.Zero(t, left.Status)
	}
}

func TestSystemdPassesTheSocketAndHearsOfEachMainProcess(t *testing.T) {
	s := newSite(t)
	path := filepath.Join(t.TempDir(), "notify")
	systemd, err := net.ListenPacket("unixgram", path)
	require.NoError(t, err)
	defer systemd.Close()
	mainProcess := func() (pid int) {
		notice := make([]byte, 100)
		require.NoError(t, systemd.SetDeadline(time.Now().Add(time.Minute)))
		n, _, err := systemd.ReadFrom(notice)
		require.NoError(t, err)
		_, err = fmt.Sscanf(string(notice[:n]), "MAINPID=%d\nREADY=1\n", &pid)
		require.NoError(t, err)
		return pid
	}
	socket, err := net.Listen("tcp", "127.0.0.1:"+s.port)
	require.NoError(t, err)
	defer socket.Close()
	file, err := socket.(*net.TCPListener).File()
	require.NoError(t, err)
	defer file.Close()
	command := func(release string, env ...string) *exec.Cmd {
		c := suite.Program(release, batch.Go).Command(t, s.port)
		c.Env = append(c.Env, append(env, "WO_DATA="+s.data, "NOTIFY_SOCKET="+path)...)
		return c
	}

	service := command("shop-1", "LISTEN_FDS=1")
	service.Path, service.Args = "/bin/sh", append([]string{"sh", "-c", `LISTEN_PID=$$ exec "$@"`, "sh"}, service.Args...)
	service.ExtraFiles = []*os.File{file}
	server := batchtest.Launch(t, service).Listening()
	assert.Equal(t, service.Process.Pid, mainProcess())
	assert.Equal(t, "200 1", server.Do("POST /orders", "a").String())

	reload := []string{"WO_TAKEOVER=1", fmt.Sprint("MAINPID=", service.Process.Pid)}
	assert.Error(t, command("shop-2", append(reload, "BROKEN=1")...).Run())
	require.NoError(t, command("shop-2", reload...).Run())
	successor := mainProcess()
	defer syscall.Kill(successor, syscall.SIGKILL)
	assert.Equal(t, "200 2", server.Do("POST /orders", "b").String())
	assert.Zero(t, server.Finish().Status)
	assert.NoError(t, syscall.Kill(successor, 0), "the process that it named is running")
}
