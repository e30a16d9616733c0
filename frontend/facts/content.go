package facts

import (
	"slices"

	"wo/frontend/typed"
)

// A Reach says which types an operation on values looks into. It looks past a question mark.
type Reach func(typed.Type) bool

// ByContent is the reach of ==, which takes all else as a whole.
func ByContent(t typed.Type) bool {
	switch t := typed.Plain(t).(type) {
	case *typed.List, *typed.Map:
		return true
	case *typed.Class:
		return t.Shape != nil
	case *typed.Union:
		return !t.Bare
	}
	return false
}

// Copied is the reach of clone, and of the copy that goes to another actor. It
// takes in texts, since a short one may be part of a long one and keep that alive.
func Copied(t typed.Type) bool {
	class, isClass := typed.Plain(t).(*typed.Class)
	return IsText(t) || typed.KindOf(t) != typed.CopyKind && !(isClass && IsStateless(class))
}

// IsText reports whether t, or its plain type, is a string of bytes.
func IsText(t typed.Type) bool {
	t = typed.Plain(t)
	return t == typed.Text || t == typed.Bytes || t == typed.JSON || t == typed.HTML
}

// IsStateless reports whether class is that of a function which captures nothing.
// It has only one object.
func IsStateless(class *typed.Class) bool { return class.Closure && len(class.Fields) == 0 }

// Changeable is the reach of the copy that a map makes of a key: the content
// that a program could change.
func Changeable(t typed.Type) bool {
	return Reach(ByContent).Finds(t, func(within typed.Type) bool {
		_, isUnion := within.(*typed.Union)
		return ByContent(within) && !isUnion
	})
}

// Finds reports whether match holds for the plain type of t, or of something that r meets in a t.
func (r Reach) Finds(t typed.Type, match func(typed.Type) bool) bool {
	seen := map[typed.Type]bool{}
	var finds func(typed.Type) bool
	finds = func(t typed.Type) bool {
		if t = typed.Plain(t); seen[t] {
			return false
		}
		seen[t] = true
		return match(t) || r(t) && slices.ContainsFunc(typed.Parts(t), finds)
	}
	return finds(t)
}

// Unbounded reports whether r can go on for ever in a t, which may then have cycles.
func (r Reach) Unbounded(t typed.Type) bool {
	open := map[typed.Type]bool{} // false once it is finished
	var reachesCycle func(typed.Type) bool
	reachesCycle = func(t typed.Type) bool {
		t = typed.Plain(t)
		if isOpen, seen := open[t]; seen {
			return isOpen
		}
		open[t] = true
		found := r(t) && slices.ContainsFunc(typed.Parts(t), reachesCycle)
		open[t] = false
		return found
	}
	return reachesCycle(t)
}

// Revisits reports whether r can meet one object twice in a t, or one text any number of times.
func (r Reach) Revisits(t typed.Type) bool {
	t = typed.Plain(t)
	_, isObject := t.(*typed.Class)
	_, isUnion := t.(*typed.Union)
	return slices.ContainsFunc(typed.Parts(t), func(part typed.Type) bool { return r(part) && !((isObject || isUnion) && IsText(part)) })
}

// HasEndlessContent reports whether == can go on for ever in a t.
func HasEndlessContent(t typed.Type) bool { return Reach(ByContent).Unbounded(t) }
