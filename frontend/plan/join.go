package plan

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// openBacklinks turns each backlink that is a source into its table, and a condition.
func (p *Planner) openBacklinks(plan *Plan) {
	open := func(s *Source) []Step {
		link, ok := s.List.(*typed.BacklinkRef)
		if !ok {
			return nil
		}
		owner := link.Row
		if _, isLocal := owner.(*typed.Local); !isLocal {
			let := &typed.Let{Place: link.Place, Var: newVar("owner", owner), Value: owner}
			plan.Lets, owner = append(plan.Lets, let), read(let.Var, owner)
		}
		s.List, s.Table = nil, p.Schema.Table(link.Backlink.Source)
		return filters(referring(s.Var, link, owner))
	}
	steps := open(&plan.From)
	for _, step := range plan.Steps {
		if steps = append(steps, step); step.Join != nil && step.Join.Optional == nil {
			steps = append(steps, open(&step.Join.Source)...)
		}
	}
	plan.Steps = steps
}

func (p *Planner) traps(e typed.Expr) bool { return p.facts.Of(e).Has(facts.Traps) }

// chooseAccesses finds the way to the rows of each table, outermost first. Each takes
// over what conditions it can from the steps after it.
func (p *Planner) chooseAccesses(plan *Plan) {
	if plan.From.Table != nil {
		r := p.newReading(plan, &plan.From, plan.Steps)
		r.wantOrder()
		sorted := r.settle()
		if plan.Steps = r.later; plan.Group == nil && sorted == len(r.order) && r.complete {
			plan.Order = nil
		} else if plan.Take != nil {
			plan.Presorted = sorted
		}
	}
	for i := 0; i < len(plan.Steps); i++ {
		if join := plan.Steps[i].Join; join != nil && join.Source.Table != nil {
			before, later := p.chooseJoin(plan, join, plan.Steps[i+1:])
			plan.Steps = slices.Concat(plan.Steps[:i], before, plan.Steps[i:i+1], later)
			i += len(before)
		}
	}
}

// A reading is the work of choosing the access to one table of a plan.
type reading struct {
	translation
	need
	plan *Plan
	// own has the conditions of the table's join, and later the steps after it. What
	// the access answers is taken out of both.
	own, later []Step
	// isFiled is set for a hash join, which has no way to fall back on its filters.
	isFiled bool
	slice   []Filter // what the rows of one slice of it have in common
}

func (p *Planner) newReading(plan *Plan, s *Source, later []Step) *reading {
	r := &reading{translation: translation{p, s, []*typed.Var{s.Var}}, need: need{Source: s}, plan: plan, later: slices.Clone(later)}
	for _, v := range (&Plan{Steps: later}).Sources()[1:] {
		r.varying = append(r.varying, v.Var)
	}
	return r
}

// wantOrder makes the plan's order a part of the need.
func (r *reading) wantOrder() {
	if r.plan.Group != nil {
		return
	}
	r.order, r.complete = r.Source.sorts(r.plan.Order, r.later)
	r.windowed = r.plan.Take != nil && (len(r.order) > 0 || r.complete)
	if hasID := len(r.order) > 0 && r.order[len(r.order)-1].Column == nil; hasID && len(r.plan.Sources()) == 1 {
		r.plan.Order, r.complete = r.plan.Order[:len(r.order)], true // no two rows tie
	}
}

// sorts returns the leading keys that are subjects of s, up to the id, and whether those are all.
func (s *Source) sorts(keys []typed.SortKey, steps []Step) (sorts []Sort, complete bool) {
	for _, key := range keys {
		subject, ok := s.subject(key.Key)
		if !ok { // it may be an optional that a filter has found not to be nil
			subject, ok = s.subject(unwrapped(key.Key))
			ok = ok && slices.ContainsFunc(steps, func(step Step) bool {
				test, isTest := step.Where.(*typed.IsNil)
				return isTest && test.Negated && columnOf(test.X, s.Var) == subject.Column
			})
		}
		if !ok {
			break
		}
		if sorts = append(sorts, Sort{subject, key.Descending}); subject.Column == nil {
			break
		}
	}
	return sorts, len(sorts) == len(keys)
}

// offer makes filters of the conditions that it can, and returns where each came from.
func (r *reading) offer() (origins []*Step) {
	r.filters = nil
	for _, steps := range [][]Step{r.own, r.later} {
		for i, step := range steps {
			if step.Where == nil || r.isFixed(step.Where) {
				continue
			}
			if f := r.filter(step.Where); f != nil && !(r.isFiled && r.mayFail(f)) {
				r.filters, origins = append(r.filters, f), append(origins, &steps[i])
			}
		}
	}
	return origins
}

func (r *reading) mayFail(f Filter) bool {
	return slices.ContainsFunc(valuesOf(f), func(e typed.Expr) bool { return r.mayTrap(r.plan, e) })
}

const narrowedName = "narrowed"

// settle chooses the access, and returns how many sort keys its rows come in the order of.
func (r *reading) settle() (sorted int) {
	if !r.isFiled {
		r.takeGuards()
		r.findHints()
	}
	origins := r.offer()
	r.filters = append(r.slice, r.filters...)
	chosen := r.chooseAccess(&r.need, r.mayFail)
	if r.mayFail(All(r.pick(chosen.answered))) || r.Selection != nil && r.mayFail(r.Selection.Hint) {
		r.Narrowed = newVar(narrowedName, truth(r.plan.Select, true))
	}
	for _, i := range chosen.answered {
		if i -= len(r.slice); i < 0 {
			continue
		}
		if step := origins[i]; r.Narrowed == nil {
			step.Where = nil
		} else {
			step.Where = binary(read(r.Narrowed, step.Where), typed.Or, step.Where)
		}
	}
	isGone := func(step Step) bool { return step == Step{} }
	r.own, r.later = slices.DeleteFunc(r.own, isGone), slices.DeleteFunc(r.later, isGone)
	return chosen.sorted
}

// takeGuards takes the conditions that need no row to be tested.
func (r *reading) takeGuards() {
	for _, steps := range [][]Step{r.own, r.later} {
		for i, step := range steps {
			if step.Where != nil && r.isFixed(step.Where) && !r.mayTrap(r.plan, step.Where) {
				r.Guards, steps[i].Where = append(r.Guards, step.Where), nil
			}
		}
	}
}

// findHints looks for later joins that leave only some of the rows, so that the store
// can start from their side.
func (r *reading) findHints() {
	w := &web{}
	for _, step := range r.later {
		switch join := step.Join; {
		case join == nil && step.Where != nil && !r.isFixed(step.Where) && typed.Uses(step.Where, r.varying[1:]...):
			w.conds = append(w.conds, step.Where)
		case join == nil || join.Optional != nil:
		case join.Source.Table != nil:
			w.add(join)
		default:
			_, isLocal := join.Source.List.(*typed.Local)
			for _, key := range join.Keys {
				if near, ok := r.subject(key.Outer); ok && isLocal && isVar(asKey(key.Inner), join.Source.Var) {
					r.hints = append(r.hints, &Among{near, join.Source.List})
				}
			}
		}
	}
	for _, f := range w.linksFrom(r.translation, slices.Clone(w.conds)) {
		// With no condition, all that a table can do is have few rows. One that is
		// joined by its id rarely lacks any, and an inner loop has few to spare.
		if link := f.(*Link); !passesAll(link.Where) || link.Far.Column != nil && r.Source == &r.plan.From {
			r.hints = append(r.hints, link)
		}
	}
}

// chooseJoin looks inner rows up by id or index where it can, which spares reading the
// whole inner table. It returns the steps to put before the join, and those after it.
func (p *Planner) chooseJoin(plan *Plan, join *Join, later []Step) (before, after []Step) {
	r := p.newReading(plan, &join.Source, later)
	if join.Optional != nil { // what follows cannot change which rows match
		r.later = nil
	}
	var outer []*typed.Var
	for _, s := range plan.Sources() {
		outer = append(outer, s.Var)
	}
	var varying, fixed []typed.JoinKey
	for _, key := range join.Keys {
		if typed.Uses(key.Outer, outer...) {
			varying = append(varying, key)
		} else {
			fixed = append(fixed, key)
		}
	}
	r.own = pairings(join.Keys)
	r.offer()
	indexed, isExact := r.indexedKeys(varying)
	if len(varying) == 0 {
		indexed, _ = r.indexedKeys(fixed)
		isExact = len(indexed) > 0
	}

	keys := slices.Concat(indexed, slices.DeleteFunc(slices.Clone(join.Keys), func(key typed.JoinKey) bool { return slices.Contains(indexed, key) }))
	if len(indexed) > 0 {
		for i, key := range keys { // the join would evaluate them, so their traps stand
			if p.mayTrap(plan, key.Outer) {
				held := Source{Var: newVar("key", key.Outer), Value: key.Outer}
				before, keys[i].Outer = append(before, Step{Join: &Join{Source: held}}), read(held.Var, key.Outer)
			}
		}
	}
	if r.own = pairings(keys); isExact {
		join.Keys = nil
	} else {
		join.Keys, join.Sliced, r.isFiled = keys, len(indexed), true
		r.sliceBy(keys[:len(indexed)], fixed, outer)
	}
	r.settle()
	if r.isFiled { // a row must be filed with its own slice, whatever the access
		r.own = pairings(keys[:join.Sliced])
	}
	for _, step := range r.own {
		join.Filters = append(join.Filters, step.Where)
	}
	if join.Optional != nil {
		return before, later
	}
	return before, r.later
}

// sliceBy leaves a hash join only the conditions that are the same for all the rows
// that look up one slice of it.
func (r *reading) sliceBy(sliced, fixed []typed.JoinKey, outer []*typed.Var) {
	r.own, r.varying = pairings(fixed), append(r.varying, outer...)
	for _, key := range sliced {
		subject, _ := r.subject(key.Inner)
		r.slice = append(r.slice, &Comparison{subject, typed.Eq, asKey(key.Outer)})
	}
}

func pairings(keys []typed.JoinKey) (steps []Step) {
	for _, key := range keys {
		steps = append(steps, filters(pairing(key))...)
	}
	return steps
}

// indexedKeys returns as many of keys as one index can look up, and whether the rows
// that it finds are then as few as a hash join would.
func (r *reading) indexedKeys(keys []typed.JoinKey) (best []typed.JoinKey, isExact bool) {
	on := func(column *typed.Field) (found []typed.JoinKey) {
		for _, key := range keys {
			if subject, ok := r.subject(key.Inner); ok && subject.Column == column {
				return append(found, key)
			}
		}
		return nil
	}
	if byID := on(nil); byID != nil {
		return byID, true
	}
	for _, index := range r.Table.Indexes {
		var found []typed.JoinKey
		fixed := 0
		for _, column := range index.Columns {
			if r.comparing(column, typed.Eq) == nil {
				break
			}
			if fixed++; !slices.Contains(index.Columns[:fixed-1], column) {
				found = append(found, on(column)...)
			}
		}
		if len(found) > 0 && (len(found) == len(keys) || index.Unique && fixed == len(index.Columns)) {
			return found, true
		}
		if len(found) > len(best) {
			best = found
		}
	}
	return best, false
}
