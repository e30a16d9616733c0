// Package dispatch is the main function of a batch's executable. It is apart so
// that the executable need not link the Go back end.
package dispatch

import (
	"log"
	"os"
	"slices"

	"wo/vm"
	"wo/vm/linked"
)

// The back ends other than the plain VM.
const (
	Go   = "go"
	Scan = "scan"
)

// An Entry is one program of a batch.
type Entry struct {
	Main    func()
	Library linked.Library
}

// Main takes a back end, the name of an entry and the path of its sources from the
// arguments, and runs that program on the rest.
func Main(entries map[string]Entry) {
	on, entry, path := os.Args[1], entries[os.Args[2]], os.Args[3]
	os.Args = slices.Delete(os.Args, 1, 4)
	if on == Go {
		entry.Main()
		return
	}
	loaded, err := entry.Library.Check(linked.Job{Path: path})
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(vm.Compile(loaded.Program, vm.Options{Scan: on == Scan, Go: entry.Library.Symbols}).Run(os.Args[1:]))
}
