package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// encode locks the tables once for all the rows of a container, and not for each.
func (f *function) encode(e *typed.BuiltinCall) ir.Expr {
	value, t := f.expr(e.Args[0]), e.Args[0].Type()
	manyRows := f.facts.Concurrent && f.facts.Own(e).Has(facts.ReadsTables) && typed.KindOf(t) != typed.CopyKind
	if manyRows {
		value = f.keepAs("rows", value)
	}
	return f.viewed(manyRows, goString, func() ir.Expr {
		return infer(json("Encode"), f.taskOrNil(), value, f.encoder(t, false), f.siteOf(e))
	})
}

// encoder returns the function that writes a t as JSON. Inside a column, rows are
// written as their ids.
func (l *lowerer) encoder(t typed.Type, inColumn bool) ir.Expr {
	job := "encode"
	if inColumn {
		job = "encodeStored"
	}
	return l.helper(job, t, func(f *function) *ir.Closure {
		w := jsonWriter{f, variable("e", pointer(json("Encoder"))), inColumn}
		v := variable("v", l.goType(t))
		return f.closure(nil, func() {
			if _, isActor := t.(*typed.Actor); !isActor && l.facts.MayBeAbsent(t) {
				f.emit(when(binary(v, "==", ir.Nil), w.call("Null"), returns()))
			}
			f.watchDepth(w.e, t, func() { w.parts(v, t) })
		}, w.e, v)
	})
}

// jsonWriter emits calls on the encoder e.
type jsonWriter struct {
	*function
	e        *ir.Var
	inColumn bool
}

func (w jsonWriter) call(name string, args ...ir.Expr) ir.Stmt { return do(method(w.e, name, args...)) }

func (w jsonWriter) raw(s string) { w.emit(w.call("Raw", text(s))) }

// value emits the encoding of x, in place if that is short.
func (w jsonWriter) value(x ir.Expr, t typed.Type) {
	if _, isOptional := t.(*typed.Optional); isOptional || !w.isComposite(t) {
		w.parts(x, t)
		return
	}
	w.emit(do(call(w.encoder(t, w.inColumn), w.e, x)))
}

func (w jsonWriter) isComposite(t typed.Type) bool {
	if row, ok := t.(*typed.Row); ok {
		return !row.Ref && !w.inColumn
	}
	return typed.KindOf(t) != typed.CopyKind
}

func (w jsonWriter) parts(x ir.Expr, t typed.Type) {
	switch t := t.(type) {
	case typed.Basic:
		if t == typed.JSON {
			w.emit(w.call("Raw", x))
		} else {
			w.emit(w.call(primitives[t], x))
		}
	case *typed.Actor:
		w.emit(w.call("Null"))
	case *typed.Opaque:
		w.confined(x, t, field(w.e, "At"))
		w.emit(w.call("Null"))
	case *typed.Optional:
		w.ifPresent(x, t, func(x ir.Expr) { w.value(x, t.Elem) }, w.call("Null"))
	case *typed.List:
		w.raw("[")
		w.forItems(x, func(i, item ir.Expr) {
			w.emit(when(binary(i, ">", integer(0)), w.call("Raw", text(","))))
			w.value(item, t.Elem)
		})
		w.raw("]")
	case *typed.Map:
		w.entries(x, t)
	case *typed.Class:
		w.inColumn = w.inColumn || t.Table != nil
		w.object(t.Fields, func(part *typed.Field) ir.Expr { return field(x, w.names.of[part]) })
	default:
		if !w.isComposite(t) {
			w.emit(w.call("Int", w.asInt(x, t)))
		} else if row, ok := t.(*typed.Row); ok {
			w.row(x, w.tables[row.Class])
		} else {
			w.alternative(x, t)
		}
	}
}

func (w jsonWriter) entries(x ir.Expr, t *typed.Map) {
	w.raw("{")
	separator := w.temp("separator", text(""))
	w.forEntries(x, func(key, value ir.Expr) {
		w.emit(w.call("Raw", separator), assign(separator, text(",")))
		start := w.temp("start", method(w.e, "KeyStart"))
		w.value(key, t.Key)
		w.emit(w.call("KeyEnd", start))
		w.value(value, t.Value)
	})
	w.raw("}")
}

func (w jsonWriter) row(handle ir.Expr, t *table) {
	row := w.temp("row", method(t.descriptor, "Row", field(w.e, "Task"), handle, field(w.e, "At")))
	w.inColumn = true
	w.object(t.Columns, func(column *typed.Field) ir.Expr { return w.loaded(field(row, w.names.of[column]), column.Type) })
}

func (w jsonWriter) alternative(x ir.Expr, t typed.Type) {
	w.switchOver(x, t, func(a alternative, it ir.Expr) {
		if a.variant == nil {
			w.value(it, a.concrete)
			return
		}
		w.object(a.variant.Fields, func(part *typed.Field) ir.Expr { return field(it, w.names.of[part]) })
	})
}

// object relies on field names needing no escapes, which the lexer ensures.
func (w jsonWriter) object(fields []*typed.Field, valueOf func(*typed.Field) ir.Expr) {
	if len(fields) == 0 {
		w.raw("{}")
		return
	}
	before := "{"
	for _, part := range fields {
		w.raw(before + `"` + part.Name + `":`)
		w.value(valueOf(part), part.Type)
		before = ","
	}
	w.raw("}")
}
