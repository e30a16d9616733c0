package plan

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// A Fill says how a column gets its value in stored rows that lack it.
type Fill struct {
	// Default is nil if there is none, or if the column's own fill covers every row.
	Default *typed.Func
	// Reads has the columns that it may read and that may need filling themselves.
	Reads []*typed.Field
	// Queries is true if it may use an index.
	Queries bool
	// Varies is true if the default may not always give the same value.
	Varies bool
}

// NeedsStore reports whether the program opens a store before main.
func (p *Planner) NeedsStore() bool { return len(p.Schema.Tables) > 0 || p.Schema.migrates }

// Fill plans a column of a durable table.
func (p *Planner) Fill(column *typed.Field) (fill Fill) {
	if column.Fill == nil || column.WasType != nil {
		fill.Default = column.Default
	}
	p.EachReachable(func(n typed.Node) {
		call, isBuiltin := n.(*typed.BuiltinCall)
		fill.Varies = fill.Varies || isBuiltin && call.Func.Has(builtin.Observes) || p.facts.Direct(n).Has(facts.ReadsTables|facts.Acts)
	}, fill.Default)
	read := map[*typed.Field]bool{}
	p.EachReachable(func(n typed.Node) {
		switch n := n.(type) {
		case *typed.ColumnRef:
			read[n.Column] = true
		case *typed.BacklinkRef:
			read[n.Backlink.Column], fill.Queries = true, true
		case *typed.Query:
			fill.Queries = true
		case *typed.BuiltinCall:
			for _, column := range columnsEncoded(n) {
				read[column] = true
			}
			if op := n.Func.Op; op == builtin.Matches || op == builtin.Relevance {
				for _, column := range n.Table.Table.Search {
					read[column], fill.Queries = true, true
				}
			}
		}
	}, column.Fill, fill.Default)
	for _, t := range p.Schema.Tables {
		for _, other := range t.Columns {
			if read[other] && t.Durable && (other.Fill != nil || other.Default != nil || typed.IsOptional(other.Type)) {
				fill.Reads = append(fill.Reads, other)
			}
		}
	}
	return fill
}

func columnsEncoded(call *typed.BuiltinCall) (columns []*typed.Field) {
	if call.Func.Op == builtin.Encode {
		typed.EachWithin(call.Args[0].Type(), func(t typed.Type) {
			if row, ok := t.(*typed.Row); ok && !row.Ref {
				columns = append(columns, row.Class.Fields...)
			}
		})
	}
	return columns
}

// EachReachable visits the nodes of the roots that are not nil, and of all that they may call.
func (p *Planner) EachReachable(visit func(typed.Node), roots ...*typed.Func) {
	var pending []facts.Callee
	for _, root := range slices.DeleteFunc(roots, func(fn *typed.Func) bool { return fn == nil }) {
		pending = append(pending, root)
	}
	for callee := range p.facts.Walk(pending...) {
		if fn, ok := callee.(*typed.Func); ok {
			typed.Inspect(fn.Body, func(n typed.Node) bool {
				visit(n)
				return true
			})
		}
	}
}

// ConsumedRef returns the table that the column named by `@was(name, Type)` pointed into, or "".
func ConsumedRef(column *typed.Field) string {
	if row, ok := typed.Plain(column.WasType).(*typed.Row); ok && row.Ref {
		return row.Class.Table.Name
	}
	return ""
}
