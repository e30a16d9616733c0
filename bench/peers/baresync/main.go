//go:build linux

// Command baresync is the floor under a durable commit: a small write into space
// that is already there, and a sync.
package main

import (
	"os"
	"path/filepath"
	"syscall"

	"wo/bench/peers/stopwatch"
)

func main() {
	commits, record := stopwatch.Size()/50, make([]byte, 24)
	file := stopwatch.Must(os.Create(filepath.Join(os.Getenv("WO_DATA"), "log")))
	for range commits*len(record)/4096 + 1 {
		stopwatch.Must(file.Write(make([]byte, 4096)))
	}
	stopwatch.Check(file.Sync())
	stopwatch.Time("commit", commits, func() int {
		for i := range commits {
			stopwatch.Must(file.WriteAt(record, int64(i*len(record))))
			stopwatch.Check(syscall.Fdatasync(int(file.Fd())))
		}
		return commits
	})
}
