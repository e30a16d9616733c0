// Package console is `wo console`: it evaluates entries with a project's types and
// functions, as a guest of its store.
//
// The store is opened once. For each batch of entries the project is checked again,
// together with those earlier entries that left something behind, and only the new
// ones run. Each is a step in a process of its own, so that nothing it has started
// is left to write while the console waits.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"

	"golang.org/x/term"

	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
	"wo/rt/db"
	"wo/vm"
)

// Options are the flags of the command.
type Options struct {
	Write bool     // commit what entries write
	Load  []string // files of declarations
	Flags []string // the names that #if finds true
}

// A console is the state of the command.
type console struct {
	Options
	project *project.Project // its Entries are those that later ones may depend on
	session *vm.Session
	store   *db.Store

	isInteractive bool
	toTerminal    bool // standard output is one
	batchSize     int
	hasFailed     bool
}

// Run runs a console on the standard streams, and returns its exit status. prog is
// the checked form of proj, and has no errors.
func Run(proj *project.Project, prog *typed.Program, symbols vm.GoSymbols, opts Options) (status int, err error) {
	c := &console{Options: opts, project: proj, session: vm.NewSession(prog, vm.Options{Go: symbols}), batchSize: smallestBatch}
	c.toTerminal = isTerminal(os.Stdout)
	c.isInteractive = c.toTerminal && isTerminal(os.Stdin)
	scripts, err := c.readScripts()
	if err != nil {
		return 0, err
	}
	place, err := c.openStore()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, c.store.Close()) }()
	if c.evaluate(scripts); c.hasFailed {
		return 1, nil
	}
	if c.isInteractive {
		c.greet(place)
		return 0, c.serve(newTerminal(c.Write), "console")
	}
	if err := c.serve(&stream{from: os.Stdin}, "stdin"); err != nil || !c.hasFailed {
		return 0, err
	}
	return 1, nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// readScripts makes an entry of each file of -load.
func (c *console) readScripts() (scripts []*syntax.ConsoleEntry, err error) {
	for _, path := range c.Load {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		src := source.NewFile(path, path, content)
		script := &syntax.ConsoleEntry{Body: &syntax.Block{At: syntax.At{Extent: source.Span{File: src}}}}
		script.File = syntax.Parse(src, c.Flags, &script.Diags)
		scripts = append(scripts, script)
	}
	return scripts, nil
}

func (c *console) greet(place string) {
	mode := "What entries write is undone; start with -write to save it."
	if c.Write {
		mode = "What entries write is saved."
	}
	fmt.Printf("%s, with its rows in %s. %s Ctrl-D leaves.\n", harmless(c.project.Name), harmless(place), mode)
	var names []string
	for class := range maps.Values(c.session.Tables()) {
		names = append(names, class.Name)
	}
	if slices.Sort(names); len(names) > 0 {
		fmt.Printf("Tables: %s\n", strings.Join(names, ", "))
	}
}

// serve evaluates all that comes from in, which diagnostics call by name.
func (c *console) serve(in input, name string) error {
	var text []byte // of entries that are not finished
	for lines := 0; ; {
		more, err := in.read(len(text) > 0)
		isOver := errors.Is(err, io.EOF)
		if errors.Is(err, errCancelled) {
			text = nil
			continue
		} else if err != nil && !isOver {
			return err
		}
		text = append(text, more...)
		isOver = isOver || len(text) > syntax.MaxFileBytes // which the parser refuses
		src := source.NewFile(name, name, text)
		src.LinesBefore = lines
		entries, isUnfinished := syntax.ParseEntries(src, c.Flags)
		if isUnfinished && !isOver {
			continue
		}
		end := len(src.Text)
		if !c.isInteractive && !isOver {
			entries, end = settled(entries, src)
		}
		if goesOn := c.evaluate(entries); isOver || !goesOn && !c.isInteractive {
			return nil
		}
		text, lines = []byte(src.Text[end:]), lines+strings.Count(src.Text[:end], "\n")
	}
}

// settled leaves out a last entry whose `else` may be yet to come, and returns where the text that must wait begins.
func settled(entries []*syntax.ConsoleEntry, src *source.File) (ready []*syntax.ConsoleEntry, end int) {
	last := len(entries) - 1
	if last < 0 || !entries[last].AwaitsElse {
		return entries, len(src.Text)
	}
	end = strings.LastIndexByte(src.Text[:entries[last].Body.Span().Start], '\n') + 1
	if rest, _ := syntax.ParseEntries(source.NewFile("", "", []byte(src.Text[end:])), nil); len(rest) != 1 || rest[0].Diags.HasErrors() {
		return nil, 0 // it cannot be cut from an #if around it
	}
	return entries[:last], end
}

// evaluate runs entries in order, and reports whether it got to the end. Ctrl-C stops
// it, and with -write so does a failure, as what follows may count on what failed.
func (c *console) evaluate(entries []*syntax.ConsoleEntry) (finished bool) {
	interrupted, restore := signal.NotifyContext(context.Background(), os.Interrupt)
	defer restore()
	context.AfterFunc(interrupted, restore) // a second one ends the console, even within a call of Go
	for len(entries) > 0 {
		done, ok := c.evaluateBatch(interrupted, entries[:min(len(entries), c.batchSize)])
		c.batchSize = max(2*done, smallestBatch)
		if entries = entries[done:]; ok {
			continue
		}
		if c.hasFailed = true; c.Write || interrupted.Err() != nil {
			if len(entries) > 0 {
				warn("stopped there; nothing from line %d on has run", entries[0].Body.Span().Line())
			}
			return false
		}
	}
	return true
}

// warn writes a line of the console's own to standard error.
func warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "wo:", harmless(fmt.Sprintf(format, args...)))
}

func showErrors(diagnostics []diag.Diagnostic) {
	render := diag.Render
	if isTerminal(os.Stderr) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		render = diag.RenderInColour
	}
	_ = render(os.Stderr, diagnostics) // there is nowhere else to say so
}
