package vm

import (
	"cmp"
	"go/types"
	"reflect"

	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/gocall"
)

// An opaque value points to a Go interface value, which holds what generated code
// would: a pointer, or the content of an interface. So it knows its own type.

// ofGoValue makes an opaque value of a pointer or an interface.
func ofGoValue(x reflect.Value) value {
	if !x.IsValid() || x.IsNil() {
		return value{}
	}
	return ofPointer(new(x.Interface()))
}

func (v value) goValue() any {
	if v.isNil() {
		return nil
	}
	return *pointer[any](v)
}

// goEquality returns == on values of type t.
func goEquality(t *typed.Opaque) comparer {
	equal := either(t.EqualsByContent(), gocall.EqualContents, gocall.Equal)
	return func(_ *rt.Comparison, a, b value) bool { return equal(a.goValue(), b.goValue()) }
}

// confine traps unless v, which is on its way to a table, an actor or JSON, is nil.
func confine(t *typed.Opaque, v value, at rt.Site) value {
	if !v.isNil() {
		panic(gocall.Confined(t.String(), at))
	}
	return v
}

// GoSymbols has what Go packages export, by import path, a dot and the name: a
// function, a pointer to a variable, a constant that has a type, or a nil pointer to
// a named type.
type GoSymbols map[string]any

func (s GoSymbols) member(object types.Object) reflect.Value {
	return reflect.ValueOf(s[object.Pkg().Path()+"."+object.Name()])
}

// A goBasic is one of Go's predeclared types.
type goBasic struct {
	reflect.Type
	check func(n int64, at rt.Site) // traps if an integer type cannot hold n
}

func goInteger[T gocall.Integer]() goBasic {
	return goBasic{reflect.TypeFor[T](), func(n int64, at rt.Site) { gocall.Int[T](n, at) }}
}

var goBasics = [...]goBasic{
	types.Bool: {Type: reflect.TypeFor[bool]()}, types.String: {Type: reflect.TypeFor[string]()},
	types.Float32: {Type: reflect.TypeFor[float32]()}, types.Float64: {Type: reflect.TypeFor[float64]()},

	types.Int: goInteger[int](), types.Int8: goInteger[int8](), types.Int16: goInteger[int16](),
	types.Int32: goInteger[int32](), types.Int64: goInteger[int64](),
	types.Uint: goInteger[uint](), types.Uint8: goInteger[uint8](), types.Uint16: goInteger[uint16](),
	types.Uint32: goInteger[uint32](), types.Uint64: goInteger[uint64](), types.Uintptr: goInteger[uintptr](),
}

// typeOf returns a Go type that the checker has mapped.
func (s GoSymbols) typeOf(t types.Type) reflect.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return goBasics[t.Kind()].Type
	case *types.Named:
		if t.Obj().Pkg() == nil {
			return reflect.TypeFor[error]()
		}
		return s.member(t.Obj()).Type().Elem()
	case *types.Pointer:
		return reflect.PointerTo(s.typeOf(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(s.typeOf(t.Elem()))
	case *types.Map:
		return reflect.MapOf(s.typeOf(t.Key()), s.typeOf(t.Elem()))
	case *types.Signature:
		return reflect.FuncOf(s.typesOf(t.Params()), s.typesOf(t.Results()), false)
	}
	return reflect.TypeFor[any]()
}

// The two directions of a [typed.GoMapping].
type (
	toGo   func(t *rt.Task, v value, at rt.Site) reflect.Value
	fromGo func(x reflect.Value, at rt.Site) value
)

func (p *Program) toGo(m *typed.GoMapping) toGo {
	goType := p.goSymbols.typeOf(m.Go)
	zero := reflect.Zero(goType)
	switch m.Form {
	case typed.GoInteger:
		check := goBasics[m.Go.Underlying().(*types.Basic).Kind()].check
		return func(_ *rt.Task, v value, at rt.Site) reflect.Value {
			check(v.int(), at)
			return reflect.ValueOf(v.int()).Convert(goType)
		}
	case typed.GoFloat, typed.GoBytes:
		plain := plainInGo(m.Type)
		return func(_ *rt.Task, v value, _ rt.Site) reflect.Value { return reflect.ValueOf(plain(v)).Convert(goType) }
	case typed.GoSlice:
		elem := p.toGo(m.Elem)
		return func(t *rt.Task, v value, at rt.Site) reflect.Value {
			items := v.list().Items
			converted := reflect.MakeSlice(goType, len(items), len(items))
			for i, item := range items {
				converted.Index(i).Set(elem(t, item, at))
			}
			return converted
		}
	case typed.GoMap:
		kind, key, elem := mapKindOf(m.Type.(*typed.Map)), p.toGo(m.Key), p.toGo(m.Elem)
		return func(t *rt.Task, v value, at rt.Site) reflect.Value {
			converted := reflect.MakeMapWithSize(goType, int(kind.len(v)))
			for k, item := range kind.all(v) {
				converted.SetMapIndex(key(t, k, at), elem(t, item, at))
			}
			return converted
		}
	case typed.GoBoxed:
		mayBeNil := typed.IsGoContainer(m.Go)
		return func(_ *rt.Task, v value, at rt.Site) reflect.Value {
			if v.isNil() && mayBeNil {
				return zero
			}
			return reflect.ValueOf(v.goPointee(at).Interface()) // a copy, made now
		}
	case typed.GoItems:
		return func(_ *rt.Task, v value, _ rt.Site) reflect.Value { return reflect.ValueOf(v.list().Items) }
	case typed.GoFunction:
		return p.goCallback(m, goType)
	case typed.GoVia:
		inner := p.toGo(m.Elem)
		return func(t *rt.Task, v value, at rt.Site) reflect.Value { return inner(t, v, at).Convert(goType) }
	}
	plain := plainInGo(m.Type)
	return func(_ *rt.Task, v value, _ rt.Site) reflect.Value {
		if x := plain(v); x != nil {
			return reflect.ValueOf(x)
		}
		return zero
	}
}

// goPointee returns what the opaque v points to.
func (v value) goPointee(at rt.Site) reflect.Value {
	if v.isNil() {
		panic(rt.NullReceiver(at))
	}
	return reflect.ValueOf(v.goValue()).Elem()
}

// plainInGo returns what gives a scalar or an opaque value as generated code holds it.
func plainInGo(t typed.Type) func(value) any {
	switch t {
	case typed.Int:
		return func(v value) any { return v.int() }
	case typed.Float:
		return func(v value) any { return v.float() }
	case typed.Bool:
		return func(v value) any { return v.bool() }
	case typed.Text, typed.Bytes:
		return func(v value) any { return v.text() }
	}
	return value.goValue
}

func fromGoAs(m *typed.GoMapping) fromGo {
	switch {
	case m.Form == typed.GoSlice:
		elem := fromGoAs(m.Elem)
		return func(x reflect.Value, at rt.Site) value {
			items := make([]value, x.Len())
			for i := range items {
				items[i] = elem(x.Index(i), at)
			}
			return ofItems(items)
		}
	case m.Form == typed.GoMap && m.Key.Type == typed.Int:
		return fromGoMap(m, value.int, ofInt)
	case m.Form == typed.GoMap && m.Key.Type == typed.Float:
		return fromGoMap(m, value.float, ofFloat)
	case m.Form == typed.GoMap:
		return fromGoMap(m, value.text, ofText)
	case m.Form == typed.GoBoxed:
		refer := fromGoPlace(m)
		return func(x reflect.Value, at rt.Site) value {
			box := reflect.New(x.Type()).Elem()
			box.Set(x)
			return refer(box, at)
		}
	}
	return func(x reflect.Value, at rt.Site) value {
		switch {
		case x.CanInt():
			return ofInt(x.Int())
		case x.CanUint():
			return ofInt(gocall.FromUint(x.Uint(), at))
		case x.CanFloat():
			return ofFloat(x.Float())
		case m.Type == typed.Bool:
			return ofBool(x.Bool())
		case m.Type == typed.Text:
			return ofText(x.String())
		case m.Type == typed.Bytes:
			return ofText(string(x.Bytes()))
		}
		return ofGoValue(x)
	}
}

func fromGoMap[K cmp.Ordered](m *typed.GoMapping, as func(value) K, of func(K) value) fromGo {
	kind, key, elem := mapKindOf(m.Type.(*typed.Map)), fromGoAs(m.Key), fromGoAs(m.Elem)
	return func(x reflect.Value, at rt.Site) value {
		entries, converted := make(map[K]value, x.Len()), kind.new()
		for k, item := range x.Seq2() {
			entries[as(key(k, at))] = elem(item, at)
		}
		for k, item := range gocall.InOrder(entries) {
			kind.set(converted, of(k), item)
		}
		return converted
	}
}

// fromGoPlace is fromGoAs for a variable or field. An opaque value refers to the
// place itself, so that its methods change that and no copy.
func fromGoPlace(m *typed.GoMapping) fromGo {
	switch {
	case m.Form != typed.GoBoxed:
		return fromGoAs(m)
	case typed.IsGoContainer(m.Go):
		return func(place reflect.Value, _ rt.Site) value {
			return ofGoValue(reflect.ValueOf(gocall.NilIfNil(place.Addr().Interface())))
		}
	}
	return func(place reflect.Value, _ rt.Site) value { return ofGoValue(place.Addr()) }
}
