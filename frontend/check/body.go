package check

import (
	"slices"

	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A body is the state of checking one function, and the literals in it.
type body struct {
	*checker
	file *file
	home *typed.Func // the function itself
	*frame

	inScope []*variable // in the order of their declarations
	narrowing
	repeating []syntax.Stmt // the loops around this point, outermost first
	guards    []nilGuard    // of each `?.` in the chains around this point

	leaving       map[typed.Expr]bool // the expressions that never complete
	constrains    *typed.Check        // set in its condition
	inMarkup      bool                // within a hole of an Html literal
	droppedResult bool                // main declares no result, and returns a value
}

// A frame is the innermost function or literal.
type frame struct {
	fn       *typed.Func // its Result is nil until a literal's is inferred
	outer    *frame
	captures []capture
	// resultIfAny is its Result if it returns a value. It is nil unless it goes to Go.
	resultIfAny typed.Type

	loop         *loop // the innermost, or nil
	transactions int   // how many are open around this point
	inWhere      bool
	isEntry      bool // of a console
}

// A variable is a name in scope.
type variable struct {
	*typed.Var
	shadows  *variable
	path     *varPath
	initial  typed.Expr   // its value, if that gave it its type
	inherits bool         // it was narrowed from the start, by what it copied
	hidden   bool         // a range variable, in a clause that cannot see it
	group    *typed.Group // set for the name after `into`

	frame      *frame
	depth      int // how many loops are around its declaration
	capturedAt source.Span
	assignedAt source.Span // the last assignment in a loop that it outlives
	assignedIn syntax.Stmt // the outermost such loop
}

func (c *checker) newBody(f *file, fn *typed.Func) *body {
	return &body{checker: c, file: f, home: fn, frame: &frame{fn: fn}}
}

// bindParams opens the scope of the innermost function, and returns its mark.
func (b *body) bindParams() int {
	mark := b.openScope()
	// Of two parameters with one name, the first counts.
	for _, param := range slices.Backward(b.fn.Params) {
		b.bind(param)
	}
	if b.fn.Self != nil && b.fn == b.home {
		b.bind(b.fn.Self)
	}
	return mark
}

func (b *body) function(code *syntax.Block) {
	mark := b.bindParams()
	block, leaves := b.block(code)
	b.closeScope(mark)
	switch b.fn.Body = block; {
	case leaves || b.fn.Result == typed.Void || b.fn.Result == typed.Invalid:
	case b.owesOnlyStatus():
		block.Stmts = append(block.Stmts, &typed.Return{Place: block.Place, Value: &typed.IntLit{Info: infoOf(block.At, typed.Int)}})
	default:
		b.reportOwed(code)
	}
}

// owesOnlyStatus reports whether this is a main that declares no result, which
// succeeds unless it returns a status.
func (b *body) owesOnlyStatus() bool { return b.droppedResult && b.fn == b.home }

func (b *body) fieldDefault(e syntax.Expr) {
	// In a default, either empty literal serves for either container.
	if _, isMap := typed.Plain(b.fn.Result).(*typed.Map); isMap && isEmptyList(e) {
		e = &syntax.MapLit{At: syntax.At{Extent: e.Span()}}
	} else if literal, ok := e.(*syntax.MapLit); ok && !isMap && len(literal.Entries) == 0 {
		e = &syntax.ListLit{At: literal.At}
	}
	b.formula(e)
}

// formula checks a function whose whole body is the expression e.
func (b *body) formula(e syntax.Expr) {
	mark := b.bindParams()
	value := b.convertTo(e, into(b.fn.Result))
	b.closeScope(mark)
	b.fn.Body = &typed.Block{Info: info(e, typed.Void), Stmts: []typed.Stmt{&typed.Return{Place: *value.Where(), Value: value}}}
}

// declare brings a new variable into scope.
func (b *body) declare(name syntax.Ident, t typed.Type) *variable {
	return b.bind(&typed.Var{Name: name.Name, Span: name.Span(), Type: t})
}

func (b *body) bind(v *typed.Var) *variable {
	b.notes.variable(v.Span, v)
	bound := &variable{Var: v, shadows: b.scope[v.Name], frame: b.frame, depth: len(b.repeating)}
	bound.path = &varPath{root: bound}
	b.scope[v.Name], b.inScope = bound, append(b.inScope, bound)
	return bound
}

// openScope returns the mark that closeScope takes.
func (b *body) openScope() int { return len(b.inScope) }

func (b *body) closeScope(mark int) {
	for _, v := range slices.Backward(b.inScope[mark:]) {
		if v.shadows != nil {
			b.scope[v.Name] = v.shadows
		} else {
			delete(b.scope, v.Name)
		}
	}
	b.inScope = b.inScope[:mark]
}

// lookupVar returns the variable that name means here, or nil.
func (b *body) lookupVar(name string) *variable {
	v := b.scope[name]
	for v != nil && v.hidden {
		v = v.shadows
	}
	return v
}

// variableOf returns the variable that x reads, or nil if x is something else.
func (b *body) variableOf(x typed.Expr) *variable {
	if local, ok := x.(*typed.Local); ok {
		if v := b.lookupVar(local.Var.Name); v != nil && (v.Var == local.Var || b.capturing(v) == local.Var) {
			return v
		}
	}
	return nil
}

func (b *body) markLeaving(x typed.Expr) {
	if b.leaving == nil {
		b.leaving = map[typed.Expr]bool{}
	}
	b.leaving[x] = true
}

// A checked stands in the syntax tree for an expression that is checked already.
type checked struct {
	syntax.Expr
	typed typed.Expr
}

// Small pieces of tree.

func place(n syntax.Node) typed.Place { return typed.Place{Span: n.Span(), At: n.Span()} }

func info(n syntax.Node, t typed.Type) typed.Info { return typed.Info{Place: place(n), T: t} }

func infoAt(n syntax.Node, at source.Span, t typed.Type) typed.Info {
	return typed.Info{Place: typed.Place{Span: n.Span(), At: at}, T: t}
}

func infoOf(span source.Span, t typed.Type) typed.Info {
	return typed.Info{Place: typed.Place{Span: span, At: span}, T: t}
}

// keyword returns the span of the word with which n starts.
func keyword(n syntax.Node, word string) source.Span {
	span := n.Span()
	span.End = span.Start + int32(len(word))
	return span
}

func keywordPlace(n syntax.Node, word string) typed.Place {
	return typed.Place{Span: n.Span(), At: keyword(n, word)}
}

func lastByte(n syntax.Node) source.Span {
	span := n.Span()
	span.Start = span.End - 1
	return span
}

// invalid stands for an expression whose error has been reported.
func invalid(span source.Span, parts ...typed.Expr) *typed.Bad {
	return &typed.Bad{Info: infoOf(span, typed.Invalid), Parts: parts}
}

func read(v *typed.Var, span source.Span) *typed.Local {
	return &typed.Local{Info: infoOf(span, v.Type), Var: v}
}

func zero(t typed.Type, span source.Span) typed.Expr { return &typed.Zero{Info: infoOf(span, t)} }

func dropValue(x typed.Expr) *typed.ExprStmt {
	if retagged, ok := x.(*typed.Convert); ok && retagged.Kind == typed.Retag {
		x = retagged.X
	}
	return &typed.ExprStmt{Place: *x.Where(), X: x}
}

// sequence evaluates x for its effect and then yields value.
func sequence(x, value typed.Expr) *typed.Block {
	return &typed.Block{Info: typed.Info{Place: *x.Where(), T: value.Type()}, Stmts: []typed.Stmt{dropValue(x)}, Value: value}
}

func unparen(e syntax.Expr) syntax.Expr {
	for {
		paren, ok := e.(*syntax.Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

func isNil(e syntax.Expr) bool {
	_, ok := unparen(e).(*syntax.NilLit)
	return ok
}

func isEmptyList(e syntax.Expr) bool {
	list, ok := e.(*syntax.ListLit)
	return ok && len(list.Elems) == 0
}
