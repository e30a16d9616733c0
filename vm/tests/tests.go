// Package tests finds the tests of a program, runs them and reports on them.
package tests

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"wo/frontend/typed"
	"wo/vm"
)

// Find lists the tests of prog, in source order.
func Find(prog *typed.Program) (tests []*typed.Func, err error) {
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

// A Runner runs the test with this index, and reports its trap on standard error.
type Runner func(index int) (passed bool, err error)

// Run runs the chosen tests, and reports whether none failed.
func Run(stdout io.Writer, tests []*typed.Func, chosen *regexp.Regexp, run Runner) (ok bool, err error) {
	passes, failures := 0, 0
	for i, test := range tests {
		if !chosen.MatchString(test.Name) {
			continue
		}
		switch passed, err := run(i); {
		case err != nil:
			return false, err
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
	return failures == 0, nil
}

// OnVM returns the runner for tests of program.
func OnVM(program *vm.Program, tests []*typed.Func) Runner {
	return func(index int) (bool, error) {
		trap := program.Test(tests[index])
		if trap != nil {
			fmt.Fprintln(os.Stderr, trap.Report())
		}
		return trap == nil, nil
	}
}
