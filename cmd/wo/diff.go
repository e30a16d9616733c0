package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/rt/db/tools"
)

// A process that a program leaves behind may hold its output open for this long.
const outputGrace = time.Second

func newDiff() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [-D NAME] [PATH [ARGS...]]",
		Short: "Run both back ends on fresh stores, and show how they differ",
		Long: "Run a program on the VM and then as built Go, each time on a fresh store and with\n" +
			"the same input. Any difference in output, exit status or final rows is shown, and\n" +
			"gives status 1. All else that the program does, it does twice.",
	}
	defines := compiling(command)
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, args := splitPath(operands)
		unit, err := driver.CheckToRun(path, driver.Options(*defines), command.ErrOrStderr())
		if err == nil && unit.Program.UsesGo() {
			_, err = linkedVM(command.Context(), unit) // so that a failure to build it is no difference
		}
		if err != nil {
			return err
		}
		executable, err := cachedExecutable(command.Context(), unit)
		if err != nil {
			return err
		}
		interpreter, err := runCommand(path, *defines, false)
		if err != nil {
			return err
		}
		outcomes, err := runEach(command.Context(), [][]string{interpreter, {executable}}, args, command.InOrStdin())
		if err != nil {
			return err
		}
		onVM, asGo := outcomes[0], outcomes[1]
		var warnings bytes.Buffer
		if err := unit.Report(&warnings); err != nil {
			return err
		}
		onVM.stderr = bytes.TrimPrefix(onVM.stderr, warnings.Bytes())
		return showDifferences(command.OutOrStdout(), onVM, asGo)
	}
	return command
}

// An outcome is all that is compared of one run.
type outcome struct{ stdout, stderr, status, rows []byte }

// runEach runs the commands in turn, with the same arguments, input and environment.
func runEach(ctx context.Context, commands [][]string, args []string, stdin io.Reader) ([]outcome, error) {
	scratch, err := os.MkdirTemp("", "wo-diff-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	input, store := newReplay(stdin), filepath.Join(scratch, "store")
	outcomes := make([]outcome, len(commands))
	for i, words := range commands {
		if outcomes[i], err = observe(ctx, slices.Concat(words, args), input, store); err != nil {
			return nil, err
		}
		if err := os.RemoveAll(store); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func observe(ctx context.Context, words []string, input *replay, store string) (outcome, error) {
	var stdout, stderr, rows bytes.Buffer
	child := exec.CommandContext(ctx, words[0], words[1:]...)
	child.Env = append(child.Environ(), "WO_DATA="+store, "WO_EPHEMERAL=")
	child.Stdout, child.Stderr, child.WaitDelay = &stdout, &stderr, outputGrace
	stdin, err := child.StdinPipe()
	if err != nil {
		return outcome{}, err
	}
	go input.feed(stdin)
	if err := child.Run(); child.ProcessState == nil {
		return outcome{}, err
	}
	if err := context.Cause(ctx); err != nil {
		return outcome{}, err
	}
	if err := (tools.Store{Path: store}).ExportRows(&rows); err != nil {
		return outcome{}, fmt.Errorf("reading the final rows: %w", err)
	}
	return outcome{stdout.Bytes(), stderr.Bytes(), fmt.Appendln(nil, child.ProcessState), rows.Bytes()}, nil
}

func showDifferences(w io.Writer, onVM, asGo outcome) error {
	differences := slices.Concat(
		diff.Diff("vm/stdout", onVM.stdout, "go/stdout", asGo.stdout),
		diff.Diff("vm/stderr", onVM.stderr, "go/stderr", asGo.stderr),
		diff.Diff("vm/status", onVM.status, "go/status", asGo.status),
		diff.Diff("vm/rows", onVM.rows, "go/rows", asGo.rows),
	)
	if len(differences) == 0 {
		return nil
	}
	if _, err := w.Write(differences); err != nil {
		return err
	}
	return driver.Rejected
}
