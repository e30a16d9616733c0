package syntax

import (
	"slices"
	"strings"

	"wo/frontend/diag"
)

// The annotations of each kind of declaration.
var (
	ofTypes    = []string{"table", "was"}
	ofFields   = []string{"unique", "check", "cascade", "nullify", "json", "secret", "was", "fill"}
	ofVariants = []string{"was"}
)

// Annotations lists the name of every annotation.
func Annotations() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(ofTypes, ofFields, ofVariants))))
}

// annotationForms shows how the annotations with arguments are written.
var annotationForms = map[string]string{
	"check": `@check(self.qty > 0, "must be positive")`,
	"json":  `@json("key")`,
	"fill":  `@fill(value)`,
	"was":   `@was("old")`,
}

// An annotation is `@name`, with the parser just past it.
type annotation struct {
	token
	name string
}

func (p *parser) annotationName() annotation {
	at := p.tok
	p.advance()
	if !isMember(p.tok) {
		p.unexpected("an annotation name")
	}
	name := p.takeIdent().Name
	return annotation{p.since(at), name}
}

// annotation reads the name of an annotation on owner, which takes those known
// and has had those seen. It reports one that does not belong, and moves past it.
func (p *parser) annotation(owner string, known []string, seen *[]string) (a annotation, ok bool) {
	a = p.annotationName()
	repeats := a.name == "check" || a.name == "table" && p.tok.kind == LParen
	if slices.Contains(known, a.name) && (repeats || !slices.Contains(*seen, a.name)) {
		*seen = append(*seen, a.name)
		return a, true
	}
	p.skipArguments()
	removal := p.remove(p.since(a.token))
	switch nearest := diag.Nearest(a.name, slices.Values(known)); {
	case slices.Contains(known, a.name):
		p.note(diag.BadAnnotation, a.token, "`@%s` is given twice; remove one", a.name)
		p.offer(removal)
	case a.name == "gc":
		p.note(diag.GCAnnotation, a.token, "there is no `@gc`; remove it, since every object is collected")
		p.offer(safe(removal))
	case nearest != "":
		p.note(diag.BadAnnotation, a.token, "%s takes no `@%s`; did you mean `@%s`?", owner, a.name, nearest)
		p.offer(p.replace(a.token, "@"+nearest), removal)
	default:
		p.note(diag.BadAnnotation, a.token, "%s takes no `@%s`, only `@%s`", owner, a.name, strings.Join(known, "`, `@"))
		p.offer(removal)
	}
	return a, false
}

// refuseAnnotations reports any annotations that come next, and moves past them.
func (p *parser) refuseAnnotations(why string) {
	for p.tok.kind == AtSign {
		a := p.annotationName()
		p.skipArguments()
		p.note(diag.BadAnnotation, a.token, "`@%s` cannot stand here; %s", a.name, why)
		p.skipNewline()
	}
}

// skipArguments moves past balanced parentheses, if they come next.
func (p *parser) skipArguments() {
	if p.tok.kind != LParen {
		return
	}
	end := p.step(p.pos)
	if p.tokens[end-1].kind != RParen {
		p.fail("this `(` is never closed; add its `)`")
	}
	p.seek(end - 1)
	p.advance()
}

// arguments reads those of a: at least the first needed, each with its reader.
func (p *parser) arguments(a annotation, needed int, readers ...func()) {
	open, given := p.tok, 0
	if p.accept(LParen) {
		p.commaList(RParen, func() {
			if given++; given <= len(readers) {
				readers[given-1]()
				return
			}
			for kind := p.tok.kind; kind != RParen && kind != RBrace && kind != EOF; kind = p.tok.kind {
				p.seek(p.step(p.pos))
			}
		})
	}
	switch form := annotationForms[a.name]; {
	case given >= needed && given <= len(readers):
	case a.name == "unique":
		p.note(diag.BadAnnotation, a.token, "`@unique` takes no arguments; a key of several columns is `@table(unique: [a, b])`, on the class")
		p.offer(p.replace(p.since(open), ""))
	case form == "":
		p.note(diag.BadAnnotation, a.token, "`@%s` takes no arguments", a.name)
		p.offer(p.replace(p.since(open), ""))
	case given < needed:
		p.note(diag.BadAnnotation, a.token, "`@%s` lacks an argument; write it as `%s`", a.name, form)
	default:
		p.note(diag.BadAnnotation, a.token, "`@%s` has too many arguments; write it as `%s`", a.name, form)
	}
}

// textArgument reads the one argument of a, which is nil if it is missing.
func (p *parser) textArgument(a annotation) (text *TextLit) {
	p.arguments(a, 1, func() { text = p.plainText() })
	return text
}

// fieldAnnotations reads those that come next, and returns seen with their names.
func (p *parser) fieldAnnotations(field *Field, seen []string) []string {
	flag := func(a annotation) bool { p.arguments(a, 0); return true }
	for p.tok.kind == AtSign {
		a, ok := p.annotation("a field", ofFields, &seen)
		if !ok {
			continue
		}
		switch a.name {
		case "unique":
			field.Unique = flag(a)
		case "cascade":
			field.Cascade = flag(a)
		case "nullify":
			field.Nullify = flag(a)
		case "secret":
			field.Secret = flag(a)
		case "json":
			field.JSONName = p.textArgument(a)
		case "was":
			p.arguments(a, 1, func() { field.Was = p.plainText() }, func() { field.WasType = p.typ() })
		case "fill":
			p.arguments(a, 1, func() { field.Fill = p.expr() })
		case "check":
			var check Check
			p.arguments(a, 2, func() { check.Cond = p.expr() }, func() { check.Message = p.expr() })
			if check.At = p.from(a.token); check.Message != nil {
				field.Checks = append(field.Checks, check)
			}
		}
	}
	return seen
}

func (p *parser) variantAnnotations(variant *Variant) {
	var seen []string
	for p.tok.kind == AtSign {
		if a, ok := p.annotation("a variant", ofVariants, &seen); ok {
			variant.Was = p.textArgument(a)
		}
	}
}

// typeMarks holds the annotations before a declaration, until it is known what that declares.
type typeMarks struct {
	seen           []string
	table          *Table
	was            *TextLit
	tableAt, wasAt token

	options  []string // of @table, so far
	keysOnly token    // the option `resident: keys`
}

func (p *parser) typeAnnotation(marks *typeMarks) {
	a, ok := p.annotation("a declaration", ofTypes, &marks.seen)
	if !ok {
		return
	}
	if a.name == "was" {
		marks.was, marks.wasAt = p.textArgument(a), a.token
		return
	}
	if marks.table == nil {
		marks.table, marks.tableAt = &Table{}, a.token
	}
	if p.accept(LParen) {
		p.commaList(RParen, func() { p.tableOption(marks) })
	}
	marks.table.At = p.from(marks.tableAt)
}

// annotate gives decl its annotations, or reports that it cannot have them.
func (p *parser) annotate(decl Decl, marks typeMarks) {
	class, isClass := decl.(*Class)
	if isClass {
		class.Was = marks.was
	} else if marks.was != nil {
		p.note(diag.BadAnnotation, marks.wasAt, "`@was` renames a class, a record, a field or a variant, and nothing else")
	}
	switch {
	case marks.table == nil:
		return
	case isClass && !class.Record:
		class.Table = marks.table
	default:
		p.note(diag.BadAnnotation, marks.tableAt, "only a class can be a table")
	}
	if option := marks.keysOnly; option.end > 0 && marks.table.Volatile {
		p.note(diag.BadTableOption, option, "`resident: keys` needs a durable table; remove it or `durable: false`")
	} else if option.end > 0 {
		p.note(diag.Ignored, option, "`resident: keys` has no effect: every row is held in memory")
		p.offer(safe(p.replace(option, "resident: all")))
	}
}

var tableOptions = []string{"name", "index", "unique", "search", "durable", "resident"}

func (p *parser) tableOption(marks *typeMarks) {
	first, table := p.tok, marks.table
	option := p.spelling(first)
	switch {
	case !isMember(first):
		p.unexpected("an option, as in `@table(name: \"users\")`")
	case !slices.Contains(tableOptions, option):
		p.failAt(diag.BadTableOption, first, "`@table` takes `%s`, not `%s`", strings.Join(tableOptions, "`, `"), option)
	case !slices.Contains(marks.options, option):
		marks.options = append(marks.options, option)
	case option != "index" && option != "unique":
		p.note(diag.BadTableOption, first, "`%s` is given twice; only `index` and `unique` may repeat", option)
	}
	p.advance()
	p.expect(Colon)
	switch option {
	case "name":
		table.Name = p.plainText()
	case "index":
		table.Indexes = append(table.Indexes, p.columns())
	case "unique":
		table.Uniques = append(table.Uniques, p.columns())
	case "search":
		table.Search = p.columns()
	case "durable":
		if table.Volatile = p.accept(KwFalse); !table.Volatile && !p.accept(KwTrue) {
			p.unexpected("`true` or `false`")
		}
	case "resident":
		if p.acceptWord("keys") {
			marks.keysOnly = p.since(first)
		} else if !p.acceptWord("all") {
			p.failAt(diag.BadTableOption, p.tok, "`resident` is `all` or `keys`")
		}
	}
}

// columns reads `[a, b]`.
func (p *parser) columns() (columns []Ident) {
	p.expect(LBracket)
	if p.ahead(p.pastNewline(0)).kind == RBracket {
		p.unexpected("a field name")
	}
	p.commaList(RBracket, func() { columns = append(columns, p.member()) })
	return columns
}
