package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wo/cmd/wo/internal/explain"
)

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [CODE]",
		Short: "Explain a diagnostic with an example and its fix, or list them all",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (codes []string, _ cobra.ShellCompDirective) {
			for _, entry := range explain.All() {
				codes = append(codes, cobra.CompletionWithDesc(string(entry.Code), entry.Title))
			}
			return codes, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, operands []string) error {
			var text strings.Builder
			if len(operands) == 0 {
				for _, entry := range explain.All() {
					fmt.Fprintf(&text, "%s  %s\n", entry.Code, entry.Title)
				}
			} else if entry := explain.Find(operands[0]); entry != nil {
				text.WriteString(entry.String())
			} else {
				return fmt.Errorf("there is no diagnostic %q; `wo explain` lists them", operands[0])
			}
			_, err := io.WriteString(command.OutOrStdout(), text.String())
			return err
		},
	}
}
