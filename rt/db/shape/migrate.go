package shape

import (
	"fmt"
	"slices"
	"strings"

	"wo/rt/db/wire"
)

// A Migration rewrites the operations of a folded store for a newer schema. It
// never discards a value: a change that would is refused. Each table is judged
// at its first row, so one without rows accepts any change.
type Migration struct {
	from, to *Schema
	dir      string // for the commands that refusals suggest
	tables   []tablePlan
	plans    map[[2]*Type]*plan
	cells    [][]byte
	row      []byte
}

type tablePlan struct {
	number  int // in the new schema, or -1
	planned bool
	columns []source
}

// NewMigration returns the migration between two resolved schemas of the store in dir.
func NewMigration(from, to *Schema, dir string) *Migration {
	m := &Migration{from: from, to: to, dir: dir, plans: map[[2]*Type]*plan{}}
	for _, t := range from.Tables {
		m.tables = append(m.tables, tablePlan{number: to.Table(t.Name)})
	}
	return m
}

// Rewrite changes an Insert or a LastID in place, and reports whether to keep it.
// The new body is valid until the next call.
func (m *Migration) Rewrite(op *wire.Op) (keep bool, err error) {
	if op.Table >= len(m.tables) {
		return false, wire.ErrMalformed
	}
	stored, t := &m.from.Tables[op.Table], &m.tables[op.Table]
	if op.Table = t.number; op.Verb == wire.LastID {
		return t.number >= 0, nil
	}
	if !t.planned {
		if t.columns, err = m.planTable(stored, t.number); err != nil {
			return false, err
		}
		t.planned = true
	}
	if m.cells, err = wire.Cells(m.cells[:0], op.Body); err != nil || len(m.cells) != len(stored.Columns) {
		return false, wire.ErrMalformed
	}
	b := m.row[:0]
	for i, column := range t.columns {
		var start int
		if b, start = wire.OpenSpan(b); column.plan == nil {
			b, err = column.fresh(b)
		} else {
			r := wire.Reader{Data: m.cells[column.from]}
			if b, err = column.plan.convert(b, &r); r.Malformed {
				err = wire.ErrMalformed
			}
		}
		if err != nil {
			return false, fmt.Errorf("%s.%s, row %d: %w", stored.Name, m.to.Tables[t.number].Columns[i].Name, op.ID, err)
		}
		b = wire.CloseSpan(b, start)
	}
	m.row, op.Body = b, b
	return true, nil
}

func (m *Migration) planTable(stored *Table, number int) ([]source, error) {
	if number < 0 {
		return nil, fmt.Errorf("table %s has stored rows, but the program has no durable table of that name; "+
			"if the class was renamed, keep @table(name: %q) (@was renames only columns), or discard the rows with `wo db drop %s %s`",
			stored.Name, stored.Name, m.dir, stored.Name)
	}
	return m.planFields(stored.Columns, m.to.Tables[number].Columns, place{path: stored.Name})
}

// A place names a part of a table in refusals.
type place struct {
	path   string
	column string // the stored TABLE.COLUMN that it lies in, if any
}

func (p place) field(name string) place {
	inner := place{p.path + "." + name, p.column}
	if inner.column == "" {
		inner.column = inner.path
	}
	return inner
}

func (m *Migration) dropAdvice(at place) string {
	return fmt.Sprintf("discard the whole column with `wo db drop %s %s`", m.dir, at.column)
}

// A source says where a field of the new schema gets its values.
type source struct {
	from  int   // the stored field
	plan  *plan // nil if there is none
	fresh func([]byte) ([]byte, error)
}

func (m *Migration) planFields(stored, wanted []Field, at place) (sources []source, err error) {
	origins := match(stored, wanted)
	for i, f := range stored {
		if !slices.Contains(origins, i) {
			gone := at.field(f.Name)
			return nil, fmt.Errorf("%s is stored, but the program no longer has it; if it was renamed, mark the new field @was(%q), or %s",
				gone.path, f.Name, m.dropAdvice(gone))
		}
	}
	for i, from := range origins {
		f, s := &wanted[i], source{from: from}
		if from < 0 {
			if s.fresh = freshValue(f, m.to.TypeOf(f)); s.fresh == nil {
				return nil, fmt.Errorf("%s is new, and a %s has no zero for the stored rows to take; give it a default, or make it optional",
					at.field(f.Name).path, f.Type)
			}
		} else if old := &stored[from]; old.Ref != f.Ref {
			return nil, m.typeChanged(at.field(old.Name), old.Spelling(), f.Spelling())
		} else if s.plan, err = m.plan(m.from.TypeOf(old), m.to.TypeOf(f), at.field(old.Name)); err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func (m *Migration) typeChanged(at place, from, to string) error {
	return fmt.Errorf("%s is stored as %s, which cannot become %s; keep its type and add a new field, or %s", at.path, from, to, m.dropAdvice(at))
}

// match returns, for each wanted field, the position of the stored one that it
// continues, or -1. A field takes its former name only if its own is not there
// for it, so the annotation can stay, and a new field can reuse the former name.
func match(stored, wanted []Field) []int {
	free := make(map[string]int, len(stored))
	for i, f := range stored {
		free[f.Name] = i
	}
	origins := slices.Repeat([]int{-1}, len(wanted))
	claim := func(i int, name string) bool {
		from, ok := free[name]
		if ok = ok && origins[i] < 0; ok {
			origins[i] = from
			delete(free, name)
		}
		return ok
	}
	for renamed := true; renamed; {
		renamed = false
		for i, f := range wanted {
			if _, stays := free[f.Name]; !stays && claim(i, f.Was) {
				renamed = true
			}
		}
	}
	for i, f := range wanted {
		claim(i, f.Name)
	}
	return origins
}

// freshValue returns what appends the value of a new field, or nil if it has none.
func freshValue(f *Field, t *Type) func([]byte) ([]byte, error) {
	size := 1
	switch {
	case f.Default != nil:
		return f.Default
	case t.Kind == Actor || t.Kind == Record || t.Kind == Choice && !t.Bare():
		return nil
	case t.Kind == Float:
		size = 8
	}
	return func(b []byte) ([]byte, error) { return append(b, make([]byte, size)...), nil }
}

// Summary describes the change in a line.
func (m *Migration) Summary() string {
	var notes []string
	for i := range m.to.Tables {
		t := &m.to.Tables[i]
		if old := m.from.Table(t.Name); old < 0 {
			notes = append(notes, "added table "+t.Name)
		} else if !SameTable(m.from, &m.from.Tables[old], m.to, t) {
			notes = append(notes, "changed table "+t.Name)
		}
	}
	for i, t := range m.tables {
		if t.number < 0 {
			notes = append(notes, "removed the empty table "+m.from.Tables[i].Name)
		}
	}
	return strings.Join(notes, ", ")
}
