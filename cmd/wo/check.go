package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"wo/cmd/internal/driver"
	"wo/frontend/diag"
	"wo/frontend/source"
)

func newCheck() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [-json] [-D NAME] [PATH]",
		Short: "Report errors and warnings, and build nothing",
		Args:  onlyPath,
	}
	defines := compiling(command)
	asJSON := command.Flags().Bool("json", false, "write the diagnostics to standard output, as a JSON array")
	command.RunE = func(command *cobra.Command, operands []string) error {
		path, _ := splitPath(operands)
		if !*asJSON {
			_, err := driver.Check(path, *defines, command.ErrOrStderr())
			return err
		}
		unit, err := driver.Load(path, *defines)
		if err != nil {
			return err
		}
		if err := writeJSON(command.OutOrStdout(), unit.Diagnostics); err != nil {
			return err
		}
		return unit.Verdict()
	}
	return command
}

type jsonDiagnostic struct {
	jsonSite
	Severity string     `json:"severity"`
	Code     diag.Code  `json:"code"`
	Related  []jsonSite `json:"related,omitempty"`
}

// A jsonSite counts lines and bytes from 1, and ends before its end position.
type jsonSite struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
	Message   string `json:"message"`
}

func newJSONSite(span source.Span, message string) jsonSite {
	end := source.Span{File: span.File, Start: max(span.Start, span.End)}
	return jsonSite{span.File.Path, span.Line(), span.Column(), end.Line(), end.Column(), message}
}

func writeJSON(w io.Writer, diagnostics []diag.Diagnostic) error {
	list := make([]jsonDiagnostic, len(diagnostics))
	for i, d := range diagnostics {
		list[i] = jsonDiagnostic{jsonSite: newJSONSite(d.Span, d.Message), Severity: d.Code.Severity(), Code: d.Code}
		for _, site := range d.Related {
			list[i].Related = append(list[i].Related, newJSONSite(site.Span, site.Label))
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}
