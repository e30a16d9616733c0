package db

import "wo/rt"

// View runs query on one state of the tables, and holds up no writer. It may nest,
// and be used inside a block. query must neither write nor wait.
func View[T any](t *rt.Task, query func() T) T {
	// Inlining this wrapper makes the caller too costly to be inlined in turn. That
	// matters: Go does not inline Scan into a copy of query, whose loop then allocates.
	return view(t, query, false)
}

// Glance is [View] for a query that takes no time. That is not worth a snapshot,
// which would have to be taken anew after each commit.
func Glance[T any](t *rt.Task, query func() T) T { return view(t, query, true) }

func view[T any](t *rt.Task, query func() T, isBrief bool) T {
	if s := sessionOf(t); s.locks && s.enter(isBrief) {
		defer s.endRead()
		if s.guards == 0 {
			s.deleted = nil // they can be candidates of no query from here on
		}
	}
	return query()
}
