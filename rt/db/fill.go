package db

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"wo/rt"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// fillRules say what a column is to hold in stored rows that lack it.
type fillRules struct {
	byDefault, byFill filler
	byConversion      filler // for the rows that have the consumed column

	reads        []*columnInfo
	readsIndexes bool
	varies       bool // the default does
}

// A filler appends the value for a row. It may trap.
type filler func(b []byte, t *rt.Task, id int64, old Blob) []byte

// Was gives the name under which the column may still be stored.
func (c *columnInfo) Was(name string) { c.declaredColumn.Was = name }

// SetDefault gives the value for stored rows that lack the column, and that no fill covers.
func (c *Column[H, R, V]) SetDefault(value func(*rt.Task) V) {
	c.Defaulted = true
	c.byDefault = func(b []byte, t *rt.Task, _ int64, _ Blob) []byte { return c.of.write(b, value(t)) }
}

// SetFill gives what computes the column for each stored row that lacks it.
func (c *Column[H, R, V]) SetFill(value func(*rt.Task, H) V) {
	c.Defaulted = true
	c.byFill = func(b []byte, t *rt.Task, id int64, _ Blob) []byte { return c.of.write(b, value(t, H(id))) }
}

// An OldColumn is a column as an earlier release declared it.
type OldColumn struct {
	Name, Type string
	Ref        string // the table that it points into, if it is a ref
}

// SetConversion has the column consume a stored one, whose values convert gets packed.
func (c *Column[H, R, V]) SetConversion(old OldColumn, convert func(*rt.Task, H, Blob) V) {
	c.Defaulted, c.Consumes = true, &shape.Column{Field: namedField(old.Name, old.Type), Ref: old.Ref}
	c.byConversion = func(b []byte, t *rt.Task, id int64, old Blob) []byte { return c.of.write(b, convert(t, H(id), old)) }
}

// A Fillable is a [Column] of any table.
type Fillable interface{ info() *columnInfo }

func (c *columnInfo) info() *columnInfo { return c }

// FillReads names the columns that the default or the fill may read. They are filled first.
func (c *columnInfo) FillReads(columns ...Fillable) {
	for _, column := range columns {
		c.reads = append(c.reads, column.info())
	}
}

// FillQueries says that the default or the fill may use indexes.
func (c *columnInfo) FillQueries() { c.readsIndexes = true }

// DefaultVaries says that the default may not always give the same value.
func (c *columnInfo) DefaultVaries() { c.varies = true }

// constant returns the value that every row would get which lacks the column, if there is one that needs no check.
func (c *columnInfo) constant(t *rt.Task) (value []byte, ok bool) {
	switch {
	case c.byFill != nil || c.byConversion != nil || c.varies || c.needsRow:
		return nil, false
	case c.byDefault == nil:
		return []byte(storedNil), c.optional
	}
	err := attempt(t, func() { value = c.byDefault([]byte{}, t, 0, Blob{}) })
	return value, err == nil
}

// complete deals with the values that could not be read as they are stored. Those
// that only lack fields get them; any other is a reason to refuse the start.
func (st *start) complete(l *loader, in *intake) error {
	for _, e := range in.aside.entries {
		r, value := l.valueOf(in, e)
		cell, stored, read, err := r.Complete(l.scratch[:0], value)
		if err == nil {
			l.table.focus(e.id)
			err = l.table.readFocused(in.Declared, read, nil)
		}
		if err != nil {
			return unreadable(l, e.id, err)
		}
		l.scratch = stored
		st.log(&wire.Op{Verb: wire.Assign, Table: l.base.number, ID: e.id, Cell: cell, Body: stored}, len(stored)-len(value))
	}
	return nil
}

func unreadable(l *loader, id int64, cause error) error {
	return fmt.Errorf("row %d of %s cannot be read: %w", id, l.Name, cause)
}

// A fillJob is a column that some rows lack.
type fillJob struct {
	*loader
	in    *intake
	rules *columnInfo
}

// fillOrder puts each job after those whose columns it reads, so that none sees a value that is not there yet.
func fillOrder(jobs []*fillJob) (order []*fillJob, err error) {
	var visit func(job *fillJob, readers []*fillJob)
	visit = func(job *fillJob, readers []*fillJob) {
		if i := slices.Index(readers, job); i >= 0 {
			err = circularFill(readers[i:])
		}
		if err != nil || slices.Contains(order, job) {
			return
		}
		for _, other := range jobs {
			if slices.Contains(job.rules.reads, other.rules) {
				visit(other, append(readers, job))
			}
		}
		order = append(order, job)
	}
	for _, job := range jobs {
		visit(job, nil)
	}
	return order, err
}

func circularFill(cycle []*fillJob) error {
	var paths []string
	for _, job := range append(slices.Clone(cycle[1:]), cycle[0]) {
		paths = append(paths, job.in.Path)
	}
	return fmt.Errorf("%s cannot be filled, because that reads %s, which has no values yet; fill it from other columns, or start from a constant and compute the rest in a migration",
		cycle[0].in.Path, strings.Join(paths, ", whose fill reads "))
}

// fill gives the column to the rows that lack it. Each run of rows with one value takes one operation.
func (st *start) fill(job *fillJob) (err error) {
	op := wire.Op{Verb: wire.Fill, Table: job.base.number, Cell: job.in.Forms[0].Cell}
	flush := func() {
		if op.ID != 0 {
			st.log(&op, 0)
		}
	}
	values := job.values(st.task)
	var id int64
	var value []byte
	failure := attempt(st.task, func() {
		for id = range walk[int64](&job.in.lacking, 0) {
			if value, err = values(value[:0], id); err == nil {
				job.table.focus(id)
				err = job.table.readFocused(job.in.Declared, value, nil)
			}
			if err != nil {
				return
			}
			if st.size += int64(len(value)); !bytes.Equal(value, op.Body) {
				flush()
				op.Body = append(op.Body[:0], value...)
			}
			op.ID = id
		}
	})
	if flush(); failure != nil {
		return fmt.Errorf("%s cannot be filled in row %d: %w", job.in.Path, id, failure)
	}
	return err
}

// values returns what appends the value for each row, to be called by ascending id.
func (job *fillJob) values(t *rt.Task) func(b []byte, id int64) ([]byte, error) {
	rules, old := job.rules, new(intake)
	if i := slices.IndexFunc(job.columns, func(in *intake) bool { return in.Consumer == job.in.ColumnChange }); i >= 0 {
		old = job.columns[i]
	}
	olds, optional := old.aside.entries, job.in.Of.Kind == shape.Optional
	return func(b []byte, id int64) (_ []byte, err error) {
		switch {
		case len(olds) > 0 && olds[0].id == id:
			r, value := job.valueOf(old, olds[0])
			if olds = olds[1:]; !r.Direct {
				if _, _, value, err = r.Complete(nil, value); err != nil {
					return nil, unreadable(job.loader, id, err)
				}
			}
			b = rules.byConversion(b, t, id, Blob{data: string(value)})
		case rules.byFill != nil:
			b = rules.byFill(b, t, id, Blob{})
		case rules.byDefault != nil:
			b = rules.byDefault(b, t, id, Blob{})
		case optional:
			return append(b, storedNil...), nil
		default:
			return nil, fmt.Errorf("row %d of %s has no %s for the fill of %s to convert; give %[4]s a default for such rows",
				id, job.Name, rules.Consumes.Name, job.in.Name)
		}
		if rules.Ref != "" && !optional && job.in.Forms[0].Target(b) == 0 {
			return nil, fmt.Errorf("%s is a required ref, and would hold 0 in row %d; fill it with a row, or make it optional", job.in.Path, id)
		}
		return b, nil
	}
}

// fillWrites is the trap of a fill that writes. It has no place, since the refusal names the fill.
func fillWrites() *rt.Trap {
	return &rt.Trap{Code: rt.DB, Msg: "a fill or a default may read tables, but not write to them; do that in a migration"}
}
