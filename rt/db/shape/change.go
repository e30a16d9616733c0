package shape

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Change is what it takes to start a program on a store. It is used in order:
// [Plan] makes it from the two schemas, the loader reads the rows with its readers
// and fills in its counts, Review judges it, and Result is the schema to store.
// What holds no values accepts any change, so nothing is refused before Review.
type Change struct {
	Tables  []*TableChange // by number
	Pending []int          // the positions of the program's migrations that have yet to run

	stored, wanted *Schema
	retired        []string
	names          *matching // of the tables
}

// A TableChange is the part of a [Change] that concerns one table.
type TableChange struct {
	Table                    // as it will be, but for its columns
	Declared int             // its position in the program's schema, or -1
	Changes  []*ColumnChange // of the declared columns in their order, then of the others
	Rows     int64           // counted by the loader

	isNew, wakes, sleeps bool
	steps                []Step
	objection            string
}

// A Step is one thing that a start does.
type Step struct {
	Text string

	// How it bears on running the previous release again.
	Final string // why that will be refused
	Until string // what must hold for it not to be
	Stays string // what else to know of it
}

// Plan matches a program's resolved schema with a store's. retired has the paths
// of what the program leaves out on purpose.
func Plan(stored, wanted *Schema, retired []string) *Change {
	c := &Change{stored: stored, wanted: wanted, retired: retired}
	c.names = match(stored.Tables, wanted.Tables, anyFits, func(name string) bool { return slices.Contains(retired, name) })
	for s := range stored.Tables {
		if w := c.names.heir[s]; w >= 0 {
			c.Tables = append(c.Tables, c.declare(&stored.Tables[s], w))
		} else {
			c.Tables = append(c.Tables, c.leave(s))
		}
		c.Tables[s].objection = cmp.Or(c.names.doubt(s, ""), c.Tables[s].objection)
	}
	for w, s := range c.names.origin {
		if s < 0 {
			c.Tables = append(c.Tables, c.declare(new(Table), w))
		}
	}
	for i, name := range wanted.Migrations {
		if !slices.Contains(stored.Migrations, name) {
			c.Pending = append(c.Pending, i)
		}
	}
	return c
}

// leave plans a stored table that the program lacks.
func (c *Change) leave(s int) *TableChange {
	t := &TableChange{Table: c.stored.Tables[s], Declared: -1}
	t.sleeps, t.Dormant = !t.Dormant, true
	for _, column := range t.Columns {
		t.Changes = append(t.Changes, unread(c.repointed(column), t.Name))
	}
	if added, ok := c.names.adds(nil); ok && c.names.drops(s) {
		t.objection = "table " + likelyRename("", t.Name, added, fmt.Sprintf("keep the stored name with @table(name: %q)", t.Name))
	}
	return t
}

// repointed returns a stored column with the name that its target will have.
func (c *Change) repointed(column Column) Column {
	if s := Index(c.stored.Tables, column.Ref); s >= 0 && c.names.heir[s] >= 0 {
		column.Ref = c.names.identity(c.names.heir[s]).Name
	}
	return column
}

// target returns the name that a table of the program will have in the store.
func (c *Change) target(ref string) string {
	if w := Index(c.wanted.Tables, ref); w >= 0 {
		return c.names.identity(w).Name
	}
	return ref
}

// declare plans a table that the program has.
func (c *Change) declare(stored *Table, w int) *TableChange {
	wanted := c.wanted.Tables[w].Clone()
	t := &TableChange{
		Table:    Table{Identity: c.names.identity(w), Checked: wanted.Checked, Checks: wanted.Checks, Cells: stored.Cells},
		Declared: w, isNew: c.names.origin[w] < 0 || stored.Dropped(), wakes: stored.Dormant, steps: c.names.renaming(w, ""),
	}
	p := columnPlanner{TableChange: t, retired: c.retired, wanted: wanted.Columns}
	for _, column := range stored.Columns {
		p.stored = append(p.stored, c.repointed(column))
	}
	for i := range p.wanted {
		want := &p.wanted[i]
		if want.Ref = c.target(want.Ref); want.Consumes != nil {
			want.Consumes.Ref = c.target(want.Consumes.Ref)
		}
	}
	p.plan()
	for _, key := range wanted.Uniques {
		var names []string
		for _, name := range key {
			names = append(names, t.Changes[Index(wanted.Columns, name)].Name)
		}
		t.Uniques = append(t.Uniques, names)
	}
	t.steps = append(t.steps, t.ruleSteps(stored)...)
	return t
}

// ruleSteps compares the unique keys and the checks with those that were stored.
func (t *TableChange) ruleSteps(stored *Table) (steps []Step) {
	var before []string
	for _, key := range stored.Keys() {
		var names []string
		for _, name := range key {
			if i := slices.IndexFunc(t.Changes, func(c *ColumnChange) bool { return c.storedAs == name && c.Declared >= 0 }); i >= 0 {
				names = append(names, t.Changes[i].Name)
			}
		}
		if len(names) == len(key) {
			before = append(before, strings.Join(names, ", "))
		}
	}
	for _, key := range t.result(false).Keys() {
		text := strings.Join(key, ", ")
		if i := slices.Index(before, text); i >= 0 {
			before = slices.Delete(before, i, i+1)
		} else {
			steps = append(steps, Step{Text: fmt.Sprintf("%s (%s) becomes unique", t.Name, text)})
		}
	}
	for _, text := range before {
		key := fmt.Sprintf("%s (%s)", t.Name, text)
		steps = append(steps, Step{Text: key + " stops being unique", Until: "no two rows share " + key})
	}
	if t.Checked && !stored.Checked {
		steps = append(steps, Step{Text: t.Name + " gains checks"})
	} else if stored.Checked && !t.Checked {
		steps = append(steps, Step{Text: t.Name + " loses its checks", Until: "the rows of " + t.Name + " pass them"})
	}
	return steps
}

// Keys returns the unique keys of one column, and then those of several.
func (t Table) Keys() (keys [][]string) {
	for _, c := range t.Columns {
		if c.Unique {
			keys = append(keys, []string{c.Name})
		}
	}
	return append(keys, t.Uniques...)
}

// Unproven reports whether the loaded rows may break the program's keys and refs.
func (t *TableChange) Unproven() bool {
	return t.wakes || len(t.steps) > 0 ||
		slices.ContainsFunc(t.Changes, func(c *ColumnChange) bool { return c.Declared >= 0 && (c.Values < t.Rows || c.wakes) })
}

// Review returns what the start does, or else every reason to refuse it. dir is
// the store's path, for the commands that it suggests.
func (c *Change) Review(dir string) (steps []Step, err error) {
	var refusals, final []error
	refuse := func(objection string) {
		if objection != "" {
			refusals = append(refusals, errors.New(objection))
		}
	}
	for _, t := range c.Tables {
		if t.Rows > 0 {
			refuse(t.objection)
		}
		switch {
		case t.isNew:
			steps = append(steps, Step{Text: "new table " + t.Name})
			continue
		case t.sleeps:
			steps = append(steps, Step{Text: fmt.Sprintf("table %s goes dormant, keeping %s", t.Name, Count(t.Rows, "row"))})
		case t.wakes:
			steps = append(steps, Step{Text: fmt.Sprintf("table %s wakes, with %s", t.Name, Count(t.Rows, "row"))})
		}
		for _, column := range t.Changes {
			if refuse(column.refusal(t.Rows, dir)); column.goesBack && column.Values > 0 {
				final = append(final, refusals[len(refusals)-1])
			}
			steps = append(steps, column.review(t.Rows)...)
		}
		steps = append(steps, t.steps...)
	}
	for _, i := range c.Pending {
		name := fmt.Sprintf("migration %q", c.wanted.Migrations[i])
		steps = append(steps, Step{Text: name + " runs", Stays: "what " + name + " wrote stays"})
	}
	// Next to a change of type, any other reason would suggest a remedy that does not help.
	return steps, cmp.Or(errors.Join(final...), errors.Join(refusals...))
}

// Result returns the schema to store, and whether it differs from the one that is.
func (c *Change) Result() (schema []byte, changed bool) {
	encode := func(prune bool) []byte {
		var tables []Table
		for _, t := range c.Tables {
			tables = append(tables, t.result(prune))
		}
		migrations := slices.Clone(c.stored.Migrations)
		for _, i := range c.Pending {
			migrations = append(migrations, c.wanted.Migrations[i])
		}
		return NewSchema(tables, migrations).Encode()
	}
	// Forms that have fallen out of use are no reason to write.
	schema = encode(false)
	if bytes.Equal(schema, NewSchema(c.stored.Tables, c.stored.Migrations).Encode()) {
		return schema, false
	}
	return encode(true), true
}

func (t *TableChange) result(prune bool) Table {
	table := t.Table
	table.Columns = nil
	for _, c := range t.Changes {
		if c.Consumer == nil {
			table.Columns = append(table.Columns, c.result(prune))
		}
	}
	return table
}

// Count returns a number with its noun.
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
