package gen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/dave/jennifer/jen"

	"wo/lower/ir"
)

// A trap's stack is read off Go's own, through a table from each Go line and
// callee to a place in the source. Only the formatter knows the lines, so the
// printer lists the calls that it writes, and they are found again in its output.

// CallsFile holds the table.
const CallsFile = "calls.go"

// printedCalls is what a printer notes of calls and conversions, which look alike in Go.
type printedCalls struct {
	frames []*ir.Frame       // one for each, in the order of their parentheses; nil for most
	onLine map[string]string // the site of each callee on the line being printed
}

// call prints fn(args). It goes on a new line if this one calls the same from elsewhere.
func (p exprPrinter) call(fn ir.Expr, frame *ir.Frame, args func() []jen.Code) *jen.Statement {
	code := jen.Null()
	if member, ok := fn.(*ir.Select); ok {
		code.Add(p.operand(member.X, primary)).Op(".").Add(p.lineFor(frame)).Id(member.Name)
	} else {
		code.Add(p.lineFor(frame), p.operand(fn, primary))
	}
	p.calls.frames = append(p.calls.frames, frame)
	return code.Call(args()...)
}

func (p *printer) lineFor(frame *ir.Frame) *jen.Statement {
	code := jen.Null()
	if frame == nil {
		return code
	}
	if site, found := p.calls.onLine[frame.Callee]; found && site != frame.Site {
		p.startLine()
		code.Line()
	}
	p.calls.onLine[frame.Callee] = frame.Site
	return code
}

func (p *printer) startLine() { clear(p.calls.onLine) }

// callRows returns the table's rows for src, a printed file with the given frames.
func callRows(name string, src []byte, frames []*ir.Frame) (rows []byte, err error) {
	if !slices.ContainsFunc(frames, func(frame *ir.Frame) bool { return frame != nil }) {
		return nil, nil
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var parentheses []token.Pos // by which Go places a call
	for n := range ast.Preorder(file) {
		if call, ok := n.(*ast.CallExpr); ok {
			parentheses = append(parentheses, call.Lparen)
		}
	}
	if len(parentheses) != len(frames) {
		return nil, fmt.Errorf("it has %d calls, where %d were printed", len(parentheses), len(frames))
	}
	slices.SortFunc(parentheses, cmp.Compare)
	for i, frame := range frames {
		if frame != nil {
			at := fset.Position(parentheses[i]) // which heeds //line, as Go will
			rows = fmt.Appendf(rows, "\t{File: %q, Line: %d, Callee: %q, At: %q},\n", filepath.Base(at.Filename), at.Line, frame.Callee, frame.Site)
		}
	}
	return rows, nil
}

// callTable is written as text, because formatting a row costs more than making it.
func callTable(prog *ir.Program, rows []byte, lines [][]byte) []byte {
	if len(rows) > 0 {
		rows = append([]byte("\n"), rows...)
	}
	var profiled []byte
	for i, file := range prog.Files {
		if lines[i] != nil { // the blank lines spare it gofmt's alignment
			profiled = fmt.Appendf(profiled, "\n\t%q: %q,\n", file.Name, lines[i])
		}
	}
	if profiled != nil {
		profiled = fmt.Appendf(nil, ", Lines: map[string]string{%s}", profiled)
	}
	const layout = "%s\n\npackage %s\n\nimport \"%s/rt\"\n\n" +
		"// %s gives traps their stacks. It holds the line numbers of the other files.\n" +
		"var %[4]s = &rt.CallTable{Calls: []rt.CallSite{%s}%s}\n"
	return fmt.Appendf(nil, layout, Header, prog.Package, runtimeModule, ir.CallTable.Name, rows, profiled)
}

func hasSite(n ir.Node) bool {
	call, ok := n.(*ir.Call)
	return ok && call.Frame != nil && call.Frame.Site != ""
}
