package ir

import (
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
)

// Dump writes prog with one statement to a line and expressions in prefix form.
func Dump(w io.Writer, prog *Program) {
	var out strings.Builder
	for _, file := range prog.Files {
		out.WriteString("file " + file.Name)
		for _, d := range file.Decls {
			dumpLine(&out, d, "\n  ")
		}
		out.WriteString("\n")
	}
	io.WriteString(w, out.String())
}

func dumpLine(out *strings.Builder, n Node, newline string) {
	out.WriteString(newline + heading(n))
	dumpParts(out, n, newline)
}

func dumpParts(out *strings.Builder, n Node, newline string) {
	Parts(n, func(part Node) {
		switch part.(type) {
		case *Var, *Global, *Int, *Float, *Text:
			out.WriteString(" " + heading(part))
		default:
			out.WriteString(" (" + heading(part))
			dumpParts(out, part, newline)
			out.WriteString(")")
		}
	}, func(block []Stmt) {
		if len(block) > 0 {
			out.WriteString(" {")
			for _, s := range block {
				dumpLine(out, s, newline+"  ")
			}
			out.WriteString(newline + "}")
		}
	})
}

// heading is n's kind, with whatever about it is not one of its parts.
func heading(n Node) string {
	var details []string
	name := func(vars ...*Var) {
		for _, v := range vars {
			details = append(details, v.Name)
		}
	}
	switch n := n.(type) {
	case *Var:
		return n.Name
	case *Global:
		if n.Package == "" {
			return n.Name
		}
		return path.Base(n.Package) + "." + n.Name
	case *Int:
		return fmt.Sprint(n.Value)
	case *Float:
		return fmt.Sprintf("%#g", n.Value)
	case *Text:
		return strconv.Quote(n.Value)
	case *Comment:
		return "comment " + strconv.Quote(n.Text)
	case *Unary:
		return n.Op
	case *Binary:
		return n.Op
	case *Assign:
		return n.Op
	case *Select:
		return "." + n.Name
	case *Branch:
		if n.Continue {
			return strings.TrimSpace("continue " + n.Loop.Label)
		}
		return strings.TrimSpace("break " + n.Loop.Label)
	case *Func:
		details = append(details, n.Name)
	case *TypeDecl:
		details = append(details, n.Name)
	case *Values:
		for _, spec := range n.Specs {
			details = append(details, spec.Name)
		}
	case *Struct:
		for _, field := range n.Fields {
			details = append(details, field.Name)
		}
	case *Define:
		name(n.Vars...)
	case *Declare:
		name(n.Var)
	case *LocalType:
		name(n.Var)
	case *Loop:
		name(n.Vars...)
	case *Closure:
		name(n.Params...)
	}
	kind := strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", n), "*ir."))
	if details == nil {
		return kind
	}
	return kind + " [" + strings.Join(details, " ") + "]"
}
