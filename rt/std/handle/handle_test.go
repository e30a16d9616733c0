//go:build unix

package handle

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

// flood is more than any pipe or socket holds.
var flood = strings.Repeat("0123456789abcdef", 1<<18)

// hidden keeps a socket's descriptor out of reach, as TLS does.
type hidden struct{ Conn }

func (h hidden) Lower() Conn { return h.Conn }

// A link is the two ends of a stream.
type link struct {
	*rt.Task
	inID    int64
	in, out *Handle
}

// onEveryStream runs test for each implementation of Stream.
func onEveryStream(t *testing.T, test func(*testing.T, link)) {
	socket := func(t *testing.T, file *os.File) Conn {
		defer file.Close()
		conn, err := net.FileConn(file)
		require.NoError(t, err)
		return conn
	}
	for name, wrap := range map[string]func(*testing.T, *os.File) Conn{
		"polled":   socket,
		"opaque":   func(t *testing.T, file *os.File) Conn { return hidden{socket(t, file)} },
		"blocking": func(_ *testing.T, file *os.File) Conn { return file },
	} {
		t.Run(name, func(t *testing.T) {
			fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
			require.NoError(t, err)
			task := rttest.NewTask(t)
			in := Add(task, wrap(t, os.NewFile(uintptr(fds[0]), "in")))
			out := Add(task, wrap(t, os.NewFile(uintptr(fds[1]), "out")))
			test(t, link{task, in, Find(task, in), Find(task, out)})
		})
	}
}

func (l link) read(t *testing.T, task *rt.Task, ms int64, want string, wantErr error) {
	t.Helper()
	data, err := l.in.Read(task, 1<<62, ms)
	assert.Equal(t, wantErr, err)
	assert.Equal(t, want, data)
}

func TestEverythingArrivesAndThenTheEnd(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		go func() {
			assert.NoError(t, l.out.Write(l.Process.NewTask(), flood, 0))
			l.out.close()
		}()
		var got strings.Builder
		for got.Len() < len(flood) {
			data, err := l.in.Read(l.Task, 50_000, 0)
			require.NoError(t, err)
			require.True(t, 0 < len(data) && len(data) <= 50_000)
			got.WriteString(data)
		}
		assert.True(t, got.String() == flood)
		l.read(t, l.Task, 0, "", nil)
		l.read(t, l.Task, 1, "", nil)
		assert.ErrorIs(t, l.in.Write(l.Task, "x", 0), syscall.EPIPE)
	})
}

func TestADeadlineIsForOneCall(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		l.read(t, l.Task, 5, "", ErrDeadline)
		l.read(t, rttest.Meanwhile(l.Task, func() { l.out.Write(l.Task, "late", 0) }), 0, "late", nil)
		assert.Equal(t, ErrDeadline, l.in.Write(l.Process.NewTask(), flood, 5))
	})
}

func TestTwoReadersKeepTheirOwnDeadlines(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		patient := rttest.Meanwhile(l.Task, func() {
			l.read(t, l.Task, 5, "", ErrDeadline)
			l.out.Write(l.Task, "mine", 0)
		})
		l.read(t, patient, 0, "mine", nil)
	})
}

func TestOnlyARealWaitGivesUpTheTurn(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		turn := new(rttest.Turn)
		l.Turn = turn
		require.NoError(t, l.out.Write(l.Task, "ready", 0))
		l.read(t, l.Task, 0, "ready", nil)
		assert.Zero(t, turn.Waits.Load())
		l.read(t, l.Task, 1, "", ErrDeadline)
		assert.EqualValues(t, 1, turn.Waits.Load())
	})
}

func TestAStopRequestEndsOnlyWaits(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		l.read(t, rttest.Meanwhile(l.Task, l.Process.RequestStop), 0, "", ErrStopped)
		require.NoError(t, l.out.Write(l.Task, "fits", 0))
		l.read(t, l.Task, 0, "fits", nil)
		l.read(t, l.Task, 0, "", ErrStopped)
		assert.Equal(t, ErrStopped, l.in.Write(l.Task, flood, 0))
		l.Spare(true)
		l.read(t, l.Task, 5, "", ErrDeadline)
	})
}

func TestClosingWakesAReader(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		l.read(t, rttest.Meanwhile(l.Task, func() { Close(l.Task, l.inID) }), 0, "", syscall.EBADF)
		Close(l.Task, l.inID)
		rttest.Traps(t, rt.IO, "Bad file descriptor", func() { Get(l.Task, l.inID, rttest.At) })
	})
}

func TestInputThatWasReadAheadComesFirst(t *testing.T) {
	onEveryStream(t, func(t *testing.T, l link) {
		l.in.Unread("early")
		require.NoError(t, l.out.Write(l.Task, "late", 0))
		l.read(t, l.Task, 0, "early", nil)
		l.read(t, l.Task, 0, "late", nil)
	})
}
