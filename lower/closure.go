package lower

import (
	"fmt"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A function value is an object of a class that the checker made, in an interface.
// A Go function value would be as fast, but could not be copied to an actor.

// newObject lowers e. A function that captures nothing is not made anew each time.
func (f *function) newObject(e *typed.New) ir.Expr {
	if facts.IsStateless(e.Class) {
		return Global(f.Names.Only[e.Class])
	}
	return AddressOf(Composite(f.StructType(e.Class), f.inits(e.Inits)...))
}

// closureType declares the struct of what class captures.
func (l *lowerer) closureType(class *typed.Class) []ir.Decl {
	name := l.Names.Of[class]
	doc := fmt.Sprintf("%s is the function value of line %d.", name, class.Span.Line())
	decls := []ir.Decl{&ir.TypeDecl{Doc: doc, Name: name, Type: l.StructOf(class.Fields, l.GoType)}}
	if facts.IsStateless(class) {
		decls = append(decls, &ir.Values{Specs: []ir.Value{{Name: l.Names.Only[class], Value: AddressOf(Composite(Global(name)))}}})
	}
	return decls
}
