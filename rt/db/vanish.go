package db

import (
	"slices"

	"wo/rt"
)

// A query that lets other tasks commit between its steps may find that they have
// deleted a candidate. It leaves that row out, and traps only for its own deletes.

type rowName struct {
	table int
	id    int64
}

// guard catches the trap of body, and notes the rows that body deletes.
func (s *Session) guard(body func()) *rt.Trap {
	if s.deleted == nil {
		s.deleted = map[rowName]bool{}
	}
	s.guards++
	defer func() { s.guards-- }()
	return rt.Intercept(body)
}

// gone reports whether another task has deleted the candidate h.
func (tb *Table[H, R]) gone(t *rt.Task, h H) bool {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	_, found := tb.Find(t, h)
	return h != 0 && !found && !s.deleted[rowName{tb.slot, int64(h)}]
}

// Vanished runs body, a query's work on the candidate h. It reports true, and
// swallows the trap, if body missed a row because another task had deleted h.
func (tb *Table[H, R]) Vanished(t *rt.Task, h H, body func()) bool {
	s := sessionOf(t)
	if !s.store.concurrent || t.InTransaction() || !s.locks && s.steps == nil { // a step may end within body
		body()
		return false
	}
	trap := s.guard(body)
	if trap != nil && (trap.Code != rt.DB || trap.Msg != noSuchRowMsg || !tb.gone(t, h)) {
		panic(trap)
	}
	return trap != nil
}

// UnlessEmptied runs body, a query's work on one group, and abandons it if
// [Survivors] finds that the group has no members left.
func UnlessEmptied(t *rt.Task, body func()) {
	s := sessionOf(t)
	if trap := s.guard(body); trap != nil && trap != s.emptied {
		panic(trap)
	}
}

// Survivors drops the members of a group whose candidate another task has deleted.
func Survivors[H ~int64, R, M any](t *rt.Task, tb *Table[H, R], members *rt.List[M], candidate func(M) H, at rt.Site) {
	s := sessionOf(t)
	if t.InTransaction() { // the task has had the store to itself since it listed them
		return
	}
	if s.beginRead() {
		defer s.endRead()
	}
	gone := func(member M) bool { return tb.gone(t, candidate(member)) }
	if !slices.ContainsFunc(members.Items, gone) {
		return
	}
	left := slices.DeleteFunc(slices.Clone(members.Items), gone)
	if len(left) == 0 {
		s.emptied = noSuchRow(at)
		panic(s.emptied)
	}
	members.Items = left
}
