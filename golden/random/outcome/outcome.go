// Package outcome runs programs inside the calling process and records what they
// do. Executables of generated programs link it, so it imports only the runtime.
package outcome

import (
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"wo/rt"
)

// An Outcome is what a run showed of itself.
type Outcome struct {
	Stdout, Stderr string
	Status         int
	Panic          string // a Go panic, which no program may cause
}

var streams sync.Mutex

// Of calls run, which returns an exit status. Meanwhile the process's standard
// streams are files in dir, so nothing else may use them.
func Of(dir string, run func() int) (o Outcome, err error) {
	streams.Lock()
	defer streams.Unlock()
	defer func() {
		if problem := recover(); problem != nil {
			o.Panic = fmt.Sprint(problem)
		}
	}()
	var inner error
	err = capture(&os.Stdout, filepath.Join(dir, "stdout"), &o.Stdout, func() {
		inner = capture(&os.Stderr, filepath.Join(dir, "stderr"), &o.Stderr, func() { o.Status = run() })
	})
	return o, errors.Join(err, inner)
}

func capture(stream **os.File, path string, written *string, run func()) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	original := *stream
	*stream = file
	defer func() {
		*stream = original
		text, unread := os.ReadFile(path)
		*written, err = string(text), errors.Join(unread, file.Close(), os.Remove(path))
	}()
	run()
	return nil
}

// Sender returns a stand-in for [rt.Main] that writes each outcome to standard
// output as a gob. It uses the working directory.
func Sender() func(rt.Program) {
	out := gob.NewEncoder(os.Stdout)
	return func(program rt.Program) {
		o, err := Of(".", func() int { return rt.Run(program, nil) })
		if err = errors.Join(err, out.Encode(o)); err != nil {
			log.Fatal(err)
		}
	}
}

// String shows o with a line for each thing that can differ.
func (o Outcome) String() string {
	return fmt.Sprintf("%sstderr: %q\nstatus: %d\npanic: %s\n", o.Stdout, o.Stderr, o.Status, o.Panic)
}
