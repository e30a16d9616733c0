// Command wo2go checks a .wo program and writes it as a Go module, which plain
// `go build` turns into an executable.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"

	"wo/cmd/internal/driver"
	"wo/gen"
	"wo/gen/outdir"
)

const usage = `Usage: wo2go [-o DIR] [-package NAME] [-D NAME] [-verify] [-check] [-lines] [PATH]

Checks the .wo file or project directory PATH (default .) and writes a Go module.
With -package it writes a package for the Go module that DIR is in.

`

func main() { os.Exit(driver.ExitCode("wo2go", os.Stderr, run(os.Args[1:], os.Stdout, os.Stderr))) }

type options struct {
	path, dir, pkg       string
	defines              []string
	verify, check, lines bool
}

func run(args []string, stdout, stderr io.Writer) error {
	var opts options
	flags := opts.flagSet()
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return fmt.Errorf("%w; see `wo2go -h`", err)
	case flags.NArg() > 1:
		return fmt.Errorf("unexpected %q after the path; flags come before it", flags.Arg(1))
	case opts.pkg != "" && opts.dir == "":
		return errors.New("-package needs -o DIR, a directory of your Go module")
	case opts.pkg != "" && (!token.IsIdentifier(opts.pkg) || opts.pkg == "main" || opts.pkg == "_"):
		return fmt.Errorf("%q cannot name an importable Go package", opts.pkg)
	}
	opts.path = cmp.Or(flags.Arg(0), ".")
	return opts.transpile(stderr)
}

func (o *options) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("wo2go", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.dir, "o", "", "write the module to `DIR` (default <target>/go)")
	flags.StringVar(&o.pkg, "package", "", "write the package `NAME` for an existing Go module")
	flags.BoolVar(&o.verify, "verify", false, "type-check the Go before writing it")
	flags.BoolVar(&o.check, "check", false, "write nothing, and exit 1 if DIR is out of date")
	flags.BoolVar(&o.lines, "lines", false, "add //line directives, so that debuggers and profilers show .wo lines")
	flags.Func("D", "make `NAME` true for #if; may be repeated", func(name string) error {
		o.defines = append(o.defines, name)
		return nil
	})
	return flags
}

func (o *options) generate(unit *driver.Unit, stderr io.Writer) (gen.Files, error) {
	opts := gen.Options{Lines: o.lines}
	if o.pkg != "" {
		return unit.Package(driver.Library{Name: o.pkg, Dir: o.dir, Verify: o.verify}, opts, stderr)
	}
	files, err := unit.Transpile(opts)
	if err == nil {
		err = unit.Settle(files)
	}
	if err == nil && o.verify {
		err = outdir.Verify(files)
	}
	return files, err
}

func (o *options) transpile(stderr io.Writer) error {
	unit, err := driver.Check(o.path, o.defines, stderr)
	if err != nil || o.dir == "" && unit.HasNoDefaultOutput() {
		return err
	}
	files, err := o.generate(unit, stderr)
	if err != nil {
		return err
	}
	dir := cmp.Or(o.dir, filepath.Join(unit.Project.Target, "go"))
	if !o.check {
		return outdir.Write(dir, files)
	}
	outdated, err := outdir.Outdated(dir, files)
	if err != nil || len(outdated) == 0 {
		return err
	}
	for _, name := range outdated {
		fmt.Fprintf(stderr, "wo2go: %s is out of date\n", filepath.Join(dir, name))
	}
	return driver.Rejected
}
