package vm

import (
	"slices"

	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/std/json"
)

// An encoder writes values as JSON.
type encoder struct {
	*json.Encoder
	program  *Program
	inColumn bool // where a handle is only its id
}

// encoderOf returns the native json.encode for values of type t.
func (p *Program) encoderOf(t typed.Type) native {
	encode := func(out *json.Encoder, v value) { encoder{Encoder: out, program: p}.encode(t, v) }
	return func(task *rt.Task, args []value, at rt.Site) value {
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
		if fields := t.Variants[v.n].Fields; t.Bare {
			e.Int(v.n)
		} else {
			e.object(fields, v.fields(len(fields)))
		}
	case *typed.Interface:
		class, self := e.program.classes.open(v)
		e.encode(class.ValueType(), self)
	}
}

func (e encoder) basic(t typed.Basic, v value) {
	switch t {
	case typed.Float:
		e.Float(v.float())
	case typed.Bool:
		e.Bool(v.bool())
	case typed.Text:
		e.Text(v.text())
	case typed.Bytes:
		e.Bytes(v.text())
	case typed.JSON:
		e.Raw(v.text())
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
	r := tb.Row(e.Task, id, e.At)
	e.inColumn = true
	e.object(t.Class.Fields, mapSlice(tb.columns, func(c column) value { return c.read(&r) }))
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
	for i, field := range fields {
		e.separate(i)
		e.Text(field.Name)
		e.Raw(":")
		e.encode(field.Type, values[i])
	}
	e.Raw("}")
	e.Leave()
}

func (e encoder) separate(position int) {
	if position > 0 {
		e.Raw(",")
	}
}

// A decoder reads JSON into values.
type decoder struct {
	*json.Decoder
	program *Program
	depth   int64 // of the call, for the defaults that it runs
}

// decoderOf returns the native json.decode for a class. It takes the text and
// its caller's link.
func (p *Program) decoderOf(class *typed.Class) native {
	return func(t *rt.Task, args []value, at rt.Site) value {
		depth := args[1].int()
		return ofPointer(json.Decode(t, args[0].text(), func(in *json.Decoder) (*value, json.Fit) {
			object, fit := decoder{in, p, depth}.object(class)
			return pointer[value](object), fit
		}, at))
	}
}

// decode reads one value of a type that is not optional.
func (d decoder) decode(t typed.Type) (value, json.Fit) {
	switch t := t.(type) {
	case typed.Basic:
		return d.basic(t)
	case *typed.Row:
		if t.Ref {
			return decoded(d.Int, ofInt)
		}
	case *typed.Union:
		if t.Bare {
			position, fit := d.Position(int64(len(t.Variants)))
			return ofInt(position), fit
		}
	case *typed.List:
		return d.list(t)
	case *typed.Map:
		return d.entries(t)
	case *typed.Class:
		return d.object(t)
	}
	return value{}, d.Reject()
}

func decoded[T any](read func() (T, json.Fit), of func(T) value) (value, json.Fit) {
	v, fit := read()
	return of(v), fit
}

func (d decoder) basic(t typed.Basic) (value, json.Fit) {
	switch t {
	case typed.Int:
		return decoded(d.Int, ofInt)
	case typed.Float:
		return decoded(d.Float, ofFloat)
	case typed.Bool:
		return decoded(d.Bool, ofBool)
	case typed.Text:
		return decoded(d.Text, ofText)
	case typed.Bytes:
		return decoded(d.Bytes, ofText)
	}
	return decoded(d.Value, ofText)
}

// settle returns what a place of type t holds, given what was read for it, and
// reports whether that is acceptable.
func settle(t typed.Type, v value, fit json.Fit) (value, bool) {
	switch {
	case typed.IsOptional(t) && fit == json.Fits:
		return v.some(), true
	case typed.IsOptional(t):
		return value{}, true
	case fit != json.Absent:
		return v, fit == json.Fits
	}
	switch t := t.(type) {
	case *typed.List:
		return ofItems(nil), true
	case *typed.Map:
		return mapKindOf(t).new(), true
	case *typed.Union:
		return value{}, t.Bare
	}
	if t == typed.JSON {
		return ofText("null"), true
	}
	return value{}, t == typed.Int || t == typed.Float || t == typed.Bool
}

// item reads an item of a list or a map, and marks the whole if that is a misfit.
func (d decoder) item(t typed.Type, whole *json.Fit) value {
	v, fit := d.decode(typed.Plain(t))
	v, ok := settle(t, v, fit)
	if !ok {
		*whole = json.Misfit
	}
	return v
}

func (d decoder) list(t *typed.List) (value, json.Fit) {
	fit := d.Array()
	if fit != json.Fits {
		return value{}, fit
	}
	var items []value
	for d.NextItem() {
		items = append(items, d.item(t.Elem, &fit))
	}
	return ofItems(items), fit
}

func (d decoder) entries(t *typed.Map) (value, json.Fit) {
	fit := d.Object()
	if fit != json.Fits {
		return value{}, fit
	}
	kind := mapKindOf(t)
	m := kind.new()
	for name, more := d.NextKey(); more; name, more = d.NextKey() {
		key, ok := decodeKey(name, t.Key)
		if !ok {
			fit = json.Misfit
		}
		kind.set(m, key, d.item(t.Value, &fit))
	}
	return m, fit
}

// decodeKey reads a map's key back from the text that encoding makes of a t.
func decodeKey(name string, t typed.Type) (value, bool) {
	_, isHandle := t.(*typed.Row)
	switch union, isUnion := t.(*typed.Union); {
	case t == typed.Text, t == typed.JSON:
		return ofText(name), true
	case t == typed.Int, isHandle:
		n, ok := json.IntKey(name)
		return ofInt(n), ok
	case t == typed.Bool:
		b, ok := json.BoolKey(name)
		return ofBool(b), ok
	case t == typed.Float:
		x, ok := json.FloatKey(name)
		return ofFloat(x), ok
	case t == typed.Bytes:
		b, ok := json.BytesKey(name)
		return ofText(b), ok
	case isUnion && union.Bare:
		position, ok := json.PositionKey(name, int64(len(union.Variants)))
		return ofInt(position), ok
	}
	return value{}, false
}

func (d decoder) object(class *typed.Class) (value, json.Fit) {
	if fit := d.Object(); fit != json.Fits {
		return value{}, fit
	}
	values, fits := make([]value, len(class.Fields)), make([]json.Fit, len(class.Fields))
	for name, more := d.NextKey(); more; name, more = d.NextKey() {
		if i := slices.IndexFunc(class.Fields, func(f *typed.Field) bool { return f.Name == name }); i >= 0 {
			values[i], fits[i] = d.decode(typed.Plain(class.Fields[i].Type))
		} else {
			d.Skip()
		}
	}
	var defaulted []int // which wait until the object is known to fit
	for i, field := range class.Fields {
		ok, missing := true, fits[i] == json.Absent || field.Type == typed.JSON && values[i].text() == "null"
		if missing && field.Default != nil && !typed.IsOptional(field.Type) {
			defaulted = append(defaulted, i)
		} else if values[i], ok = settle(field.Type, values[i], fits[i]); !ok {
			return value{}, json.Misfit
		}
	}
	for _, i := range defaulted {
		values[i] = d.program.functions[class.Fields[i].Default].call(d.Task, d.depth, d.At)
	}
	return ofFields(values), json.Fits
}
