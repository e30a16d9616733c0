package db

import (
	"math"
	"slices"

	"wo/rt/db/ordered"
)

// Linked passes the rows whose key in near is the key in far of some row that where
// passes, in the table of far. As in a join, nil and NaN match nothing.
func Linked(near, far Subject, where Filter) Filter {
	if isNone(where) {
		return where
	}
	l := &link{near: columnOf(near), where: where, patience: leastEffort}
	l.table, l.far = far.subject()
	return l
}

// A link can be followed either way. It looks up the far rows of each near row that
// it is asked about, until it is resolved into the keys of all the far rows, which
// an index of the near table can then look up. That happens when a search can afford
// it, or when the lookups have cost as much.
type link struct {
	near, far int
	table     readable
	where     Filter

	search   *search // of the far table
	resolved *among

	index    indexReader // for lookups, unless far is the id or has none
	prefix   []Key       // what they fix of it
	slot     int         // where in that the near key goes
	settles  bool        // every row that a lookup finds passes
	patience int         // the work after which it tries to resolve itself
}

func (l *link) open(near *search) *search {
	if l.search == nil {
		l.search = newSearch(near.tables, l.table, l.where)
		for _, term := range l.search.terms { // one that comes to a single key may fix a column
			if further, ok := term.(*link); ok && l.far != byID {
				further.resolve(l.search, leastEffort)
			}
		}
		l.chooseIndex()
	}
	return l.search
}

// chooseIndex takes the index of which lookups can fix the most columns.
func (l *link) chooseIndex() {
	for i := range l.search.table.indexCount() {
		x := l.search.table.index(i)
		var prefix []Key
		slot := -1
		for at, column := range x.positions() {
			key, isFixed := l.search.fixes(column)
			if column == l.far && slot < 0 {
				slot = at
			} else if !isFixed {
				break
			}
			prefix = append(prefix, key)
		}
		if slot >= 0 && len(prefix) > len(l.prefix) {
			l.index, l.prefix, l.slot = x, prefix, slot
			l.settles = !slices.ContainsFunc(l.search.terms, func(term Filter) bool {
				f, at := keysOf(term), -1
				if f != nil && len(f.keys) == 1 {
					at = slices.Index(x.positions()[:len(prefix)], f.column)
				}
				return at < 0 || at == slot || prefix[at] != f.keys[0]
			})
		}
	}
}

// resolve finds the keys of the far rows, unless that would cost more than budget.
func (l *link) resolve(near *search, budget int) bool {
	if l.resolved != nil {
		return true
	}
	far := l.open(near)
	path := far.choose(budget)
	if far.cost(&path)+path.rows*keyCost > budget {
		return false
	}
	keys := make([]Key, 0, min(path.rows, 1024))
	far.eachPassing(&path, func(id int64) {
		if key := far.table.key(id, l.far); key.ordered() {
			keys = append(keys, key)
		}
	})
	l.resolved = &among{column: l.near, keys: keys}
	return true
}

func (l *link) holds(near *search, id int64) bool {
	far := l.open(near)
	if l.far != byID && l.index == nil {
		l.resolve(near, math.MaxInt)
	}
	key := near.table.key(id, l.near)
	if l.resolved != nil {
		return l.resolved.has(&key)
	}
	before := far.work
	found := key.ordered() && l.looksUp(key)
	if near.work += far.work - before; far.work > l.patience {
		l.patience = 2 * far.work
		l.resolve(near, far.work)
	}
	return found
}

// looksUp reports whether a far row with key passes.
func (l *link) looksUp(key Key) bool {
	far := l.search
	passes := func(id int64) bool {
		far.work += fetchCost
		return l.where == nil || l.where.holds(far, id)
	}
	if l.far == byID {
		return far.table.has(key.num) && passes(key.num)
	}
	if id, isHashed := l.index.lookup(key); isHashed {
		return id != 0 && passes(id)
	}
	l.prefix[l.slot] = key
	far.work += seekCost
	var room [keyRoom]byte
	prefix := appendAll(room[:0], l.prefix)
	low, high := ordered.NewItem(prefix, 0), ordered.NewItem(append(prefix, tagEnd), 0)
	for c := l.index.sorted().Seek(&low); c.Below(&high); c = c.Next() {
		if l.settles || passes(c.ID()) {
			return true
		}
	}
	return false
}

// leadsSomewhere reports whether knowing the keys of column would narrow a search.
func leadsSomewhere(table reader, column int) bool {
	for i := range table.indexCount() {
		if slices.Contains(table.index(i).positions(), column) {
			return true
		}
	}
	return column == byID
}
