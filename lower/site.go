package lower

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// Each place that can trap is a constant at the end of its file, which keeps the
// code that mentions it short.

type site struct {
	file     *source.File
	line     int
	function string
}

func (s site) String() string { return fmt.Sprintf("%s:%d %s", s.file.Rel, s.line, s.function) }

// sites names the places that the program's traps can be blamed on.
type sites struct {
	names  map[site]string
	byFile map[*source.File][]site
	// callingBack holds the mentions of a site by operations that run the program's
	// code, such as a default, and how a stack shows each.
	callingBack map[ir.Expr]string
}

// site returns the place to blame for a trap at span.
func (f *function) site(span source.Span) ir.Expr {
	if f.at != nil {
		return f.at
	}
	return f.siteIn(facts.Title(f.source), span)
}

func (f *function) siteOf(n typed.Node) ir.Expr {
	at := f.site(n.Where().At)
	if len(facts.Callees(n)) > 0 && f.at == nil {
		f.sites.callingBack[at] = f.frameSite(n)
	}
	return at
}

// frameSite returns how a trap's stack shows a call that n makes, or "" if it does not.
func (f *function) frameSite(n typed.Node) string {
	if f.at != nil || f.source == nil || !facts.ShowsCalls(f.source) {
		return ""
	}
	at := n.Where().At
	return site{at.File, at.Line(), facts.Title(f.source)}.String()
}

// markFrames gives a frame to each call in d through which the program may be called back.
func (all *sites) markFrames(d ir.Decl) {
	ir.Inspect(d, func(n ir.Node) bool {
		if c, ok := n.(*ir.Call); ok && c.Frame == nil {
			for _, arg := range c.Args {
				if at := all.callingBack[arg]; at != "" {
					c.Frame = &ir.Frame{Site: at}
				}
			}
		}
		return true
	})
}

func (l *lowerer) siteIn(function string, span source.Span) ir.Expr {
	s := site{span.File, span.Line(), function}
	if l.sites.names[s] == "" {
		wish := fmt.Sprint("line", s.line)
		if l.prog.Main == nil || s.file != l.prog.Main.Span.File {
			wish = camel(strings.TrimSuffix(path.Base(s.file.Rel), ".wo")) + exported(wish)
		}
		if !l.names.globals.Free(wish) {
			wish += "In" + pascal(function)
		}
		l.sites.names[s] = l.names.globals.Take(wish)
		l.sites.byFile[s.file] = append(l.sites.byFile[s.file], s)
	}
	return global(l.sites.names[s])
}

// declare returns the constants for the sites in file.
func (all *sites) declare(file *source.File) []ir.Decl {
	list := all.byFile[file]
	if len(list) == 0 {
		return nil
	}
	slices.SortStableFunc(list, func(a, b site) int { return a.line - b.line })
	group := &ir.Values{Doc: "The places that traps report.", Const: true}
	for _, s := range list {
		group.Specs = append(group.Specs, ir.Value{Name: all.names[s], Value: text(s.String())})
	}
	return []ir.Decl{group}
}
