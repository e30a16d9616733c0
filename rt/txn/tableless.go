package txn

import "wo/rt"

// tableless is the session of a task, in a program with no tables, while it has
// a block open. There is nothing to undo, but the rules on nesting and waiting hold.
type tableless struct{}

func (tableless) InTransaction() bool  { return true }
func (tableless) AwaitDurable(rt.Site) {}
func (tableless) Refused() bool        { return false }
func (tableless) Seen() rt.Mark        { return rt.Mark{} }
func (tableless) Observe(rt.Mark)      {}
func (tableless) ObserveAll()          {}
func (tableless) DeferSyncs(bool)      {}
