package check

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"

	"wo/frontend/typed"
)

// This file decides what Go's types and signatures are to the language. Its
// errors read on from "cannot be used:".

var (
	goError = types.Universe.Lookup("error").Type()
	goAny   = types.Universe.Lookup("any").Type().Underlying()
)

// mapGoType returns how values of t pass to and from Go.
func mapGoType(t types.Type) (*typed.GoMapping, error) {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return mapGoBasic(t, t)
	case *types.Named:
		return mapGoNamed(t)
	case *types.Pointer:
		if elem, err := mapGoType(t.Elem()); err != nil {
			return nil, err
		} else if elem.Form == typed.GoBoxed {
			return &typed.GoMapping{Go: t, Type: &typed.Opaque{Go: elem.Go}}, nil
		}
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return &typed.GoMapping{Form: typed.GoBytes, Go: t, Type: typed.Bytes}, nil
		}
		elem, err := mapGoType(t.Elem())
		if err != nil {
			return nil, err
		}
		return &typed.GoMapping{Form: typed.GoSlice, Go: t, Type: listOf(elem.Type), Elem: elem}, nil
	case *types.Map:
		return mapGoMap(t)
	case *types.Interface:
		if t.Empty() {
			return &typed.GoMapping{Go: goAny, Type: &typed.Opaque{Go: goAny}}, nil
		}
	}
	return nil, refuseGoType(t)
}

func refuseGoType(t types.Type) error {
	verdict := "has no counterpart here"
	switch t.Underlying().(type) {
	case *types.Signature:
		verdict = "is a function value, and those only go to Go"
	case *types.Chan:
		verdict = "is a channel"
	}
	return fmt.Errorf("`%s` %s", typed.GoTypeText(t), verdict)
}

// mapGoBasic maps t, which is or is defined as basic.
func mapGoBasic(t types.Type, basic *types.Basic) (*typed.GoMapping, error) {
	m := &typed.GoMapping{Go: t}
	switch info := basic.Info(); {
	case info&types.IsInteger != 0:
		m.Form, m.Type = typed.GoInteger, typed.Int
	case info&types.IsFloat != 0:
		m.Form, m.Type = typed.GoFloat, typed.Float
	case info&types.IsBoolean != 0:
		m.Type = typed.Bool
	case info&types.IsString != 0:
		m.Type = typed.Text
	default:
		return nil, refuseGoType(t)
	}
	if t == types.Typ[types.Int64] || t == types.Typ[types.Float64] {
		m.Form = typed.GoSame
	}
	return m, nil
}

func mapGoNamed(t *types.Named) (*typed.GoMapping, error) {
	if err := typed.CheckGoNamed(t); err != nil {
		return nil, err
	}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		if under.Info()&types.IsNumeric != 0 {
			return mapGoBasic(t, under)
		}
	case *types.Interface:
		return &typed.GoMapping{Go: t, Type: &typed.Opaque{Go: t}}, nil
	case *types.Signature, *types.Chan, *types.Pointer:
		return nil, refuseGoType(t)
	}
	return &typed.GoMapping{Form: typed.GoBoxed, Go: t, Type: &typed.Opaque{Go: t, ByValue: true}}, nil
}

func mapGoMap(t *types.Map) (*typed.GoMapping, error) {
	key, keyErr := mapGoType(t.Key())
	elem, elemErr := mapGoType(t.Elem())
	if err := cmp.Or(keyErr, elemErr); err != nil {
		return nil, err
	}
	if key.Type != typed.Int && key.Type != typed.Float && key.Type != typed.Text {
		return nil, fmt.Errorf("the keys of `%s` have no order", typed.GoTypeText(t))
	}
	return &typed.GoMapping{Form: typed.GoMap, Go: t, Type: &typed.Map{Key: key.Type, Value: elem.Type}, Key: key, Elem: elem}, nil
}

// A goCallee names a function, or a method with the type that it is called on.
type goCallee struct {
	fn       *types.Func
	receiver string
}

// goFunc describes fn, which is a method of receiver unless that is nil.
func (c *checker) goFunc(fn *types.Func, receiver *typed.GoMapping) (*typed.GoFunc, error) {
	key, sig := goCallee{fn: fn}, fn.Signature()
	out := &typed.GoFunc{Object: fn, Receiver: receiver}
	if receiver != nil {
		key.receiver = types.TypeString(receiver.Go, nil)
	}
	if known := c.goFuncs[key]; known != nil {
		return known, nil
	}
	if sig.TypeParams().Len() > 0 {
		return nil, errors.New("it is generic")
	}

	params := slices.Collect(sig.Params().Variables())
	if out.Context = len(params) > 0 && isGoContext(params[0].Type()); out.Context {
		params = params[1:]
	}
	var err error
	if last := len(params) - 1; sig.Variadic() {
		elem := types.Unalias(params[last].Type().(*types.Slice).Elem())
		if out.Rest, err = c.mapGoPlace(elem); err == nil && out.Rest.Form == typed.GoFunction && out.Rest.Go != elem {
			_, err = mapGoType(elem) // a function can stand for an unnameable type, but a slice of them cannot
		}
		if err != nil {
			return nil, err
		}
		params = params[:last]
	}
	if out.Params, err = mapGoVars(params, c.mapGoPlace); err != nil {
		return nil, err
	}
	if err = c.mapGoResults(out, sig); err != nil {
		return nil, err
	}
	c.goFuncs[key] = out
	return out, nil
}

// mapGoResults gives out the results of sig.
func (c *checker) mapGoResults(out *typed.GoFunc, sig *types.Signature) (err error) {
	results := slices.Collect(sig.Results().Variables())
	if last := len(results) - 1; last >= 0 && types.Identical(results[last].Type(), goError) {
		out.Fails, results = true, results[:last]
	}
	if out.Results, err = mapGoVars(results, mapGoType); err == nil {
		out.Result = c.goResult(results, out.Results)
	}
	return err
}

// mapGoReceiver passes the reference itself, except that a nil map or slice
// has working methods in Go, which a nil pointer to one has not.
func mapGoReceiver(method *types.Func, receiver *typed.Opaque) *typed.GoMapping {
	if !typed.HasGoPointerReceiver(method) && typed.IsGoContainer(receiver.Go) {
		return &typed.GoMapping{Form: typed.GoBoxed, Go: receiver.Go, Type: receiver}
	}
	return &typed.GoMapping{Go: receiver.Held(), Type: receiver}
}

func isGoContext(t types.Type) bool {
	return types.TypeString(types.Unalias(t), nil) == "context.Context"
}

func mapGoVars(vars []*types.Var, mapType func(types.Type) (*typed.GoMapping, error)) (list []*typed.GoMapping, err error) {
	list = make([]*typed.GoMapping, len(vars))
	for i, v := range vars {
		if list[i], err = mapType(v.Type()); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// goResult returns the one type that a function's results come as.
func (c *checker) goResult(results []*types.Var, mapped []*typed.GoMapping) typed.Type {
	switch {
	case len(mapped) == 0:
		return typed.Void
	case len(mapped) == 1:
		return mapped[0].Type
	case len(mapped) == 2 && mapped[1].Type == typed.Bool:
		return optionalOf(mapped[0].Type)
	}
	record := &typed.Class{}
	for i, result := range results {
		name := result.Name()
		if name == "" || name == "_" {
			name = fmt.Sprint("r", i)
		}
		c.addField(record, &typed.Field{Named: typed.Named{Name: name}, Type: mapped[i].Type})
		c.noteGoNumber(record.Fields[i], goNumberIn(mapped[i].Go))
	}
	c.assignShape(record, shapeKey(record))
	c.prog.Classes = append(c.prog.Classes, record)
	return record
}

// satisfiesGo reports whether to is a Go interface that takes values of from.
func satisfiesGo(from, to typed.Type) bool {
	wanted, ok := to.(*typed.Opaque)
	if !ok || !types.IsInterface(wanted.Go) {
		return false
	}
	if given, ok := from.(*typed.Opaque); ok {
		return types.AssignableTo(given.Held(), wanted.Go)
	}
	isPlain := from == typed.Int || from == typed.Float || from == typed.Bool || from == typed.Text
	return isPlain && wanted.Go.Underlying().(*types.Interface).Empty()
}
