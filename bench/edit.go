package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// editSuite times the way from saving a file of examples/webhook, a web app that
// imports bcrypt and net/http, to its listening again, and to the end of its tests.
// The first run of each, which builds what the others share, does not count.
func editSuite(w *workshop) suite {
	return suite{
		name: "edit", size: 5, ours: []side{w.editing("VM")},
		peers: []peer{{side: w.editing("built", "-go")}},
	}
}

func (w *workshop) editing(label string, flags ...string) side {
	return side{label, func(saves int) ([]sample, error) {
		app, err := os.MkdirTemp(w.dir, "webhook")
		if err != nil {
			return nil, err
		}
		watch, err := w.tool("wo").with("run", "-watch").with(flags...).with(app, "0", "http://localhost/unused")()
		test, _ := w.tool("wo").with("test").with(flags...).with(app)()
		save := func() error {
			return os.WriteFile(filepath.Join(app, "edition.wo"), fmt.Appendf(nil, "fn edition() -> Int { return %d }\n", time.Now().UnixNano()), 0o666)
		}
		tests := []byte("fn test_edition() { assert(edition() > 0, \"edition\") }\n")
		if err := cmp.Or(err, os.CopyFS(app, os.DirFS("../examples/webhook")), save(), os.WriteFile(filepath.Join(app, "edition_test.wo"), tests, 0o666)); err != nil {
			return nil, err
		}
		tested, err := afterEach(saves, save, func() error {
			_, err := output(test)
			return err
		})
		if err != nil {
			return nil, err
		}
		restarted, err := timeRestarts(exec.Command(watch[0], watch[1:]...), saves, save)
		return []sample{{"save-to-listening", saves, micros(restarted), "listening"}, {"save-to-tested", saves, micros(tested), "passed"}}, err
	}}
}

// afterEach returns the time from each of some saves to the end of await.
func afterEach(saves int, save, await func() error) (total time.Duration, err error) {
	err = await()
	for i := 0; i < saves && err == nil; i++ {
		start := time.Now()
		if err = save(); err == nil {
			err = await()
		}
		total += time.Since(start)
	}
	return total, err
}

func timeRestarts(watch *exec.Cmd, saves int, save func() error) (time.Duration, error) {
	watch.Env = append(watch.Environ(), "WO_DATA=", "WO_EPHEMERAL=1")
	printed, err := watch.StdoutPipe()
	if watch.Stderr = watch.Stdout; err != nil {
		return 0, err
	}
	if err := watch.Start(); err != nil {
		return 0, err
	}
	defer watch.Wait()
	defer watch.Process.Signal(os.Interrupt)
	lines := bufio.NewScanner(printed)
	return afterEach(saves, save, func() error {
		for lines.Scan() && !strings.HasSuffix(lines.Text(), "waiting for a change") {
			if strings.HasPrefix(lines.Text(), "listening on") {
				return nil
			}
		}
		return fmt.Errorf("%s: the app did not start: %s", watch, lines.Text())
	})
}
