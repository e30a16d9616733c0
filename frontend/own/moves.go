package own

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// Loops need no fixed point. The walk keeps a clock, and knows for each owner
// the earliest time at which it may last have been assigned. If that is before
// a loop began, then the owner may still be as the loop's head found it, and a
// move that reaches the end of the body reaches this point too.

// A use is a mention of an owner inside a loop.
type use struct {
	at               source.Span
	time, assignedAt int
}

type loop struct {
	start            int
	entry            state
	continues, exits meeting
	hasBreak         bool
}

func (w *walker) tick() int {
	w.clock++
	return w.clock
}

// use checks that l still has its value.
func (w *walker) use(l *local, at source.Span) {
	if l == nil || !w.now.reached {
		return
	}
	switch s := w.now.moves.get(l); {
	case s.moved():
		w.diags.Report(diag.UseAfterMove, at, "`%s` was already given away; give `clone(%[1]s)` there, or assign it a new value", l.Name).
			Relate(s.movedAt, "given away here")
	case w.loops > 0:
		l.uses = append(l.uses, use{at, w.tick(), s.assignedAt})
	}
}

// move gives l away.
func (w *walker) move(l *local, at source.Span) {
	if s := w.now.moves.get(l); s.moved() {
		w.use(l, at) // a later argument of the same call may have taken it
	} else {
		w.now.moves = w.now.moves.with(l, status{at, s.assignedAt})
	}
}

// refill notes that l has been assigned as a whole.
func (w *walker) refill(l *local) {
	if l != nil {
		w.now.moves = w.now.moves.with(l, status{assignedAt: w.tick()})
	}
}

func (w *walker) beginLoop() *loop {
	w.loops++
	return &loop{start: w.tick(), entry: w.now}
}

// loopBody walks the body of lp, and ends where the next pass is about to start.
func (w *walker) loopBody(lp *loop, body *typed.Block) {
	outer := w.target
	w.target = lp
	w.walk(body)
	w.target = outer
	lp.continues.add(w.now)
	w.now = lp.continues.state
}

// endLoop carries the moves of this pass into the next, and goes on after the loop.
func (w *walker) endLoop(lp *loop) {
	w.loops--
	again := w.now
	w.now = lp.exits.state
	if !again.reached {
		return
	}
	again.moves.eachMovedSince(lp.entry.moves, func(l *local, movedAt source.Span) {
		if l.declaredAt > lp.start {
			return
		}
		w.refuseUsesAtHead(l, lp, movedAt)
		if s := w.now.moves.get(l); !s.moved() && s.assignedAt < lp.start {
			w.now.moves = w.now.moves.with(l, status{movedAt, s.assignedAt})
		}
	})
}

// refuseUsesAtHead reports the uses in lp that see l as the loop's head does.
// It forgets all uses in lp: the others follow an assignment inside it.
func (w *walker) refuseUsesAtHead(l *local, lp *loop, movedAt source.Span) {
	first, _ := slices.BinarySearchFunc(l.uses, lp.start, func(u use, start int) int { return u.time - start })
	for _, u := range l.uses[first:] {
		if u.assignedAt < lp.start {
			w.diags.Report(diag.UseAfterMove, u.at,
				"`%s` was given away on an earlier pass of the loop; declare it in the loop, or assign it a new value", l.Name).
				Relate(movedAt, "given away here")
		}
	}
	l.uses = l.uses[:first]
}
