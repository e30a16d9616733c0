package db

import (
	"cmp"
	"maps"
	"slices"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// The values of what the program does not declare stay on disk. Memory has only
// what deletes must respect: which rows there are, and what they refer to.

// addDormantTable gives the store a table of rows without columns, with the next number.
func (s *Store) addDormantTable(name string) anyState {
	tb := &Table[int64, struct{}]{tableInfo: tableInfo{name: name, durability: Durable, slot: len(s.tables)}}
	st := tb.newState(s)
	st.base().number = len(s.numbered)
	s.latch.Lock()
	defer s.latch.Unlock()
	s.tables, s.numbered = append(s.tables, st), append(s.numbered, st)
	return st
}

type dormantRef struct{ target, holder int64 }

func (a dormantRef) compare(b dormantRef) int {
	return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.holder, b.holder))
}

// dormantRefs are the values of a dormant ref column. This process's own writes need no
// upkeep and no undoing: it never assigns them, one whose holder is gone is passed
// over, and a nullified one names an id that is never asked about again.
type dormantRefs struct {
	table  anyState
	loaded []dormantRef // sorted

	// What other processes have written since, which overrides that.
	targetOf  map[int64]int64
	holdersOf map[int64]map[int64]bool
}

// dormantRefsOf returns those of a column of table, which it makes known to the table that they point into.
func dormantRefsOf(table anyState, c *shape.Column, target anyState) *dormantRefs {
	st, cell := table.base(), c.Cell()
	if refs := st.dormantRefs[cell]; refs != nil {
		return refs
	} else if st.dormantRefs == nil {
		st.dormantRefs = map[int]*dormantRefs{}
	}
	refs := &dormantRefs{table: table, targetOf: map[int64]int64{}, holdersOf: map[int64]map[int64]bool{}}
	st.dormantRefs[cell] = refs
	target.base().referrers = append(target.base().referrers, &referrer{
		table: st.slot, column: c.Name, rule: c.OnDelete, holders: refs.holders,
		nullify: func(holder int64) {
			if s := st.store; s.logs(st.tableInfo) {
				s.redo = wire.AppendText(wire.AppendLen(s.openOp(wire.Assign, st.number, holder), cell), storedNil)
			}
		},
	})
	return refs
}

const storedNil = "\x00"

func (d *dormantRefs) holders(ids []int64, id int64, enough int) []int64 {
	take := func(holder int64) {
		if enough > 0 && d.table.has(holder) {
			ids, enough = append(ids, holder), enough-1
		}
	}
	i, _ := slices.BinarySearchFunc(d.loaded, dormantRef{target: id}, dormantRef.compare)
	for ; enough > 0 && i < len(d.loaded) && d.loaded[i].target == id; i++ {
		if _, overridden := d.targetOf[d.loaded[i].holder]; !overridden {
			take(d.loaded[i].holder)
		}
	}
	if later := d.holdersOf[id]; len(later) > 0 {
		for _, holder := range slices.Sorted(maps.Keys(later)) {
			take(holder)
		}
	}
	return ids
}

func (d *dormantRefs) set(holder, target int64) {
	d.forget(holder)
	if _, asLoaded := slices.BinarySearchFunc(d.loaded, dormantRef{target, holder}, dormantRef.compare); asLoaded {
		return
	}
	if d.targetOf[holder] = target; d.holdersOf[target] == nil {
		d.holdersOf[target] = map[int64]bool{}
	}
	d.holdersOf[target][holder] = true
}

// forget drops what has been written to a row since it was loaded.
func (d *dormantRefs) forget(holder int64) {
	target := d.targetOf[holder]
	delete(d.targetOf, holder)
	if delete(d.holdersOf[target], holder); len(d.holdersOf[target]) == 0 {
		delete(d.holdersOf, target)
	}
}

// joinDormantRefs takes in the values of the dormant ref columns.
func (st *start) joinDormantRefs() {
	for _, l := range st.loaders {
		for _, in := range l.columns {
			target := slices.IndexFunc(st.change.Tables, func(t *shape.TableChange) bool { return t.Name == in.Ref })
			if in.Declared >= 0 || in.Consumer != nil || target < 0 {
				continue
			}
			refs := dormantRefsOf(l.table, &in.Column, st.loaders[target].table)
			refs.loaded = make([]dormantRef, 0, len(in.aside.entries))
			for _, e := range in.aside.entries {
				if r, value := l.valueOf(in, e); r.Target(value) != 0 {
					refs.loaded = append(refs.loaded, dormantRef{r.Target(value), e.id})
				}
			}
			slices.SortFunc(refs.loaded, dormantRef.compare)
		}
	}
}
