//go:build unix

package guest

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"wo/rt/db/disk"
)

// AwaitTurn waits until no other takeover of a directory is under way, and calls waiting if
// one is. The turn lasts until every copy of the file is closed. It is nil where there is no store.
func AwaitTurn(dir string, waiting func()) (*os.File, error) {
	turn, err := os.Open(disk.LastingFile(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if syscall.Flock(int(turn.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		waiting()
		for err = syscall.EINTR; err == syscall.EINTR; {
			err = syscall.Flock(int(turn.Fd()), syscall.LOCK_EX)
		}
	}
	if err != nil {
		return nil, errors.Join(err, turn.Close())
	}
	return turn, nil
}
