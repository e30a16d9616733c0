package schema

import (
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

var deleteRules = map[typed.DeleteRule]string{typed.Cascade: "OnDeleteCascade", typed.Nullify: "OnDeleteNullify"}

// columnRules tells the store what the annotations on t's columns ask of it.
func columnRules(u *emit.Unit, t *emit.Table) (list []ir.Stmt) {
	if t.Class.Table == nil { // its checks are for decoding
		return nil
	}
	for _, column := range t.Columns {
		if rule := deleteRules[column.OnDelete]; rule != "" {
			list = append(list, Do(Method(t.ColumnVar[column], rule)))
		}
		if column.IsSecret() {
			list = append(list, Do(Method(t.ColumnVar[column], "KeepSecret")))
		}
		for _, check := range column.Checks {
			list = append(list, Do(rowCheck(u, t, column, check)))
		}
	}
	if digest := t.ChecksDigest(); digest != 0 {
		list = append(list, Do(Method(t.Descriptor, "DigestChecks", Integer(digest))))
	}
	return list
}

func rowCheck(u *emit.Unit, t *emit.Table, column *typed.Field, check *typed.Check) *ir.Call {
	id, row := Variable("id", u.GoType(t.Class.ValueType())), Variable("r", Pointer(t.RowType()))
	var args, reads []ir.Expr
	for _, read := range check.Reads {
		if read == nil {
			args = append(args, id)
		} else {
			args, reads = append(args, values.Loaded(u, Field(row, u.Names.Of[read]), read.Type)), append(reads, t.ColumnVar[read])
		}
	}
	holds := u.Entered(GoBool, func(f *emit.Func) { f.Emit(Returns(f.Invoke(check.Cond, args))) }, id, row)
	return Call(DB("NewCheck"), append([]ir.Expr{t.ColumnVar[column], Text(check.Message), holds}, reads...)...)
}
