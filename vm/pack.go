package vm

import (
	"slices"

	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
)

// toBlob returns a value of type t as a row holds it.
func (p *Program) toBlob(t typed.Type, v value, at rt.Site) db.Blob {
	return db.Pack(v, func(out *db.Packer, v value) { p.pack(out, t, v) }, at)
}

// ofBlob undoes toBlob.
func (p *Program) ofBlob(t typed.Type, b db.Blob) value {
	return db.Unpack(b, func(in *db.Unpacker) value { return p.unpack(in, t) })
}

func (p *Program) pack(out *db.Packer, t typed.Type, v value) {
	if optional, ok := t.(*typed.Optional); ok {
		if out.Present(!v.isNil()); !v.isNil() {
			p.pack(out, optional.Elem, v)
		}
		return
	}
	switch t := t.(type) {
	case typed.Basic:
		switch t {
		case typed.Int:
			out.Int(v.int())
		case typed.Float:
			out.Float(v.float())
		case typed.Bool:
			out.Bool(v.bool())
		default:
			out.Text(v.text())
		}
	case *typed.Row:
		out.Int(v.int())
	case *typed.Actor:
		out.Actor(v.actor())
	case *typed.Opaque:
		confine(t, v, out.At)
	case *typed.List:
		out.Len(v.list().Len())
		for _, item := range v.list().Items {
			p.pack(out, t.Elem, item)
		}
	case *typed.Map:
		kind := mapKindOf(t)
		out.Len(kind.len(v))
		for key, item := range kind.all(v) {
			p.pack(out, t.Key, key)
			p.pack(out, t.Value, item)
		}
	case *typed.Class:
		p.packFields(out, t.Fields, v)
	case *typed.Union:
		out.Case(v.n)
		p.packFields(out, t.Variants[v.n].Fields, v)
	case *typed.Interface:
		class, self := p.classes.open(v)
		out.Case(int64(slices.IndexFunc(t.Impls, func(impl *typed.Impl) bool { return impl.Class.Canonical() == class })))
		p.pack(out, class.ValueType(), self)
	}
}

func (p *Program) packFields(out *db.Packer, fields []*typed.Field, v value) {
	if len(fields) == 0 {
		return
	}
	out.Enter(pointer[value](v))
	for i, field := range v.fields(len(fields)) {
		p.pack(out, fields[i].Type, field)
	}
	out.Leave()
}

func (p *Program) unpack(in *db.Unpacker, t typed.Type) value {
	switch t := t.(type) {
	case *typed.Optional:
		if !in.Present() {
			return value{}
		}
		return p.unpack(in, t.Elem).some()
	case *typed.Actor:
		return ofPointer(in.Actor())
	case *typed.Opaque:
		return value{}
	case *typed.List:
		items := make([]value, in.Len())
		for i := range items {
			items[i] = p.unpack(in, t.Elem)
		}
		return ofItems(items)
	case *typed.Map:
		kind := mapKindOf(t)
		m := kind.new()
		for range in.Len() {
			kind.restore(m, p.unpack(in, t.Key), p.unpack(in, t.Value))
		}
		return m
	case *typed.Class:
		return ofFields(p.unpackFields(in, t.Fields))
	case *typed.Union:
		variant := t.Variants[in.Case()]
		return ofVariant(variant, p.unpackFields(in, variant.Fields))
	case *typed.Interface:
		class := t.Impls[in.Case()].Class
		return p.classes.wrap(class, p.unpack(in, class.ValueType()))
	}
	switch {
	case t == typed.Float:
		return ofFloat(in.Float())
	case t == typed.Bool:
		return ofBool(in.Bool())
	case formOf(t) == textForm:
		return ofText(in.Text())
	}
	return ofInt(in.Int())
}

func (p *Program) unpackFields(in *db.Unpacker, fields []*typed.Field) []value {
	return mapSlice(fields, func(field *typed.Field) value { return p.unpack(in, field.Type) })
}
