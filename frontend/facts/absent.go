package facts

import "wo/frontend/typed"

// MayBeAbsent reports whether a value of the plain type t can be absent, which
// takes a missing return or a valueless catch arm somewhere in the program.
//
// Such a value may be passed on and compared. It is checked as soon as it has
// been evaluated as the object of a field, a receiver, the subject of a Match or
// the target of a message, and traps at that operation's position.
func (f *Facts) MayBeAbsent(t typed.Type) bool { return f.absent[absentKey(t)] }

// anyActor stands for all address types, which have no declaration to go by.
var anyActor = &typed.Actor{}

// absentKey returns the one representative of t, or nil if t has a real zero.
func absentKey(t typed.Type) typed.Type {
	switch t := t.(type) {
	case *typed.Class:
		return t.Canonical()
	case *typed.Interface:
		return t
	case *typed.Union:
		if !t.Bare {
			return t
		}
	case *typed.Actor:
		return anyActor
	}
	return nil
}

func absentTypes(prog *typed.Program) map[typed.Type]bool {
	var pending []typed.Type
	becomes := map[typed.Type][]typed.Type{}
	for _, fn := range prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			switch n := n.(type) {
			case *typed.Zero:
				pending = append(pending, absentKey(n.Type()))
			case *typed.Convert:
				if n.Kind == typed.ToInterface {
					from := absentKey(n.X.Type())
					becomes[from] = append(becomes[from], absentKey(n.Type()))
				}
			}
			return true
		})
	}
	absent := map[typed.Type]bool{}
	for i := 0; i < len(pending); i++ {
		if t := pending[i]; t != nil && !absent[t] {
			absent[t] = true
			pending = append(pending, becomes[t]...)
		}
	}
	return absent
}
