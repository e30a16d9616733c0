package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// withLongFlags rewrites -name as --name, which is how cobra spells it. It stops
// at the command's first operand, since what follows may belong to a program.
func withLongFlags(root *cobra.Command, args []string) []string {
	args = slices.Clone(args)
	command := root
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			next, _, err := command.Find(args[i : i+1])
			if err != nil || next == command {
				break
			}
			command = next
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := command.Flags().Lookup(name)
		if len(name) == 1 {
			flag = command.Flags().ShorthandLookup(name)
		} else if name != "" && !strings.HasPrefix(args[i], "--") {
			args[i] = "-" + args[i]
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return args
}

// compiling sets up what all commands that compile share: -D, and no flags after PATH.
func compiling(command *cobra.Command) (defines *[]string) {
	command.DisableFlagsInUseLine = true
	command.ValidArgsFunction = completePath
	command.Flags().SetInterspersed(false)
	return command.Flags().StringArrayP("define", "D", nil, "make `NAME` true for #if; may be repeated")
}

// completePath has the shell offer sources and directories for PATH, and any file after it.
func completePath(_ *cobra.Command, operands []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(operands) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return []string{"wo"}, cobra.ShellCompDirectiveFilterFileExt
}

// splitPath parts a command's operands into PATH and the program's arguments.
func splitPath(operands []string) (path string, args []string) {
	if len(operands) == 0 {
		return ".", nil
	}
	return operands[0], operands[1:]
}

// onlyPath is the operand rule of the commands that run no program.
func onlyPath(_ *cobra.Command, operands []string) error {
	if len(operands) > 1 {
		return fmt.Errorf("unexpected %q after the path; flags come before it", operands[1])
	}
	return nil
}
