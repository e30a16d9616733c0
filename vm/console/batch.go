package console

import (
	"context"
	"slices"

	"wo/frontend/check"
	"wo/frontend/diag"
	"wo/frontend/own"
	"wo/frontend/project"
	"wo/frontend/syntax"
	"wo/frontend/typed"
	"wo/vm"
)

// Each check takes in the whole project, so the entries of a script are checked
// together. A failure wastes the rest of its batch, whose size therefore doubles
// from this for as long as all goes well.
const smallestBatch = 16

// evaluateBatch runs entries from the start of batch, and returns how many it has
// dealt with, which is at least one. Unless ok, the last of those has failed.
func (c *console) evaluateBatch(interrupted context.Context, batch []*syntax.ConsoleEntry) (done int, ok bool) {
	kept := len(c.project.Entries)
	compiled := c.compile(batch)
	added := slices.Clone(c.project.Entries[kept:])
	if c.project.Entries = c.project.Entries[:kept]; len(compiled) == 0 {
		return 1, false
	}
	for i, entry := range compiled {
		added[i].Failed = !c.run(interrupted, entry)
		// Through a variable of an earlier entry, even one that failed may have left a closure behind.
		if len(added[i].Syntax.Decls)+len(entry.Func.Params) > 0 || len(entry.Declared) > 0 && !added[i].Failed {
			c.project.Entries = append(c.project.Entries, added[i])
		}
		if added[i].Failed {
			return i + 1, false
		}
	}
	return len(compiled), true
}

// compile adds entries from the start of batch to the project, and compiles them. If
// not even the first is sound, it says why and returns none.
func (c *console) compile(batch []*syntax.ConsoleEntry) []*vm.Entry {
	if batch[0].Diags.HasErrors() {
		showErrors(batch[0].Diags.Sorted())
		return nil
	}
	proj, kept := c.project, len(c.project.Entries)
	for i, written := range batch {
		if written.Diags.HasErrors() {
			break
		}
		if _, err := proj.AddEntry(written, c.Flags); err != nil && i == 0 {
			warn("%v", err)
			return nil
		} else if err != nil {
			break
		}
	}
	for {
		added := proj.Entries[kept:]
		prog, mistakes := checkProject(proj)
		count := len(added) / 2 // to try next, unless it is known which entry is at fault
		if len(mistakes) == 0 {
			compiled, err := c.session.Compile(prog, len(added))
			if err == nil {
				return compiled
			} else if len(added) == 1 {
				warn("%s:%d: %v", added[0].Syntax.Source.Path, added[0].Body.Span().Line(), err)
				return nil
			}
		}
		blamed := blame(added, mistakes)
		switch {
		case silence(added, blamed):
			continue
		case len(added) == 1:
			showErrors(mistakes)
			return nil
		case len(blamed) > 0:
			count = max(blamed[0], 1) // the first is reported by itself
		}
		proj.Entries = proj.Entries[:kept+count]
	}
}

// checkProject leaves out warnings: the code is about to run, and shows by that whether they matter.
func checkProject(proj *project.Project) (*typed.Program, []diag.Diagnostic) {
	var diags diag.List
	diags.Merge(&proj.Diags)
	prog := check.Program(proj, &diags)
	own.Check(prog, &diags)
	return prog, slices.DeleteFunc(diags.Sorted(), func(d diag.Diagnostic) bool { return d.Code.IsWarning() })
}

// blame returns the positions of the entries that have errors, in order.
func blame(entries []*project.Entry, mistakes []diag.Diagnostic) (blamed []int) {
	for _, d := range mistakes {
		holds := func(entry *project.Entry) bool {
			extent := entry.Body.Span()
			return extent.File == d.Span.File && extent.Start <= d.Span.Start && d.Span.Start < extent.End
		}
		if i := slices.IndexFunc(entries, holds); i >= 0 {
			blamed = append(blamed, i)
		}
	}
	slices.Sort(blamed)
	return blamed
}

// silence gives up on the values of the blamed entries, and reports whether that is
// news. An `if`, `switch` or `try` may be sound as a statement though it has no value.
func silence(entries []*project.Entry, blamed []int) (changed bool) {
	for _, i := range blamed {
		changed, entries[i].Quiet = changed || !entries[i].Quiet, true
	}
	return changed
}
