package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/gen"
	"wo/gen/outdir"
)

func newBuild() *cobra.Command {
	command := &cobra.Command{
		Use:   "build [-o FILE] [-D NAME] [PATH]",
		Short: "Build an executable, for GOOS and GOARCH if they are set",
		Args:  onlyPath,
	}
	defines := compiling(command)
	output := command.Flags().StringP("output", "o", "", "write the executable to `FILE` (default <target>/<name>)")
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, _ := splitPath(operands)
		unit, err := driver.Check(path, *defines, command.ErrOrStderr())
		if err != nil || *output == "" && unit.HasNoDefaultOutput() {
			return err
		}
		files, err := unit.Transpile(gen.Options{})
		if err != nil {
			return err
		}
		name := executableName(unit.Project.Name, cmp.Or(os.Getenv("GOOS"), runtime.GOOS))
		ctx, stop := untilInterrupt(command.Context())
		defer stop()
		return outdir.Build(ctx, files, cmp.Or(*output, filepath.Join(unit.Project.Target, name)))
	}
	return command
}

func executableName(name, goos string) string {
	if goos == "windows" {
		return name + ".exe"
	}
	return name
}

// untilInterrupt turns a stop signal into a cancellation, so that temporary files are removed.
func untilInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
