package json

import (
	"fmt"
	"slices"
	"strings"

	"wo/rt"
)

// fileKey is the key of the field of a Part that names a file on this machine.
// No client may give it: a form cannot spell it, and in a body it is ignored.
const fileKey = "[file]"

// maxNameParts is how deeply the names of a form may nest.
const maxNameParts = 32

// Form is httpd.form_document: a form as a document for [Input]. fields has names
// and values in turn, and files six texts for each, as httpd.parts gives them.
// It is nil if the names do not make a tree.
func Form(fields, files *rt.List[string]) rt.Opt[string] {
	var root formNode
	for field := range slices.Chunk(fields.Items, 2) {
		if !root.add(field[0], stringLiteral(field[1])) {
			return rt.Opt[string]{}
		}
	}
	for file := range slices.Chunk(files.Items, 6) {
		object := fmt.Sprintf(`{"name":%s,"filename":%s,"mime":%s,"content":%s,"size":%s,%q:%s}`, stringLiteral(file[0]),
			stringLiteral(file[1]), stringLiteral(file[2]), stringLiteral(file[3]), stringLiteral(file[4]), fileKey, stringLiteral(file[5]))
		if !root.add(file[0], object) {
			return rt.Opt[string]{}
		}
	}
	return rt.Some(rt.Freeze(root.appendTo(nil)))
}

// A formNode is a name, or the start of several. It has values or children.
type formNode struct {
	values   []string // as JSON
	keys     []string
	children map[string]*formNode
}

// add takes a name such as tags[], address.city or lines[0][qty].
func (n *formNode) add(name, value string) bool {
	name = strings.TrimSuffix(name, "[]")
	depth := 0
	for key := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if depth++; depth > maxNameParts || n.values != nil {
			return false
		}
		n = n.child(key)
	}
	if depth == 0 {
		return true // it names no field
	}
	n.values = append(n.values, value)
	return n.keys == nil && !strings.Contains(name, "[]")
}

func (n *formNode) child(key string) *formNode {
	if n.children == nil {
		n.children = map[string]*formNode{}
	}
	if n.children[key] == nil {
		n.children[key], n.keys = new(formNode), append(n.keys, key)
	}
	return n.children[key]
}

func (n *formNode) appendTo(out []byte) []byte {
	switch {
	case len(n.values) == 1:
		return append(out, n.values[0]...)
	case len(n.values) > 1:
		return append(append(append(out, '['), strings.Join(n.values, ",")...), ']')
	}
	out = append(out, '{')
	for i, key := range n.keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = n.children[key].appendTo(append(appendVerbatim(out, key), ':'))
	}
	return append(out, '}')
}

// appendVerbatim writes a string that reads back as the same bytes, UTF-8 or not.
func appendVerbatim(out []byte, s string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for n := plainPrefix(s, false); n < len(s); n = plainPrefix(s, false) {
		out = append(append(out, s[:n]...), '\\', 'u', '0', '0', hex[s[n]>>4], hex[s[n]&15])
		s = s[n+1:]
	}
	return append(append(out, s...), '"')
}
