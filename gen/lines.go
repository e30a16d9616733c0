package gen

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"wo/frontend/source"
	"wo/lower/ir"
)

// A profile gets its .wo lines from a table too. For that the printer puts a mark on
// a line of its own before each statement, and takes the marks out again once the
// formatter has settled the lines. No comment of the program's can look like one.

const markPrefix = "//wo:"

// A mark says where the Go that follows it comes from.
type mark struct {
	source.Span      // with no file, if from nowhere
	opensFunc   bool // so it also covers the line before
}

// marked returns the mark for n, if there is to be one.
func (p *printer) marked(n ir.Node) *jen.Statement {
	span, found := p.prog.Origins[n]
	_, isFunc := n.(*ir.Func)
	if !p.prog.Profiled || p.opts.Lines || !found && !isFunc {
		return jen.Null()
	}
	p.marks = append(p.marks, mark{span, isFunc})
	return jen.Op(fmt.Sprint(markPrefix, len(p.marks)-1, "\n"))
}

// unmark returns src without its marks, and the rows of rt.CallTable.Lines that they give.
func unmark(src []byte, marks []mark) (plain, rows []byte) {
	if marks == nil {
		return src, nil
	}
	var file *source.File
	next := 1 // the number of the next line that stays
	for line := range bytes.Lines(src) {
		number, isMark := bytes.CutPrefix(bytes.TrimSpace(line), []byte(markPrefix))
		if !isMark {
			plain, next = append(plain, line...), next+1
			continue
		}
		index, _ := strconv.Atoi(string(number))
		m, first := marks[index], next
		if m.opensFunc {
			first--
		}
		switch m.File {
		case nil:
			rows = fmt.Appendf(rows, "%d 0\n", first)
		case file:
			rows = fmt.Appendf(rows, "%d %d\n", first, m.Line())
		default:
			file, rows = m.File, fmt.Appendf(rows, "%d %d %q\n", first, m.Line(), m.File.Rel)
		}
	}
	return plain, rows
}
