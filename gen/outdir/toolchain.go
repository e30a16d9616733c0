package outdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"wo/gen"
)

// A generated module builds the same wherever it lies: no workspace, vendor
// directory or repository around it counts, and its path is not in the result,
// so Go's build cache serves a copy in any directory.
var (
	buildFlags = []string{"-trimpath", "-buildvcs=false"}
	buildEnv   = []string{"GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0"}
)

// Whether the go command may add to go.mod and go.sum.
const (
	completing = "-mod=mod"
	asWritten  = "-mod=readonly"
)

// ThisMachine is the environment in which the go command builds what can run here.
var ThisMachine = []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}

// ErrNoGo means that the Go toolchain is not installed.
var ErrNoGo = errors.New("the go command is not on the PATH; install Go, or use `wo run`, which needs none")

// inScratch calls use with a temporary directory that holds files.
func inScratch(files gen.Files, use func(dir string) error) error {
	if _, err := exec.LookPath("go"); err != nil {
		return ErrNoGo
	}
	dir, err := os.MkdirTemp("", "wo-module-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for name, content := range files {
		if err := writeFile(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	return use(dir)
}

// Build compiles the module into the executable output, with env added to the
// environment of the go command.
func Build(ctx context.Context, files gen.Files, output string, env ...string) error {
	output, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	return goBuild(ctx, files, env, "-o", output, ".")
}

// Compile compiles some packages in the module, for what the go command has to say.
func Compile(files gen.Files, env, importPaths []string) error {
	return goBuild(context.Background(), files, env, slices.Concat([]string{"-o", os.DevNull}, importPaths)...)
}

func goBuild(ctx context.Context, files gen.Files, env []string, args ...string) error {
	return inScratch(files, func(dir string) error {
		build := exec.CommandContext(ctx, "go", slices.Concat([]string{"build", completing}, buildFlags, args)...)
		build.Dir = dir
		build.Env = slices.Concat(build.Environ(), buildEnv, env)
		if said, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, strings.TrimSpace(string(said)))
		}
		return nil
	})
}

// Verify type-checks every package of the module.
func Verify(files gen.Files) error {
	return inScratch(files, func(dir string) error {
		loaded, err := load(dir, packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedSyntax | packages.NeedTypes}, asWritten, "./...")
		if err != nil {
			return err
		}
		var faults []string
		for pkg := range packages.Postorder(loaded) {
			for _, fault := range pkg.Errors {
				faults = append(faults, strings.ReplaceAll(fault.Error(), dir+string(filepath.Separator), ""))
			}
		}
		if len(faults) > 0 {
			return fmt.Errorf("the generated Go does not type-check:\n%s", strings.Join(faults, "\n"))
		}
		return nil
	})
}
