package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A workshop builds programs when they are first needed, and runs them.
type workshop struct {
	dir   string
	built map[string]string // by the command that builds it
}

// A program returns the start of a command line, building what that needs.
type program func() ([]string, error)

// with adds arguments to p.
func (p program) with(args ...string) program {
	return func() ([]string, error) {
		command, err := p()
		return slices.Concat(command, args), err
	}
}

func installed(name string) program {
	return func() ([]string, error) { return []string{name}, nil }
}

// build runs `builder -o FILE source…` once, and is then the program FILE.
func (w *workshop) build(builder program, source ...string) program {
	return func() ([]string, error) {
		command, err := builder()
		key := strings.Join(slices.Concat(command, source), " ")
		if err == nil && w.built[key] == "" {
			w.built[key] = filepath.Join(w.dir, fmt.Sprint("program", len(w.built)))
			_, err = output(slices.Concat(command, []string{"-o", w.built[key]}, source))
		}
		return []string{w.built[key]}, err
	}
}

// goProgram builds a peer. All have the tag, so that SQLite is compiled once.
func (w *workshop) goProgram(pkg string) program {
	return w.build(installed("go").with("build", "-tags", "sqlite_fts5"), pkg)
}

// tool builds a command of the main module, with that module's requirements.
func (w *workshop) tool(name string) program {
	return w.build(installed("go").with("-C", "..", "build"), "./cmd/"+name)
}

func (w *workshop) compiled(source ...string) program {
	return w.build(w.tool("wo").with("build"), source...)
}

func (w *workshop) interpreted(source ...string) program {
	return w.tool("wo").with("run").with(source...)
}

func output(command []string) ([]byte, error) {
	return outputOf(exec.Command(command[0], command[1:]...))
}

func outputOf(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return out, nil
}

// onFreshStore calls use with the command that runs p at a size, on an empty data directory.
func (w *workshop) onFreshStore(p program, size int, use func(*exec.Cmd) ([]sample, error)) ([]sample, error) {
	command, err := p.with(strconv.Itoa(size))()
	if err != nil {
		return nil, err
	}
	data, err := os.MkdirTemp(w.dir, "data")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(data)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "WO_DATA="+data)
	return use(cmd)
}

// selfTimed is the side of a program that prints `ROW ITEMS MICROSECONDS RESULT` for each row.
func (w *workshop) selfTimed(label string, p program) side {
	return side{label, func(size int) ([]sample, error) {
		return w.onFreshStore(p, size, func(cmd *exec.Cmd) (samples []sample, err error) {
			out, err := outputOf(cmd)
			for line := range strings.Lines(string(out)) {
				var s sample
				if _, err := fmt.Sscan(line, &s.row, &s.items, &s.micros, &s.result); err != nil {
					return nil, fmt.Errorf("unexpected output %q: %w", line, err)
				}
				samples = append(samples, s)
			}
			return samples, err
		})
	}}
}
