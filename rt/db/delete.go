package db

import (
	"math"

	"wo/rt"
	"wo/rt/db/shape"
)

// A referrer is a ref column of one store, as the table that it points into sees it.
type referrer struct {
	table  int // the slot of its own table
	column string
	rule   shape.DeleteRule

	// holders appends the rows whose column holds id. It may stop once it has enough.
	holders func(ids []int64, id int64, enough int) []int64
	// nullify stores nil in the column of a row, and checks nothing.
	nullify func(holder int64)
}

// isHeld reports whether any row refers to the row id.
func (st *common) isHeld(id int64) bool {
	for _, r := range st.referrers {
		if len(r.holders(st.holder[:0], id, 1)) > 0 {
			return true
		}
	}
	return false
}

// deleteHeld deletes a row that others refer to, by the rules of their columns.
func (s *Session) deleteHeld(t *rt.Task, row rowName, at rt.Site) *rt.Trap {
	d := &deletion{Store: s.store, doomed: map[rowName]uint64{}}
	d.spreadFrom(row)
	if trap := d.refusal(t, at); trap != nil {
		return trap
	}
	for _, ref := range d.nullified {
		ref.nullify(ref.holder)
	}
	for _, row := range d.rows {
		d.tables[row.table].drop(row.id)
		s.noteDeleted(row)
	}
	return nil
}

func (s *Session) noteDeleted(row rowName) {
	if s.guards > 0 {
		s.deleted[row] = true
	}
}

// A deletion works out all that a delete would do before any of it is done. So
// a refusal has nothing to undo, and no outcome depends on the order of the refs.
type deletion struct {
	*Store
	rows      []rowName          // to be deleted
	doomed    map[rowName]uint64 // the same, as a bit for each row of a page
	nullified []heldRef
	ids       []int64 // scratch
}

// A heldRef is one row's value of a ref column.
type heldRef struct {
	*referrer
	holder int64
}

func (d *deletion) isDoomed(row rowName) bool {
	page, bit := pageOf(row.id)
	return d.doomed[rowName{row.table, page}]&bit != 0
}

func (d *deletion) doom(row rowName) {
	if !d.isDoomed(row) {
		page, bit := pageOf(row.id)
		d.doomed[rowName{row.table, page}] |= bit
		d.rows = append(d.rows, row)
	}
}

// spreadFrom dooms row and all that cascades from it, breadth first.
func (d *deletion) spreadFrom(row rowName) {
	d.doom(row)
	for i := 0; i < len(d.rows); i++ {
		for _, r := range d.tables[d.rows[i].table].base().referrers {
			if r.rule != shape.Cascade {
				continue
			}
			d.ids = r.holders(d.ids[:0], d.rows[i].id, math.MaxInt)
			for _, holder := range d.ids {
				d.doom(rowName{r.table, holder})
			}
		}
	}
}

// refusal hears the rows that refer to the doomed and would outlive them.
func (d *deletion) refusal(t *rt.Task, at rt.Site) *rt.Trap {
	for _, row := range d.rows {
		for _, r := range d.tables[row.table].base().referrers {
			enough := math.MaxInt
			switch r.rule {
			case shape.Cascade:
				continue
			case shape.Restrict:
				enough = len(d.rows) + 1 // so many cannot all be doomed
			}
			d.ids = r.holders(d.ids[:0], row.id, enough)
			for _, holder := range d.ids {
				switch {
				case d.isDoomed(rowName{r.table, holder}):
				case r.rule == shape.Nullify:
					d.nullified = append(d.nullified, heldRef{r, holder})
				default:
					return &rt.Trap{Code: rt.FK, Msg: "row is still referenced (restrict)", Field: r.column, At: at}
				}
			}
		}
	}
	for _, ref := range d.nullified {
		st := d.tables[ref.table]
		if st.base().checks == nil {
			continue
		}
		if written := st.draftWithout(ref.holder, d); written != nil {
			if trap := st.base().failedCheck(t, ref.holder, written, at); trap != nil {
				return trap
			}
		}
	}
	return nil
}

// joinTargets makes each ref column known to the table that it points into.
func (st *state[R]) joinTargets() {
	for _, c := range st.refs {
		e, target := st.entries[c.leads], st.store.tables[c.target.slot].base()
		target.referrers = append(target.referrers, &referrer{
			table: st.slot, column: c.Name, rule: c.OnDelete,
			holders: func(ids []int64, id int64, enough int) []int64 { return e.holders(ids, enough, IntKey(id)) },
			nullify: func(holder int64) {
				st.draft = st.copyOf(st.rows.find(holder))
				st.history.overwritten[c.position].clearDraft()
				st.history.overwritten[c.position].adoptDraft(holder)
			},
		})
	}
}

// draftWithout drafts the row id as d would leave it, and returns the columns that d would write.
func (st *state[R]) draftWithout(id int64, d *deletion) (written []int) {
	st.draft = st.copyOf(st.rows.find(id))
	for _, c := range st.refs {
		if c.OnDelete == shape.Nullify && d.isDoomed(rowName{c.target.slot, c.key(&st.draft).num}) {
			st.history.overwritten[c.position].clearDraft()
			written = append(written, c.position)
		}
	}
	return written
}
