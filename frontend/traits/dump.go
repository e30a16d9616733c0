package traits

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// Dump says how each handler and middleware runs, and why, at each place where the
// project's own code hands one to a dependency.
func Dump(w io.Writer, prog *typed.Program) {
	a := Analyze(prog, facts.Analyze(prog))
	for _, fn := range prog.Funcs {
		if !isOwn(fn) {
			continue
		}
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			label, operands := handedOver(n)
			for _, operand := range operands {
				if list, ok := operand.(*typed.NewList); ok {
					for _, elem := range list.Elems {
						a.describe(w, label, elem)
					}
				} else {
					a.describe(w, label, operand)
				}
			}
			return true
		})
	}
}

func isOwn(d typed.Decl) bool { return d.Declared().File != nil && d.Declared().File.Dependency == "" }

// handedOver returns what n gives to a function or class of a dependency. The label
// has its name, and the texts among those values.
func handedOver(n typed.Node) (label string, operands []typed.Expr) {
	if call, ok := n.(*typed.Call); ok && !isOwn(call.Func) {
		label, operands = call.Func.Name, call.Args
	} else if object, ok := n.(*typed.New); ok && !isOwn(object.Class) {
		label = object.Class.Name
		for _, init := range object.Inits {
			operands = append(operands, init.Value)
		}
	}
	for _, operand := range operands {
		if text, ok := operand.(*typed.TextLit); ok {
			label += " " + strconv.Quote(text.Value)
		}
	}
	return label, operands
}

// describe prints e, if it is a handler that the program wrote there.
func (a *Analysis) describe(w io.Writer, label string, e typed.Expr) {
	iface, _ := typed.Plain(e.Type()).(*typed.Interface)
	if _, isNil := e.(*typed.Zero); isNil || !slices.Contains(a.known.Handlers, iface) {
		return
	}
	s := a.OfValue(e)
	fmt.Fprintf(w, "%s: %s, %s: %s\n", place(e.Where().Span), label, brief(e.Where().Span), s.verdict())
	for _, trait := range []builtin.StepTraits{builtin.WritesTables, builtin.Stateful, builtin.Reroutes} {
		indent := "  "
		for why := s.causes[trait]; why != nil; why = why.Next {
			fmt.Fprintf(w, "%s%s: %s\n", indent, place(why.At), why.What)
			indent = "    "
		}
	}
}

func (s *Summary) verdict() string {
	words := []string{"reads"}
	if s.Traits&builtin.WritesTables != 0 {
		words[0] = "writes"
	}
	if s.Traits&builtin.Stateful != 0 {
		words = append(words, "stateful")
	}
	if s.Traits&builtin.Reroutes != 0 {
		words = append(words, "may change the route")
	}
	if len(s.Questions) > 0 {
		words = append(words, "and runs as the `"+s.Questions[0].Method.Interface.String()+"` that it is given")
	}
	return strings.Join(words, ", ")
}

func place(at source.Span) string { return fmt.Sprintf("%s:%d", at.File.Rel, at.Line()) }

// brief returns the text of at, up to the body of a function or the fields of an object.
func brief(at source.Span) string {
	text, _, isArrow := strings.Cut(at.Text(), "=>")
	if end := strings.IndexAny(text, "{\r\n"); end >= 0 {
		text, isArrow = text[:end], false
	}
	if text = strings.TrimSpace(text); isArrow {
		text += " => …"
	} else if strings.Count(text, "(") > strings.Count(text, ")") {
		text += " …"
	}
	return text + strings.Repeat(")", max(strings.Count(text, "(")-strings.Count(text, ")"), 0))
}
