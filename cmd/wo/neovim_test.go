package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestNeovim(t *testing.T) {
	if exec.Command("nvim", "--clean", "--headless", "-c", `if has("nvim-0.11") | quit | else | cquit | endif`).Run() != nil {
		t.Skip("Neovim 0.11 or later is not installed")
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/editors", Setup: func(env *testscript.Env) error {
		editors, err := filepath.Abs("../../editors")
		env.Setenv("EDITORS", editors)
		env.Setenv("HOME", env.WorkDir)
		return err
	}})
}
