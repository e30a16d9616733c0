package main

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"wo/cmd/internal/driver"
	"wo/frontend/check"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/gen/gopkg"
)

const (
	manifestName = "wo.toml"
	settleTime   = 50 * time.Millisecond // editors save a file in several steps
	stopTime     = 3 * time.Second       // before a program that was asked to stop is killed
)

// watch runs the command in words, and again after each change to the program
// at path, until it is interrupted. The command itself reports mistakes.
func watch(ctx context.Context, path string, defines, words []string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watching %s: %w", path, err)
	}
	defer events.Close()
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	w := &watcher{events: events, path: path, listGo: func() []string { return nil }}
	for {
		w.findReached(defines)
		before, err := w.survey()
		if err != nil {
			return err
		}
		stopProgram := startProgram(ctx, words)
		err = w.awaitChange(ctx, before)
		if stopProgram(); err != nil || ctx.Err() != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "wo: a source changed; starting again")
	}
}

// startProgram returns a function that stops the program and waits for its end.
func startProgram(ctx context.Context, words []string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	program := exec.CommandContext(ctx, words[0], words[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	program.Cancel = func() error { return program.Process.Signal(syscall.SIGTERM) }
	program.WaitDelay = stopTime
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := program.Run(); ctx.Err() == nil && err != nil {
			fmt.Fprintf(os.Stderr, "wo: %v; waiting for a change\n", err)
		} else if ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "wo: finished; waiting for a change")
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}

// A watcher notices changes to the sources of the program at path.
type watcher struct {
	events   *fsnotify.Watcher
	path     string
	reached  []string // where its files really are, those of dependencies and behind links too
	embedded []string // the files and directories that it embeds

	listGo  func() []string // lists the files of its Go packages
	goFiles []string        // as of the latest survey
}

// findReached keeps the files that it knew if the project does not load.
func (w *watcher) findReached(defines []string) {
	opts := driver.Options(defines)
	opts.LoadGo = func(p *project.Project, paths []string) (types.Importer, error) {
		w.listGo = func() []string { return gopkg.Sources(p, paths) }
		return nil, nil
	}
	proj, err := project.Load(w.path, opts)
	if err != nil {
		return
	}
	check.Program(proj, &diag.List{}) // which finds the calls of embed
	w.reached, w.embedded = nil, proj.Embedded
	for _, file := range proj.Files {
		if real, err := filepath.EvalSymlinks(file.Syntax.Source.Path); err == nil {
			w.reached = append(w.reached, real)
		}
	}
}

// survey watches every directory that has or could get a source, and returns a
// text that differs whenever the sources do.
func (w *watcher) survey() (string, error) {
	files, dirs, _ := findSources(w.path) // what cannot be read is for the run to report
	w.goFiles = w.listGo()
	for _, file := range slices.Concat(w.reached, w.goFiles, w.embedded) {
		files, dirs = append(files, file), append(dirs, filepath.Dir(file))
	}
	for _, dir := range w.embedded {
		if entries, err := os.ReadDir(dir); err == nil {
			dirs = append(dirs, dir)
			for _, entry := range entries {
				if entry.Name()[0] != '.' {
					files = append(files, filepath.Join(dir, entry.Name()))
				}
			}
		}
	}
	for _, dir := range dirs {
		if err := w.events.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("watching %s: %w", dir, err)
		}
	}
	var state strings.Builder
	for _, file := range append(files, filepath.Join(w.path, manifestName)) {
		if info, err := os.Stat(file); err == nil && info.IsDir() {
			fmt.Fprintln(&state, file)
		} else if err == nil && !strings.HasSuffix(file, "_test.wo") {
			fmt.Fprintln(&state, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return state.String(), nil
}

func (w *watcher) isSource(file string) bool {
	name := filepath.Base(file)
	return filepath.Ext(name) == ".wo" || name == manifestName ||
		slices.ContainsFunc(slices.Concat(w.goFiles, w.embedded), func(known string) bool { return filepath.Base(known) == name })
}

// awaitChange returns when a survey differs from before, or ctx is done.
func (w *watcher) awaitChange(ctx context.Context, before string) error {
	settled := time.After(settleTime) // for files that came while the first survey ran
	for {
		suspect := false
		select {
		case <-ctx.Done():
			return nil
		case event := <-w.events.Events:
			// A store may lie among the sources, and its writes are many.
			suspect = !event.Has(fsnotify.Write) || w.isSource(event.Name)
		case <-w.events.Errors:
			suspect = true // events were lost
		case <-settled:
			settled = nil
			if now, err := w.survey(); err != nil || now != before {
				return err
			}
		}
		if suspect && settled == nil {
			settled = time.After(settleTime)
		}
	}
}
