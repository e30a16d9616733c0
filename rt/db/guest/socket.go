// Package guest lets other processes use a directory while its owner has it.
//
// The owner, a [Host], stays the only one to write the files. A guest reads them
// itself, and asks on a socket in the directory for what they cannot say: how far
// they are durable, and for the right to write. It keeps that right only while it
// is heard from. Where there is no owner, a guest is one for the length of an append.
package guest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"wo/rt/db/disk"
)

// The names of the sockets. Whoever has locked the directory listens on one.
const (
	hostSocket = "socket"
	toolSocket = "tool" // says only that the lock will soon be given up
)

// atAddress runs use with an address for a socket in dir. Those have room for about 100 bytes.
func atAddress(dir, name string, use func(address string) error) error {
	if path := filepath.Join(dir, name); len(path) < 100 {
		return use(path)
	}
	opened, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer opened.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", opened.Fd(), name))
}

// A socket is one that its directory may be moved with.
type socket struct {
	*net.UnixListener
	dir  *os.Root
	name string
}

// listen is for whoever has locked the directory.
func listen(dir, name string) (_ *socket, err error) {
	s := &socket{name: name}
	if s.dir, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	_ = s.dir.Remove(name) // a process that was killed leaves it
	err = atAddress(dir, name, func(address string) error {
		l, err := (&net.ListenConfig{Control: restrict}).Listen(context.Background(), "unix", address)
		if err == nil {
			s.UnixListener = l.(*net.UnixListener)
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.dir.Close())
	}
	s.SetUnlinkOnClose(false)
	if err := s.dir.Chmod(name, 0o600); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) close() {
	_ = s.dir.Remove(s.name) // one that stays is only clutter
	s.dir.Close()
	s.Close()
}

var errNobody = errors.New("nobody listens")

func dial(dir, name string) (conn net.Conn, err error) {
	err = atAddress(dir, name, func(address string) (err error) {
		conn, err = net.Dial("unix", address)
		return err
	})
	if err != nil && !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, fs.ErrPermission) {
		err = errNobody
	}
	return conn, err
}

func listens(dir, name string) bool {
	conn, err := dial(dir, name)
	if err == nil {
		conn.Close()
	}
	return err == nil || errors.Is(err, syscall.EAGAIN)
}

// AsTool has programs that start while d is locked wait for it, and not refuse.
func AsTool(d *disk.Dir) *disk.Dir {
	d.OnLock = func() (unlocking func()) {
		s, err := listen(d.Path, toolSocket)
		if err != nil {
			return nil // they refuse, then
		}
		return s.close
	}
	return d
}

// AwaitLock locks d for a program. It waits for a tool that has the lock. If that takes
// long it calls waiting, and resumes the tool, which may have been stopped in the middle of a write.
func AwaitLock(d *disk.Dir, waiting func()) error {
	// A tool takes a moment to show itself, and so does a program that was killed to let go.
	const pause, patience, long = 20 * time.Millisecond, 25, 50
	for tries, unexplained := 1, 0; ; tries++ {
		err := d.Lock()
		if !errors.Is(err, disk.ErrLocked) {
			return err
		}
		if unexplained++; listens(d.Path, toolSocket) {
			unexplained = 0
		} else if unexplained == patience {
			return err
		}
		if time.Sleep(pause); tries == long {
			waiting()
		}
		if tries%long == 0 {
			if tool, err := dial(d.Path, toolSocket); err == nil {
				resume(tool)
				tool.Close()
			}
		}
	}
}
