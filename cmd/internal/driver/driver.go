// Package driver is what the commands share: the way from a path to a checked
// program and on to Go, and the way from a failure to an exit status.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"golang.org/x/term"

	"wo/cmd/internal/deps"
	"wo/framework"
	"wo/frontend"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/gen"
	"wo/gen/gopkg"
	"wo/lower"
)

// A Status is an error that has been reported already, and that ends a command
// with this exit status.
type Status int

const (
	// Rejected is for errors in sources, and for a comparison that found a difference.
	Rejected Status = 1
	// Failed is for bad usage, a bad project and whatever else kept a command from its work.
	Failed Status = 2
)

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A coded error calls for an exit status of its own.
type coded interface{ ExitCode() int }

// ExitCode reports err, which may be nil, and returns the status that tool ends with.
func ExitCode(tool string, stderr io.Writer, err error) int {
	if err == nil {
		return 0
	}
	if status, reported := errors.AsType[Status](err); reported {
		return int(status)
	}
	fmt.Fprintf(stderr, "%s: %v\n", tool, err)
	if own, ok := err.(coded); ok { // not unwrapped: the status of go or git is not ours
		return own.ExitCode()
	}
	return int(Failed)
}

// A Unit is a checked project, with what the commands do to one.
type Unit struct {
	*frontend.Result
	Path string // as the user gave it

	goCode gen.GoCode
}

// Nearly all that the compiler allocates lives to its end, so collecting often finds little.
const compilerGCPercent = 800

// Load reads and checks the program at path. Errors in its sources are only
// among its Diagnostics.
func Load(path string, defines []string) (*Unit, error) {
	return LoadWith(path, Options(defines))
}

// Options returns how the commands read a project. Whoever loads it adds LoadGo.
func Options(defines []string) project.Options {
	return project.Options{Flags: defines, Framework: framework.Files, Fetch: deps.Fetch}
}

// LoadWith is Load for a command that adds to the usual [Options].
func LoadWith(path string, opts project.Options) (*Unit, error) {
	return load(path, opts, new(gopkg.Loader))
}

func load(path string, opts project.Options, goPackages *gopkg.Loader) (*Unit, error) {
	defer debug.SetGCPercent(debug.SetGCPercent(compilerGCPercent))
	opts.LoadGo = goPackages.Load
	loaded, err := frontend.Load(path, opts)
	if err != nil {
		return nil, err
	}
	return &Unit{loaded, path, goPackages.Code}, nil
}

// Check is Load that prints the diagnostics, and fails if one is an error.
func Check(path string, defines []string, stderr io.Writer) (*Unit, error) {
	u, err := Load(path, defines)
	if err != nil {
		return nil, err
	}
	return u, u.Report(stderr)
}

// Report prints the diagnostics of u, and fails if one is an error.
func (u *Unit) Report(stderr io.Writer) error {
	return cmp.Or(Show(stderr, u.Diagnostics), u.Verdict())
}

// Show prints diagnostics, in colour if w is a terminal whose user allows that.
func Show(w io.Writer, diagnostics []diag.Diagnostic) error {
	file, isFile := w.(*os.File)
	if isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		return diag.RenderInColour(w, diagnostics)
	}
	return diag.Render(w, diagnostics)
}

// Verdict returns Rejected if u has errors.
func (u *Unit) Verdict() error {
	if u.HasErrors() {
		return Rejected
	}
	return nil
}

// HasNoDefaultOutput reports whether u is a library with nothing to run, which
// is only checked unless an output is named.
func (u *Unit) HasNoDefaultOutput() bool { return u.Project.IsLibrary() && u.Program.Main == nil }

// RequireMain fails if u has no entry point.
func (u *Unit) RequireMain() error {
	if u.Program.Main == nil {
		return fmt.Errorf("%s has no entry point; declare `fn main()` in its root directory", u.Path)
	}
	return nil
}

// Transpile returns u as a Go module.
func (u *Unit) Transpile(opts gen.Options) (gen.Files, error) {
	if err := u.RequireMain(); err != nil {
		return nil, err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(compilerGCPercent))
	return u.module(lower.Program(u.Program), opts)
}
