package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

var deleteRules = map[typed.DeleteRule]string{typed.Cascade: "OnDeleteCascade", typed.Nullify: "OnDeleteNullify"}

// columnRules tells the store what the annotations on t's columns ask of it.
func (l *lowerer) columnRules(t *table) (list []ir.Stmt) {
	if t.Class.Table == nil { // its checks are for decoding
		return nil
	}
	for _, column := range t.Columns {
		if rule := deleteRules[column.OnDelete]; rule != "" {
			list = append(list, do(method(t.columns[column], rule)))
		}
		if column.IsSecret() {
			list = append(list, do(method(t.columns[column], "KeepSecret")))
		}
		for _, check := range column.Checks {
			list = append(list, do(l.rowCheck(t, column, check)))
		}
	}
	return list
}

func (l *lowerer) rowCheck(t *table, column *typed.Field, check *typed.Check) *ir.Call {
	id, row := variable("id", l.goType(t.Class.ValueType())), variable("r", pointer(t.rowType()))
	var args, reads []ir.Expr
	for _, read := range check.Reads {
		if read == nil {
			args = append(args, id)
		} else {
			args, reads = append(args, l.loaded(field(row, l.names.of[read]), read.Type)), append(reads, t.columns[read])
		}
	}
	holds := l.entered(goBool, func(f *function) { f.emit(returns(f.invoke(check.Cond, args))) }, id, row)
	return call(db("NewCheck"), append([]ir.Expr{t.columns[column], text(check.Message), holds}, reads...)...)
}
