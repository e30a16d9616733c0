// Package json derives from a type the Go that writes it as JSON, and that reads it
// from JSON, a form or a query string. Nothing is left to reflection.
package json

import (
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// Encode lowers the call e of an encoding builtin, given its value.
func Encode(f *emit.Func, e *typed.BuiltinCall, value ir.Expr) ir.Expr {
	if e.Func == builtin.EncodePayload {
		write := encoder(f.Unit, e.Args[0].Type(), style{withSecrets: true, inColumn: true})
		return callRuntime(f, "EncodePayload", Explicit(value), write, f.SiteOf(e))
	}
	write := encoder(f.Unit, e.Args[0].Type(), style{withSecrets: e.Func == builtin.JSONEncodeWithSecrets})
	return callRuntime(f, "Encode", Explicit(value), write, f.SiteOf(e))
}

// callRuntime calls a function of the runtime's json, in the form that takes the task if f has one.
func callRuntime(f *emit.Func, name string, args ...ir.Expr) ir.Expr {
	if f.Task == nil {
		return Call(JSON(name+"Pure"), args...)
	}
	return Call(JSON(name), append([]ir.Expr{f.Task}, args...)...)
}

// A style is what decides a value's JSON, apart from its type.
type style struct {
	withSecrets bool
	inColumn    bool // where a row is only its id
}

// encoder returns the function that writes a t as JSON.
func encoder(u *emit.Unit, t typed.Type, style style) ir.Expr {
	job := "encode"
	if style.withSecrets {
		job += "Whole"
	}
	if style.inColumn {
		job += "Stored"
	}
	return u.Helper(job, t, func(f *emit.Func) *ir.Closure {
		w := writer{f, Variable("e", Pointer(JSON("Encoder"))), style}
		v := Variable("v", u.GoType(t))
		return f.Closure(nil, func() {
			watchDepth(f, w.e, t, func() { w.parts(v, t) })
		}, w.e, v)
	})
}

// writer emits calls on the encoder e.
type writer struct {
	*emit.Func
	e *ir.Var
	style
}

func (w writer) call(name string, args ...ir.Expr) ir.Stmt { return Do(Method(w.e, name, args...)) }

func (w writer) raw(s string) { w.Emit(w.call("Raw", Text(s))) }

// key emits before, and then name as the key of an object.
func (w writer) key(before, name string) {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		w.raw(before + `"` + name + `":`)
		return
	}
	w.Emit(w.call("Raw", Text(before)), w.call("Text", Text(name)), w.call("Raw", Text(":")))
}

// value emits the encoding of x, in place if that is short.
func (w writer) value(x ir.Expr, t typed.Type) {
	if _, isOptional := t.(*typed.Optional); isOptional || !w.isComposite(t) {
		w.parts(x, t)
		return
	}
	w.Emit(Do(Call(encoder(w.Unit, t, w.style), w.e, x)))
}

func (w writer) isComposite(t typed.Type) bool {
	if row, ok := t.(*typed.Row); ok {
		return !row.Ref && !w.inColumn
	}
	return typed.KindOf(t) != typed.CopyKind
}

func (w writer) parts(x ir.Expr, t typed.Type) {
	switch t := t.(type) {
	case typed.Basic:
		w.Emit(w.call(leaf(t), x))
	case *typed.Actor:
		w.Emit(w.call("Null"))
	case *typed.Opaque:
		values.Confined(w.Func, x, t, Field(w.e, "At"))
		w.Emit(w.call("Null"))
	case *typed.Optional:
		w.IfPresent(x, t, func(x ir.Expr) { w.value(x, t.Elem) }, w.call("Null"))
	case *typed.List:
		w.raw("[")
		w.ForItems(x, func(i, item ir.Expr) {
			w.Emit(When(Binary(i, ">", Integer(0)), w.call("Raw", Text(","))))
			w.value(item, t.Elem)
		})
		w.raw("]")
	case *typed.Map:
		w.entries(x, t)
	case *typed.Class:
		w.inColumn = w.inColumn || t.Table != nil
		w.object(t.Fields, func(part *typed.Field) ir.Expr { return Field(x, w.Names.Of[part]) })
	case *typed.Row:
		if w.isComposite(t) {
			w.row(x, w.Tables[t.Class])
		} else {
			w.Emit(w.call("Int", w.AsInt(x, t)))
		}
	case *typed.Union:
		if t.Bare {
			w.Emit(w.call("Text", Call(values.VariantNames(w.Unit, t), x)))
		} else {
			w.SwitchOver(x, t, w.variant)
		}
	case *typed.Interface:
		w.SwitchOver(x, t, w.implementation)
	}
}

// leaf names both the method that writes a t and the function that reads one.
func leaf(t typed.Basic) string {
	if t == typed.HTML {
		return "Text"
	}
	return strings.TrimPrefix(t.String(), "json.")
}

func (w writer) entries(x ir.Expr, t *typed.Map) {
	w.raw("{")
	separator := w.Temp("separator", Text(""))
	w.ForEntries(x, func(key, value ir.Expr) {
		w.Emit(w.call("Raw", separator), Assign(separator, Text(",")))
		start := w.Temp("start", Method(w.e, "KeyStart"))
		w.value(key, t.Key)
		w.Emit(w.call("KeyEnd", start))
		w.value(value, t.Value)
	})
	w.raw("}")
}

func (w writer) row(handle ir.Expr, t *emit.Table) {
	row := w.Temp("row", Method(t.Descriptor, "Row", Field(w.e, "Task"), handle, Field(w.e, "At")))
	w.inColumn = true
	w.object(t.Columns, func(column *typed.Field) ir.Expr {
		return values.Loaded(w.Unit, Field(row, w.Names.Of[column]), column.Type)
	})
}

func (w writer) variant(a emit.Alternative, it ir.Expr) {
	if len(a.Variant.Fields) == 0 {
		w.Emit(w.call("Text", Text(a.Variant.Name)))
		return
	}
	w.key("{", a.Variant.Name)
	w.object(a.Variant.Fields, func(part *typed.Field) ir.Expr { return Field(it, w.Names.Of[part]) })
	w.raw("}")
}

func (w writer) implementation(a emit.Alternative, it ir.Expr) {
	if class, ok := a.Concrete.(*typed.Class); ok && class.Closure {
		w.Emit(w.call("Function"))
	} else {
		w.value(it, a.Concrete)
	}
}

func (w writer) object(fields []*typed.Field, valueOf func(*typed.Field) ir.Expr) {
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

// watchDepth emits body between the calls that make a walker over values trap on a
// cycle, if t can have one.
func watchDepth(f *emit.Func, walker ir.Expr, t typed.Type, body func()) {
	cyclic := typed.HoldsItself(t)
	if cyclic {
		f.Emit(Do(Method(walker, "Enter")))
	}
	body()
	if cyclic {
		f.Emit(Do(Method(walker, "Leave")))
	}
}
