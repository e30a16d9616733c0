// Command wo checks, runs, tests, formats and builds .wo programs, and looks after their
// dependencies and stores.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"wo/cmd/internal/deps"
	"wo/cmd/internal/driver"
	"wo/cmd/wo/internal/dbcmd"
	"wo/cmd/wo/internal/lsp"
	"wo/frontend/project"
)

func main() { os.Exit(driver.ExitCode("wo", os.Stderr, execute(os.Args[1:]))) }

func execute(args []string) error {
	root := &cobra.Command{
		Use:   "wo",
		Short: "Check, run, test and build .wo programs",
		Long: "Check, run, test and build .wo programs.\n\n" +
			"PATH is a .wo file or a project directory, and defaults to the current one.\n" +
			"Flags come before it, with one dash or two. What follows it belongs to the program.",
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			command.PrintErr(command.UsageString())
			return driver.Failed
		},
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s -h`", err, command.CommandPath())
	})
	root.AddCommand(newNew(), newRun(), newBuild(), newCheck(), newTest(), newFmt(), newDiff(), newDump(), newUpdate(), dbcmd.New(newPlan()),
		newConsole(), newAdmin(), newExplain(), newLSP(), newVersion())
	root.SetArgs(withLongFlags(root, args))
	return root.Execute()
}

func newUpdate() *cobra.Command {
	return &cobra.Command{
		Use:   "update [PATH]",
		Short: "Fetch each dependency anew at its rev, and rewrite wo.lock",
		Args:  onlyPath,
		RunE: func(_ *cobra.Command, operands []string) error {
			path, _ := splitPath(operands)
			return deps.Update(path)
		},
	}
}

func newLSP() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp [-D NAME]",
		Short: "Serve an editor, by the Language Server Protocol on the standard streams",
		Args:  cobra.NoArgs,
	}
	defines := compiling(command)
	command.Flags().Bool("stdio", true, "has no effect; some editors pass it")
	command.RunE = func(command *cobra.Command, _ []string) error {
		return lsp.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), *defines)
	}
	return command
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of the language and of this build",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			build := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				build = info.Main.Version
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "wo %s, build %s, %s %s/%s\n",
				project.LanguageVersion, build, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
