package rt

import (
	"cmp"
	"io"
	"os"
	"slices"
	"syscall"
)

// A Program is what [Run] runs.
type Program struct {
	Main func(t *Task, args *List[string]) int64
	Open func() (Store, error) // nil without tables

	// Ops starts serving on the address in WO_OPS. It is nil unless the program is a service.
	Ops func(p *Process, program *Program, address string) (bound string, err error)

	Calls *CallTable // as for a [Process]

	// End is blamed if main returns having seen a commit that was then lost.
	End Site

	// Stdout and Stderr replace the process's own for printed lines, unless nil.
	Stdout, Stderr io.Writer
}

// The exit statuses that are not main's own.
const (
	statusTrapped = 1
	statusRefused = 2
)

// Main is the whole of a generated func main.
func Main(program Program) {
	// The signals stay ours to the last, so that a late one cannot change the status.
	status, _ := run(program, os.Args[1:])
	os.Exit(status)
}

// Run runs program from opening its store to closing it, and returns its exit status.
func Run(program Program, args []string) (status int) {
	status, releaseSignals := run(program, args)
	releaseSignals()
	return status
}

func run(program Program, args []string) (status int, releaseSignals func()) {
	if isReload() {
		return reload(), func() {}
	}
	for p := NewProcess(nil); ; {
		status, again := p.run(program, args)
		if !again {
			return status, p.releaseSignals
		}
		p.releaseSignals()
		next := NewProcess(nil)
		next.lasting, p = p.lasting, next
	}
}

func (p *Process) run(program Program, args []string) (status int, again bool) {
	p.Calls = program.Calls
	p.Stdout, p.Stderr = cmp.Or(program.Stdout, p.Stdout), cmp.Or(program.Stderr, p.Stderr)
	if err := CheckSettings(); err != nil {
		p.writeLine(p.Stderr, err.Error())
		return statusRefused, false
	}

	// Caught rather than ignored, which children would inherit. Waiting for a
	// signal also keeps Go from calling a cycle of actor calls a fatal deadlock.
	p.OnSignal(func() {}, syscall.SIGPIPE)

	p.Memory.Govern(p.Report)
	defer p.Memory.Close()
	if program.Open != nil {
		store, err := program.Open()
		if err != nil {
			p.writeLine(p.Stderr, err.Error())
			return statusRefused, false
		}
		p.store = store
	} else if TakesOver() {
		p.writeLine(p.Stderr, ErrNothingToTakeOver.Error())
		return statusRefused, false
	}
	if service, ok := p.store.(Service); ok {
		service.Attend(p)
	}
	p.answerReload()
	p.Memory.Loaded()
	status = statusRefused
	if p.serveOps(&program) {
		p.main = p.NewTask()
		status = p.main.runMain(program, args)
	}
	if err := p.end(); err != nil {
		p.writeLine(p.Stderr, err.Error())
		return cmp.Or(status, statusTrapped), err == ErrRunAgain // or what it committed may be gone
	}
	return status, false
}

// serveOps heeds WO_OPS, and reports whether the program may go on.
func (p *Process) serveOps(program *Program) bool {
	switch address := os.Getenv("WO_OPS"); {
	case address == "":
	case program.Ops == nil:
		p.Report("WO_OPS is set, but nothing is served there: that takes a program with a server, or with tables and workers or actors")
	default:
		bound, err := program.Ops(p, program, address)
		if err != nil {
			p.Report("cannot serve on WO_OPS: " + err.Error() + "; set it to a free address, such as 127.0.0.1:9090")
			return false
		}
		p.Report("metrics, health and profiles are at http://" + bound)
	}
	return true
}

// Report writes a line of the runtime's own to Stderr.
func (p *Process) Report(message string) { p.writeLine(p.Stderr, "wo: "+message) }

func (t *Task) runMain(program Program, args []string) (status int) {
	trap, _ := t.Guard(func() { status = int(program.Main(t, NewList(slices.Clone(args)...)) & 255) })
	if trap == nil {
		t.Spare(false)
		if t.Process.StopRequested() {
			t.Process.Drain()
		}
		trap, _ = t.Guard(func() { t.Outward(cmp.Or(program.End, "main")) })
	}
	if trap != nil {
		t.Log(trap.Report())
		return statusTrapped
	}
	return status
}
