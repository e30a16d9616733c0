package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A ColumnChange is the part of a [Change] that concerns one column. A column is
// declared, or consumed by the fill of one that is, or else dormant.
type ColumnChange struct {
	Column // as it will be
	Path   string

	Declared int           // its position in the program's table, or -1
	Consumer *ColumnChange // the column whose fill takes its values as `old`

	Readers []*Reader // one for each stored form
	Values  int64     // how many stored rows have one; counted by the loader

	table         *Table
	storedAs      string // its name until now, unless it is new
	consumed      *ColumnChange
	wakes, sleeps bool
	steps         []Step
	objection     string // to the change, if it has values
	mayDrop       bool   // discarding them is a way out
	goesBack      bool   // the program is from before their change of type
}

// A Reader reads the values that a column has in one form.
type Reader struct {
	Form
	Direct bool // they are already as the program has them
	InUse  bool // a row may still hold one after the start; set by the loader

	column             *ColumnChange
	view               *Type // as the program has them; nil if it does not read them
	toView             *conversion
	wide               *Form // see Complete
	toWide, wideToView *conversion
}

// Wanted reports whether the program reads the values.
func (r *Reader) Wanted() bool { return r.view != nil }

// Read appends a value as the program has it. After [ErrIncomplete], use Complete.
func (r *Reader) Read(b, value []byte) ([]byte, error) { return r.toView.value(b, value) }

// Complete gives a value the defaults of the fields that it lacks. It appends the
// result to b twice: in a form that keeps the dormant fields, which is to be stored
// in that form's cell, and as the program has it.
func (r *Reader) Complete(b, value []byte) (cell int, stored, read []byte, err error) {
	if c := r.column; r.wide == nil {
		wide := rebuilder{}.widened(r.view, r.Of)
		if r.wide = &(Form{Of: wide}); c.Consumer == nil {
			r.wide.Cell = c.Forms[c.formFor(wide)].Cell
			c.Readers = append(c.Readers, &Reader{Form: *r.wide, InUse: true})
		}
		r.toWide = converter{fresh: true}.between(r.Of, wide, c.Path)
		r.wideToView = converter{lossless: c.Consumer != nil}.between(wide, r.view, c.Path)
	}
	if stored, err = r.toWide.value(b, value); err != nil {
		return 0, nil, nil, err
	}
	read, err = r.wideToView.value(stored[len(stored):], stored)
	return r.wide.Cell, stored, read, err
}

// formFor returns the position of a form that can hold values of t, adding one if need be.
func (c *ColumnChange) formFor(t *Type) int {
	if i := slices.IndexFunc(c.Forms, func(f Form) bool { return embeds(t, f.Of) }); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(c.Forms, func(f Form) bool { return embeds(f.Of, t) }); i >= 0 {
		c.Forms[i].Of = t
		return i
	}
	c.Forms = append(c.Forms, Form{Cell: c.table.newCell(), Of: t})
	return len(c.Forms) - 1
}

// unread plans a column whose values stay on disk.
func unread(stored Column, table string) *ColumnChange {
	c := &ColumnChange{Column: stored, Path: table + "." + stored.Name, Declared: -1, storedAs: stored.Name}
	for _, form := range stored.Forms {
		c.Readers = append(c.Readers, &Reader{Form: form, column: c})
	}
	return c
}

// read has the program read the stored forms as wanted, and returns that type with
// the names that the store will use.
func (c *ColumnChange) read(wanted *Type, retired []string) (view *Type) {
	m := merger{retired: retired, done: map[typePair]merged{}}
	types := m.merge(c.Of, wanted, c.Path)
	c.Forms = nil
	for _, r := range c.Readers {
		r.Of = rebuilder{}.renamed(r.Of, c.Of, types.known)
		r.view, r.Direct = types.view, embeds(r.Of, types.view)
		r.toView = converter{lossless: c.Consumer != nil}.between(r.Of, r.view, c.Path)
		c.Forms = append(c.Forms, r.Form)
	}
	c.Of, c.steps, c.objection = types.known, append(c.steps, m.steps...), cmp.Or(c.objection, m.objection)
	return types.view
}

func (c *ColumnChange) result(prune bool) Column {
	column := c.Column
	column.Forms = slices.DeleteFunc(slices.Clone(c.Forms), func(f Form) bool {
		return prune && f.Cell != c.Forms[0].Cell && !slices.ContainsFunc(c.Readers, func(r *Reader) bool { return r.Cell == f.Cell && r.InUse })
	})
	return column
}

// refusal says why the start cannot go on, if the table has so many rows.
func (c *ColumnChange) refusal(rows int64, dir string) string {
	switch lacking := rows - c.Values; {
	case c.Values > 0 && c.mayDrop:
		if strings.ContainsAny(dir+c.Path, " \t") {
			dir = strconv.Quote(dir)
		}
		return fmt.Sprintf("%s; or discard its %s with `wo db drop %s %s`", c.objection, Count(c.Values, "value"), dir, c.Path)
	case c.Values > 0 && c.objection != "":
		return c.objection
	case c.Values > 0 && c.consumed != nil && c.consumed.Values > 0:
		return fmt.Sprintf("%s already has values, so it cannot take over those of %s; convert them into a new name", c.Path, c.consumed.Path)
	case lacking > 0 && c.Declared >= 0 && !c.Defaulted && c.Of.Kind != Optional:
		return fmt.Sprintf("%s is required, and is missing from %s; give it a default or a @fill, or make it optional", c.Path, Count(lacking, "stored row"))
	}
	return ""
}

func (c *ColumnChange) review(rows int64) []Step {
	var step Step
	switch {
	case c.Consumer != nil:
		step.Text = fmt.Sprintf("%s is converted to %s: %s in %s", c.Path, c.Consumer.Name, c.Consumer.Spelling(), Count(c.Values, "row"))
		if c.Values > 0 {
			step.Final = "the values of " + c.Path + " are consumed"
		} else {
			step.Until = "no row has a value in " + c.Consumer.Path
		}
		return []Step{step}
	case c.sleeps:
		step.Text = fmt.Sprintf("%s goes dormant, keeping %s", c.Path, Count(c.Values, "value"))
		if !c.Defaulted && c.Of.Kind != Optional {
			step.Until = "no row lacks " + c.Path + ", unless that release has a default for it"
		}
		return []Step{step}
	case c.Declared < 0:
		return nil
	case c.wakes:
		step.Text = fmt.Sprintf("%s wakes, with %s", c.Path, Count(c.Values, "value"))
	case c.storedAs == "" && c.consumed == nil:
		step.Text = "new column " + c.Path
	}
	lacking := rows - c.Values
	if c.consumed != nil {
		lacking -= c.consumed.Values
	}
	if step.Text = cmp.Or(step.Text, c.Path); lacking > 0 && c.Defaulted {
		step.Text += " (filled in " + Count(lacking, "row") + ")"
	} else if lacking > 0 {
		step.Text += " (nil in " + Count(lacking, "row") + ")"
	}
	if step.Text == c.Path {
		return c.steps
	}
	return append([]Step{step}, c.steps...)
}

// A columnPlanner plans the columns of a table that the program declares.
type columnPlanner struct {
	*TableChange
	stored, wanted []Column
	retired        []string
	names          *matching
}

func (p *columnPlanner) plan() {
	consumed := make([]*ColumnChange, len(p.wanted))
	for w := range p.wanted {
		if s := p.consumedBy(&p.wanted[w]); s >= 0 {
			consumed[w] = unread(p.stored[s], p.Name)
			p.stored = slices.Delete(p.stored, s, s+1)
		}
	}
	p.names = match(p.stored, p.wanted, func(s, w int) bool { return p.stored[s].fits(&p.wanted[w]) }, retiredUnder(p.retired, p.Name))
	for w := range p.wanted {
		p.Changes = append(p.Changes, p.declare(w))
	}
	for s := range p.stored {
		if p.names.heir[s] < 0 {
			p.Changes = append(p.Changes, p.leave(s, func(w int) bool { return consumed[w] != nil }))
		}
	}
	for w, old := range consumed {
		if old != nil {
			p.Changes = append(p.Changes, p.consume(old, w))
		}
	}
}

func (c *Column) fits(other *Column) bool { return c.Ref == other.Ref && fits(c.Of, other.Of) }

func (c *Column) alike(other *Column) bool { return c.Ref == other.Ref && alike(c.Of, other.Of) }

// replaced reports whether a fill of c has consumed a column with the name of old, and the same type.
func (c *Column) replaced(old *Column, same func(a, b *Type) bool) bool {
	return slices.ContainsFunc(c.Replaces, func(f Field) bool { return f.Name == old.Name && same(f.Of, old.Of) })
}

// consumedBy returns the stored column that want's fill has yet to convert, or -1.
func (p *columnPlanner) consumedBy(want *Column) int {
	old := want.Consumes
	if old == nil {
		return -1
	}
	s := Index(p.stored, old.Name)
	if s < 0 {
		s = slices.IndexFunc(p.stored, func(c Column) bool { return slices.Contains(c.Former, old.Name) && Index(p.wanted, c.Name) < 0 })
	}
	if s < 0 {
		return -1
	}
	stored, done := &p.stored[s], slices.ContainsFunc(p.stored, func(c Column) bool { return c.replaced(old, fits) })
	switch {
	case old.Name != want.Name: // a store that has both names began after the change
		done = done || Index(p.stored, want.Name) >= 0 && Index(p.wanted, old.Name) >= 0
	case stored.alike(old):
		done = stored.alike(want) && stored.replaced(old, alike)
	default:
		done = done || stored.alike(want) || !fits(stored.Of, old.Of)
	}
	if done {
		return -1
	}
	return s
}

func (p *columnPlanner) declare(w int) *ColumnChange {
	want, s := &p.wanted[w], p.names.origin[w]
	c := new(ColumnChange)
	if s >= 0 {
		c = unread(p.stored[s], p.Name)
		c.wakes, c.objection, c.steps = c.Dormant, p.names.doubt(s, p.Name+"."), p.names.renaming(w, p.Name+".")
	}
	c.Identity, c.Declared, c.table = p.names.identity(w), w, &p.Table
	var counters []*Reader
	if s >= 0 && c.objectToType(want) {
		// It will start afresh, if it has no values. The old readers only count them.
		counters, c.Of, c.Readers, c.Replaces = c.Readers, nil, nil, nil
		c.steps = append(c.steps, retyped(c.Path, want.Spelling()))
	} else if s >= 0 && c.OnDelete != want.OnDelete {
		c.steps = append(c.steps, Step{Text: fmt.Sprintf("%s gets the delete rule %s", c.Path, cmp.Or(want.OnDelete, "restrict"))})
	}
	c.Path = p.Name + "." + c.Name
	c.Ref, c.OnDelete, c.Unique, c.Secret, c.Defaulted = want.Ref, want.OnDelete, want.Unique, want.Secret, want.Defaulted
	first := c.formFor(c.read(want.Of, p.retired))
	c.Forms[0], c.Forms[first] = c.Forms[first], c.Forms[0]
	c.Readers = append(c.Readers, counters...)
	if old := want.Consumes; old != nil && !c.replaced(old, alike) {
		c.Replaces = append(slices.Clip(c.Replaces), old.Field)
	}
	return c
}

// objectToType reports whether the stored values cannot be read as want's.
func (c *ColumnChange) objectToType(want *Column) bool {
	goesBack := !c.alike(want) && c.replaced(want, alike)
	switch {
	case goesBack && want.Consumes == nil:
		c.refuseRollback(c.Path, fmt.Sprintf("convert it again with `@was(%q, %s) @fill(…)`", c.Name, c.Spelling()))
	case !c.fits(want):
		c.objection = fmt.Sprintf("%s is stored as %s, and this program declares it as %s; to convert it, add `@was(%q, %[2]s) @fill(…)`",
			c.Path, c.Spelling(), want.Spelling(), c.storedAs)
		c.mayDrop = true
	default:
		return false
	}
	return true
}

// refuseRollback objects to a program that wants the column as it was, at path.
func (c *ColumnChange) refuseRollback(path, otherwise string) {
	c.goesBack, c.objection = true, fmt.Sprintf("%s was converted to `%s: %s` by a later release, and a change of type cannot be rolled back; "+
		"run that release, or restore a backup from before it; if this is a new release, %s", path, c.Name, c.Spelling(), otherwise)
}

// leave plans a stored column that the program lacks. converts says which of the
// wanted ones take over a column that they consume.
func (p *columnPlanner) leave(s int, converts func(w int) bool) *ColumnChange {
	c, prefix := unread(p.stored[s], p.Name), p.Name+"."
	c.sleeps, c.Dormant, c.Unique, c.objection = !c.Dormant, true, false, p.names.doubt(s, prefix)
	if added, ok := p.names.adds(converts); ok && p.names.drops(s) {
		c.objection = cmp.Or(c.objection, likelyRename(prefix, c.Name, added, markWas(c.Name, added)))
	}
	for w := range p.wanted {
		if want := &p.wanted[w]; c.replaced(want, fits) && !p.names.retired(c.Name) && (c.sleeps || p.names.origin[w] < 0) {
			c.refuseRollback(prefix+want.Name, retireAdvice(c.Path))
			c.Replaces = nil // without values it may go back, and then convert again
		}
	}
	return c
}

// consume hands the values of old to the fill of a wanted column.
func (p *columnPlanner) consume(old *ColumnChange, w int) *ColumnChange {
	heir, as := p.Changes[w], p.wanted[w].Consumes
	old.Consumer, heir.consumed = heir, old
	heir.Replaces = slices.Concat(old.Replaces, heir.Replaces)
	for _, name := range old.Former {
		heir.Replaces = append(heir.Replaces, Field{Identity: Identity{Name: name}, Of: as.Of})
	}
	if fits(old.Of, as.Of) && (old.Ref == as.Ref || old.Ref == "" || as.Ref == "") {
		old.read(as.Of, p.retired)
	} else {
		old.objection = fmt.Sprintf("%s is stored as %s, and the @was of %s says %s; name the stored type there", old.Path, old.Spelling(), heir.Name, as.Spelling())
	}
	return old
}
