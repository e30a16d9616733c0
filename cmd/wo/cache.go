package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/term"

	"wo/cmd/internal/driver"
	"wo/gen"
	"wo/gen/buildcache"
	"wo/gen/outdir"
	"wo/vm/linked"
)

// cachedExecutable returns the path of unit, built for this machine.
func cachedExecutable(ctx context.Context, unit *driver.Unit) (string, error) {
	files, err := unit.Transpile(gen.Options{})
	if err != nil {
		return "", err
	}
	return buildOnce(ctx, buildcache.Open("run", unit.Project.Target), files, unit.Project.Name, "")
}

// linkedVM returns the path of a VM that has unit's Go packages linked in.
func linkedVM(ctx context.Context, unit *driver.Unit) (string, error) {
	files, err := unit.VM()
	if err != nil {
		return "", err
	}
	executable, err := buildOnce(ctx, buildcache.Open("vm", unit.Project.Target), files, "wo-vm", "wo: building a VM for this set of Go packages, once\n")
	if err != nil {
		return "", fmt.Errorf("building a VM with the program's Go packages, which -go does without: %w", err)
	}
	return executable, nil
}

// becomeLinkedVM leaves job, which is on unit, to the VM that has its Go packages.
func becomeLinkedVM(ctx context.Context, unit *driver.Unit, job linked.Job, args []string) error {
	executable, err := linkedVM(ctx, unit)
	if err != nil {
		return err
	}
	job.Path, job.Texts = unit.Path, map[string][]byte{}
	for _, file := range unit.Project.Files {
		absolute, err := filepath.Abs(file.Syntax.Source.Path)
		if err != nil {
			return err
		}
		job.Texts[absolute] = []byte(file.Syntax.Source.Text)
	}
	return job.HandTo(func() error { return become(executable, args) })
}

// buildOnce builds the module files, unless cache has the result. A person who
// has to wait for it is shown notice.
func buildOnce(ctx context.Context, cache buildcache.Cache, files gen.Files, name, notice string) (string, error) {
	deciding := maps.Clone(files)
	delete(deciding, "go.sum") // it grows with the imports of tests, and decides only whether there is a result
	key, err := buildcache.Key(deciding, outdir.ThisMachine)
	if err != nil {
		return "", err
	}
	return cache.Obtain(key, executableName(name, runtime.GOOS), func(draft string) error {
		if term.IsTerminal(int(os.Stderr.Fd())) {
			fmt.Fprint(os.Stderr, notice)
		}
		ctx, stop := untilInterrupt(ctx)
		defer stop()
		return outdir.Build(ctx, files, draft, outdir.ThisMachine...)
	})
}
