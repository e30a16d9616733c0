package lower

import (
	"strings"

	"wo/frontend/builtin"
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
		write := f.encoder(t, jsonStyle{withSecrets: e.Func == builtin.JSONEncodeWithSecrets})
		return infer(json("Encode"), f.taskOrNil(), value, write, f.siteOf(e))
	})
}

// A jsonStyle is what decides a value's JSON, apart from its type.
type jsonStyle struct {
	withSecrets bool
	inColumn    bool // where a row is only its id
}

// encoder returns the function that writes a t as JSON.
func (l *lowerer) encoder(t typed.Type, style jsonStyle) ir.Expr {
	job := "encode"
	if style.withSecrets {
		job += "Whole"
	}
	if style.inColumn {
		job += "Stored"
	}
	return l.helper(job, t, func(f *function) *ir.Closure {
		w := jsonWriter{f, variable("e", pointer(json("Encoder"))), style}
		v := variable("v", l.goType(t))
		return f.closure(nil, func() {
			f.watchDepth(w.e, t, func() { w.parts(v, t) })
		}, w.e, v)
	})
}

// jsonWriter emits calls on the encoder e.
type jsonWriter struct {
	*function
	e *ir.Var
	jsonStyle
}

func (w jsonWriter) call(name string, args ...ir.Expr) ir.Stmt { return do(method(w.e, name, args...)) }

func (w jsonWriter) raw(s string) { w.emit(w.call("Raw", text(s))) }

// key emits before, and then name as the key of an object.
func (w jsonWriter) key(before, name string) {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		w.raw(before + `"` + name + `":`)
		return
	}
	w.emit(w.call("Raw", text(before)), w.call("Text", text(name)), w.call("Raw", text(":")))
}

// value emits the encoding of x, in place if that is short.
func (w jsonWriter) value(x ir.Expr, t typed.Type) {
	if _, isOptional := t.(*typed.Optional); isOptional || !w.isComposite(t) {
		w.parts(x, t)
		return
	}
	w.emit(do(call(w.encoder(t, w.jsonStyle), w.e, x)))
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
		w.emit(w.call(jsonLeaf(t), x))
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
	case *typed.Row:
		if w.isComposite(t) {
			w.row(x, w.tables[t.Class])
		} else {
			w.emit(w.call("Int", w.asInt(x, t)))
		}
	case *typed.Union:
		if t.Bare {
			w.emit(w.call("Text", call(w.variantNames(t), x)))
		} else {
			w.switchOver(x, t, w.variant)
		}
	case *typed.Interface:
		w.switchOver(x, t, w.implementation)
	}
}

// jsonLeaf names both the method that writes a t and the function that reads one.
func jsonLeaf(t typed.Basic) string {
	if t == typed.HTML {
		return "Text"
	}
	return strings.TrimPrefix(t.String(), "json.")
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

func (w jsonWriter) variant(a alternative, it ir.Expr) {
	if len(a.variant.Fields) == 0 {
		w.emit(w.call("Text", text(a.variant.Name)))
		return
	}
	w.key("{", a.variant.Name)
	w.object(a.variant.Fields, func(part *typed.Field) ir.Expr { return field(it, w.names.of[part]) })
	w.raw("}")
}

func (w jsonWriter) implementation(a alternative, it ir.Expr) {
	if class, ok := a.concrete.(*typed.Class); ok && class.Closure {
		w.emit(w.call("Function"))
	} else {
		w.value(it, a.concrete)
	}
}

func (w jsonWriter) object(fields []*typed.Field, valueOf func(*typed.Field) ir.Expr) {
	before, after := "{", "{}"
	for _, part := range fields {
		if !part.IsSecret() || w.withSecrets {
			w.key(before, part.JSONName)
			w.value(valueOf(part), part.Type)
			before, after = ",", "}"
		}
	}
	w.raw(after)
}
