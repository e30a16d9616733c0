package plan

import (
	"slices"

	"wo/frontend/typed"
)

// A Probe is a db.Range on an index. Its keys are expressions of any key type,
// optional ones included.
type Probe struct {
	Index      *Index
	Equal      []typed.Expr
	Low, High  *Comparison
	SortBy     int
	Descending bool
	Windowed   bool // as in a [Selection]

	isOneRow bool
}

// Keys lists those of the probe, in the order in which they are evaluated.
func (p *Probe) Keys() []typed.Expr {
	keys := slices.Clone(p.Equal)
	for _, bound := range []*Comparison{p.Low, p.High} {
		if bound != nil && bound.Key != nil {
			keys = append(keys, bound.Key)
		}
	}
	return keys
}

// A Selection is a db.Selection.
type Selection struct {
	Where, Hint Filter
	Order       []Sort
	// Windowed says that the plan's skip and take tell how many rows are wanted.
	Windowed bool
}

// A Sort is one key of a [Selection]'s order.
type Sort struct {
	Subject
	Descending bool
}

// A need is what a query wants of one table.
type need struct {
	*Source
	filters []Filter // must all hold
	hints   []Filter // hold for each row that survives the later joins

	// order has the leading sort keys, for as long as they are of this table.
	order    []Sort
	complete bool // there are no others
	windowed bool // rows in that order could end the query early
}

// An access is a way to meet a need, but for the source itself, which says where the rows come from.
type access struct {
	answered []int // the filters of the need that every row passes
	sorted   int   // how many of its sort keys the rows come in the order of
}

// chooseAccess completes n's source. mayFail says whether making a filter could trap.
func (p *Planner) chooseAccess(n *need, mayFail func(Filter) bool) access {
	if c := n.comparing(nil, typed.Eq); c != nil && !mayFail(c) {
		n.ID = asID(c.Key)
		return access{[]int{n.position(c)}, len(n.order)}
	}
	driving := n.driving()
	var best candidate
	for _, index := range n.Table.Indexes {
		if c := n.match(index); c.worth > best.worth {
			best = c
		}
	}
	servable := n.servable()
	narrowsLess := len(n.hints) > 0 || len(best.answered) < len(driving)
	ordersLess := best.sorted < servable && (n.windowed || len(driving) == 0 || best.probe != nil && best.probe.SortBy > 0)
	switch {
	case best.worth == 0 && n.inIDOrder() && !narrowsLess:
		return access{sorted: len(n.order)}
	case best.worth < worthOneRow && (narrowsLess || ordersLess):
		n.Selection = &Selection{
			Where: allOf(n.pick(driving)), Hint: allOf(n.hints), Order: n.order[:servable],
			Windowed: n.windowed && (servable > 0 || len(n.order) == 0),
		}
		p.noteSelection(n.Selection)
		return access{driving, servable}
	case best.worth == 0:
		return access{}
	}
	n.Probe = best.probe
	n.Probe.Windowed = n.windowed && !n.Probe.isOneRow && (best.sorted > 0 || len(n.order) == 0)
	p.sorted[n.Probe.Index] = p.sorted[n.Probe.Index] || len(n.Probe.Equal) == 0 || findsNil(n.Probe.Index.Columns[0], n.Probe.Equal[0])
	return best.access
}

func (n *need) inIDOrder() bool {
	return len(n.order) > 0 && n.order[0] == Sort{Subject: Subject{Table: n.Table}}
}

func findsNil(column *typed.Field, key typed.Expr) bool {
	return typed.IsOptional(column.Type) && typed.IsOptional(key.Type())
}

// noteSelection notes the indexes whose trees sel may use.
func (p *Planner) noteSelection(sel *Selection) {
	note := func(s Subject) {
		if index := s.Table.IndexOn(s.Column); index != nil {
			p.sorted[index] = true
		}
	}
	for _, by := range sel.Order {
		note(by.Subject)
	}
	eachFilter(All{sel.Where, sel.Hint}, func(f Filter) {
		switch f := f.(type) {
		case *Comparison:
			if f.Column != nil && (f.Op != typed.Eq || findsNil(f.Column, f.Key)) {
				note(f.Subject)
			}
		case *Among:
			if f.canBeNil() {
				note(f.Subject)
			}
		}
	})
}

// keyed returns the columns that some of filters may hold to a few keys.
func (t *Table) keyed(filters ...Filter) map[*typed.Field]bool {
	columns := map[*typed.Field]bool{}
	eachFilter(All(filters), func(f Filter) {
		switch f := f.(type) {
		case *Comparison:
			columns[f.Column] = columns[f.Column] || f.Op == typed.Eq
		case *Among:
			columns[f.Column] = true
		case *Link:
			columns[f.Near.Column] = true
		}
	})
	return columns
}

// reaches reports whether an index can find rows by column, when the columns before it are keyed.
func (t *Table) reaches(column *typed.Field, keyed map[*typed.Field]bool) bool {
	return column == nil || slices.ContainsFunc(t.Indexes, func(index *Index) bool {
		at := slices.Index(index.Columns, column)
		return at >= 0 && !slices.ContainsFunc(index.Columns[:at], func(c *typed.Field) bool { return !keyed[c] })
	})
}

// driving returns the filters that are better left to the store: those that could lead
// it to the rows, and those with a list or a query in them, which it goes through once.
func (n *need) driving() (positions []int) {
	keyed := n.Table.keyed(All(n.filters), All(n.hints))
	var leads func(Filter) bool
	leads = func(f Filter) bool {
		switch f := f.(type) {
		case *Comparison:
			return n.Table.reaches(f.Column, keyed)
		case *Among:
			return n.Table.reaches(f.Column, keyed)
		case *Link:
			return n.Table.reaches(f.Near.Column, keyed)
		case *Choice:
			return leads(f.Then) || leads(f.Else)
		case All:
			return slices.ContainsFunc(f, leads)
		case Any:
			return len(f) > 0 && !slices.ContainsFunc(f, func(part Filter) bool { return !leads(part) })
		}
		return true
	}
	gathers := func(f Filter) (found bool) {
		eachFilter(f, func(f Filter) {
			among, _ := f.(*Among)
			link, _ := f.(*Link)
			found = found || among != nil && !isMap(among.Keys) || link != nil && link.Far.Column != nil
		})
		return found
	}
	n.hints = slices.DeleteFunc(n.hints, func(f Filter) bool { return !leads(f) })
	for i, f := range n.filters {
		if leads(f) || gathers(f) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (n *need) pick(positions []int) (filters []Filter) {
	for _, i := range positions {
		filters = append(filters, n.filters[i])
	}
	return filters
}

func (n *need) position(c *Comparison) int { return slices.Index(n.filters, Filter(c)) }

func isMap(e typed.Expr) bool {
	_, ok := e.Type().(*typed.Map)
	return ok
}

// comparing returns the first filter that is a comparison of column by one of ops, or nil.
func (n *need) comparing(column *typed.Field, ops ...typed.Op) *Comparison {
	for _, f := range n.filters {
		if c, ok := f.(*Comparison); ok && c.Column == column && slices.Contains(ops, c.Op) {
			return c
		}
	}
	return nil
}

// A candidate is what a probe of one index can do for a need.
type candidate struct {
	access
	probe *Probe
	worth int
}

// What a probe is worth. Where these would be a guess, the store counts instead.
const (
	worthOrder = 1 << (8 + iota)
	worthFilter
	worthOneRow = 1 << 28
)

func (n *need) match(index *Index) candidate {
	probe := &Probe{Index: index}
	c, isOneRow := candidate{probe: probe}, index.Unique
	use := func(comparison *Comparison) *Comparison {
		if comparison != nil && !slices.Contains(c.answered, n.position(comparison)) {
			c.answered = append(c.answered, n.position(comparison))
		}
		return comparison
	}
	for _, column := range index.Columns {
		present := n.comparing(column, typed.Ne)
		if equal := use(n.comparing(column, typed.Eq)); equal != nil {
			if probe.Equal = append(probe.Equal, equal.Key); findsNil(column, equal.Key) {
				isOneRow = false
			} else {
				use(present)
			}
			continue
		}
		probe.Low, probe.High = use(n.comparing(column, typed.Gt, typed.Ge)), use(n.comparing(column, typed.Lt, typed.Le))
		if use(present); probe.Low == nil {
			probe.Low = present
		}
		isOneRow = false
		break
	}
	c.sorted, probe.SortBy, probe.Descending = n.follow(index.Columns, len(probe.Equal))
	if rest := n.order[c.sorted:]; len(rest) > 0 && rest[0].Column == nil && !rest[0].Descending {
		c.sorted = len(n.order) // ties come in id order anyway
	}
	if !n.isWorthSorting(c.sorted) {
		c.sorted, probe.SortBy, probe.Descending = 0, 0, false
	}
	if c.worth = worthFilter * len(c.answered); probe.SortBy > 0 {
		c.worth += worthOrder + 16*probe.SortBy
	}
	if probe.isOneRow = isOneRow; isOneRow {
		c.worth += worthOneRow
	}
	// Of two indexes that do the same, the narrower has its rows nearer id order.
	c.worth = max(c.worth-len(index.Columns), 0)
	return c
}

// follow counts the sort keys that an index has the order of, once some of its columns
// are fixed, and how many more of its columns they take.
func (n *need) follow(columns []*typed.Field, fixed int) (keys, taken int, descending bool) {
	for _, by := range n.order {
		next := fixed + taken
		switch {
		case by.Column == nil:
			return keys, taken, descending
		case slices.Contains(columns[:next], by.Column), n.comparing(by.Column, typed.Eq) != nil:
		case next == len(columns) || columns[next] != by.Column || taken > 0 && by.Descending != descending:
			return keys, taken, descending
		default:
			taken, descending = taken+1, by.Descending
		}
		keys++
	}
	return keys, taken, descending
}

// isWorthSorting reports whether rows in the order of some keys spare a sort, or end it early.
func (n *need) isWorthSorting(keys int) bool { return n.windowed || n.complete && keys == len(n.order) }

// servable counts the sort keys that some index may be able to give the order of.
// Those that are sure to come first.
func (n *need) servable() int {
	keyed := n.Table.keyed(All(n.filters), All(n.hints))
	surely, _, _ := n.follow(nil, 0)
	settled, perhaps := surely, surely
	for _, index := range n.Table.Indexes {
		isSure := true
		for fixed, column := range index.Columns {
			keys, _, _ := n.follow(index.Columns, fixed)
			if perhaps = max(perhaps, keys); isSure {
				surely = max(surely, keys)
			}
			if isSure = isSure && n.comparing(column, typed.Eq) != nil; !keyed[column] {
				break
			}
		}
	}
	keys := surely
	if keys == settled {
		keys = perhaps
	}
	if keys < len(n.order) && n.order[keys].Column == nil {
		keys = len(n.order)
	} else if keys == settled && keys < len(n.order) {
		return 0
	}
	if !n.isWorthSorting(keys) {
		return 0
	}
	return keys
}
