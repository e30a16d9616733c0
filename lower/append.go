package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// appendInLoop lowers `s = s .. t` inside a loop through a growing buffer, and
// reports whether the assignment was one.
func (f *function) appendInLoop(target *typed.Local, value typed.Expr) bool {
	joined, ok := value.(*typed.Concat)
	if !ok || f.source == nil || f.loops.depth == 0 || len(joined.Parts) < 2 {
		return false
	}
	if first, ok := joined.Parts[0].(*typed.Local); !ok || first.Var != target.Var {
		return false
	}
	buffer := f.loops.appenders[target.Var]
	if buffer == nil {
		buffer = variable(camel(target.Var.Name)+"Buffer", rt("Appender"))
		f.loops.appenders[target.Var] = buffer
		f.loops.buffers = append(f.loops.buffers, &ir.Declare{Var: buffer})
	}
	parts := f.operands(flatten(joined)...)
	f.emit(assign(f.vars[target.Var], method(buffer, "Append", parts...)))
	return true
}

// assigned lowers the value that s stores in a field or element.
func (f *function) assigned(s *typed.Assign) operand {
	if joined := facts.Extension(s); joined != nil {
		return f.prepare(func() ir.Expr { return call(rt("Extend"), f.operands(flatten(joined)...)...) })
	}
	return f.operand(s.Value)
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
