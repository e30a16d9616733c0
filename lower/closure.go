package lower

import (
	"fmt"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A function value is an object of a class that the checker made, in an interface.
// A Go function value would be as fast, but could not be copied to an actor.

// newObject lowers e. A function that captures nothing is not made anew each time.
func (f *function) newObject(e *typed.New) ir.Expr {
	if facts.IsStateless(e.Class) {
		return global(f.names.only[e.Class])
	}
	return addressOf(composite(f.structType(e.Class), f.inits(e.Inits)...))
}

// closureType declares the struct of what class captures.
func (l *lowerer) closureType(class *typed.Class) []ir.Decl {
	name := l.names.of[class]
	doc := fmt.Sprintf("%s is the function value of line %d.", name, class.Span.Line())
	decls := []ir.Decl{&ir.TypeDecl{Doc: doc, Name: name, Type: l.structOf(class.Fields, l.goType)}}
	if facts.IsStateless(class) {
		decls = append(decls, &ir.Values{Specs: []ir.Value{{Name: l.names.only[class], Value: addressOf(composite(global(name)))}}})
	}
	return decls
}
