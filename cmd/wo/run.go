package main

import (
	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/vm"
)

func newRun() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [-go] [-D NAME] [PATH [ARGS...]]",
		Short: "Run a program on the VM, or as built Go",
	}
	defines := compiling(command)
	native := command.Flags().Bool("go", false, "transpile, build and run the executable; needs Go")
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, args := splitPath(operands)
		unit, err := driver.Check(path, *defines, command.ErrOrStderr())
		if err == nil {
			err = unit.RequireMain()
		}
		if err != nil {
			return err
		}
		if !*native {
			return driver.Status(vm.Compile(unit.Program, vm.Options{}).Run(args))
		}
		executable, err := cachedExecutable(command.Context(), unit)
		if err != nil {
			return err
		}
		return become(executable, args)
	}
	return command
}
