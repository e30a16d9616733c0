package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/journal"
	"wo/vm"
)

// openStore opens the store that the program would, and says where that is.
func (c *console) openStore() (place string, err error) {
	schema, options := c.session.Schema()
	options.Private = !c.Write
	c.store, place, err = schema.OpenAsTool(options)
	if errors.Is(err, journal.ErrNoStore) {
		return "", fmt.Errorf("%w; set WO_DATA as the program has it, or run the program once to create its store", err)
	} else if err != nil {
		return "", err
	}
	c.store.TakeTallies() // from here on it counts
	return cmp.Or(place, "memory"), nil
}

// A lentStore outlasts the process that uses it.
type lentStore struct{ *db.Store }

func (lentStore) Close() error { return nil }

// run runs an entry as a step, reports on it, and tells whether it succeeded.
func (c *console) run(interrupted context.Context, entry *vm.Entry) (ok bool) {
	process := rt.NewProcess(lentStore{c.store})
	process.NoSignals, process.Stderr = true, harmlessWriter{os.Stderr}
	if c.toTerminal {
		process.Stdout = harmlessWriter{os.Stdout}
	}
	defer context.AfterFunc(interrupted, func() { process.Close() })()

	var (
		t      = process.NewTask()
		steps  = &rt.Steps{Writes: entry.Writes(), Discreet: c.Write}
		ending rt.Ending
		shown  picture
		keep   func()
	)
	if c.Write { // else it holds up nobody
		steps.Name = func() string { return "the entry" }
	}
	trap, cutOff := t.Guard(func() {
		ending = steps.Run(t, entry.Site(), func() {
			var result *vm.Value
			stopIfDone(interrupted)
			if result, keep = entry.Run(t); result != nil { // drawn here, from the rows as the entry saw them
				shown = (&painter{task: t, interrupted: interrupted, isBrief: c.toTerminal}).paint(*result)
			}
			stopIfDone(interrupted)
		})
	})
	t.Leave() // what Go still calls then finds the process ended
	endActors(process)

	tallies := c.store.TakeTallies()
	if !c.Write {
		c.store.Discard()
	}
	switch {
	case trap != nil:
		fmt.Fprintln(os.Stderr, harmless(trap.Report()))
		c.explainOutage(trap)
	case cutOff:
		warn("the entry was interrupted")
	case ending != rt.Finished:
		warn("the entry halted")
	default:
		keep()
		if ok = true; shown != nil {
			if err := shown.print(interrupted, os.Stdout); err != nil {
				warn("the value was not printed whole: %v", err)
				ok = false
			}
		}
		warnOfActors(entry.Declared)
	}
	c.reportWrites(tallies, ok)
	return ok
}

// explainOutage adds the cause to a trap that may be the store's fault.
func (c *console) explainOutage(trap *rt.Trap) {
	if trap.Code != rt.IO {
		return
	}
	if err := c.store.Health(); errors.Is(err, db.ErrLeftBehind) {
		warn("%v; start the console again, with the source of the release that ran last", err)
	} else if err != nil {
		warn("%v", err)
	}
}

func stopIfDone(interrupted context.Context) {
	if interrupted.Err() != nil {
		panic(rt.ErrCutOff)
	}
}

// endActors gives them a moment to finish their mail, as at a program's stop request.
func endActors(process *rt.Process) {
	if !process.Drain() {
		warn("actors were still at work when the entry ended, and were stopped")
	}
	process.Close() // a lentStore cannot fail
	process.Drain()
}

func warnOfActors(declared []*typed.Var) {
	for _, v := range declared {
		if _, isActor := typed.Plain(v.Type).(*typed.Actor); isActor {
			warn("the actor in `%s` has ended with its entry; spawn and use it in one entry, with `;` between the statements", v.Name)
		}
	}
}

// reportWrites says what an entry has committed, or would have.
func (c *console) reportWrites(tallies []db.Tally, succeeded bool) {
	if len(tallies) == 0 {
		return
	}
	classes := c.session.Tables()
	var parts []string
	for _, tally := range tallies {
		var counts []string
		for i, n := range []int{tally.Inserted, tally.Changed, tally.Deleted} {
			if n > 0 {
				counts = append(counts, fmt.Sprint(n, []string{" inserted", " changed", " deleted"}[i]))
			}
		}
		if class := classes[tally.Table]; class != nil {
			parts = append(parts, strings.Join(counts, ", ")+" in "+class.Name)
		}
	}
	switch summary := strings.Join(parts, "; "); {
	case summary == "":
	case !c.Write:
		fmt.Println("not saved without -write:", summary)
	case succeeded:
		fmt.Println("saved:", summary)
	default:
		fmt.Println("saved before the entry failed:", summary)
	}
}
