package check

// Two kinds of builtin let the framework store objects under the names of their
// classes, and find the class again for a name. Both are gone from the checked tree:
// a question about a class becomes a literal, and jobd.each_class a list of calls.

import (
	"fmt"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// rosters is what the checker knows of those builtins.
type rosters struct {
	lists []*roster
	named []*typed.Class // the instances of generic classes that jobd.name_of was asked about
}

// A roster is the list that jobd.each_class(f) gives. It has a call of f, whose one
// type parameter has a bound, for each class that meets the bound and can be a job.
type roster struct {
	list    *typed.NewList
	maker   *generic
	entered map[*typed.Class]bool
	heirs   map[string]*typed.Class // by the name in their @was
}

func (b *body) eachClass(e *syntax.Call) typed.Expr {
	var fn *typed.Func
	if name, ok := e.Args[0].(*syntax.Ident); ok {
		fn, _ = b.lookupFunc(*name)
	}
	g := b.generics[fn]
	if g == nil || len(g.params) != 1 || b.bounds[g.params[0]] == nil || len(fn.Params) > 0 || fn.Result == typed.Void || b.isAbstract(fn.Result) {
		return b.bad(diag.BuiltinArgument, e.Span(), "`jobd.each_class` needs the name of a function such as `fn f<T: Bound>() -> Text`")
	}
	r := &roster{&typed.NewList{Info: info(e, listOf(fn.Result))}, g, map[*typed.Class]bool{}, map[string]*typed.Class{}}
	b.rosters.lists = append(b.rosters.lists, r)
	return r.list
}

// growRosters enters the classes that have come to light since it last ran.
func (c *checker) growRosters() {
	for _, r := range c.rosters.lists {
		for _, class := range c.prog.Classes {
			bound := c.bounds[r.maker.params[0]]
			isUnasked := len(class.TypeArgs) > 0 && !slices.Contains(c.rosters.named, class)
			if r.entered[class] || class.Closure || c.abstract[class] || isUnasked ||
				!c.satisfies(class, bound) || c.whyNoJob(class.ValueType(), bound) != "" {
				continue
			}
			r.entered[class] = true
			if former := class.Stored(class.FormerName()); r.heirs[former] != nil {
				c.diags.Report(diag.BadGeneric, class.Span, "`%s` cannot be a job: `%s` has the same `@was`, and only one can take its pending jobs", class, r.heirs[former])
			} else if former != "" {
				r.heirs[former] = class
			}
			if fn, ok := c.instantiate(r.maker, []typed.Type{class}, class.Span).(*typed.Func); ok {
				r.list.Elems = append(r.list.Elems, &typed.Call{Info: infoOf(r.list.Span, fn.Result), Func: c.need(fn)})
			}
		}
	}
}

// whyNoPayload returns what keeps values of t from being stored as a payload and read back, or "".
func whyNoPayload(t typed.Type) (why string) {
	class, isClass := t.(*typed.Class)
	if _, isRow := t.(*typed.Row); isRow {
		return "it is a table; give the row to a class, as a field"
	} else if !isClass {
		return "it is not a class, so its kind is not known here"
	}
	for _, field := range class.Fields {
		typed.EachWithin(field.Type, func(within typed.Type) {
			switch within.(type) {
			case *typed.Interface, *typed.Actor, *typed.Opaque:
				if why == "" {
					why = fmt.Sprintf("its field `%s` is or holds `%s`, which cannot be read back from JSON", field.Name, within)
				}
			}
		})
	}
	return why
}

// aboutClass answers a question about the class of the first argument, which is not evaluated.
func (b *body) aboutClass(e *syntax.Call, f *builtin.Func) typed.Expr {
	t := typed.Plain(b.value(e.Args[0], dest{}).Type())
	class, isClass := t.(*typed.Class)
	if !isClass {
		class = &typed.Class{} // a type parameter, or an error
	}
	switch f {
	case builtin.NameOfClass:
		if bound, ok := b.bareType(e.Args[1]).(*typed.Interface); ok && t != typed.Invalid && !b.isAbstract(t) {
			b.admitPayload(t, bound)
		}
		return &typed.TextLit{Info: info(e, typed.Text), Value: class.Stored(class.String())}
	case builtin.FormerNameOfClass:
		return &typed.TextLit{Info: info(e, typed.Text), Value: class.Stored(class.FormerName())}
	case builtin.ClassHasSecrets:
		return &typed.BoolLit{Info: info(e, typed.Bool), Value: holdsSecrets(class)}
	}
	name, ok := b.value(e.Args[1], dest{}).(*typed.TextLit)
	return &typed.BoolLit{Info: info(e, typed.Bool), Value: ok && b.method(class, name.Value) != nil}
}

// whyNoJob returns why t cannot be a payload, or which of its methods would be ignored behind bound, or "".
func (c *checker) whyNoJob(t typed.Type, bound *typed.Interface) string {
	why := whyNoPayload(t)
	for _, sig := range bound.Methods {
		switch method := c.method(t, sig.Name); {
		case method == nil:
		case method.Self == nil:
			why = fmt.Sprintf("its method `%s` is `static`, and would never be called", sig.Name)
		case sig.Result == typed.Void && method.Result != typed.Void:
			why = fmt.Sprintf("nothing would read the result of `%s`; remove it, and call `fail` for a failure", sig.Name)
		}
	}
	return why
}

// admitPayload reports, at the use that led to the instance being checked, why t cannot be a job.
func (b *body) admitPayload(t typed.Type, bound *typed.Interface) {
	if why := b.whyNoJob(t, bound); why != "" && b.requestAt.File != nil {
		b.diags.Report(diag.BadGeneric, b.requestAt, "`%s` cannot be a job: %s", t, why)
	} else if class, ok := t.(*typed.Class); ok && len(class.TypeArgs) > 0 {
		b.rosters.named = append(b.rosters.named, class)
	}
}

func holdsSecrets(t typed.Type) (holds bool) {
	typed.EachWithin(t, func(within typed.Type) {
		if class, ok := within.(*typed.Class); ok {
			holds = holds || slices.ContainsFunc(class.Fields, (*typed.Field).IsSecret)
		}
	})
	return holds
}
