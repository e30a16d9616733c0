package json

import (
	"cmp"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

var (
	decoderType          = Pointer(JSON("Decoder"))
	fitType              = JSON("Fit")
	fits, misfit, absent = JSON("Fits"), JSON("Misfit"), JSON("Absent")
)

// Decode lowers the call e of a decoding builtin, given its input.
func Decode(f *emit.Func, e *typed.BuiltinCall, input ir.Expr) ir.Expr {
	read := decoderOf(f.Unit, e.Target, dialectOf(e.Func))
	if slices.ContainsFunc(facts.Callees(e), f.RecursesThrough) {
		d := Variable("d", decoderType)
		read = &ir.Closure{
			Params: []*ir.Var{d}, Results: []ir.Type{f.GoType(e.Target), fitType},
			Body: []ir.Stmt{Assign(Field(d, "Calls"), f.Depth), Returns(Call(read, d))},
		}
	}
	args := []ir.Expr{input, read, f.SiteOf(e)}
	if e.Func == builtin.JSONDecode {
		return emit.FromOpt(callRuntime(f, "Decode", args...), e.Target)
	}
	source := JSON(cmp.Or(inputSources[e.Func], "FromProgram"))
	value, problems := Variable("value", nil), Variable("problems", nil)
	f.Emit(Define(callRuntime(f, "Input", slices.Insert(args, 0, source)...), value, problems))
	return AddressOf(Elements(f.StructType(e.Type().(*typed.Class)), []ir.Expr{emit.FromOpt(value, e.Target), problems}))
}

// inputSources names the json.Source of each decoder of what a client sent, or of a payload.
var inputSources = map[*builtin.Func]string{
	builtin.BodyInput: "FromBody", builtin.QueryInput: "FromQuery", builtin.FormInput: "FromForm",
	builtin.DecodePayload: "FromPayload", builtin.DecodeWholePayload: "FromWholePayload",
}

// A dialect is a family of readers, by the word that starts their names.
type dialect string

const (
	ofProgram dialect = "decode"
	ofInput   dialect = "input"  // what a client sent
	ofPayload dialect = "resume" // a job's
)

func dialectOf(f *builtin.Func) dialect {
	switch {
	case f.DecodesInput():
		return ofInput
	case f.DecodesPayload():
		return ofPayload
	}
	return ofProgram
}

// decoderOf returns the json.Reader of a t.
func decoderOf(u *emit.Unit, t typed.Type, in dialect) ir.Expr {
	if basic, ok := t.(typed.Basic); ok {
		return JSON(leaf(basic))
	}
	if typed.Plain(t) == typed.JSON {
		return JSON("OptionalValue")
	}
	return u.Helper(string(in), t, func(f *emit.Func) *ir.Closure {
		r := reader{f, Variable("d", decoderType), in}
		f.Task, f.Depth, f.At = Field(r.d, "Task"), Field(r.d, "Calls"), Field(r.d, "At")
		return r.reading(t, func() { r.parts(t) }, r.d)
	})
}

// reader emits calls on the decoder d.
type reader struct {
	*emit.Func
	d       *ir.Var
	dialect dialect
}

func (r reader) decoder(t typed.Type) ir.Expr { return decoderOf(r.Unit, t, r.dialect) }

// reading returns a function literal that gives a t and its fit.
func (r reader) reading(t typed.Type, body func(), param *ir.Var) *ir.Closure {
	c := r.Closure(nil, body, param)
	c.Results = []ir.Type{r.GoType(t), fitType}
	return c
}

// adapt emits the return of what read gives, passed through convert.
func (r reader) adapt(read ir.Expr, convert func(ir.Expr) ir.Expr) {
	value, fit := Variable("value", nil), Variable("fit", nil)
	r.Emit(Define(read, value, fit), Returns(convert(value), fit))
}

func (r reader) parts(t typed.Type) {
	fromInt := func(n ir.Expr) ir.Expr { return r.FromInt(n, t) }
	switch t := t.(type) {
	case *typed.Optional:
		r.adapt(Call(JSON("Optional"), r.d, r.decoder(t.Elem)), func(x ir.Expr) ir.Expr { return emit.FromOpt(x, t.Elem) })
	case *typed.List:
		r.Emit(Returns(Call(JSON("List"), r.d, r.decoder(t.Elem))))
	case *typed.Map:
		m := r.Temp("entries", values.Zero(r.Unit, t))
		r.Emit(Returns(m, Call(JSON("Entries"), r.d, r.decoder(t.JSONKey()), r.decoder(t.Value), Field(m, "Set"))))
	case *typed.Class:
		r.Emit(Returns(r.object(AddressOf(Composite(r.StructType(t))), t.Fields)))
	case *typed.Row:
		if table := r.Tables[t.Class]; r.dialect != ofProgram && table != nil {
			id := Variable("id", GoInt64)
			find := r.Closure(r.GoType(&typed.Optional{Elem: t}), func() { r.Emit(Returns(Call(DB("Lookup"), r.Task, table.Descriptor, id))) }, id)
			r.Emit(Returns(Call(JSON("Row"), r.d, find)))
		} else if t.Ref {
			r.adapt(Call(JSON("Int"), r.d), fromInt)
		}
	case *typed.Union:
		if t.Bare {
			r.adapt(Method(describeUnion(r.Unit, t), "Bare", r.d), fromInt)
		} else {
			r.variants(t)
		}
	}
	r.Emit(Returns(Call(JSON("Nothing", r.GoType(t)), r.d))) // dropped unless nothing fits a t
}

// describeUnion declares the json.Union of u.
func describeUnion(u *emit.Unit, union *typed.Union) ir.Expr {
	describe := Call(JSON("NewUnion"))
	for _, v := range union.Variants {
		items := []ir.Item{{Field: "Name", Value: Text(v.Name)}}
		if v.Was != "" {
			items = append(items, ir.Item{Field: "Was", Value: Text(v.Was)})
		}
		if len(v.Fields) > 0 {
			items = append(items, ir.Item{Field: "HasFields", Value: GoTrue})
		}
		describe.Args = append(describe.Args, Composite(JSON("Variant"), items...))
	}
	return u.Once(emit.ValuesFile, emit.JobKey("variants", union), "variantsOf"+u.Names.Label(union), func(name string) ir.Decl {
		return &ir.Values{Specs: []ir.Value{{Name: name, Value: describe}}}
	})
}

func (r reader) variants(union *typed.Union) {
	position := Variable("position", GoInt64)
	build := r.reading(union, func() {
		choice := &ir.Switch{Tag: position}
		for _, v := range union.Variants {
			choice.Cases = append(choice.Cases, ir.Case{Labels: []ir.Expr{Integer(int64(v.Index))}, Body: r.Capture(func() {
				if len(v.Fields) == 0 {
					r.Emit(Returns(r.NewVariant(v, nil), fits))
				} else {
					payload, fit := r.object(r.BlankPayload(v), v.Fields)
					r.Emit(Returns(emit.AsUnion(payload), fit))
				}
			})})
		}
		r.Emit(choice, Unreachable())
	}, position)
	r.Emit(Returns(Call(JSON("Choose"), r.d, describeUnion(r.Unit, union), build)))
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
	return When(Binary(p.fit, "==", absent), then...)
}

// object emits the reading of fields into the struct that blank points to, and returns that and its fit.
func (r reader) object(blank ir.Expr, fields []*typed.Field) (v, fit ir.Expr) {
	object, ok := Variable("object", nil), Variable("ok", nil)
	r.Emit(Define(Method(r.d, "Object"), object, ok), When(Not(ok), Returns(ir.Nil, misfit)))
	v = r.Temp("v", blank)
	parts := make([]fieldReading, len(fields))
	for i, part := range fields {
		fit := Variable(emit.Camel(part.Name)+"Fit", fitType)
		if part.Default == nil && typed.IsOptional(part.Type) {
			r.Emit(Define(fits, fit)) // nil until its key comes
		} else {
			r.Emit(&ir.Declare{Var: fit})
		}
		parts[i] = fieldReading{part, Field(v, r.Names.Of[part]), fit}
	}
	r.members(parts, fields)

	var defaults []ir.Stmt
	for _, part := range parts {
		if r.dialect == ofInput && part.CanBeCleared() {
			r.Emit(part.ifAbsent(part.set(Call(JSON("Cleared"), r.d, r.decoder(part.Type)))))
		}
		if part.Default != nil {
			defaults = append(defaults, part.ifAbsent(r.Capture(func() {
				r.Emit(Assign(part.slot, r.CallDefault(part.Default, r.At)), Assign(part.fit, fits))
			})...))
		} else if !typed.IsOptional(part.Type) {
			r.Emit(part.ifAbsent(part.set(Call(JSON("Missing"), r.d, object, Text(part.JSONName), r.decoder(part.Type)))))
		}
	}
	if defaults != nil {
		r.Emit(When(Binary(Method(r.d, "Fit", object), "==", fits), defaults...))
	}
	r.checks(object, parts)
	return v, Method(r.d, "Fit", object)
}

// members emits the loop over an object's keys.
func (r reader) members(parts []fieldReading, fields []*typed.Field) {
	key, more, next := Variable("key", nil), Variable("more", nil), Method(r.d, "NextKey")
	keys := &ir.Switch{Tag: key}
	for _, part := range parts {
		read := Call(r.decoder(part.Type), r.d)
		if part.NullMeansDefault() {
			read = Call(JSON("Defaulted"), r.d, r.decoder(part.Type))
		}
		labels := []ir.Expr{Text(part.JSONName)}
		if r.dialect == ofPayload && part.KeepsFormerKey(fields) {
			labels = append(labels, Text(part.Was))
		}
		keys.Cases = append(keys.Cases, ir.Case{Labels: labels, Body: []ir.Stmt{part.set(read)}})
	}
	r.Emit(&ir.Loop{
		Init: Define(next, key, more), Cond: more, Post: &ir.Assign{Targets: []ir.Expr{key, more}, Op: "=", Value: next},
		Body: []ir.Stmt{WithDefault(keys, []ir.Stmt{Do(Method(r.d, "Skip"))})},
	})
}

func (r reader) checks(object ir.Expr, parts []fieldReading) {
	for _, part := range parts {
		for _, check := range part.Checks {
			var values, readFits []ir.Expr
			for _, read := range check.Reads {
				values, readFits = append(values, parts[read.Index].slot), append(readFits, parts[read.Index].fit)
			}
			condition := r.Closure(GoBool, func() { r.Emit(Returns(r.Invoke(check.Cond, values))) })
			r.Emit(Do(Method(r.d, "Check", append([]ir.Expr{object, Text(part.JSONName), Text(check.Message), condition}, readFits...)...)))
		}
	}
}
