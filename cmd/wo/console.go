package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/vm/console"
	"wo/vm/linked"
)

func newConsole() *cobra.Command {
	command := &cobra.Command{
		Use:   "console [-write] [-load FILE] [-D NAME] [PATH]",
		Short: "Evaluate expressions and statements on a program's store, even while it runs",
		Long: "Evaluate expressions and statements with a program's types and functions, on the\n" +
			"store that it would use, whether or not it is running. Entries come from the terminal\n" +
			"or from standard input. Without -write, what they write is undone.",
		Args: onlyPath,
	}
	var opts console.Options
	defines := compiling(command)
	command.Flags().BoolVar(&opts.Write, "write", false, "save what entries write")
	command.Flags().StringArrayVar(&opts.Load, "load", nil, "add the declarations of `FILE`; may be repeated")
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, _ := splitPath(operands)
		unit, err := driver.CheckToRun(path, driver.Options(*defines), command.ErrOrStderr())
		if err != nil {
			return err
		}
		if opts.Flags = *defines; unit.Program.UsesGo() {
			return becomeLinkedVM(command.Context(), unit, linked.Job{Flags: *defines, Console: &opts}, nil)
		}
		status, err := console.Run(unit.Project, unit.Program, nil, opts)
		return cmp.Or(err, error(driver.Status(status)))
	}
	return command
}
