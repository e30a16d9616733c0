package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// appendInLoop lowers `s = s .. t` inside a loop through a growing buffer, and
// reports whether the assignment was one.
func (f *function) appendInLoop(target *typed.Local, s *typed.Assign) bool {
	joined := facts.Extension(s)
	if joined == nil || f.Source == nil || f.loops.depth == 0 {
		return false
	}
	buffer := f.loops.appenders[target.Var]
	if buffer == nil {
		buffer = Variable(emit.Camel(target.Var.Name)+"Buffer", RT("Appender"))
		f.loops.appenders[target.Var] = buffer
		f.loops.buffers = append(f.loops.buffers, &ir.Declare{Var: buffer})
	}
	parts := flatten(joined)
	adders := make([]string, len(parts))
	for i, part := range parts {
		adders[i] = "Text"
		if hole, ok := part.(*typed.Convert); ok && i > 0 && hole.Kind == typed.Format && hole.X.Type() == typed.Int {
			adders[i], parts[i] = "Int", hole.X
		}
	}
	adders[0] = "After"
	var chain ir.Expr = buffer
	for i, value := range f.operands(parts...) {
		chain = Method(chain, adders[i], value)
	}
	f.Emit(Assign(f.vars[target.Var], extended(s, Method(chain, "Done"))))
	return true
}

// assigned lowers the value that s stores in a field or element.
func (f *function) assigned(s *typed.Assign) operand {
	if joined := facts.Extension(s); joined != nil {
		return f.prepare(func() ir.Expr { return extended(s, Call(RT("Extend"), f.operands(flatten(joined)...)...)) })
	}
	return f.operand(s.Value)
}

// extended gives the text that s has grown the type of its target.
func extended(s *typed.Assign, text ir.Expr) ir.Expr {
	if typed.IsOptional(s.Value.Type()) {
		return emit.Wrap(text, typed.Text)
	}
	return text
}

// flatten lists the parts of a Concat, and those of the literals with holes in it.
func flatten(joined *typed.Concat) (parts []typed.Expr) {
	for _, part := range joined.Parts {
		if inner, ok := part.(*typed.Concat); ok {
			parts = append(parts, flatten(inner)...)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}
