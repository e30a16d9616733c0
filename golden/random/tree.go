package random

import (
	"slices"
	"strings"
)

// A node is a piece of source. What keeps a program finite, such as a loop's
// counter, is in the form and not in the parts, so shrinking cannot take it out.
type node struct {
	form  string // with a # for each part; as it stands if there are none
	parts []*node

	typ       *typ // of an expression
	removable bool // a statement or a declaration
	variable  bool // it is the name of one, perhaps unwrapped
	column    bool // it names a column or a part of one
}

func code(form string, parts ...*node) *node { return &node{form: form, parts: parts} }

// line is a statement or a declaration.
func line(form string, parts ...*node) *node {
	return &node{form: form + "\n", parts: parts, removable: true}
}

func joined(separator string, parts []*node) *node {
	return code(strings.Join(slices.Repeat([]string{"#"}, len(parts)), separator), parts...)
}

func lines(parts ...*node) *node { return joined("", parts) }

// step is a field or element of whole, which is its first part.
func step(form string, whole *node, rest ...*node) *node {
	return &node{form: form, parts: append([]*node{whole}, rest...), column: whole.column}
}

func (n *node) write(out *strings.Builder) {
	rest := n.form
	for _, part := range n.parts {
		before, after, _ := strings.Cut(rest, "#")
		out.WriteString(before)
		part.write(out)
		rest = after
	}
	out.WriteString(rest)
}

func (n *node) String() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

// walk visits the nodes below n, parents first.
func (n *node) walk(visit func(*node)) {
	for _, part := range n.parts {
		visit(part)
		part.walk(visit)
	}
}

// A Program is one generated source file.
type Program struct {
	Seed uint64 // of the program that it is, or was shrunk from
	tree *node
}

// Source returns the text of p.
func (p Program) Source() string {
	var out strings.Builder
	depth := 0
	for text := range strings.Lines(p.tree.String()) {
		isComment := strings.HasPrefix(text, "--")
		if strings.HasPrefix(text, "}") {
			depth = max(depth-1, 0)
		}
		out.WriteString(strings.Repeat("  ", depth) + text)
		if !isComment && strings.HasSuffix(text, "{\n") {
			depth++
		}
	}
	return out.String()
}
