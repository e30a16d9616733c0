package lower

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

var (
	decoderType          = pointer(json("Decoder"))
	fitType              = json("Fit")
	fits, misfit, absent = json("Fits"), json("Misfit"), json("Absent")
)

func (f *function) decode(e *typed.BuiltinCall) ir.Expr {
	input := content(f.expr(e.Args[0]), e.Args[0].Type()) // nil fails as "" does
	read := f.decoderOf(e.Target, e.Func.DecodesInput())
	if slices.ContainsFunc(facts.Callees(e), f.recursesThrough) {
		d := variable("d", decoderType)
		read = &ir.Closure{
			Params: []*ir.Var{d}, Results: []ir.Type{f.goType(e.Target), fitType},
			Body: []ir.Stmt{assign(field(d, "Calls"), f.depth), returns(call(read, d))},
		}
	}
	args := []ir.Expr{f.taskOrNil(), input, read, f.siteOf(e)}
	if e.Func == builtin.JSONDecode {
		return fromOpt(call(json("Decode"), args...), e.Target)
	}
	return call(f.validator(e.Type().(*typed.Class), e.Target, inputSources[e.Func]), args...)
}

// inputSources names the json.Source of each decoder of input, after its "From".
var inputSources = map[*builtin.Func]string{builtin.BodyInput: "Body", builtin.QueryInput: "Query", builtin.FormInput: "Form"}

// fromOpt makes a ?t of x, an rt.Opt of t.
func fromOpt(x ir.Expr, t typed.Type) ir.Expr {
	if hasNil(t) || typed.IsOptional(t) {
		return field(x, "Val")
	}
	return x
}

// validator returns json.Validate, or json.Input if there is a source, with its two
// results in the record result.
func (l *lowerer) validator(result *typed.Class, target typed.Type, source string) ir.Expr {
	return l.helper("validate"+source, target, func(f *function) *ir.Closure {
		reader := json("Reader", l.goType(target))
		task, input, read, at := variable("task", taskType), variable("text", goString), variable("read", reader), variable("at", rt("Site"))
		return f.closure(l.goType(result), func() {
			value, problems := variable("value", nil), variable("problems", nil)
			validate := call(json("Validate"), task, input, read, at)
			if source != "" {
				validate = call(json("Input"), task, json("From"+source), input, read, at)
			}
			f.emit(define(validate, value, problems))
			f.emit(returns(addressOf(elements(l.structType(result), []ir.Expr{fromOpt(value, target), problems}))))
		}, task, input, read, at)
	})
}

// decoderOf returns the json.Reader of a t.
func (l *lowerer) decoderOf(t typed.Type, ofInput bool) ir.Expr {
	if basic, ok := t.(typed.Basic); ok {
		return json(jsonLeaf(basic))
	}
	if typed.Plain(t) == typed.JSON {
		return json("OptionalValue")
	}
	job := "decode"
	if ofInput {
		job = "input"
	}
	return l.helper(job, t, func(f *function) *ir.Closure {
		r := jsonReader{f, variable("d", decoderType), ofInput}
		f.task, f.depth, f.at = field(r.d, "Task"), field(r.d, "Calls"), field(r.d, "At")
		return r.reading(t, func() { r.parts(t) }, r.d)
	})
}

// jsonReader emits calls on the decoder d.
type jsonReader struct {
	*function
	d       *ir.Var
	ofInput bool // it reads what a client sent
}

func (r jsonReader) decoder(t typed.Type) ir.Expr { return r.decoderOf(t, r.ofInput) }

// reading returns a function literal that gives a t and its fit.
func (r jsonReader) reading(t typed.Type, body func(), param *ir.Var) *ir.Closure {
	c := r.closure(nil, body, param)
	c.Results = []ir.Type{r.goType(t), fitType}
	return c
}

// adapt emits the return of what read gives, passed through convert.
func (r jsonReader) adapt(read ir.Expr, convert func(ir.Expr) ir.Expr) {
	value, fit := variable("value", nil), variable("fit", nil)
	r.emit(define(read, value, fit), returns(convert(value), fit))
}

func (r jsonReader) parts(t typed.Type) {
	fromInt := func(n ir.Expr) ir.Expr { return r.fromInt(n, t) }
	switch t := t.(type) {
	case *typed.Optional:
		r.adapt(call(json("Optional"), r.d, r.decoder(t.Elem)), func(x ir.Expr) ir.Expr { return fromOpt(x, t.Elem) })
	case *typed.List:
		r.emit(returns(call(json("List"), r.d, r.decoder(t.Elem))))
	case *typed.Map:
		m := r.temp("entries", r.zero(t))
		r.emit(returns(m, call(json("Entries"), r.d, r.decoder(t.JSONKey()), r.decoder(t.Value), field(m, "Set"))))
	case *typed.Class:
		r.object(r.structType(t), t.Fields)
	case *typed.Row:
		if table := r.tables[t.Class]; r.ofInput && table != nil {
			id := variable("id", goInt64)
			find := r.closure(r.goType(&typed.Optional{Elem: t}), func() { r.emit(returns(call(db("Lookup"), r.task, table.descriptor, id))) }, id)
			r.emit(returns(call(json("Row"), r.d, find)))
		} else if t.Ref {
			r.adapt(call(json("Int"), r.d), fromInt)
		}
	case *typed.Union:
		if t.Bare {
			r.adapt(method(r.describeUnion(t), "Bare", r.d), fromInt)
		} else {
			r.variants(t)
		}
	}
	r.emit(returns(call(json("Nothing", r.goType(t)), r.d))) // dropped unless nothing fits a t
}

// describeUnion declares the json.Union of u.
func (l *lowerer) describeUnion(u *typed.Union) ir.Expr {
	describe := call(json("NewUnion"))
	for _, v := range u.Variants {
		items := []ir.Item{{Field: "Name", Value: text(v.Name)}}
		if v.Was != "" {
			items = append(items, ir.Item{Field: "Was", Value: text(v.Was)})
		}
		if len(v.Fields) > 0 {
			items = append(items, ir.Item{Field: "HasFields", Value: goTrue})
		}
		describe.Args = append(describe.Args, composite(json("Variant"), items...))
	}
	name := l.names.globals.Take("variantsOf" + l.names.label(u))
	l.helpers = append(l.helpers, &ir.Values{Specs: []ir.Value{{Name: name, Value: describe}}})
	return global(name)
}

func (r jsonReader) variants(u *typed.Union) {
	position := variable("position", goInt64)
	build := r.reading(u, func() {
		choice := &ir.Switch{Tag: position}
		for _, v := range u.Variants {
			choice.Cases = append(choice.Cases, ir.Case{Labels: []ir.Expr{integer(int64(v.Index))}, Body: r.capture(func() {
				if len(v.Fields) == 0 {
					r.emit(returns(composite(r.named(v)), fits))
				} else {
					r.object(r.named(v), v.Fields)
				}
			})})
		}
		r.emit(choice, unreachable())
	}, position)
	r.emit(returns(call(json("Choose"), r.d, r.describeUnion(u), build)))
}

// A fieldReading is a field of the object being read, and the variable for its fit.
type fieldReading struct {
	*typed.Field
	slot, fit ir.Expr
}

func (p fieldReading) set(read ir.Expr) ir.Stmt {
	return &ir.Assign{Targets: []ir.Expr{p.slot, p.fit}, Op: "=", Value: read}
}

func (p fieldReading) ifAbsent(then ...ir.Stmt) ir.Stmt {
	return when(binary(p.fit, "==", absent), then...)
}

func (r jsonReader) object(structType ir.Type, fields []*typed.Field) {
	object, ok := variable("object", nil), variable("ok", nil)
	r.emit(define(method(r.d, "Object"), object, ok), when(not(ok), returns(ir.Nil, misfit)))
	v := r.temp("v", addressOf(composite(structType)))
	parts := make([]fieldReading, len(fields))
	for i, part := range fields {
		fit := variable(camel(part.Name)+"Fit", fitType)
		if part.Default == nil && typed.IsOptional(part.Type) {
			r.emit(define(fits, fit)) // nil until its key comes
		} else {
			r.emit(&ir.Declare{Var: fit})
		}
		parts[i] = fieldReading{part, field(v, r.names.of[part]), fit}
	}
	r.members(parts)

	var defaults []ir.Stmt
	for _, part := range parts {
		if r.ofInput && part.CanBeCleared() {
			r.emit(part.ifAbsent(part.set(call(json("Cleared"), r.d, r.decoder(part.Type)))))
		}
		if part.Default != nil {
			defaults = append(defaults, part.ifAbsent(r.capture(func() {
				r.emit(assign(part.slot, r.defaultOf(part.Default, r.at)), assign(part.fit, fits))
			})...))
		} else if !typed.IsOptional(part.Type) {
			r.emit(part.ifAbsent(part.set(call(json("Missing"), r.d, object, text(part.JSONName), r.decoder(part.Type)))))
		}
	}
	if defaults != nil {
		r.emit(when(binary(method(r.d, "Fit", object), "==", fits), defaults...))
	}
	r.checks(object, parts)
	r.emit(returns(v, method(r.d, "Fit", object)))
}

// members emits the loop over an object's keys.
func (r jsonReader) members(parts []fieldReading) {
	key, more, next := variable("key", nil), variable("more", nil), method(r.d, "NextKey")
	keys := &ir.Switch{Tag: key}
	for _, part := range parts {
		read := call(r.decoder(part.Type), r.d)
		if part.NullMeansDefault() {
			read = call(json("Defaulted"), r.d, r.decoder(part.Type))
		}
		keys.Cases = append(keys.Cases, ir.Case{Labels: []ir.Expr{text(part.JSONName)}, Body: []ir.Stmt{part.set(read)}})
	}
	r.emit(&ir.Loop{
		Init: define(next, key, more), Cond: more, Post: &ir.Assign{Targets: []ir.Expr{key, more}, Op: "=", Value: next},
		Body: []ir.Stmt{withDefault(keys, []ir.Stmt{do(method(r.d, "Skip"))})},
	})
}

func (r jsonReader) checks(object ir.Expr, parts []fieldReading) {
	for _, part := range parts {
		for _, check := range part.Checks {
			var values, readFits []ir.Expr
			for _, read := range check.Reads {
				values, readFits = append(values, parts[read.Index].slot), append(readFits, parts[read.Index].fit)
			}
			condition := r.closure(goBool, func() { r.emit(returns(r.invoke(check.Cond, values))) })
			r.emit(do(method(r.d, "Check", append([]ir.Expr{object, text(part.JSONName), text(check.Message), condition}, readFits...)...)))
		}
	}
}
