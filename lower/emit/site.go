package emit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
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

// Site returns the place to blame for a trap at span.
func (f *Func) Site(span source.Span) ir.Expr {
	if f.At != nil {
		return f.At
	}
	return f.SiteIn(facts.Title(f.Source), span)
}

func (f *Func) SiteOf(n typed.Node) ir.Expr {
	at := f.Site(n.Where().At)
	if len(facts.Callees(n)) > 0 && f.At == nil {
		f.sites.callingBack[at] = f.FrameSite(n)
	}
	return at
}

// FrameSite returns how a trap's stack shows a call that n makes, or "" if it does not.
func (f *Func) FrameSite(n typed.Node) string {
	if f.At != nil || f.Source == nil || !facts.ShowsCalls(f.Source) {
		return ""
	}
	at := n.Where().At
	return site{at.File, at.Line(), facts.Title(f.Source)}.String()
}

// MarkFrames gives a frame to each call in d through which the program may be called back.
func (u *Unit) MarkFrames(d ir.Decl) {
	ir.Inspect(d, func(n ir.Node) bool {
		if c, ok := n.(*ir.Call); ok && c.Frame == nil {
			for _, arg := range c.Args {
				if at := u.sites.callingBack[arg]; at != "" {
					c.Frame = &ir.Frame{Site: at}
				}
			}
		}
		return true
	})
}

func (u *Unit) SiteIn(function string, span source.Span) ir.Expr {
	s := site{span.File, span.Line(), function}
	if u.sites.names[s] == "" {
		wish := fmt.Sprint("line", s.line)
		if u.Prog.Main == nil || s.file != u.Prog.Main.Span.File {
			wish = Camel(strings.TrimSuffix(path.Base(s.file.Rel), ".wo")) + Exported(wish)
		}
		if !u.Names.globals.Free(wish) {
			wish += "In" + Pascal(function)
		}
		u.sites.names[s] = u.Names.globals.Take(wish)
		u.sites.byFile[s.file] = append(u.sites.byFile[s.file], s)
	}
	return Global(u.sites.names[s])
}

// SiteConstants returns the constants for the sites in file.
func (u *Unit) SiteConstants(file *source.File) []ir.Decl {
	list := u.sites.byFile[file]
	if len(list) == 0 {
		return nil
	}
	slices.SortStableFunc(list, func(a, b site) int { return a.line - b.line })
	group := &ir.Values{Doc: "The places that traps report.", Const: true}
	for _, s := range list {
		group.Specs = append(group.Specs, ir.Value{Name: u.sites.names[s], Value: Text(s.String())})
	}
	return []ir.Decl{group}
}
