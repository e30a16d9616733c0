package vm

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/rt"
)

func (c *compiler) tableOf(handle typed.Expr) *table {
	return c.tables[handle.Type().(*typed.Row).Class]
}

func (c *compiler) column(e *typed.ColumnRef) column { return c.tableOf(e.Row).columns[e.Column.Index] }

// rowOf returns the register with the row of e, if a table source binds that.
func (c *compiler) rowOf(e typed.Expr) (r reg, inPlace bool) {
	if local, ok := e.(*typed.Local); ok && !c.planner.Scan {
		r, inPlace = c.rows[local.Var]
	}
	return r, inPlace
}

func (c *compiler) columnRef(dst reg, e *typed.ColumnRef) {
	col := c.column(e)
	if r, inPlace := c.rowOf(e.Row); inPlace {
		if place, ok := col.word(); ok {
			c.emitK(opColumn, dst, r, int64(place))
			return
		}
		c.native(dst, "read "+e.Column.Name, func(_ *rt.Task, a []value, _ rt.Site) value {
			return col.read(pointer[row](a[0]))
		}, r, 1, e)
		return
	}
	c.apply(dst, "column "+e.Column.Name, func(t *rt.Task, a []value, at rt.Site) value {
		return col.get(t, a[0].int(), at)
	}, e, e.Row)
}

func (c *compiler) update(dst reg, e *typed.Update) {
	tb := c.tableOf(e.Row)
	columns := mapSlice(e.Inits, func(init typed.Init) column { return tb.columns[init.Field.Index] })
	values := mapSlice(e.Inits, func(init typed.Init) typed.Expr { return init.Value })
	c.apply(dst, "update", procedure(tb.updater(columns)), e, append([]typed.Expr{e.Row}, values...)...)
}

func (c *compiler) delete(dst reg, e *typed.Delete) {
	tb := c.tableOf(e.Row)
	c.apply(dst, "delete", func(t *rt.Task, a []value, at rt.Site) value { return ofInt(tb.Delete(t, a[0].int(), at)) }, e, e.Row)
}

func (c *compiler) backlink(dst reg, e *typed.BacklinkRef) {
	tb := c.tables[e.Backlink.Source]
	referrers := tb.indexes[tb.plan.IndexOn(e.Backlink.Column)]
	c.apply(dst, "backlink "+e.Backlink.Name, func(t *rt.Task, a []value, _ rt.Site) value {
		return ofItems(mapSlice(referrers.Referrers(t, a[0].int()).Items, ofInt))
	}, e, e.Row)
}

// searcher returns matches or relevance.
func (tb *table) searcher(op builtin.Op) native {
	if op == builtin.Matches {
		return func(t *rt.Task, a []value, at rt.Site) value {
			return ofBool(tb.words.Matches(t, a[0].int(), a[1].text(), at))
		}
	}
	return func(t *rt.Task, a []value, at rt.Site) value {
		return ofFloat(tb.words.Relevance(t, a[0].int(), a[1].text(), at))
	}
}

// watcher returns table_version or table_wait.
func (tb *table) watcher(op builtin.Op) native {
	if op == builtin.TableVersion {
		return func(t *rt.Task, _ []value, _ rt.Site) value { return ofInt(tb.Version(t)) }
	}
	return procedure(func(t *rt.Task, a []value, at rt.Site) { tb.Wait(t, a[0].int(), a[1].int(), at) })
}
