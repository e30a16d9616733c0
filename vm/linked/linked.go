// Package linked is the main function of a VM that has Go packages linked in.
//
// wo builds one for each set of packages that programs import. It checks a
// program, shows its diagnostics, and then becomes that VM, which checks the same
// text again from the signatures that it carries. Its arguments are the program's,
// as Go code that reads os.Args expects, so the job comes in a file.
package linked

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"go/types"
	"os"
	"regexp"
	"runtime/debug"

	"wo/framework"
	"wo/frontend"
	"wo/frontend/diag"
	"wo/frontend/gosig"
	"wo/frontend/project"
	"wo/vm"
	"wo/vm/console"
	"wo/vm/tests"
)

// A Library is the Go packages in an executable.
type Library struct {
	Signatures []gosig.Package
	Symbols    vm.GoSymbols
}

// A Job is what a VM is to do.
type Job struct {
	Path  string
	Flags []string          // the names that #if finds true
	Texts map[string][]byte // of the sources, by their absolute paths
	Tests bool              // run the tests, and not main
	Match string            // the regular expression that chooses tests

	Console *console.Options // if set, run a console, and not main
}

// jobVariable names the file with the job.
const jobVariable = "WO_VM_JOB"

// HandTo calls start, which must start a VM with this process's environment.
func (j Job) HandTo(start func() error) error {
	file, err := os.CreateTemp("", "wo-job-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(gob.NewEncoder(file).Encode(j), file.Close(), os.Setenv(jobVariable, file.Name())); err != nil {
		return err
	}
	return start()
}

// takeJob leaves no trace of the job for the program to find.
func takeJob() (job Job, err error) {
	name := os.Getenv(jobVariable)
	file, err := os.Open(name)
	if err != nil {
		return job, fmt.Errorf("this VM is for wo to start: %w", err)
	}
	if err := cmp.Or(gob.NewDecoder(file).Decode(&job), file.Close()); err != nil {
		return job, err
	}
	return job, errors.Join(os.Remove(name), os.Unsetenv(jobVariable))
}

// Main does the job that wo has left, and exits.
func Main(lib Library) {
	status, err := lib.work()
	if err != nil {
		fmt.Fprintln(os.Stderr, "wo:", err)
		status = 2
	}
	os.Exit(status)
}

func (lib Library) work() (status int, err error) {
	job, err := takeJob()
	if err != nil {
		return 0, err
	}
	loaded, err := lib.Check(job)
	if err != nil {
		return 0, err
	}
	prog := loaded.Program
	if job.Console != nil {
		return console.Run(loaded.Project, prog, lib.Symbols, *job.Console)
	}
	compiled := vm.Compile(prog, vm.Options{Go: lib.Symbols})
	if !job.Tests {
		return compiled.Run(os.Args[1:]), nil
	}
	found, err := tests.Find(prog)
	if err != nil {
		return 0, err
	}
	if ok, err := tests.Run(os.Stdout, found, regexp.MustCompile(job.Match), tests.OnVM(compiled, found)); !ok {
		return 1, err
	}
	return 0, nil
}

// Check returns the program of job, which was without errors a moment ago.
func (lib Library) Check(job Job) (*frontend.Result, error) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // nearly all that it allocates stays
	loaded, err := frontend.Load(job.Path, project.Options{
		Flags: job.Flags, Tests: job.Tests, Overlay: job.Texts, Framework: framework.Files,
		LoadGo: func(*project.Project, []string) (types.Importer, error) { return gosig.Read(lib.Signatures) },
	})
	if err != nil {
		return nil, err
	}
	if loaded.HasErrors() || loaded.Program.Main == nil && !job.Tests && job.Console == nil {
		return nil, cmp.Or(diag.Render(os.Stderr, loaded.Diagnostics), errors.New("files came or went while the program was starting"))
	}
	return loaded, nil
}
