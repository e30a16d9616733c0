package batch

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wo/framework"
	"wo/frontend"
	"wo/frontend/project"
	"wo/vm"
)

// A BackEnd is a way to run a program.
type BackEnd string

// The back ends.
const (
	VM     BackEnd = "vm"
	ScanVM BackEnd = "scan" // the VM with no query optimised
	Go     BackEnd = "go"
)

// BackEnds lists them all.
var BackEnds = []BackEnd{VM, ScanVM, Go}

// timeLimit is how long any one run may take.
const timeLimit = time.Minute

// Command returns a command that runs p, which is part of b. Its time zone is UTC,
// and it inherits no WO_ variable.
func (b *Batch) Command(ctx context.Context, p *Program, on BackEnd, args ...string) *exec.Cmd {
	target := p.Path
	if on == Go {
		target = p.packageName()
	}
	command := exec.CommandContext(ctx, filepath.Join(b.dir, executable), append([]string{string(on), target}, args...)...)
	inherited := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "WO_") })
	command.Env, command.WaitDelay = append(inherited, "TZ=UTC"), time.Second
	return command
}

// Options say how to run a program.
type Options struct {
	Args []string
	Dir  string // the working directory
	Data string // the data directory; the tables are in memory if it is empty
}

// An Outcome is what a run showed of itself.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Run runs p to its end. It is an error if that takes over a minute.
func (b *Batch) Run(ctx context.Context, p *Program, on BackEnd, opts Options) (Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	command := b.Command(ctx, p, on, opts.Args...)
	storage := "WO_EPHEMERAL=1"
	if opts.Data != "" {
		storage = "WO_DATA=" + opts.Data
	}
	var stdout, stderr strings.Builder
	command.Dir, command.Env, command.Stdout, command.Stderr = opts.Dir, append(command.Env, storage), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil || ctx.Err() != nil {
		return Outcome{}, fmt.Errorf("running %s on %s: %w", p.Path, on, err)
	}
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}, nil
}

// Dispatch is the main function of a batch's executable, given those of its programs.
func Dispatch(programs map[string]func()) {
	on, target := BackEnd(os.Args[1]), os.Args[2]
	os.Args = slices.Delete(os.Args, 1, 3)
	if on == Go {
		programs[target]()
		return
	}
	loaded, err := frontend.Load(target, project.Options{Framework: framework.Files})
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(vm.Compile(loaded.Program, vm.Options{Scan: on == ScanVM}).Run(os.Args[1:]))
}
