package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/frontend/diag"
	"wo/frontend/format"
	"wo/frontend/syntax"
)

func newFmt() *cobra.Command {
	command := &cobra.Command{
		Use:   "fmt [-check] [PATH...]",
		Short: "Rewrite sources in the standard layout",
		Long: "Rewrite each .wo file given, and those below each directory, in the standard layout.\n" +
			"A file with syntax errors is left as it is, and gives status 1.",
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     cobra.FixedCompletions([]string{"wo"}, cobra.ShellCompDirectiveFilterFileExt),
	}
	check := command.Flags().Bool("check", false, "write nothing; list the files that would change, and exit 1 if there are any")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{"."}
		}
		f := formatter{check: *check, stdout: command.OutOrStdout()}
		var failures []error
		for _, path := range paths {
			files, _, err := findSources(path)
			if err != nil {
				failures = append(failures, err)
				continue
			}
			for _, file := range files {
				failures = append(failures, f.file(file))
			}
		}
		err := errors.Join(append(failures, driver.Show(command.ErrOrStderr(), f.mistakes))...)
		if err == nil && (f.listed || len(f.mistakes) > 0) {
			return driver.Rejected
		}
		return err
	}
	return command
}

// A formatter is one run of `wo fmt`.
type formatter struct {
	check    bool
	stdout   io.Writer
	listed   bool
	mistakes []diag.Diagnostic
}

func (f *formatter) file(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case info.Size() > syntax.MaxFileBytes:
		return fmt.Errorf("%s is larger than the limit of %d MiB", path, syntax.MaxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	formatted, mistakes := format.Source(path, content)
	f.mistakes = append(f.mistakes, mistakes...)
	switch {
	case len(mistakes) > 0 || bytes.Equal(content, formatted):
		return nil
	case f.check:
		f.listed = true
		_, err := fmt.Fprintln(f.stdout, path)
		return err
	}
	if err := replaceFile(path, formatted, info.Mode()); err != nil {
		return fmt.Errorf("rewriting %s: %w", path, err)
	}
	return nil
}

// replaceFile gives the file at path new content, wholly or not at all. A link stays a link.
func replaceFile(path string, content []byte, mode os.FileMode) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".wo-fmt-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
