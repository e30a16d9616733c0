package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
)

func newCheck() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [-fix] [-json] [-D NAME] [PATH]",
		Short: "Report errors and warnings, and build nothing",
		Long:  "Report the errors and warnings of a program and its tests, and exit 1 if there are any.",
		Args:  onlyPath,
	}
	defines := compiling(command)
	fix := command.Flags().Bool("fix", false, "first apply the fixes that keep what the program does")
	asJSON := command.Flags().Bool("json", false, "write the diagnostics to standard output, as a JSON array")
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, _ := splitPath(operands)
		load := func() (*driver.Unit, error) { return loadWithTests(path, *defines) }
		unit, err := load()
		if err == nil && *fix {
			unit, err = fixProgram(unit, load, command.ErrOrStderr())
		}
		switch {
		case err != nil:
		case *asJSON:
			err = writeJSON(command.OutOrStdout(), unit.Diagnostics)
		default:
			err = driver.Show(command.ErrOrStderr(), unit.Diagnostics)
		}
		if err == nil && len(unit.Diagnostics) > 0 {
			return driver.Rejected
		}
		return err
	}
	return command
}

// loadWithTests checks the program at path with its tests. If those have nothing
// to report, it checks the program as it is built, which must not lean on them.
func loadWithTests(path string, defines []string) (*driver.Unit, error) {
	opts := driver.Options(defines)
	opts.Tests = true
	unit, err := driver.LoadWith(path, opts)
	isTest := func(file *project.File) bool { return project.IsTest(file.Syntax.Source.Rel) }
	if err != nil || len(unit.Diagnostics) > 0 || !slices.ContainsFunc(unit.Project.Files, isTest) {
		return unit, err
	}
	return driver.Load(path, defines)
}

type jsonDiagnostic struct {
	jsonSite
	Severity string     `json:"severity"`
	Code     diag.Code  `json:"code"`
	Related  []jsonSite `json:"related,omitempty"`
	Fixes    []jsonFix  `json:"fixes,omitempty"`
}

type jsonFix struct {
	Title string     `json:"title"`
	Safe  bool       `json:"safe"`
	Edits []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	jsonRange
	Text string `json:"text"`
}

type jsonSite struct {
	jsonRange
	Message string `json:"message"`
}

// A jsonRange counts lines and bytes from 1, and ends before its end position.
type jsonRange struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

func rangeOf(span source.Span) jsonRange {
	end := source.Span{File: span.File, Start: max(span.Start, span.End)}
	return jsonRange{span.File.Path, span.Line(), span.Column(), end.Line(), end.Column()}
}

func writeJSON(w io.Writer, diagnostics []diag.Diagnostic) error {
	list := make([]jsonDiagnostic, len(diagnostics))
	for i, d := range diagnostics {
		list[i] = jsonDiagnostic{jsonSite: jsonSite{rangeOf(d.Span), d.Message}, Severity: d.Code.Severity(), Code: d.Code}
		for _, site := range d.Related {
			list[i].Related = append(list[i].Related, jsonSite{rangeOf(site.Span), site.Label})
		}
		for _, fix := range d.Fixes {
			out := jsonFix{Title: fix.Title, Safe: fix.Safe}
			for _, edit := range fix.Edits {
				out.Edits = append(out.Edits, jsonEdit{rangeOf(edit.Span), edit.Text})
			}
			list[i].Fixes = append(list[i].Fixes, out)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}
