package main

import (
	"os"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/vm"
	"wo/vm/linked"
)

func newRun() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [-go] [-watch] [-D NAME] [PATH [ARGS...]]",
		Short: "Run a program on the VM, or as built Go",
	}
	defines := compiling(command)
	native := command.Flags().Bool("go", false, "transpile, build and run the executable; needs Go")
	watching := command.Flags().Bool("watch", false, "start the program again whenever a source changes")
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, args := splitPath(operands)
		if *watching {
			words, err := runCommand(path, *defines, *native)
			if err != nil {
				return err
			}
			return watch(command.Context(), path, *defines, append(words, args...))
		}
		unit, err := driver.CheckToRun(path, driver.Options(*defines), command.ErrOrStderr())
		if err == nil {
			err = unit.RequireMain()
		}
		switch {
		case err != nil:
			return err
		case !*native && unit.Program.UsesGo():
			return becomeLinkedVM(command.Context(), unit, linked.Job{Flags: *defines}, args)
		case !*native:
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

// runCommand returns the words that run the program at path in another process.
func runCommand(path string, defines []string, native bool) ([]string, error) {
	self, err := os.Executable()
	words := []string{self, "run"}
	if native {
		words = append(words, "-go")
	}
	for _, name := range defines {
		words = append(words, "-D", name)
	}
	return append(words, "--", path), err
}
