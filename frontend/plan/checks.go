package plan

import (
	"fmt"
	"hash/fnv"
	"strings"

	"wo/frontend/typed"
)

// ChecksDigest returns a number from 1 to 2³¹-1 that changes with what the table's checks
// ask, or 0 if it has none. Releases whose checks differ must not run side by side.
func (t *Table) ChecksDigest() int64 {
	var conditions []*typed.Func
	for _, column := range t.Columns {
		for _, check := range column.Checks {
			conditions = append(conditions, check.Cond)
		}
	}
	if conditions == nil {
		return 0
	}
	h := fnv.New32a()
	var write func(n typed.Node) bool
	write = func(n typed.Node) bool {
		switch n := n.(type) {
		case *typed.ConstRef:
			write(n.Const.Value)
		case *typed.IntLit: // a literal may be a constant expression, which has been folded
			fmt.Fprint(h, n.Value)
		case *typed.FloatLit:
			fmt.Fprint(h, n.Value)
		case *typed.BoolLit:
			fmt.Fprint(h, n.Value)
		case *typed.TextLit:
			fmt.Fprint(h, n.Value)
		default:
			if at := n.Where().At; at.File != nil {
				fmt.Fprint(h, strings.Fields(at.Text()))
			}
		}
		fmt.Fprintf(h, " %T ", n)
		return true
	}
	for _, condition := range conditions {
		typed.Inspect(condition.Body, write)
	}
	return max(1, int64(h.Sum32()>>1))
}
