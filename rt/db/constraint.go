package db

import (
	"fmt"
	"slices"
	"strings"

	"wo/rt"
)

// A write is judged before it changes anything: by the checks, then the unique
// keys, then the refs. It is judged only on what it touches, so that a row which
// was stored before a rule can still be written, and mended.

// A check is a condition on the rows of a table.
type check struct {
	column, message string
	reads           []int // the positions of columns
	// holds judges the table's draft, as the row with that id. It may trap.
	holds func(t *rt.Task, table anyState, id int64) bool
}

// NewCheck adds a condition that c is blamed for. holds depends only on the id
// and on the columns in reads.
func NewCheck[H ~int64, R, V any](c *Column[H, R, V], message string, holds func(*rt.Task, H, *R) bool, reads ...AnyColumn[R]) {
	added := &check{column: c.Name, message: message, holds: func(t *rt.Task, table anyState, id int64) bool {
		return holds(t, H(id), &table.(*state[R]).draft)
	}}
	for _, read := range reads {
		read.erased().needsRow = true
		added.reads = append(added.reads, read.erased().position)
	}
	c.table.checks = append(c.table.checks, added)
}

// failedCheck runs the checks that read one of the written columns, or all of
// them if that is nil, on the draft of the row id.
func (st *common) failedCheck(t *rt.Task, id int64, written []int, at rt.Site) *rt.Trap {
	isWritten := func(column int) bool { return slices.Contains(written, column) }
	for _, c := range st.checks {
		if written != nil && !slices.ContainsFunc(c.reads, isWritten) {
			continue
		}
		var holds bool
		if trap := rt.Intercept(func() { holds = c.holds(t, st.store.tables[st.slot], id) }); trap != nil {
			trap.Field = c.column
			return trap
		} else if !holds {
			return &rt.Trap{Code: rt.Explicit, Msg: c.message, Field: c.column, At: at}
		}
	}
	return nil
}

func duplicateKey(column string, at rt.Site) *rt.Trap {
	return &rt.Trap{Code: rt.Unique, Msg: "unique index violation", Field: column, At: at}
}

func danglingRef(column string, at rt.Site) *rt.Trap {
	return &rt.Trap{Code: rt.FK, Msg: "ref to a missing row", Field: column, At: at}
}

// refusal judges the draft, which is to be the row id. Unless it is new, it
// differs from old in the written columns at most.
func (st *state[R]) refusal(t *rt.Task, id int64, old *R, written []int, at rt.Site) *rt.Trap {
	if st.checks != nil {
		if trap := st.failedCheck(t, id, written, at); trap != nil {
			return trap
		}
	}
	changed := func(c *column[R]) bool { return c.key(old) != c.key(&st.draft) }
	for _, e := range st.entries {
		if e.unique && (old == nil || slices.ContainsFunc(e.columns, changed)) && e.taken(&st.draft) {
			return duplicateKey(e.columns[0].Name, at)
		}
	}
	for _, c := range st.refs {
		if (old == nil || changed(c)) && st.dangles(&c.columnInfo, c.key(&st.draft)) {
			return danglingRef(c.Name, at)
		}
	}
	return nil
}

// dangles reports whether the ref column c cannot take key, which names no row.
func (st *common) dangles(c *columnInfo, key Key) bool {
	if key.num == 0 {
		return !c.optional
	}
	return !st.store.tables[c.target.slot].has(key.num)
}

// taken reports whether a stored row has the key that row has.
func (e *entries[R]) taken(row *R) bool {
	if e.keys != nil {
		return e.keys.taken(e.keys.key(row))
	}
	var room [1]int64
	return len(e.sharers(room[:0], row, 1)) > 0
}

// sharers is [entries.holders] for the key of row. A key with a nil in it is shared with none.
func (e *entries[R]) sharers(ids []int64, row *R, enough int) []int64 {
	var room [4]Key
	keys := room[:0]
	for _, c := range e.columns {
		if keys = append(keys, c.key(row)); keys[len(keys)-1].kind == nilKey {
			return ids
		}
	}
	return e.holders(ids, enough, keys...)
}

// verify reports the first stored row that breaks a constraint. Unless the
// table's schema has changed, only its checks can have, and only they are run.
func (st *state[R]) verify(t *rt.Task, changed bool) error {
	var unproved []*entries[R]
	for _, e := range st.entries {
		if changed && e.unique && e.keys == nil {
			if len(e.columns) == 1 {
				e.fill() // it had duplicates, which a migration may have mended
			}
			unproved = append(unproved, e)
		}
	}
	var room [2]int64
	for id, row := range walk[int64](&st.rows, 0) {
		st.draft = *row
		if trap := st.failedCheck(t, id, nil, ""); trap != nil {
			return fmt.Errorf("row %d fails the @check on %s.%s (%s); mend the rows in a migration, or leave the @check off",
				id, st.name, trap.Field, trap.Msg)
		}
		for _, e := range unproved {
			if ids := e.sharers(room[:0], row, 2); len(ids) > 1 {
				return fmt.Errorf("%s must be unique, but rows %d and %d have the same value; mend the rows in a migration, or leave the rule off",
					keyName(st.name, e.names()), ids[0], ids[1])
			}
		}
		for _, c := range st.refs {
			// A 0 is older than the rule that refuses it, and stays.
			if key := c.key(row); changed && key.num != 0 && st.dangles(&c.columnInfo, key) {
				return fmt.Errorf("%s.%s of row %d would refer to row %d of %s, which does not exist", st.name, c.Name, id, key.num, c.Ref)
			}
		}
	}
	return nil
}

func keyName(table string, columns []string) string {
	if len(columns) == 1 {
		return table + "." + columns[0]
	}
	return table + " [" + strings.Join(columns, ", ") + "]"
}
