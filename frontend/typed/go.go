package typed

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// UsesGo reports whether some file imports a Go package.
func (p *Program) UsesGo() bool { return len(p.GoImports) > 0 }

// An Opaque is a value of a Go type that the language has no type for. It is a
// reference and may be nil: the Go value itself if that is an interface, and
// otherwise a pointer to it.
type Opaque struct {
	Go types.Type // a *types.Named, or the empty interface
	// ByValue marks what Go gave as a T rather than a *T, and so expects to find
	// as a T in an interface. It is no part of the type's identity.
	ByValue bool
}

func (*Opaque) isType() {}

func (t *Opaque) String() string { return GoTypeText(t.Go) }

// Held returns the Go type that stands for t while the program runs.
func (t *Opaque) Held() types.Type {
	if types.IsInterface(t.Go) {
		return t.Go
	}
	return types.NewPointer(t.Go)
}

// EqualsByContent reports whether == looks at what two references lead to. It does
// for what Go treats as a value, and not for what Go treats as an object.
func (t *Opaque) EqualsByContent() bool {
	if types.IsInterface(t.Go) || !types.Comparable(t.Go) {
		return false
	}
	methods := slices.Collect(t.Go.(*types.Named).Methods())
	return len(methods) == 0 || slices.ContainsFunc(methods, func(m *types.Func) bool { return !HasGoPointerReceiver(m) })
}

// HasGoPointerReceiver reports whether method is declared on a pointer.
func HasGoPointerReceiver(method *types.Func) bool {
	_, byPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	return byPointer
}

// CheckGoNamed returns why generated code could not declare a variable of type t,
// if it could not.
func CheckGoNamed(t *types.Named) error {
	iface, isInterface := t.Underlying().(*types.Interface)
	switch pkg := t.Obj().Pkg(); {
	case t.TypeParams().Len() > 0:
		return fmt.Errorf("`%s` is generic", GoTypeText(t))
	case pkg != nil && (!t.Obj().Exported() || isPrivateGoPath(pkg.Path())):
		return fmt.Errorf("`%s` is not exported", GoTypeText(t))
	case isInterface && !iface.IsMethodSet():
		return fmt.Errorf("`%s` is a constraint for generic code", GoTypeText(t))
	}
	return nil
}

func isPrivateGoPath(path string) bool {
	segments := strings.Split(path, "/")
	return slices.Contains(segments, "internal") || segments[0] == "vendor"
}

// IsGoUntyped reports whether a constant has no type of its own.
func IsGoUntyped(c *types.Const) bool { return types.Default(c.Type()) != c.Type() }

// IsGoContainer reports whether t is defined as a map or a slice. The opaque
// value for a nil one is nil.
func IsGoContainer(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Map, *types.Slice:
		return true
	}
	return false
}

// GoTypeText spells a Go type for a message.
func GoTypeText(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// OpaqueWithin returns an opaque type that a value of t can hold, or nil.
func OpaqueWithin(t Type) (found *Opaque) {
	EachWithin(t, func(t Type) {
		if opaque, ok := t.(*Opaque); ok && found == nil {
			found = opaque
		}
	})
	return found
}

// A GoMapping says how values pass between a Go type and a type of the language.
type GoMapping struct {
	Form      GoForm
	Go        types.Type
	Type      Type
	Key, Elem *GoMapping
	Func      *GoFunc // of a GoFunction; it has no Object
}

// Method returns what Go calls, if m is a GoFunction.
func (m *GoMapping) Method() *Signature { return m.Type.(*Interface).Methods[0] }

// GoForm is the work that a [GoMapping] takes.
type GoForm uint8

// The forms.
const (
	GoSame     GoForm = iota // none: both sides hold the same Go type
	GoInteger                // a conversion that traps if the value does not fit
	GoFloat                  // a conversion that may round
	GoBytes                  // a copy
	GoSlice                  // a copy, by way of Elem
	GoMap                    // a copy, by way of Key and Elem
	GoBoxed                  // Go has the value that an [Opaque] points to
	GoVia                    // Elem, and then a Go conversion; only towards Go
	GoItems                  // none: Go gets the list's own elements, to swap; only towards Go
	GoFunction               // a Go function that calls the value; only towards Go
)

// A GoFunc is a function or method of a Go package, as programs see it.
type GoFunc struct {
	Object   *types.Func
	Receiver *GoMapping   // nil unless it is a method
	Context  bool         // a context is supplied ahead of Params
	Params   []*GoMapping // without Rest
	Rest     *GoMapping   // of each further argument; nil unless it is variadic
	Results  []*GoMapping // without the error, unless the program gives that
	Fails    bool         // its last result is an error

	// Result is Void, the type of the one result, the optional for a value and a
	// Bool, or a record with a field for each of Results.
	Result Type

	// Callbacks has the method of each function type that the program gives to Go,
	// here or anywhere else.
	Callbacks []*Signature
}

// A GoArg is a value on its way to Go. Value is nil for Go's nil. A node evaluates
// all of its arguments before it converts the first.
type GoArg struct {
	Value Expr
	As    *GoMapping
}

// Constant returns the constant of a Go package that a is, if that can go back to
// Go as it came, even where an Int could not hold it. Otherwise it returns nil.
func (a GoArg) Constant() *types.Const {
	if name, ok := a.Value.(*GoName); ok && types.Identical(name.Object.Type(), a.As.Go) {
		known, _ := name.Object.(*types.Const)
		return known
	}
	return nil
}

// A GoInit gives one field of a Go struct its value.
type GoInit struct {
	Field string
	GoArg
}

type (
	// GoCall calls Func. The receiver of a method is the first of Args.
	GoCall struct {
		Info
		Func *GoFunc
		Args []GoArg
	}

	// GoName reads a constant or a variable of a Go package.
	GoName struct {
		Info
		Object types.Object
		From   *GoMapping
	}

	// GoField reads a field of the opaque X, and traps if that is nil.
	GoField struct {
		Info
		X    Expr
		Name string
		From *GoMapping
	}

	// GoStore assigns a field. Its type is Void.
	GoStore struct {
		Info
		Target *GoField
		Value  GoArg
	}

	// GoNew builds a value of its type, which is opaque.
	GoNew struct {
		Info
		Inits []GoInit
	}
)

// GoArgs returns the values that n itself hands to Go.
func GoArgs(n Node) (args []GoArg) {
	switch n := n.(type) {
	case *GoCall:
		return n.Args
	case *GoStore:
		return []GoArg{n.Value}
	case *GoNew:
		for _, init := range n.Inits {
			args = append(args, init.GoArg)
		}
	}
	return args
}

// GivenToGo returns the method of each function among the [GoArgs] of n.
func GivenToGo(n Node) (methods []*Signature) {
	for _, arg := range GoArgs(n) {
		as := arg.As
		if as.Form == GoVia {
			as = as.Elem
		}
		if arg.Value != nil && as.Form == GoFunction {
			methods = append(methods, as.Method())
		}
	}
	return methods
}

// eachGoChild is [EachChild] for the nodes of this file.
func eachGoChild(n Node, visit func(Node)) {
	switch n := n.(type) {
	case *GoField:
		visit(n.X)
	case *GoStore:
		visit(n.Target)
	}
	for _, arg := range GoArgs(n) {
		if arg.Value != nil {
			visit(arg.Value)
		}
	}
}
