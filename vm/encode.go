package vm

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/std/json"
)

// An encoder writes values as JSON.
type encoder struct {
	*json.Encoder
	program     *Program
	withSecrets bool
	inColumn    bool // where a handle is only its id
}

// encoderOf returns the native for a call of an encoding builtin.
func (p *Program) encoderOf(e *typed.BuiltinCall) native {
	isPayload := e.Func == builtin.EncodePayload
	withSecrets := isPayload || e.Func == builtin.JSONEncodeWithSecrets
	encode := func(out *json.Encoder, v value) {
		encoder{Encoder: out, program: p, withSecrets: withSecrets, inColumn: isPayload}.encode(e.Args[0].Type(), v)
	}
	return func(task *rt.Task, args []value, at rt.Site) value {
		if isPayload {
			return ofText(json.EncodePayload(task, args[0], encode, at))
		}
		return ofText(json.Encode(task, args[0], encode, at))
	}
}

func (e encoder) encode(t typed.Type, v value) {
	if v.isNil() && !needsMark(t) {
		e.Null()
		return
	}
	switch t := typed.Plain(t).(type) {
	case typed.Basic:
		e.basic(t, v)
	case *typed.Actor:
		e.Null()
	case *typed.Opaque:
		confine(t, v, e.At)
	case *typed.Row:
		e.row(t, v.int())
	case *typed.List:
		e.Raw("[")
		for i, item := range v.list().Items {
			e.separate(i)
			e.encode(t.Elem, item)
		}
		e.Raw("]")
	case *typed.Map:
		e.entries(t, v)
	case *typed.Class:
		e.object(t.Fields, v.fields(len(t.Fields)))
	case *typed.Union:
		e.variant(t.Variants[v.n], v)
	case *typed.Interface:
		class, self := e.program.classes.open(v)
		if class.Closure {
			e.Function()
		}
		e.encode(class.ValueType(), self)
	}
}

func (e encoder) variant(variant *typed.Variant, v value) {
	if len(variant.Fields) == 0 {
		e.Text(variant.Name)
		return
	}
	e.Raw("{")
	e.key(variant.Name)
	e.object(variant.Fields, v.fields(len(variant.Fields)))
	e.Raw("}")
}

func (e encoder) key(name string) {
	e.Text(name)
	e.Raw(":")
}

func (e encoder) basic(t typed.Basic, v value) {
	switch t {
	case typed.Float:
		e.Float(v.float())
	case typed.Bool:
		e.Bool(v.bool())
	case typed.Text, typed.HTML:
		e.Text(v.text())
	case typed.Bytes:
		e.Bytes(v.text())
	case typed.JSON:
		e.Value(v.text())
	default:
		e.Int(v.int())
	}
}

func (e encoder) row(t *typed.Row, id int64) {
	if t.Ref || e.inColumn {
		e.Int(id)
		return
	}
	tb := e.program.tables[t.Class]
	var room [8]value
	values := db.Glance(e.Task, func() []value {
		r, found := tb.Find(e.Task, id)
		if !found {
			tb.Row(e.Task, id, e.At) // raises the trap
		}
		values := room[:0]
		for _, c := range tb.columns {
			values = append(values, c.read(r))
		}
		return values
	})
	e.inColumn = true
	e.object(t.Class.Fields, values)
}

func (e encoder) entries(t *typed.Map, m value) {
	e.Raw("{")
	i := 0
	for key, item := range mapKindOf(t).all(m) {
		e.separate(i)
		start := e.KeyStart()
		e.encode(t.Key, key)
		e.KeyEnd(start)
		e.encode(t.Value, item)
		i++
	}
	e.Raw("}")
}

func (e encoder) object(fields []*typed.Field, values []value) {
	e.Enter()
	e.Raw("{")
	written := 0
	for i, field := range fields {
		if !field.IsSecret() || e.withSecrets {
			e.separate(written)
			e.key(field.JSONName)
			e.encode(field.Type, values[i])
			written++
		}
	}
	e.Raw("}")
	e.Leave()
}

func (e encoder) separate(position int) {
	if position > 0 {
		e.Raw(",")
	}
}
