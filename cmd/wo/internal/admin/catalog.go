package admin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/shape"
)

// A Source is a program whose checks and defaults are to apply.
type Source struct {
	Schema  *db.Schema
	Options db.Options
}

// A catalog is the store as loaded under one schema.
type catalog struct {
	store   *db.Store
	process *rt.Process
	stored  *shape.Schema
	tables  []*table
	notice  string // for every page
}

type column = db.UntypedColumn

type table struct {
	*db.UntypedTable
	unchecked string  // why its checks cannot be run, if it has any
	title     *column // what names a row in references to it; may be nil
}

// load opens the store. source may be nil.
func load(where string, source *Source) (_ *catalog, err error) {
	c := new(catalog)
	if source == nil {
		c.store, err = db.OpenStored(where, db.Options{})
	} else {
		c.store, err = source.Schema.OpenGuest(where, source.Options)
	}
	if err != nil {
		return nil, err
	}
	c.process, c.stored = rt.NewProcess(c.store), c.store.StoredSchema()
	c.process.NoSignals = true
	for _, untyped := range c.store.Untyped(c.stored) {
		tb := &table{UntypedTable: untyped}
		if tb.LacksChecks {
			tb.unchecked = tb.Name + " has a @check, which needs the source: run wo admin DIR PATH"
		}
		if payload := tb.column("payload"); payload != nil && tb.isQueue() {
			payload.Secret = true // the page of jobs shows those that are safe
		}
		tb.title = tb.titleColumn()
		c.tables = append(c.tables, tb)
	}
	return c, nil
}

// isOutdated reports whether the app has changed the schema, or the store has moved out of reach.
func (c *catalog) isOutdated() bool {
	if errors.Is(c.store.Health(), db.ErrLeftBehind) {
		return true
	}
	now := c.store.StoredSchema()
	return now != c.stored && !bytes.Equal(now.Encode(), c.stored.Encode())
}

// site marks the traps that the engine raises about our writes, as against those from a program's code.
var site = rt.NewSite("admin", 1, "admin")

var errNeedsGo = errors.New("a default needs a Go package or the outside world; give that column a value")

// step runs body on a snapshot, or with the store to itself. A trap undoes it, and is the error.
func (c *catalog) step(writes bool, body func(*rt.Task) error) (err error) {
	t := c.process.NewTask()
	defer t.Leave()
	trap, cutOff := t.Guard(func() {
		(&rt.Steps{Writes: writes}).Run(t, site, func() { err = db.View(t, func() error { return body(t) }) })
	})
	switch {
	case trap != nil:
		return trap
	case cutOff:
		return errNeedsGo
	}
	return err
}

func (c *catalog) table(name string) *table {
	if i := slices.IndexFunc(c.tables, func(tb *table) bool { return tb.Name == name }); i >= 0 {
		return c.tables[i]
	}
	return nil
}

func (tb *table) column(name string) *column {
	if i := slices.IndexFunc(tb.Columns, func(c *column) bool { return c.Name == name }); i >= 0 {
		return tb.Columns[i]
	}
	return nil
}

func (tb *table) titleColumn() *column {
	texts := slices.DeleteFunc(slices.Clone(tb.Columns), func(c *column) bool { return c.Secret || c.Of.Required().Kind != shape.Text })
	for _, name := range []string{"name", "title", "email"} {
		if c := tb.column(name); slices.Contains(texts, c) {
			return c
		}
	}
	if len(texts) == 0 {
		return nil
	}
	return texts[0]
}

func (tb *table) isFramework() bool { return strings.HasPrefix(tb.Name, "wf_") }

// lock says why rows cannot be inserted or edited, or is empty.
func (tb *table) lock() string {
	if tb.isQueue() { // else clearing a job's `secret` would show its payload
		return "Jobs are retried and discarded, but not edited"
	}
	return tb.unchecked
}

var errGone = errors.New("the row no longer exists")

func (tb *table) row(t *rt.Task, id int64) (*db.DynamicRow, error) {
	row, ok := tb.Find(t, id)
	if !ok {
		return nil, fmt.Errorf("%s #%d: %w", tb.Name, id, errGone)
	}
	return row, nil
}
