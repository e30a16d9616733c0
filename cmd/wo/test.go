package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/frontend/typed"
	"wo/vm"
	"wo/vm/linked"
	"wo/vm/tests"
)

func newTest() *cobra.Command {
	command := &cobra.Command{
		Use:   "test [-go] [-run REGEXP] [-D NAME] [PATH]",
		Short: "Run the test functions of the files *_test.wo",
		Long: "Run each `fn test_*()` of the files *_test.wo, on empty tables in memory.\n" +
			"A trap fails its test, and gives status 1.",
		Args: onlyPath,
	}
	defines := compiling(command)
	native := command.Flags().Bool("go", false, "run the tests as built Go; needs Go")
	pattern := command.Flags().String("run", "", "run only the tests whose names match `REGEXP`")
	command.RunE = func(command *cobra.Command, operands []string) error {
		chosen, err := regexp.Compile(*pattern)
		if err != nil {
			return fmt.Errorf("-run: %w", err)
		}
		path, _ := splitPath(operands)
		opts := driver.Options(*defines)
		opts.Tests = true
		unit, err := driver.CheckToRun(path, opts, command.ErrOrStderr())
		if err != nil {
			return err
		}
		found, err := tests.Find(unit.Program)
		var run tests.Runner
		switch {
		case err != nil || len(found) == 0:
		case *native:
			run, err = goRunner(command.Context(), unit, found)
		case unit.Program.UsesGo():
			return becomeLinkedVM(command.Context(), unit, linked.Job{Flags: *defines, Tests: true, Match: *pattern}, nil)
		default:
			run = tests.OnVM(vm.Compile(unit.Program, vm.Options{}), found)
		}
		if err != nil {
			return err
		}
		if ok, err := tests.Run(command.OutOrStdout(), found, chosen, run); ok || err != nil {
			return err
		}
		return driver.Rejected
	}
	return command
}

// goRunner builds one executable, and starts it afresh for each test.
func goRunner(ctx context.Context, unit *driver.Unit, found []*typed.Func) (tests.Runner, error) {
	enterAtTests(unit.Program, found)
	executable, err := cachedExecutable(ctx, unit)
	return func(index int) (bool, error) {
		child := exec.Command(executable, strconv.Itoa(index))
		child.Env = append(child.Environ(), "WO_DATA=", "WO_EPHEMERAL=1")
		child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
		err := child.Run()
		if _, failed := errors.AsType[*exec.ExitError](err); failed {
			return false, nil
		}
		return true, err
	}, err
}

// enterAtTests gives prog an entry point that runs the test whose index is its argument:
//
//	fn main(args: multi Text) {
//	  if args[0] == "0" { test_first() }
//	  ...
//	}
func enterAtTests(prog *typed.Program, found []*typed.Func) {
	first := found[0]
	place := typed.Place{Span: first.Span, At: first.Span}
	of := func(t typed.Type) typed.Info { return typed.Info{Place: place, T: t} }
	args := &typed.Var{Name: "args", Span: first.Span, Type: &typed.List{Elem: typed.Text}}
	body := &typed.Block{Info: of(typed.Void)}
	for i, test := range found {
		wanted := &typed.Index{Info: of(typed.Text), X: &typed.Local{Info: of(args.Type), Var: args}, Key: &typed.IntLit{Info: of(typed.Int)}}
		call := &typed.ExprStmt{Place: place, X: &typed.Call{Info: of(test.Result), Func: test}}
		body.Stmts = append(body.Stmts, &typed.If{
			Place: place,
			Cond:  &typed.Binary{Info: of(typed.Bool), Op: typed.Eq, X: wanted, Y: &typed.TextLit{Info: of(typed.Text), Value: strconv.Itoa(i)}},
			Then:  &typed.Block{Info: of(typed.Void), Stmts: []typed.Stmt{call}},
		})
	}
	prog.Main = &typed.Func{
		Named:  typed.Named{Name: "main", Span: first.Span, File: first.File},
		Kind:   typed.Adapter, // so that it is no line of a stack
		Params: []*typed.Var{args}, Result: typed.Void, Body: body,
	}
	prog.Funcs, first.File.Decls = append(prog.Funcs, prog.Main), append(first.File.Decls, prog.Main)
}
