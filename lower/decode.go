package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

var (
	fitType                     = json("Fit")
	fits, misfit, nullOrMissing = json("Fits"), json("Misfit"), json("Absent")
)

func (f *function) decode(e *typed.BuiltinCall) ir.Expr {
	input := content(f.expr(e.Args[0]), e.Args[0].Type()) // nil fails as "" does
	read := f.decoder(typed.Plain(e.Type()))
	if slices.ContainsFunc(facts.Callees(e), f.recursesThrough) {
		d := variable("d", pointer(json("Decoder")))
		read = &ir.Closure{
			Params: []*ir.Var{d}, Results: []ir.Type{f.goType(e.Type()), fitType},
			Body: []ir.Stmt{assign(field(d, "Calls"), f.depth), returns(call(read, d))},
		}
	}
	return call(json("Decode"), f.taskOrNil(), input, read, f.siteOf(e))
}

// decoder returns the function that reads a t from JSON, and says how it fitted.
// Unless it fits, the value is Go's zero.
func (l *lowerer) decoder(t typed.Type) ir.Expr {
	return l.helper("decode", t, func(f *function) *ir.Closure {
		r := jsonReader{f, variable("d", pointer(json("Decoder")))}
		f.task, f.depth, f.at = field(r.d, "Task"), field(r.d, "Calls"), field(r.d, "At")
		c := f.closure(nil, func() { r.parts(t) }, r.d)
		c.Results = []ir.Type{l.goType(t), fitType}
		return c
	})
}

// jsonReader emits calls on the decoder d.
type jsonReader struct {
	*function
	d *ir.Var
}

// read returns a call that gives a t and its fit.
func (r jsonReader) read(t typed.Type) ir.Expr {
	switch basic, ok := t.(typed.Basic); {
	case t == typed.JSON:
		return method(r.d, "Value")
	case ok:
		return method(r.d, primitives[basic])
	}
	return call(r.decoder(t), r.d)
}

// readInto emits a read into new variables.
func (r jsonReader) readInto(read ir.Expr) (value, fit *ir.Var) {
	value, fit = variable("value", nil), variable("fit", nil)
	r.emit(define(read, value, fit))
	return value, fit
}

func (r jsonReader) parts(t typed.Type) {
	switch t := t.(type) {
	case *typed.Optional:
		if hasNil(t) {
			r.emit(returns(r.read(t.Elem)))
			return
		}
		value, fit := r.readInto(r.read(t.Elem))
		r.emit(returns(call(rt("Maybe"), value, binary(fit, "==", fits)), fit))
	case *typed.List:
		r.list(t)
	case *typed.Map:
		r.entries(t)
	case *typed.Class:
		r.object(t)
	case *typed.Row:
		if t.Ref {
			id, fit := r.readInto(r.read(typed.Int))
			r.emit(returns(r.fromInt(id, t), fit))
		}
	case *typed.Union:
		if t.Bare {
			position, fit := r.readInto(method(r.d, "Position", integer(int64(len(t.Variants)))))
			r.emit(returns(r.fromInt(position, t), fit))
		}
	}
	r.emit(returns(r.goZero(t), method(r.d, "Reject"))) // reached only for a type that nothing fits
}

// open emits the start of an array or object, giving up if something else is there.
func (r jsonReader) open(what string) {
	fit := variable("fit", nil)
	r.emit(&ir.If{Init: define(method(r.d, what), fit), Cond: binary(fit, "!=", fits), Then: []ir.Stmt{returns(ir.Nil, fit)}})
}

// eachKey emits the loop over an object's keys.
func (r jsonReader) eachKey(body func(key ir.Expr)) {
	key, ok, next := variable("key", nil), variable("ok", nil), method(r.d, "NextKey")
	r.emit(&ir.Loop{
		Init: define(next, key, ok), Cond: ok, Post: &ir.Assign{Targets: []ir.Expr{key, ok}, Op: "=", Value: next},
		Body: r.capture(func() { body(key) }),
	})
}

// hasEmpty reports whether null stands for the zero of t, instead of being a misfit.
func hasEmpty(t typed.Type) bool {
	switch t := t.(type) {
	case *typed.Optional, *typed.List, *typed.Map:
		return true
	case *typed.Union:
		return t.Bare
	}
	return t == typed.Int || t == typed.Float || t == typed.Bool || t == typed.JSON
}

// spoils tests whether a value that fitted so makes what holds it a misfit.
func spoils(fit ir.Expr, nullIsFine bool) ir.Expr {
	if nullIsFine {
		return binary(fit, "==", misfit)
	}
	return binary(fit, "!=", fits)
}

// fillEmpty emits the zero of t for a null, where that is not Go's zero.
func (r jsonReader) fillEmpty(value, fit ir.Expr, t typed.Type) {
	switch t.(type) {
	case *typed.List, *typed.Map:
		r.emit(when(binary(fit, "==", nullOrMissing), assign(value, r.zero(t))))
	}
}

// item reads one item of an array or map, and tells whether it is a misfit.
func (r jsonReader) item(t typed.Type) (value, spoiled ir.Expr) {
	value, fit := r.readInto(r.read(t))
	r.fillEmpty(value, fit, t)
	return value, spoils(fit, hasEmpty(t))
}

func (r jsonReader) list(t *typed.List) {
	r.open("Array")
	list, spoiled := r.temp("list", r.zero(t)), r.temp("spoiled", goFalse)
	r.emit(&ir.Loop{Cond: method(r.d, "NextItem"), Body: r.capture(func() {
		value, bad := r.item(t.Elem)
		r.emit(assign(spoiled, binary(spoiled, "||", bad)), do(method(list, "Push", value)))
	})})
	r.emit(when(spoiled, returns(ir.Nil, misfit)), returns(list, fits))
}

func (r jsonReader) entries(t *typed.Map) {
	r.open("Object")
	m, spoiled := r.temp("entries", r.zero(t)), r.temp("spoiled", goFalse)
	r.eachKey(func(key ir.Expr) {
		value, bad := r.item(t.Value)
		if t.Key != typed.Text {
			var keyFits ir.Expr
			key, keyFits = r.key(key, t.Key)
			bad = binary(bad, "||", not(keyFits))
		}
		r.emit(assign(spoiled, binary(spoiled, "||", bad)), do(method(m, "Set", key, value)))
	})
	r.emit(when(spoiled, returns(ir.Nil, misfit)), returns(m, fits))
}

// key reads a map's key back from the text that encoding makes of a t.
func (r jsonReader) key(quoted ir.Expr, t typed.Type) (key, ok ir.Expr) {
	parsed, keyFits := variable("parsed", nil), variable("keyFits", nil)
	switch t := t.(type) {
	case typed.Basic:
		if t == typed.JSON {
			return quoted, goTrue
		}
		r.emit(define(call(json(primitives[t]+"Key"), quoted), parsed, keyFits))
		return parsed, keyFits
	case *typed.Row:
		r.emit(define(call(json("IntKey"), quoted), parsed, keyFits))
		return r.fromInt(parsed, t), keyFits
	case *typed.Union:
		if t.Bare {
			r.emit(define(call(json("PositionKey"), quoted, integer(int64(len(t.Variants)))), parsed, keyFits))
			return r.fromInt(parsed, t), keyFits
		}
	}
	r.emit(assign(ir.Blank, quoted))
	return r.goZero(t), goFalse
}

func (r jsonReader) object(class *typed.Class) {
	r.open("Object")
	object := r.temp("v", addressOf(composite(r.structType(class))))
	keys := &ir.Switch{}
	fitOf := make([]ir.Expr, len(class.Fields))
	var spoiled []ir.Expr
	for i, part := range class.Fields {
		fitOf[i] = ir.Blank // an optional field is nil whatever went wrong
		if !typed.IsOptional(part.Type) {
			fitOf[i] = r.declare(camel(part.Name)+"Fit", fitType)
			spoiled = append(spoiled, spoils(fitOf[i], hasEmpty(part.Type) || part.Default != nil))
		}
		read := &ir.Assign{Targets: []ir.Expr{field(object, r.names.of[part]), fitOf[i]}, Op: "=", Value: r.read(part.Type)}
		keys.Cases = append(keys.Cases, ir.Case{Labels: []ir.Expr{text(part.Name)}, Body: []ir.Stmt{read}})
	}
	r.eachKey(func(key ir.Expr) {
		keys.Tag = key
		r.emit(withDefault(keys, []ir.Stmt{do(method(r.d, "Skip"))}))
	})
	if spoiled != nil {
		r.emit(when(chain("||", spoiled), returns(ir.Nil, misfit)))
	}
	for i, part := range class.Fields {
		if !typed.IsOptional(part.Type) {
			r.fillField(field(object, r.names.of[part]), fitOf[i], part)
		}
	}
	r.emit(returns(object, fits))
}

func (r jsonReader) fillField(slot, fit ir.Expr, part *typed.Field) {
	missing := binary(fit, "==", nullOrMissing)
	switch {
	case part.Default != nil:
		if part.Type == typed.JSON { // null is a value that fits it
			missing = binary(missing, "||", binary(slot, "==", text("null")))
		}
		r.emit(when(missing, r.capture(func() { r.emit(assign(slot, r.defaultOf(part.Default, r.at))) })...))
	case part.Type == typed.JSON:
		r.emit(when(missing, assign(slot, text("null"))))
	default:
		r.fillEmpty(slot, fit, part.Type)
	}
}
