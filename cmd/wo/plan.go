package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/rt/db"
	"wo/rt/db/place"
	"wo/rt/db/shape"
	"wo/rt/db/tools"
	"wo/vm"
)

// newPlan is `wo db plan`, the one command of that family that needs the source.
func newPlan() *cobra.Command {
	command := &cobra.Command{
		Use:                   "plan [-D NAME] DIR [PATH]",
		Short:                 "Say what starting a program would do, and whether it can be undone; exit 1 if it would be refused",
		DisableFlagsInUseLine: true,
	}
	defines := compiling(command)
	command.RunE = func(command *cobra.Command, operands []string) error {
		if len(operands) < 1 || len(operands) > 2 {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		path, _ := splitPath(operands[1:])
		unit, err := driver.Check(path, *defines, command.ErrOrStderr())
		if err != nil {
			return err
		}
		rehearsal, err := tools.Store{Path: operands[0]}.Rehearse(vm.ForRehearsal(unit.Program))
		if err != nil {
			return err
		}
		_, err = io.WriteString(command.OutOrStdout(), describePlan(rehearsal, place.Name(operands[0])))
		if rehearsal.Refusal != nil {
			return errors.Join(driver.Status(1), err)
		}
		return err
	}
	return command
}

func describePlan(r db.Rehearsal, dir string) string {
	if r.Refusal != nil {
		return fmt.Sprintf("The start would be refused, because %v\n", r.Refusal)
	}
	if len(r.Steps) == 0 && !r.Partial {
		return "Nothing would change.\n"
	}
	var out strings.Builder
	list := func(heading string, part func(shape.Step) string) (listed bool) {
		for _, step := range r.Steps {
			if part(step) == "" {
				continue
			}
			if !listed {
				fmt.Fprintln(&out, heading)
			}
			fmt.Fprintln(&out, "  "+part(step))
			listed = true
		}
		return listed
	}
	heading := "The start would make these changes, in one commit:"
	if r.Creates {
		heading = "There is no store in " + dir + ". The start would create one:"
	}
	list(heading, func(s shape.Step) string { return s.Text })
	if r.Partial {
		fmt.Fprintln(&out, "A fill or a migration does I/O or calls Go, so it was not tried, nor was what follows it. The start may still be refused.")
	}
	switch {
	case r.Creates:
		return out.String()
	case list("This cannot be undone. Make a backup first: the previous release will be refused, because", func(s shape.Step) string { return s.Final }):
		return out.String()
	case !list("This can be undone, by starting the previous release, as long as", func(s shape.Step) string { return s.Until }):
		fmt.Fprintln(&out, "This can be undone, by starting the previous release.")
	}
	list("After a rollback,", func(s shape.Step) string { return s.Stays })
	return out.String()
}
