package syntax

import (
	"slices"

	"wo/frontend/diag"
)

func (p *parser) class() *Class {
	p.advance()
	class := &Class{Name: p.name("a type name")}
	if p.isWord(p.tok, "extends") || p.isWord(p.tok, "implements") {
		p.refuseWord()
	}
	p.members(func() { p.classMember(class) })
	return class
}

func (p *parser) classMember(class *Class) {
	first, doc := p.tok, p.doc()
	readOnly := first.kind == KwPub && p.ahead(1).kind == LParen
	if readOnly {
		p.advance()
		p.advance()
		p.expectWord("read")
		p.expect(RParen)
	}
	if readOnly || isMember(first) && p.ahead(1).kind == Colon {
		field := p.field(first, doc)
		field.ReadOnly = readOnly
		class.Fields = append(class.Fields, field)
		return
	}
	next := p.ahead(1).kind
	static := (next == KwFn || next == KwConst || next == KwInline) && p.acceptWord("static")
	p.refuseInline()
	switch word := p.spelling(p.tok); {
	case p.tok.kind == KwFn:
		method := p.function()
		method.At, method.Doc, method.Static = p.from(first), doc, static
		class.Methods = append(class.Methods, method)
	case p.tok.kind == KwConst:
		constant := p.constant()
		constant.At, constant.Doc, constant.Static = p.from(first), doc, static
		class.Consts = append(class.Consts, constant)
	case word == "service" || word == "policy" || word == "on":
		p.note(diag.Ignored, first, "this `%s` member is ignored; remove it", word)
		p.skipMember(word == "on")
	case p.tok.kind == KwPub:
		p.fail("members are public already; remove `pub`, or write `pub(read)` before a field")
	case p.tok.kind == AtSign:
		p.fail("a field's annotation follows its type, as in `name: Text @unique`")
	case p.tok.kind == Question:
		p.fail("in a class, an optional field is written `name: ?Type`")
	case p.tok.kind == Name && next == Name && (p.ahead(2).kind == Newline || p.ahead(2).kind == RBrace):
		p.fail("a `:` goes between a field and its type, as in `%s: %s`", word, p.spelling(p.ahead(1)))
	default:
		p.unexpected("a field such as `name: Text`, a method, a constant or `}`")
	}
}

// skipMember moves past a member that is accepted and ignored. It ends with
// its line or, if it may have several, before the next member.
func (p *parser) skipMember(severalLines bool) {
	for depth := 0; p.tok.kind != EOF; p.advance() {
		switch p.tok.kind {
		case LBrace, LParen, LBracket:
			depth++
		case RBrace, RParen, RBracket:
			if depth == 0 && p.tok.kind == RBrace {
				return
			}
			depth = max(depth-1, 0)
		case Newline:
			next := p.ahead(1)
			if depth == 0 && (!severalLines || next.kind == KwFn || next.kind == Name && p.ahead(2).kind == Colon ||
				slices.Contains([]string{"service", "policy", "on"}, p.spelling(next))) {
				return
			}
		}
	}
}

func (p *parser) record() *Class {
	p.expect(KwTypedef)
	record := &Class{Record: true, Name: p.name("a type name")}
	p.expect(Equals)
	if p.tok.kind == Name {
		p.fail("there are no type aliases; a `typedef` lists fields in braces")
	}
	p.members(func() {
		first, doc := p.tok, p.doc()
		optional := p.accept(Question)
		field := p.field(first, doc)
		field.Type.Optional = field.Type.Optional || optional
		record.Fields = append(record.Fields, field)
	})
	return record
}

func (p *parser) field(first token, doc Doc) *Field {
	field := &Field{Doc: doc, Name: p.member()}
	p.expect(Colon)
	field.Type = p.typ()
	p.fieldAnnotations(field)
	if p.accept(Equals) {
		field.Default = p.expr()
		if name, ok := field.Default.(*Ident); ok && name.Name == "now" {
			field.Default = &Call{At: name.At, Callee: name}
		}
		p.fieldAnnotations(field)
	}
	field.At = p.from(first)
	if !p.accept(Comma) {
		p.end()
	}
	return field
}

func (p *parser) fieldAnnotations(field *Field) {
	for p.tok.kind == AtSign {
		at, name := p.annotationName()
		switch {
		case name == "unique":
			field.Unique = true
			p.skipArguments()
		case name == "was" && p.tok.kind == LParen && p.ahead(1).kind == Text && p.ahead(2).kind == RParen:
			p.advance()
			field.Was = p.plainText()
			p.advance()
		default:
			p.ignoreAnnotation(at, name, "a field takes `@unique` and `@was(\"old name\")`")
		}
	}
}

// classAnnotation reads one annotation, and returns table with what it adds.
func (p *parser) classAnnotation(table *Table) *Table {
	at, name := p.annotationName()
	if name != "table" {
		p.ignoreAnnotation(at, name, "a class takes only `@table`")
		return table
	}
	if table == nil {
		table = &Table{}
	}
	if p.accept(LParen) {
		p.tableOptions(table)
	}
	table.At = p.from(at)
	return table
}

func (p *parser) annotationName() (at token, name string) {
	at = p.tok
	p.advance()
	name = p.name("an annotation name").Name
	at.end = p.prevEnd
	return at, name
}

func (p *parser) ignoreAnnotation(at token, name, known string) {
	if name == "gc" {
		p.note(diag.GCAnnotation, at, "there is no `@gc`; remove it, and the compiler finds the shared classes itself")
	} else {
		p.note(diag.UnknownAnnotation, at, "`@%s` means nothing here; %s", name, known)
	}
	p.skipArguments()
}

// skipArguments moves past balanced parentheses, if they come next.
func (p *parser) skipArguments() {
	if !p.accept(LParen) {
		return
	}
	for depth := 1; depth > 0; p.advance() {
		switch p.tok.kind {
		case LParen:
			depth++
		case RParen:
			depth--
		case EOF:
			p.unexpected("`)`")
		}
	}
}

func (p *parser) tableOptions(table *Table) {
	var seen []string
	var keysOnly token
	p.commaList(RParen, func() {
		keyToken := p.tok
		if !isMember(keyToken) {
			p.unexpected("`name`, `index`, `durable` or `resident`")
		}
		key := p.takeIdent().Name
		known := []string{"name", "index", "durable", "resident"}
		switch {
		case !slices.Contains(known, key):
			p.failAt(diag.BadTableOption, keyToken, "`@table` takes `name`, `index`, `durable` and `resident`, not `%s`", key)
		case !slices.Contains(seen, key):
			seen = append(seen, key)
		case key != "index":
			p.note(diag.BadTableOption, keyToken, "`%s` is given twice; only `index` may repeat", key)
		}
		p.expect(Colon)
		switch key {
		case "name":
			table.Name = p.plainText()
		case "index":
			table.Indexes = append(table.Indexes, p.indexColumns())
		case "durable":
			if table.Volatile = p.accept(KwFalse); !table.Volatile && !p.accept(KwTrue) {
				p.unexpected("`true` or `false`")
			}
		case "resident":
			if value := p.tok; p.acceptWord("keys") {
				keysOnly = value
			} else if !p.acceptWord("all") {
				p.failAt(diag.BadTableOption, value, "`resident` is `all` or `keys`")
			}
		}
	})
	if keysOnly.kind == Name && table.Volatile {
		p.note(diag.BadTableOption, keysOnly, "`resident: keys` needs a durable table; remove it or `durable: false`")
	} else if keysOnly.kind == Name {
		p.note(diag.Ignored, keysOnly, "`resident: keys` is ignored: every row is held in memory")
	}
}

func (p *parser) indexColumns() (columns []Ident) {
	p.expect(LBracket)
	for more := true; more; more = p.accept(Comma) {
		columns = append(columns, p.member())
	}
	p.expect(RBracket)
	return columns
}
