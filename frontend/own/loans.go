package own

import "iter"

// A loanTree holds the live loans on the places below one root, by path, so
// that an access need not look at those on other fields and elements.
type loanTree struct {
	here, below []*local // oldest first
	next        map[step]*loanTree
	leaving     [stepKinds]int // how many of below go on by each kind of step
}

func (t *loanTree) add(loan *local) {
	for _, s := range loan.stands.steps {
		t.below = append(t.below, loan)
		t.leaving[s.kind]++
		if t.next == nil {
			t.next = map[step]*loanTree{}
		}
		if t.next[s] == nil {
			t.next[s] = new(loanTree)
		}
		t = t.next[s]
	}
	t.here = append(t.here, loan)
}

// remove ends loan, which must be the newest.
func (t *loanTree) remove(loan *local) {
	for _, s := range loan.stands.steps {
		t.below = t.below[:len(t.below)-1]
		t.leaving[s.kind]--
		t = t.next[s]
	}
	t.here = t.here[:len(t.here)-1]
}

// near yields every loan that is not disjoint from p, and perhaps others.
func (p path) near() iter.Seq[*local] {
	return func(yield func(*local) bool) {
		each := func(loans []*local) bool {
			for _, loan := range loans {
				if !yield(loan) {
					return false
				}
			}
			return true
		}
		steps := p.steps
		for t := p.root.loans; t != nil && each(t.here); t, steps = t.next[steps[0]], steps[1:] {
			if len(steps) == 0 || !steps[0].kind.isConstant() || t.leaving[steps[0].kind] < len(t.below) {
				each(t.below)
				return
			}
		}
	}
}

// lend starts the loan of an alias.
func (w *walker) lend(l *local) {
	root := l.stands.root
	if root.loans == nil {
		root.loans = new(loanTree)
	}
	root.loans.add(l)
	w.lent = append(w.lent, l)
}

// endLoans ends all live loans but the first keep.
func (w *walker) endLoans(keep int) {
	for ; len(w.lent) > keep; w.lent = w.lent[:len(w.lent)-1] {
		newest := w.lent[len(w.lent)-1]
		newest.stands.root.loans.remove(newest)
	}
}
