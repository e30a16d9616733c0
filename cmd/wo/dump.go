package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/frontend/plan"
	"wo/frontend/syntax"
	"wo/frontend/traits"
	"wo/lower"
	"wo/lower/ir"
	"wo/vm"
)

type stage struct {
	flag, help string
	needsMain  bool
	dump       func(io.Writer, *driver.Unit)
}

var stages = []stage{
	{"ast", "the syntax tree of each file", false, func(w io.Writer, p *driver.Unit) {
		for _, file := range p.Project.Files {
			fmt.Fprintf(w, "== %s\n%s", file.Syntax.Source.Path, syntax.Dump(file.Syntax))
		}
	}},
	{"ir", "the lowered program that becomes Go", true, func(w io.Writer, p *driver.Unit) {
		ir.Dump(w, lower.Program(p.Program))
	}},
	{"bytecode", "the instructions of the VM", false, func(w io.Writer, p *driver.Unit) {
		vm.Compile(p.Program, vm.Options{}).Disassemble(w)
	}},
	{"plans", "how each query runs", false, func(w io.Writer, p *driver.Unit) {
		plan.Dump(w, p.Program)
	}},
	{"routes", "how each handler and middleware runs, and why", false, func(w io.Writer, p *driver.Unit) {
		traits.Dump(w, p.Program)
	}},
}

func newDump() *cobra.Command {
	command := &cobra.Command{
		Use:   "dump -ast|-ir|-bytecode|-plans|-routes [-D NAME] [PATH]",
		Short: "Show a stage of the compiler, or how each query or handler runs",
		Args:  onlyPath,
	}
	defines := compiling(command)
	wanted := make([]*bool, len(stages))
	for i, s := range stages {
		wanted[i] = command.Flags().Bool(s.flag, false, "show "+s.help)
	}
	command.RunE = func(command *cobra.Command, operands []string) error {
		var chosen []stage
		for i, s := range stages {
			if *wanted[i] {
				chosen = append(chosen, s)
			}
		}
		if len(chosen) != 1 {
			return errors.New("dump needs exactly one of -ast, -ir, -bytecode, -plans and -routes")
		}
		path, _ := splitPath(operands)
		unit, err := driver.Check(path, *defines, command.ErrOrStderr())
		if err == nil && chosen[0].needsMain {
			err = unit.RequireMain()
		}
		if err != nil {
			return err
		}
		out := bufio.NewWriter(command.OutOrStdout())
		chosen[0].dump(out, unit)
		return out.Flush()
	}
	return command
}
