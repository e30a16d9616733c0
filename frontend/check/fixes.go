package check

import (
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
)

// isConditional reports whether code has directives, under which it may read otherwise.
func isConditional(code source.Span) bool {
	return strings.Contains(code.Text(), "#if") || strings.Contains(code.Text(), "#e")
}

// offerRemoval offers to drop an unused import. One of a dependency or of Go may
// be what brings types or effects into the program.
func (c *checker) offerRemoval(d *diag.Diagnostic, imp *imported) {
	line := imp.use.Span()
	if strings.HasPrefix(line.File.Text[line.End:], ";") {
		line.End++
	}
	isOwn := func(f *file) bool { return f.Module == imp.Module && f.Dependency == "" }
	whole := source.Span{File: line.File, End: int32(len(line.File.Text))}
	safe := imp.goPackage == nil && (imp.Standard || slices.ContainsFunc(c.files, isOwn)) && !isConditional(whole)
	d.Offer(diag.Fix{Title: "Remove it", Edits: []diag.Edit{diag.Removal(line)}, Safe: safe})
}

// offerReordering offers to move the arm at index i to the end, with the comment
// above it, if the switch has its arms on lines of their own.
func offerReordering(d *diag.Diagnostic, e *syntax.Switch, i int) {
	from, ok1 := linesOf(&e.Arms[i])
	to, ok2 := linesOf(&e.Arms[i+1])
	end, ok3 := lineStart(lastByte(e))
	if ok1 && ok2 && ok3 {
		arm := from.To(to)
		edits := []diag.Edit{{Span: arm}, {Span: end, Text: arm.Text()}}
		d.Offer(diag.Fix{Title: "Move it to the end", Edits: edits, Safe: !isConditional(e.Span())})
	}
}

// linesOf returns where the lines of an arm start, its comment included.
func linesOf(arm *syntax.Arm) (start source.Span, ok bool) {
	start, ok = lineStart(arm.Span())
	for range arm.Comment {
		start, _ = lineStart(source.Span{File: start.File, Start: start.Start - 1})
	}
	return start, ok
}

// lineStart returns the start of the line of at, and whether only blanks lie between.
func lineStart(at source.Span) (source.Span, bool) {
	before := source.Span{File: at.File, Start: at.Start - int32(at.Column()-1), End: at.Start}
	return startOf(before), strings.TrimSpace(before.Text()) == ""
}
