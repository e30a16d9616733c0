package check

import "wo/frontend/typed"

// asOne turns `row.n = row.n + e`, which was written with +=, into a statement that
// reads and writes as one. It appends to out what evaluates the row and e before.
func asOne(out *typed.Block, s *typed.Assign) typed.Stmt {
	target := s.Target.(*typed.ColumnRef)
	current, operands := partsOfUpdate(s.Value)
	if current == nil { // it has an error
		return s
	}
	hoist := func(e *typed.Expr) {
		let := temporary(*e)
		out.Stmts, *e = append(out.Stmts, let), read(let.Var, let.Span)
	}
	row, isVariable := target.Row.(*typed.Local)
	if !isVariable || assigns(s.Value, row.Var) {
		hoist(&target.Row)
		current.Row = read(target.Row.(*typed.Local).Var, target.Row.Where().Span)
	}
	for _, e := range operands {
		switch (*e).(type) {
		case *typed.IntLit, *typed.FloatLit, *typed.TextLit, *typed.ConstRef:
		case *typed.Local:
			if len(operands) > 1 { // a later one may assign it
				hoist(e)
			}
		default:
			hoist(e)
		}
	}
	place := *target.Where()
	body := &typed.Block{Info: typed.Info{Place: place, T: typed.Void}, Stmts: []typed.Stmt{s}}
	return &typed.Transaction{Place: place, Kind: typed.CompoundAssignment, Body: body}
}

// partsOfUpdate finds the column that e starts with, and the places of the other operands.
func partsOfUpdate(e typed.Expr) (current *typed.ColumnRef, operands []*typed.Expr) {
	switch e := e.(type) {
	case *typed.ColumnRef:
		return e, nil
	case *typed.Convert:
		return partsOfUpdate(e.X)
	case *typed.Binary:
		current, operands = partsOfUpdate(e.X)
		return current, append(operands, &e.Y)
	case *typed.Concat:
		current, operands = partsOfUpdate(e.Parts[0])
		for i := range e.Parts[1:] {
			operands = append(operands, &e.Parts[i+1])
		}
	}
	return current, operands
}

func assigns(e typed.Expr, v *typed.Var) bool {
	return typed.Contains(e, func(s *typed.Assign) bool {
		local, ok := s.Target.(*typed.Local)
		return ok && local.Var == v
	})
}
