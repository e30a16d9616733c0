package db

import (
	"cmp"
	"slices"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// The values of what the program does not declare stay on disk. Memory has only
// what deletes must respect: which rows there are, and what they refer to.

// addDormantTable gives the store a table of rows without columns.
func (s *Store) addDormantTable(name string) anyState {
	tb := &Table[int64, struct{}]{tableInfo: tableInfo{name: name, durability: Durable, slot: len(s.tables)}}
	s.tables = append(s.tables, tb.newState(s))
	return s.tables[tb.slot]
}

type dormantRef struct{ target, holder int64 }

// dormantReferrer returns the referrer of a dormant ref column. Its refs need no
// upkeep and no undoing: nothing assigns them, one whose holder is gone is passed
// over, and a nullified one names an id that is never asked about again.
func (l *loader) dormantReferrer(in *intake) *referrer {
	refs := make([]dormantRef, 0, len(in.aside.entries))
	for _, e := range in.aside.entries {
		if r, value := l.valueOf(in, e); r.Target(value) != 0 {
			refs = append(refs, dormantRef{r.Target(value), e.id})
		}
	}
	slices.SortFunc(refs, func(a, b dormantRef) int {
		return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.holder, b.holder))
	})
	table, st, cell := l.table, l.base, in.Forms[0].Cell
	return &referrer{
		table: st.slot, column: in.Name, rule: in.OnDelete,
		holders: func(ids []int64, id int64, enough int) []int64 {
			i, _ := slices.BinarySearchFunc(refs, id, func(r dormantRef, id int64) int { return cmp.Compare(r.target, id) })
			for ; enough > 0 && i < len(refs) && refs[i].target == id; i++ {
				if table.has(refs[i].holder) {
					ids, enough = append(ids, refs[i].holder), enough-1
				}
			}
			return ids
		},
		nullify: func(holder int64) {
			if s := st.store; s.logs(st.tableInfo) {
				s.redo = wire.AppendText(wire.AppendLen(s.openOp(wire.Assign, st.number, holder), cell), storedNil)
			}
		},
	}
}

const storedNil = "\x00"

// joinDormantRefs makes the dormant ref columns known to the tables that they point into.
func (st *start) joinDormantRefs() {
	for _, l := range st.loaders {
		for _, in := range l.columns {
			target := slices.IndexFunc(st.change.Tables, func(t *shape.TableChange) bool { return t.Name == in.Ref })
			if in.Declared < 0 && in.Consumer == nil && target >= 0 && len(in.aside.entries) > 0 {
				base := st.loaders[target].base
				base.referrers = append(base.referrers, l.dormantReferrer(in))
			}
		}
	}
}
