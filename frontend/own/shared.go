package own

import (
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// A reason says why a class is shared.
type reason struct {
	why  string // reads on from "because"
	site source.Span
}

// An escape is an object of a class that leaves a borrower or an alias.
type escape struct {
	class *typed.Class
	reason
}

// sharing holds the first reason for each shared class.
type sharing map[*typed.Class]reason

func (s sharing) share(class *typed.Class, r reason) {
	if !class.Shared {
		class.Shared, s[class] = true, r
	}
}

// shareCycles shares the classes that can reach themselves through fields.
func shareCycles(classes []*typed.Class) sharing {
	reasons, component := sharing{}, components(classes)
	for _, class := range classes {
		for _, field := range class.Fields {
			for _, held := range heldClasses(field.Type) {
				if component[held] == component[class] {
					reasons.share(class, reason{"its field `" + field.Name + "` can lead back to it", field.Span})
				}
			}
		}
	}
	return reasons
}

// heldClasses returns the classes that a field holds directly or in one container.
func heldClasses(t typed.Type) (held []*typed.Class) {
	switch t := typed.Plain(t).(type) {
	case *typed.Class:
		return []*typed.Class{t}
	case *typed.List, *typed.Map:
		for _, part := range typed.Parts(t) {
			if class, ok := typed.Plain(part).(*typed.Class); ok {
				held = append(held, class)
			}
		}
	}
	return held
}

// components maps each class to one that stands for its strongly connected
// component, by Tarjan's algorithm.
func components(classes []*typed.Class) map[*typed.Class]*typed.Class {
	component := make(map[*typed.Class]*typed.Class, len(classes))
	order := make(map[*typed.Class]int, len(classes))
	var open []*typed.Class
	var visit func(*typed.Class) int
	visit = func(class *typed.Class) (lowest int) {
		if seen, ok := order[class]; ok {
			return seen
		}
		lowest, depth := len(order), len(open)
		order[class], open = lowest, append(open, class)
		for _, field := range class.Fields {
			for _, held := range heldClasses(field.Type) {
				if component[held] == nil {
					lowest = min(lowest, visit(held))
				}
			}
		}
		if lowest == order[class] {
			for _, member := range open[depth:] {
				component[member] = class
			}
			open = open[:depth]
		}
		return lowest
	}
	for _, class := range classes {
		visit(class)
	}
	return component
}

// isolation finds shared classes where every value must be a private copy.
type isolation struct {
	reasons sharing
	holds   map[typed.Type]*typed.Class // a shared class that each class or union is or contains
	diags   *diag.List
}

// checkIsolation keeps shared classes out of actors and tables.
func checkIsolation(prog *typed.Program, reasons sharing, crossings []typed.Expr, diags *diag.List) {
	if len(reasons) == 0 {
		return
	}
	in := isolation{reasons, sharedContents(prog), diags}
	for _, e := range crossings {
		at := e.Where().Span
		if spawn, ok := e.(*typed.Spawn); !ok {
			in.refuse(diag.BadReply, at, "an actor's reply", e.Type())
		} else if address, ok := e.Type().(*typed.Actor); ok && !in.refuse(diag.SharedActor, at, "an actor's state", spawn.State.Type()) {
			in.refuse(diag.SharedActor, at, "an actor's message", address.Message)
		}
	}
	for _, class := range prog.Classes {
		if class.Table != nil {
			for _, column := range class.Fields {
				in.refuse(diag.TableMisuse, column.Span, "a column", column.Type)
			}
		}
	}
}

// refuse reports t if it is or contains a shared class, and says whether it did.
func (in *isolation) refuse(code diag.Code, at source.Span, use string, t typed.Type) bool {
	for _, declared := range declaredTypes(t) {
		if shared := in.holds[declared]; shared != nil {
			subject, r := "it", in.reasons[shared]
			if typed.Plain(t) != shared {
				subject = "it contains `" + shared.String() + "`, which"
			}
			in.diags.Report(code, at, "`%s` cannot be %s: %s is a shared class because %s", t, use, subject, r.why).
				Relate(r.site, "this makes `"+shared.String()+"` shared")
			return true
		}
	}
	return false
}

// declaredTypes returns the classes and unions under t's optionals and containers.
func declaredTypes(t typed.Type) (found []typed.Type) {
	switch t.(type) {
	case *typed.Class, *typed.Union:
		return []typed.Type{t}
	case *typed.Optional, *typed.List, *typed.Map:
		for _, part := range typed.Parts(t) {
			found = append(found, declaredTypes(part)...)
		}
	}
	return found
}

// sharedContents spreads from the shared classes to all that contain them.
func sharedContents(prog *typed.Program) map[typed.Type]*typed.Class {
	holds, holders := map[typed.Type]*typed.Class{}, map[typed.Type][]typed.Type{}
	link := func(holder typed.Type) {
		for _, part := range typed.Parts(holder) {
			for _, held := range declaredTypes(part) {
				holders[held] = append(holders[held], holder)
			}
		}
	}
	var queue []typed.Type
	for _, class := range prog.Classes {
		link(class)
		if class.Shared {
			holds[class], queue = class, append(queue, class)
		}
	}
	for _, union := range prog.Unions {
		link(union)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, holder := range holders[queue[0]] {
			if holds[holder] == nil {
				holds[holder], queue = holds[queue[0]], append(queue, holder)
			}
		}
	}
	return holds
}
