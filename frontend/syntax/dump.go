package syntax

import (
	"fmt"
	"reflect"
	"strings"

	"wo/frontend/source"
)

// Deeper levels are not indented further, or a long chain's dump would be quadratic.
const maxDumpIndent = 40

// Dump shows the tree of a file, a node to a line: its role in its parent, its
// kind, its position and its plain attributes. Children are indented below it.
func Dump(file *File) string {
	var out strings.Builder
	for _, decl := range file.Decls {
		dumpNode(&out, 0, "", reflect.ValueOf(decl))
	}
	return out.String()
}

func dumpNode(out *strings.Builder, depth int, role string, v reflect.Value) {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			dumpNode(out, depth, role, v.Index(i))
		}
		return
	}
	out.WriteString(strings.Repeat("  ", min(depth, maxDumpIndent)) + role + v.Type().Name())
	var children []int
	for i := range v.NumField() {
		field, value := v.Type().Field(i), v.Field(i)
		isLiteral := field.Name == "Value" && value.Kind() != reflect.Interface
		if !field.IsExported() || value.IsZero() && !isLiteral {
			continue
		}
		if text, ok := attribute(strings.ToLower(field.Name), value); ok {
			out.WriteString(text)
		} else {
			children = append(children, i)
		}
	}
	out.WriteByte('\n')
	for _, i := range children {
		dumpNode(out, depth+1, strings.ToLower(v.Type().Field(i).Name)+": ", v.Field(i))
	}
}

// attribute formats a field that fits on its node's line.
func attribute(name string, v reflect.Value) (string, bool) {
	switch value := v.Interface().(type) {
	case At:
		return fmt.Sprintf(" %d:%d", value.Extent.Line(), value.Extent.Column()), true
	case Doc, source.Span:
		return "", true
	case Ident:
		return " " + name + "=" + value.Name, true
	case *Type:
		return " " + name + "=(" + value.String() + ")", true
	case Mode:
		return " " + [...]string{Mut: "mut", Take: "take"}[value], true
	case CtorKind:
		return " " + [...]string{Spawn: "spawn", Insert: "insert"}[value], true
	case string, Token:
		return fmt.Sprintf(" %s=%q", name, value), true
	case bool, int64, float64:
		return fmt.Sprintf(" %s=%v", name, value), true
	}
	return "", false
}

// String returns the type in its standard spelling.
func (t *Type) String() string {
	text := t.Name.Name
	if t.Qualifier.Name != "" {
		text = t.Qualifier.Name + "." + text
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = arg.String()
	}
	if len(args) > 0 {
		text += "<" + strings.Join(args, ", ") + ">"
	}
	switch t.Kind {
	case FuncType:
		if text = "fn(" + strings.Join(args, ", ") + ")"; t.Elem != nil {
			text += " -> " + t.Elem.String()
		}
	case RecordType:
		for _, field := range t.Fields {
			args = append(args, field.Name.Name+": "+field.Type.String())
		}
		text = "{ " + strings.Join(args, ", ") + " }"
	case MultiType:
		text = "multi " + t.Elem.String()
	case MapType:
		text = "map<" + t.Key.String() + ", " + t.Elem.String() + ">"
	case RefType:
		text = "ref " + text
	case BacklinkType:
		text = "backlink " + text
	case ActorType:
		text = "actor " + text
	}
	if t.Optional {
		return "?" + text
	}
	return text
}
