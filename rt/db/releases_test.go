package db_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
)

// The model here has no names, cells or files. It knows each table, column, field
// and variant by a number, and keeps every value that was ever stored.

// A part is a table, a column, a field or a variant in one release.
type part struct {
	id        int
	name, was string
	fallback  int64 // the default; a column's fill adds the row's id to an odd one

	// A column is a ref if it has a target, a list of items if it has variants, and else a number.
	optional         bool
	target           int
	rule             string
	fields, variants []part
	consumes         int // the column that was under the name in was

	columns []part
}

type release struct {
	tables    []part
	migration string
}

// A stored value is nil, a number or a list.
type stored struct {
	isNil bool
	n     int64
	items []listItem
}

type listItem struct {
	fields  map[int]int64
	variant int
}

type world struct {
	rows map[int]map[int64]map[int]stored // by table, id and column
	ran  map[string]bool
}

func (w world) clone() world {
	c := world{map[int]map[int64]map[int]stored{}, maps.Clone(w.ran)}
	for table, rows := range w.rows {
		c.rows[table] = map[int64]map[int]stored{}
		for id, row := range rows {
			c.rows[table][id] = maps.Clone(row)
		}
	}
	return c
}

type walker struct {
	*testing.T
	*rand.Rand
	world
	refs   map[int]part // every ref column that has been deployed
	parts  int
	fs     *crashfs.FS
	dir    string
	counts map[string]int
}

func (w *walker) newPart() part {
	w.parts++
	return part{id: w.parts, name: fmt.Sprint("n", w.parts), fallback: w.Int64N(100)}
}

func cloneParts(parts []part) []part {
	parts = slices.Clone(parts)
	for i := range parts {
		p := &parts[i]
		p.fields, p.variants, p.columns = cloneParts(p.fields), cloneParts(p.variants), cloneParts(p.columns)
	}
	return parts
}

func (w *walker) newColumn(tables []part) part {
	c := w.newPart()
	switch w.IntN(3) {
	case 0:
		c.optional, c.target, c.rule = true, tables[w.IntN(len(tables))].id, []string{"restrict", "cascade", "nullify"}[w.IntN(3)]
	case 1:
		c.fields, c.variants = []part{w.newPart()}, []part{w.newPart(), w.newPart()}
	}
	return c
}

// mutate adds, renames, moves or drops one of parts.
func (w *walker) mutate(parts []part, fresh part, mayDrop func(part) bool) []part {
	switch i, choice := w.IntN(len(parts)), w.IntN(7); {
	case choice < 2:
		return slices.Insert(parts, w.IntN(len(parts)+1), fresh)
	case choice == 2 && parts[i].consumes == 0:
		parts[i].name, parts[i].was = fresh.name, parts[i].name
	case choice == 3:
		parts[0], parts[i] = parts[i], parts[0]
	case choice == 4:
		parts[i].was, parts[i].consumes, parts[i].fallback = "", 0, fresh.fallback
	case len(parts) > 1 && mayDrop(parts[i]):
		return slices.Delete(parts, i, i+1)
	}
	return parts
}

// next returns a successor of r, and whether it changes a type.
func (w *walker) next(r release) (next release, converts bool) {
	next.tables = cloneParts(r.tables)
	if w.IntN(4) == 0 {
		next.migration = w.newPart().name
	}
	t := &next.tables[w.IntN(len(next.tables))]
	c, always := &t.columns[w.IntN(len(t.columns))], func(part) bool { return true }
	switch choice := w.IntN(10); {
	case choice == 0:
		fresh := w.newPart()
		fresh.columns = []part{w.newColumn(next.tables)}
		next.tables = w.mutate(next.tables, fresh, func(t part) bool {
			return !slices.ContainsFunc(next.tables, func(other part) bool {
				return slices.ContainsFunc(other.columns, func(c part) bool { return c.target == t.id })
			})
		})
	case choice < 5 || c.target != 0:
		t.columns = w.mutate(t.columns, w.newColumn(next.tables), always)
	case c.variants != nil && choice < 8:
		c.fields = w.mutate(c.fields, w.newPart(), always)
	case c.variants != nil:
		c.variants = w.mutate(c.variants, w.newPart(), always)
	case choice < 9 || !c.optional || len(w.rows[t.id]) == 0:
		c.optional = !c.optional && c.consumes == 0
	default: // from ?Int to Int, under a name that nothing has had
		fresh := w.newPart()
		fresh.was, fresh.consumes = c.name, c.id
		*c, converts = fresh, true
	}
	return next, converts
}

// start brings the model to r, or reports that r must be refused.
func (w *walker) start(r release) (ok bool) {
	for _, t := range r.tables {
		if w.rows[t.id] == nil {
			w.rows[t.id] = map[int64]map[int]stored{}
		}
		for id, row := range w.rows[t.id] {
			for _, c := range t.columns {
				v, has := row[c.id]
				if old, converts := row[c.consumes]; converts {
					v = stored{n: old.n + 1000}
					delete(row, c.consumes)
				} else if !has {
					v = c.filled(id)
				}
				if v.isNil && !c.optional {
					return false
				}
				v.items = slices.Clone(v.items)
				for i, item := range v.items {
					if position(c.variants, item.variant) < 0 {
						return false
					}
					v.items[i].fields = c.defaults()
					maps.Copy(v.items[i].fields, item.fields)
				}
				row[c.id] = v
			}
		}
	}
	return true
}

func position(parts []part, id int) int {
	return slices.IndexFunc(parts, func(p part) bool { return p.id == id })
}

func (c part) defaults() map[int]int64 {
	fields := map[int]int64{}
	for _, f := range c.fields {
		fields[f.id] = f.fallback
	}
	return fields
}

func (c part) filled(id int64) stored {
	switch {
	case c.target != 0:
		return stored{isNil: true}
	case c.variants != nil:
		return stored{items: []listItem{{c.defaults(), c.variants[0].id}}}
	case c.consumes != 0:
		return stored{n: c.fallback}
	}
	return stored{n: c.fallback + c.fallback%2*(id/3)}
}

func (c part) pack(v stored) db.Blob {
	return db.Pack(v, func(p *db.Packer, v stored) {
		if c.optional {
			p.Present(!v.isNil)
		}
		if c.variants != nil {
			p.Len(int64(len(v.items)))
		} else if !v.isNil {
			p.Int(v.n)
		}
		for _, item := range v.items {
			for _, f := range c.fields {
				p.Int(item.fields[f.id])
			}
			p.Case(int64(position(c.variants, item.variant)))
		}
	}, at)
}

// A program is a release as the store is told of it.
type program struct {
	release
	*db.Schema
	descriptors map[int]*db.Table[int64, db.DynamicRow]
	columns     map[int]programColumn
}

type programColumn struct {
	put   func(*db.DynamicRow, stored)
	set   func(*rt.Task, int64, stored)
	holds func(*db.DynamicRow, stored) bool
}

func columnOf[V interface {
	db.DynamicValue
	comparable
}](c *db.Column[int64, db.DynamicRow, V], as func(stored) V) programColumn {
	return programColumn{
		func(row *db.DynamicRow, v stored) { *c.In(row) = as(v) },
		func(t *rt.Task, id int64, v stored) { c.Set(t, id, as(v), at) },
		func(row *db.DynamicRow, v stored) bool { return *c.In(row) == as(v) },
	}
}

func (r release) compile() *program {
	p := &program{r, db.NewSchema(), map[int]*db.Table[int64, db.DynamicRow]{}, map[int]programColumn{}}
	for _, t := range r.tables {
		p.descriptors[t.id] = db.NewDynamicTable(p.Schema, t.name, db.Durable)
		p.descriptors[t.id].Was(t.was)
		for _, c := range t.columns {
			p.columns[c.id] = p.declare(p.descriptors[t.id], c)
		}
	}
	return p
}

func (p *program) declare(table *db.Table[int64, db.DynamicRow], c part) programColumn {
	if c.target != 0 {
		ref := db.NewDynamicColumn(table, c.name, db.Optional(db.Ref[int64](p.tables[position(p.tables, c.target)].name)))
		if ref.Was(c.was); c.rule == "cascade" {
			ref.OnDeleteCascade()
		} else if c.rule == "nullify" {
			ref.OnDeleteNullify()
		}
		return columnOf(ref, func(v stored) rt.Opt[int64] { return rt.Opt[int64]{Val: v.n, OK: !v.isNil} })
	}
	text := map[bool]string{false: "Int", true: "?Int"}[c.optional]
	if c.variants != nil {
		record, choice := db.Decl{Name: "R" + c.name, Cases: []db.Case{{}}}, db.Decl{Name: "C" + c.name, Kind: db.Choice}
		for _, f := range c.fields {
			fallback := func(*rt.Task) db.Blob { return db.Pack(f.fallback, (*db.Packer).Int, at) }
			record.Cases[0].Fields = append(record.Cases[0].Fields, db.Field{Name: f.name, Was: f.was, Type: "Int", Default: fallback})
		}
		record.Cases[0].Fields = append(record.Cases[0].Fields, db.Field{Name: "kind", Type: choice.Name})
		for _, v := range c.variants {
			choice.Cases = append(choice.Cases, db.Case{Name: v.name, Was: v.was})
		}
		p.Declare(record)
		p.Declare(choice)
		text = "multi " + record.Name
	}
	column := db.NewDynamicColumn(table, c.name, db.Packed(text))
	if c.consumes == 0 {
		column.Was(c.was)
		column.SetFill(func(_ *rt.Task, id int64) db.Blob { return c.pack(c.filled(id)) })
		return columnOf(column, c.pack)
	}
	column.SetDefault(func(*rt.Task) db.Blob { return c.pack(c.filled(0)) })
	column.SetConversion(db.OldColumn{Name: c.was, Type: "?Int"}, func(_ *rt.Task, _ int64, old db.Blob) db.Blob {
		return c.pack(db.Unpack(old, func(u *db.Unpacker) stored {
			if !u.Present() {
				return stored{n: 1000}
			}
			return stored{n: u.Int() + 1000}
		}))
	})
	return columnOf(column, c.pack)
}

// anyRow returns 0 if the table has none.
func (w *walker) anyRow(table int) int64 {
	if len(w.rows[table]) == 0 {
		return 0
	}
	return slices.Sorted(maps.Keys(w.rows[table]))[w.IntN(len(w.rows[table]))]
}

func (w *walker) anyValue(c part) (v stored) {
	switch {
	case c.target != 0:
		v.n = w.anyRow(c.target)
		v.isNil = v.n == 0
	case c.variants != nil:
		for range w.IntN(3) {
			item := listItem{c.defaults(), c.variants[min(w.IntN(len(c.variants)), w.IntN(len(c.variants)))].id}
			for _, f := range c.fields {
				item.fields[f.id] = w.Int64N(1000)
			}
			v.items = append(v.items, item)
		}
	case c.optional && w.IntN(8) == 0:
		v.isNil = true
	default:
		v.n = w.Int64N(1000)
	}
	return v
}

// write makes some blocks of writes, in the store and in the model, and aborts a few.
func (w *walker) write(p *program, task *rt.Task) {
	for range w.IntN(4) {
		before := w.clone()
		trap := block(task, func() {
			for range 1 + w.IntN(4) {
				w.writeOnce(p, task)
			}
			if w.IntN(5) == 0 {
				abort()
			}
		})
		if trap != nil {
			require.Equal(w, "abort", trap.Msg)
			w.world = before
		}
	}
}

func (w *walker) writeOnce(p *program, task *rt.Task) {
	t := p.tables[w.IntN(len(p.tables))]
	table, id := p.descriptors[t.id], w.anyRow(t.id)
	switch choice := w.IntN(7); {
	case choice < 3 || id == 0:
		row, values := table.NewRow(), map[int]stored{}
		for _, c := range t.columns {
			values[c.id] = w.anyValue(c)
			p.columns[c.id].put(&row, values[c.id])
		}
		w.rows[t.id][table.Insert(task, row, at)] = values
	case choice < 5:
		c := t.columns[w.IntN(len(t.columns))]
		w.rows[t.id][id][c.id] = w.anyValue(c)
		p.columns[c.id].set(task, id, w.rows[t.id][id][c.id])
	default:
		before := w.clone()
		w.delete(t.id, id)
		refused := false
		w.eachRef(func(table int, id int64, c part, target int64) {
			if w.rows[c.target][target] == nil {
				w.rows[table][id][c.id], refused = stored{isNil: true}, refused || c.rule == "restrict"
			}
		})
		require.Equal(w, refused, rt.Catch(func() { table.Delete(task, id, at) }) != nil)
		if refused {
			w.world = before
		}
	}
}

func (w *walker) delete(table int, id int64) {
	delete(w.rows[table], id)
	w.eachRef(func(holderTable int, holder int64, c part, target int64) {
		if c.rule == "cascade" && c.target == table && target == id {
			w.delete(holderTable, holder)
		}
	})
}

func (w *walker) eachRef(visit func(table int, id int64, column part, target int64)) {
	for table, rows := range w.rows {
		for id, row := range rows {
			for column, v := range row {
				if c, isRef := w.refs[column]; isRef && !v.isNil {
					visit(table, id, c, v.n)
				}
			}
		}
	}
}

// deploy runs a release for a while, and reports whether it started.
func (w *walker) deploy(r release, mustFail bool) bool {
	p, before := r.compile(), w.clone()
	fits := !mustFail && w.start(r)
	for _, t := range r.tables {
		for _, c := range t.columns {
			if c.target != 0 {
				w.refs[c.id] = c
			}
		}
	}
	if r.migration != "" {
		p.Migrate(r.migration, func(task *rt.Task) {
			require.False(w, w.ran[r.migration])
			w.ran[r.migration] = true
			w.write(p, task)
		})
	}
	store, err := p.OpenDir(w.dir, db.Options{FS: w.fs, Stderr: io.Discard})
	if !fits {
		require.ErrorContains(w, err, "does not fit this program")
		w.world = before
		w.counts["refusals"]++
		return false
	}
	require.NoError(w, err)
	require.True(w, r.migration == "" || w.ran[r.migration])
	task := rt.NewProcess(store).NewTask()
	w.requireRows(p, task)
	if w.write(p, task); w.IntN(5) == 0 {
		require.NoError(w, store.Compact())
		w.write(p, task)
	}
	w.requireRows(p, task)
	require.NoError(w, store.Close())
	return true
}

func (w *walker) requireRows(p *program, task *rt.Task) {
	for _, t := range p.tables {
		require.EqualValues(w, len(w.rows[t.id]), p.descriptors[t.id].Count(task), t.name)
		for id, want := range w.rows[t.id] {
			row := p.descriptors[t.id].Row(task, id, at)
			for _, c := range t.columns {
				if !p.columns[c.id].holds(&row, want[c.id]) {
					w.Fatalf("%s.%s of row %d is not %v", t.name, c.name, id, want[c.id])
				}
			}
		}
	}
}

// move checks the store, and goes on with a backup of it or with an import of its export.
func (w *walker) move() {
	from := tools.Store{FS: w.fs, Path: w.dir}
	_, err := from.Check()
	require.NoError(w, err)
	if w.dir += "+"; w.IntN(2) == 0 {
		_, err = from.Backup(w.dir)
	} else {
		_, err = tools.Store{FS: w.fs, Path: w.dir}.Import(strings.NewReader(export(w.T, w.fs, from.Path)))
	}
	require.NoError(w, err)
}

func TestReleasesGoForwardAndBackLikeAModel(t *testing.T) {
	t.Parallel()
	counts := map[string]int{}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &walker{
				T: t, Rand: rand.New(rand.NewPCG(seed, 11)), world: world{ran: map[string]bool{}}.clone(),
				refs: map[int]part{}, fs: crashfs.New(seed), dir: dataDir, counts: counts,
			}
			first := []part{w.newPart(), w.newPart()}
			for i := range first {
				first[i].columns = []part{w.newColumn(first), w.newColumn(first), w.newPart()}
			}
			history := []release{{tables: first}}
			require.True(t, w.deploy(history[0], false))
			for range 60 {
				history = w.step(history)
			}
		})
	}
	t.Log(counts)
	for _, what := range []string{"rollbacks", "refusals", "conversions"} {
		require.Greater(t, counts[what], 5, what)
	}
}

// step tries an old release, or the latest and then a new one. It returns those that can still run.
func (w *walker) step(history []release) []release {
	if w.IntN(10) == 0 {
		w.move()
	}
	latest := history[len(history)-1]
	if w.IntN(3) == 0 {
		if old := w.IntN(len(history)); w.deploy(history[old], false) && old < len(history)-1 {
			w.counts["rollbacks"]++
		}
		return history
	}
	if !w.deploy(latest, false) {
		return history
	}
	next, converts := w.next(latest)
	if !w.deploy(next, false) {
		return history
	}
	if !converts {
		return append(history, next)
	}
	w.counts["conversions"]++
	for _, t := range next.tables {
		if len(w.rows[t.id]) > 0 && slices.ContainsFunc(t.columns, func(c part) bool { return c.consumes != 0 && c.id >= w.parts }) {
			w.deploy(latest, true)
		}
	}
	return []release{next}
}
