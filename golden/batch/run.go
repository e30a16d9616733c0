package batch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"wo/golden/batch/dispatch"
)

// A BackEnd is a way to run a program.
type BackEnd string

// The back ends.
const (
	VM     BackEnd = "vm"
	ScanVM BackEnd = dispatch.Scan // the VM with no query optimised
	Go     BackEnd = dispatch.Go
)

// BackEnds lists them all.
var BackEnds = []BackEnd{VM, ScanVM, Go}

// timeLimit is how long any one run may take.
const timeLimit = time.Minute

// Command returns a command that runs p, which is part of b. Its time zone is UTC,
// and it inherits no WO_ variable.
func (b *Batch) Command(ctx context.Context, p *Program, on BackEnd, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(b.dir, executable), append([]string{string(on), p.packageName(), p.Path}, args...)...)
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
	return Outcome{stdout.String(), WithoutLongHolds(stderr.String()), command.ProcessState.ExitCode()}, nil
}

var longHold = regexp.MustCompile(`wo: .* has held up all other writers for .*\n(  .*\n)*`)

// WithoutLongHolds removes from a log what a busy machine can add to it.
func WithoutLongHolds(log string) string { return longHold.ReplaceAllString(log, "") }
