package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
)

// template is a new project, all but its manifest.
//
//go:embed all:template
var template embed.FS

func newNew() *cobra.Command {
	return &cobra.Command{
		Use:   "new DIR",
		Short: "Start a project: a small web app with accounts, a form, a worker and tests",
		Long:  "Start a project in DIR, which must be missing or empty, and after which the project is named.",
		Args: func(_ *cobra.Command, operands []string) error {
			if len(operands) != 1 || operands[0] == "" {
				return errors.New("name one directory to create, as in `wo new guestbook`")
			}
			return nil
		},
		RunE: func(command *cobra.Command, operands []string) error {
			if err := createProject(operands[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "Created a guestbook app in %s. In that directory:\n\n"+
				"  wo run     serves it at http://127.0.0.1:8080\n"+
				"  wo test    runs its tests\n"+
				"  wo build   makes one executable\n", operands[0])
			return err
		},
	}
}

func createProject(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" { // a fresh repository is as good as empty
			return fmt.Errorf("%s already holds %s; choose a new or empty directory", dir, entry.Name())
		}
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	manifest, err := toml.Marshal(map[string]string{"name": filepath.Base(absolute)})
	if err != nil {
		return err
	}
	files, err := fs.Sub(template, "template")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "wo.toml"), manifest, 0o666)
}
