package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/frontend/typed"
	"wo/vm"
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
		unit, err := driver.LoadWith(path, opts)
		if err == nil {
			err = unit.Report(command.ErrOrStderr())
		}
		if err != nil {
			return err
		}
		tests, err := findTests(unit.Program)
		if err != nil {
			return err
		}
		var run testRunner
		if !*native && !unit.Program.UsesGo {
			run = vmRunner(unit, tests)
		} else if len(tests) > 0 {
			if run, err = goRunner(command.Context(), unit, tests); err != nil {
				return err
			}
		}
		return runTests(command.OutOrStdout(), tests, chosen, run)
	}
	return command
}

func findTests(prog *typed.Program) (tests []*typed.Func, err error) {
	for _, file := range prog.Files {
		if file.Dependency != "" || !strings.HasSuffix(file.Source.Rel, "_test.wo") {
			continue
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*typed.Func)
			if !ok || !strings.HasPrefix(fn.Name, "test_") {
				continue
			}
			if len(fn.Params) > 0 {
				return nil, fmt.Errorf("%s: a test takes no parameters; remove them from `%s`, or rename it", placeOf(fn), fn.Name)
			}
			tests = append(tests, fn)
		}
	}
	return tests, nil
}

func placeOf(fn *typed.Func) string { return fmt.Sprintf("%s:%d", fn.Span.File.Path, fn.Span.Line()) }

// A testRunner runs the test with this index, and reports its trap on standard error.
type testRunner func(index int) (passed bool, err error)

func runTests(stdout io.Writer, tests []*typed.Func, chosen *regexp.Regexp, run testRunner) error {
	passes, failures := 0, 0
	for i, test := range tests {
		if !chosen.MatchString(test.Name) {
			continue
		}
		switch passed, err := run(i); {
		case err != nil:
			return err
		case passed:
			passes++
			fmt.Fprintf(stdout, "ok    %s\n", test.Name)
		default:
			failures++
			fmt.Fprintf(stdout, "FAIL  %s (%s)\n", test.Name, placeOf(test))
		}
	}
	switch {
	case len(tests) == 0:
		fmt.Fprintln(stdout, "no tests; write `fn test_name()` in a file whose name ends with _test.wo")
	case passes+failures == 0:
		fmt.Fprintf(stdout, "no test matches %s\n", chosen)
	default:
		fmt.Fprintf(stdout, "%d passed, %d failed\n", passes, failures)
	}
	if failures > 0 {
		return driver.Rejected
	}
	return nil
}

func vmRunner(unit *driver.Unit, tests []*typed.Func) testRunner {
	program := vm.Compile(unit.Program, vm.Options{})
	return func(index int) (bool, error) {
		trap := program.Test(tests[index])
		if trap != nil {
			fmt.Fprintln(os.Stderr, trap.Report())
		}
		return trap == nil, nil
	}
}

// goRunner builds one executable, and starts it afresh for each test.
func goRunner(ctx context.Context, unit *driver.Unit, tests []*typed.Func) (testRunner, error) {
	enterAtTests(unit.Program, tests)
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
func enterAtTests(prog *typed.Program, tests []*typed.Func) {
	first := tests[0]
	place := typed.Place{Span: first.Span, At: first.Span}
	of := func(t typed.Type) typed.Info { return typed.Info{Place: place, T: t} }
	args := &typed.Var{Name: "args", Span: first.Span, Type: &typed.List{Elem: typed.Text}}
	body := &typed.Block{Info: of(typed.Void)}
	for i, test := range tests {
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
		Params: []*typed.Var{args}, Result: typed.Void, Body: body,
	}
	prog.Funcs, first.File.Decls = append(prog.Funcs, prog.Main), append(first.File.Decls, prog.Main)
}
