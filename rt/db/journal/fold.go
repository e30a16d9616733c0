package journal

import (
	"fmt"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A Folded is an image reduced to the rows that it ends with. Only what the log
// did to rows after inserting them is held in memory; the rows stream past.
type Folded struct {
	Schema *shape.Schema // the latest

	image  Image
	tables []foldedTable
}

type foldedTable struct {
	*shape.Table
	owners []int // of each cell
	fates  map[int64]*fate
	fills  [][]byte // by column: its Fill operations, as they are stored
	stale  bool     // rows may have dead cells or lack a fill, even if they have no fate
}

// A fate lists the latest value of each assigned column of a row. A deleted row's is nil.
type fate struct {
	next  *fate
	cell  int
	value []byte
	room  [8]byte // spares most values an allocation of their own
}

// Fold reads the log of an image.
func Fold(im Image) (*Folded, error) {
	schema, err := shape.Decode(im.Current().Schema)
	if err != nil {
		return nil, im.Malformed(err)
	}
	f := &Folded{Schema: schema, image: im}
	for i := range schema.Tables {
		t := foldedTable{Table: &schema.Tables[i], fates: map[int64]*fate{}}
		t.owners, t.fills = t.Owners(), make([][]byte, len(t.Columns))
		for _, owner := range t.owners {
			t.stale = t.stale || owner < 0
		}
		f.tables = append(f.tables, t)
	}
	return f, im.ReplayLog(f.note)
}

func (f *Folded) note(op *wire.Op) error {
	if op.Table >= len(f.tables) {
		return wire.ErrMalformed
	}
	switch t := &f.tables[op.Table]; {
	case op.Verb == wire.Insert || op.Verb == wire.LastID:
	case op.Verb == wire.Delete:
		t.fates[op.ID] = nil
	case op.Cell >= len(t.owners):
		return wire.ErrMalformed
	case t.owners[op.Cell] < 0:
	case op.Verb == wire.Fill:
		fills := &t.fills[t.owners[op.Cell]]
		*fills, t.stale = wire.AppendOp(*fills, op), true
	default:
		t.assign(op)
	}
	return nil
}

func (t *foldedTable) assign(op *wire.Op) {
	first := t.fates[op.ID]
	column := first
	for column != nil && t.owners[column.cell] != t.owners[op.Cell] {
		column = column.next
	}
	if column == nil {
		column = &fate{next: first}
		column.value, t.fates[op.ID] = column.room[:0], column
	}
	column.cell, column.value = op.Cell, append(column.value[:0], op.Body...)
}

// Rows emits an Insert for each live row, by ascending id within a table, and
// then the LastID of each table that has ever had a row.
func (f *Folded) Rows(emit Emit) error {
	passes := make([]tablePass, len(f.tables))
	for i := range passes {
		passes[i].foldedTable = &f.tables[i]
		for _, fills := range f.tables[i].fills {
			passes[i].cursors = append(passes[i].cursors, fillCursor{rest: wire.Reader{Data: fills}})
		}
	}
	err := Replay(f.image, func(op *wire.Op) error {
		if op.Table >= len(passes) {
			return wire.ErrMalformed
		}
		switch p := &passes[op.Table]; op.Verb {
		case wire.LastID:
			p.lastID = max(p.lastID, op.ID)
		case wire.Insert:
			return p.row(op, emit)
		}
		return nil
	})
	for i := range passes {
		if err == nil && passes[i].lastID > 0 {
			err = emit(&wire.Op{Verb: wire.LastID, Table: i, ID: passes[i].lastID})
		}
	}
	return err
}

// A tablePass is the state of one table while its rows stream past.
type tablePass struct {
	*foldedTable
	lastID  int64
	cursors []fillCursor // by column
	cells   [][]byte
	patched []byte
}

type fillCursor struct {
	wire.Op
	rest wire.Reader
}

// reaches moves on to the first Fill that covers id, and reports whether there is one.
func (c *fillCursor) reaches(id int64) bool {
	for c.ID < id && len(c.rest.Data) > 0 {
		c.rest.Op(&c.Op)
	}
	return c.ID >= id
}

func (p *tablePass) row(op *wire.Op, emit Emit) (err error) {
	if op.ID <= p.lastID {
		return fmt.Errorf("%w: id %d is issued twice", wire.ErrMalformed, op.ID)
	}
	p.lastID = op.ID
	assigned, changed := p.fates[op.ID]
	if changed && assigned == nil {
		return nil
	} else if !changed && !p.stale {
		return emit(op)
	}
	if p.cells, err = p.Split(p.cells, op.Body); err != nil {
		return err
	}
	for cell, owner := range p.owners {
		if owner < 0 {
			p.cells[cell] = nil
		}
	}
	for i := range p.cursors {
		if fill := &p.cursors[i]; fill.reaches(op.ID) && p.Columns[i].FormIn(p.cells) == nil {
			p.cells[fill.Cell] = fill.Body
		}
	}
	for ; assigned != nil; assigned = assigned.next {
		for _, form := range p.Columns[p.owners[assigned.cell]].Forms {
			p.cells[form.Cell] = nil
		}
		p.cells[assigned.cell] = assigned.value
	}
	p.patched = wire.AppendRow(p.patched[:0], p.cells)
	op.Body = p.patched
	return emit(op)
}
