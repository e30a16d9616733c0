package random

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"wo/frontend"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/gen"
	"wo/golden/batch"
	"wo/golden/random/outcome"
	"wo/lower"
	"wo/vm"
)

// A Fault is a way for a program to fail.
type Fault string

// The faults. All but the first are bugs.
const (
	None       Fault = ""
	Rejected   Fault = "was rejected"
	Crashed    Fault = "crashed the compiler or the VM"
	Unbuilt    Fault = "gave Go that does not build"
	Unvetted   Fault = "gave Go that go vet refuses"
	Mismatched Fault = "ran differently on the two back ends"
)

// A Verdict is what became of a program.
type Verdict struct {
	Fault  Fault
	Detail string
}

// A Judge builds and runs programs. The VM runs in this process, which must work
// inside this module and have WO_EPHEMERAL=1.
type Judge struct {
	Dir string // for scratch files
	// Thorough has Go optimise and vet the programs, at several times the cost.
	Thorough bool
}

// A trial is one program on its way to a verdict.
type trial struct {
	Verdict
	files gen.Files
	onVM  outcome.Outcome
}

// Try returns a verdict for each program. An error is no program's fault.
func (j Judge) Try(programs []Program) ([]Verdict, error) {
	dir, err := os.MkdirTemp(j.Dir, "batch")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	trials := make([]trial, len(programs))
	for i, p := range programs {
		if err := trials[i].compile(dir, p, i); err != nil {
			return nil, err
		}
	}
	if err := j.build(dir, trials); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(trials))
	for i, t := range trials {
		verdicts[i] = t.Verdict
	}
	return verdicts, nil
}

// compile takes p through the front end and both back ends, and runs it on the VM.
func (t *trial) compile(dir string, p Program, number int) error {
	defer func() {
		if problem := recover(); problem != nil {
			t.Verdict = Verdict{Crashed, fmt.Sprintf("%v\n%s", problem, debug.Stack())}
		}
	}()
	path := filepath.Join(dir, "main.wo")
	if err := os.WriteFile(path, []byte(p.Source()), 0o666); err != nil {
		return err
	}
	loaded, err := frontend.Load(path, project.Options{})
	if err != nil {
		return err
	}
	if loaded.HasErrors() {
		t.Verdict = rejection(loaded)
		return nil
	}
	files, err := gen.Sources(lower.Program(loaded.Program), gen.Options{})
	if err != nil {
		t.Verdict = Verdict{Unbuilt, err.Error()}
		return nil
	}
	compiled := vm.Compile(loaded.Program, vm.Options{Scan: true})
	if t.onVM, err = outcome.Of(dir, func() int { return compiled.Run(nil) }); err != nil {
		return err
	}
	if t.onVM.Panic != "" {
		t.Verdict = Verdict{Crashed, t.onVM.Panic}
	}
	t.files, err = isolate(files, suffix(number))
	return err
}

func suffix(number int) string { return "_P" + strconv.Itoa(number) }

func rejection(loaded *frontend.Result) Verdict {
	d := loaded.Diagnostics[slices.IndexFunc(loaded.Diagnostics, func(d diag.Diagnostic) bool { return !d.Code.IsWarning() })]
	return Verdict{Rejected, fmt.Sprintf("%v: %s\nat line %d", d.Code, d.Message, d.Span.Line())}
}

// pending lists the trials that have found no fault so far.
func pending(trials []trial) (numbers []int) {
	for i, t := range trials {
		if t.Fault == None {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// build builds and runs the pending trials, again without any that stop the others.
func (j Judge) build(parent string, trials []trial) error {
	for numbers := pending(trials); len(numbers) > 0; numbers = pending(trials) {
		dir, err := os.MkdirTemp(parent, "package")
		if err != nil {
			return err
		}
		if err := writePackage(dir, trials, numbers); err != nil {
			return err
		}
		flags := "-gcflags=-e -dwarf=false -c=1 -N -l"
		if j.Thorough {
			flags = "-gcflags=-e -dwarf=false"
		}
		if said, err := goTool(dir, "build", flags, "-ldflags=-s -w", "-o", filepath.Join(dir, executable)); err != nil {
			if !blame(trials, Unbuilt, said) {
				return fmt.Errorf("go build: %w\n%s", err, said)
			}
			continue
		}
		if !compare(dir, trials, numbers) {
			continue
		}
		if j.Thorough {
			if said, err := goTool(dir, "vet"); err != nil && !blame(trials, Unvetted, said) {
				return fmt.Errorf("go vet: %w\n%s", err, said)
			}
		}
		break
	}
	return nil
}

const executable = "programs.exe"

func writePackage(dir string, trials []trial, numbers []int) error {
	files := gen.Files{}
	main := "package main\n\nimport \"wo/golden/random/outcome\"\n\nvar " + sender + " = outcome.Sender()\n\nfunc main() {\n"
	for _, i := range numbers {
		for name, text := range trials[i].files {
			prefix := fmt.Sprintf("p%d-", i)
			if name == gen.CallsFile {
				text = bytes.ReplaceAll(text, []byte(`{File: "`), []byte(`{File: "`+prefix))
			}
			files[prefix+name] = text
		}
		main += "\tmain" + suffix(i) + "()\n"
	}
	files["main.go"] = []byte(main + "}\n")
	return batch.WriteFiles(dir, files)
}

// goTool runs a go command on the files in dir. Named one by one, they can import
// from the module of the working directory.
func goTool(dir string, args ...string) (said []byte, err error) {
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	tool := exec.Command("go", append(args, files...)...)
	tool.Env = append(tool.Environ(), batch.RareCollections)
	return tool.CombinedOutput()
}

var complaint = regexp.MustCompile(`(?m)\bp(\d+)-[\w.]+\.go:\d+:\d+: (.*)$`)

// blame gives fault to the programs that a go command complained of, and reports
// whether there were any.
func blame(trials []trial, fault Fault, said []byte) bool {
	complaints := complaint.FindAllSubmatch(said, -1)
	for _, found := range complaints {
		if i, _ := strconv.Atoi(string(found[1])); trials[i].Fault == None {
			trials[i].Verdict = Verdict{fault, strings.ReplaceAll(string(found[2]), suffix(i), "")}
		}
	}
	return len(complaints) > 0
}

// compare runs the executable, and reports whether all its programs had their turn.
func compare(dir string, trials []trial, numbers []int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, filepath.Join(dir, executable))
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	ended := command.Run()
	outcomes := gob.NewDecoder(&stdout)
	for _, i := range numbers {
		var onGo outcome.Outcome
		if outcomes.Decode(&onGo) != nil {
			trials[i].Verdict = Verdict{Mismatched, fmt.Sprintf("Go did not finish: %v\n%.2000s", ended, &stderr)}
			return false
		}
		if onVM := trials[i].onVM; onGo != onVM {
			trials[i].Verdict = Verdict{Mismatched, string(diff.Diff("vm", []byte(onVM.String()), "go", []byte(onGo.String())))}
		}
	}
	return true
}
