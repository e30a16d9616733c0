package random

import (
	"cmp"
	"strings"
)

// jsonAnnotation is often none.
func (g *generator) jsonAnnotation(f *field) string {
	switch g.rand.IntN(12) {
	case 0:
		f.key = "@" + f.name
		return ` @json("` + f.key + `")`
	case 1:
		return " @secret"
	case 2, 3:
		conditions := map[*typ]string{intType: "2 / # > 0", textType: "len(#) < 2", floatType: "# > 0.5"}
		if condition := conditions[f.typ]; condition != "" {
			return " @check(" + strings.Replace(condition, "#", "self."+f.name, 1) + `, "is refused")`
		}
	}
	return ""
}

func (g *generator) decode(t *typ) *node {
	return code("(json.decode(#) as "+t.name+")", g.jsonText(t))
}

func (g *generator) showDecoded(t *typ) *node {
	return line("print(json.encode_with_secrets(json."+pick(g, []string{"decode", "validate"})+"(#) as "+t.name+"))", g.jsonText(t))
}

// jsonText is either what encoding gives, or a document that may well not fit.
func (g *generator) jsonText(t *typ) *node {
	if g.chance(50) {
		return code(pick(g, []string{"json.encode(#)", "json.encode_with_secrets(#)"}), g.exact(t))
	}
	return code("'" + g.document(t) + "'")
}

func (g *generator) document(t *typ) string {
	if g.chance(20) || t.kind == optionalKind && g.chance(50) {
		return pick(g, jsonTexts)
	}
	switch t = t.plain(); t.kind {
	case classKind:
		return g.object(t.fields)
	case listKind:
		return "[" + g.document(t.elem) + ", " + g.document(t.elem) + "]"
	case mapKind:
		return `{"1": ` + g.document(t.elem) + "}"
	case bareKind, payloadKind:
		v := pick(g, t.variants)
		if len(v.fields) > 0 {
			return `{"` + v.name + `": ` + g.object(v.fields) + "}"
		}
		return `"` + v.name + `"`
	}
	return cmp.Or(map[*typ]string{textType: `"s"`, bytesType: `"YQ=="`}[t], pick(g, []string{"0", "1"}))
}

func (g *generator) object(fields []field) string {
	var entries []string
	for _, f := range where(fields, func(field) bool { return g.chance(80) }) {
		entries = append(entries, `"`+cmp.Or(f.key, f.name)+`": `+g.document(f.typ))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
