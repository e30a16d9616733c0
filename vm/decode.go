package vm

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/std/json"
)

type reader = json.Reader[value]

// decoderOf returns the native for a call of json.decode or json.validate. It
// takes the text and its caller's link.
func (p *Program) decoderOf(e *typed.BuiltinCall) native {
	source := inputSources[e.Func]
	readTarget := (&readers{p, map[typed.Type]reader{}, e.Func}).of(e.Target)
	optional := func(o rt.Opt[value]) value { return either(o.OK && needsMark(e.Target), o.Val.some(), o.Val) }
	return func(t *rt.Task, args []value, at rt.Site) value {
		text, depth := args[0].text(), args[1].int()
		read := func(d *json.Decoder) (value, json.Fit) {
			d.Calls = int(depth)
			return readTarget(d)
		}
		if e.Func == builtin.JSONDecode {
			return optional(json.Decode(t, text, read, at))
		}
		v, problems := json.Input(t, source, text, read, at)
		return ofFields([]value{optional(v), ofItems(mapSlice(problems.Items, ofProblem))})
	}
}

var inputSources = map[*builtin.Func]json.Source{
	builtin.BodyInput: json.FromBody, builtin.QueryInput: json.FromQuery, builtin.FormInput: json.FromForm,
	builtin.DecodePayload: json.FromPayload, builtin.DecodeWholePayload: json.FromWholePayload,
}

// readers makes the reader of each type within one that is decoded.
type readers struct {
	program *Program
	known   map[typed.Type]reader
	decoder *builtin.Func // that they read for
}

func (r *readers) of(t typed.Type) reader {
	if r.known[t] == nil {
		var read reader
		r.known[t] = func(d *json.Decoder) (value, json.Fit) { return read(d) } // for a t within itself
		read = r.build(t)
		r.known[t] = read
	}
	return r.known[t]
}

func converting[T any](read json.Reader[T], of func(T) value) reader {
	return func(d *json.Decoder) (value, json.Fit) {
		v, fit := read(d)
		return of(v), fit
	}
}

var basicReaders = map[typed.Basic]reader{
	typed.Int: converting(json.Int, ofInt), typed.Float: converting(json.Float, ofFloat), typed.Bool: converting(json.Bool, ofBool),
	typed.Text: converting(json.Text, ofText), typed.Bytes: converting(json.Bytes, ofText), typed.JSON: converting(json.Value, ofText),
	typed.HTML: converting(json.Text, ofText),
}

func (r *readers) build(t typed.Type) reader {
	switch t := t.(type) {
	case typed.Basic:
		return basicReaders[t]
	case *typed.Optional:
		if t.Elem == typed.JSON {
			return converting(json.OptionalValue, ofOptText)
		}
		read := r.of(t.Elem)
		return func(d *json.Decoder) (value, json.Fit) {
			v, fit := json.Optional(d, read)
			return ofOptional(v, itself), fit
		}
	case *typed.List:
		read := r.of(t.Elem)
		return func(d *json.Decoder) (value, json.Fit) {
			list, fit := json.List(d, read)
			return ofPointer(list), fit
		}
	case *typed.Map:
		kind, readKey, readValue := mapKindOf(t), r.of(t.JSONKey()), r.of(t.Value)
		return func(d *json.Decoder) (value, json.Fit) {
			m := kind.new()
			return m, json.Entries(d, readKey, readValue, func(key, v value) { kind.set(m, key, v) })
		}
	case *typed.Class:
		return r.object(t.Fields)
	case *typed.Union:
		return r.union(t)
	case *typed.Row:
		if (r.decoder.DecodesInput() || r.decoder.DecodesPayload()) && t.Class.Table != nil {
			return converting(func(d *json.Decoder) (int64, json.Fit) {
				return json.Row(d, func(id int64) rt.Opt[int64] { return db.Lookup(d.Task, r.program.tables[t.Class].Table, id) })
			}, ofInt)
		}
		if t.Ref {
			return basicReaders[typed.Int]
		}
	}
	return json.Nothing[value]
}

func (r *readers) union(u *typed.Union) reader {
	variants := json.NewUnion(mapSlice(u.Variants, func(v *typed.Variant) json.Variant {
		return json.Variant{Name: v.Name, Was: v.Was, HasFields: len(v.Fields) > 0}
	})...)
	objects := mapSlice(u.Variants, func(v *typed.Variant) reader { return r.object(v.Fields) })
	return func(d *json.Decoder) (value, json.Fit) {
		return json.Choose(d, variants, func(position int64) (value, json.Fit) {
			if variant := u.Variants[position]; len(variant.Fields) == 0 {
				return ofVariant(variant, nil), json.Fits
			}
			object, fit := objects[position](d)
			return object.tagged(position), fit
		})
	}
}

// An objectReader reads the fields of a class or a variant.
type objectReader struct {
	program *Program
	fields  []*typed.Field
	readers []reader
	byKey   map[string]int
}

func (r *readers) object(fields []*typed.Field) reader {
	o := &objectReader{program: r.program, fields: fields, byKey: map[string]int{}}
	for i, field := range fields {
		o.readers, o.byKey[field.JSONName] = append(o.readers, r.of(field.Type)), i
		if r.decoder.DecodesPayload() && field.KeepsFormerKey(fields) {
			o.byKey[field.Was] = i
		}
	}
	return o.read
}

func (o *objectReader) read(d *json.Decoder) (value, json.Fit) {
	object, ok := d.Object()
	if !ok {
		return value{}, json.Misfit
	}
	values, fits := make([]value, len(o.fields)), make([]json.Fit, len(o.fields))
	for key, more := d.NextKey(); more; key, more = d.NextKey() {
		switch i, known := o.byKey[key]; {
		case !known:
			d.Skip()
		case o.fields[i].NullMeansDefault():
			values[i], fits[i] = json.Defaulted(d, o.readers[i])
		default:
			values[i], fits[i] = o.readers[i](d)
		}
	}
	for i, field := range o.fields {
		switch {
		case fits[i] == json.Absent && field.CanBeCleared():
			values[i], fits[i] = json.Cleared(d, o.readers[i])
		case fits[i] != json.Absent || field.Default != nil:
		case typed.IsOptional(field.Type):
			fits[i] = json.Fits
		default:
			values[i], fits[i] = json.Missing(d, object, field.JSONName, o.readers[i])
		}
	}
	for i, field := range o.fields {
		if fits[i] == json.Absent && d.Fit(object) == json.Fits {
			values[i], fits[i] = o.call(d, field.Default), json.Fits
		}
	}
	for _, field := range o.fields {
		for _, check := range field.Checks {
			args := mapSlice(check.Reads, func(read *typed.Field) value { return values[read.Index] })
			d.Check(object, field.JSONName, check.Message, func() bool { return o.call(d, check.Cond, args...).bool() },
				mapSlice(check.Reads, func(read *typed.Field) json.Fit { return fits[read.Index] })...)
		}
	}
	return ofFields(values), d.Fit(object)
}

func (o *objectReader) call(d *json.Decoder, fn *typed.Func, args ...value) value {
	return o.program.functions[fn].call(d.Task, int64(d.Calls), d.At, args...)
}
