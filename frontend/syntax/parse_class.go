package syntax

import "wo/frontend/diag"

func (p *parser) classBody(class *Class) {
	if p.isWord(p.tok, "extends") || p.isWord(p.tok, "implements") {
		p.refuseWord()
	}
	p.members(func() { p.classMember(class) })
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
	static := (next == KwFn || next == KwConst || next == KwInline || first.kind == Name && p.isTransactionFn(p.pos+1)) && p.acceptWord("static")
	p.refuseInline()
	switch word := p.spelling(p.tok); {
	case p.startsFunction():
		method := p.function()
		method.At, method.Doc, method.Static = p.from(first), doc, static
		class.Methods = append(class.Methods, method)
	case p.tok.kind == KwConst:
		constant := p.constant()
		constant.At, constant.Doc, constant.Static = p.from(first), doc, static
		class.Consts = append(class.Consts, constant)
	case refusedMembers[word] != "":
		p.skipMember(word == "on")
		p.note(diag.RefusedWord, first, "`%s` members are not part of the language: %s", word, refusedMembers[word])
		p.offer(p.remove(p.since(first)))
	case p.tok.kind == KwPub:
		p.note(diag.Syntax, first, "members are public already; remove `pub`, or write `pub(read)` before a field")
		p.offer(safe(p.remove(first)))
		p.advance()
	case p.tok.kind == Question:
		p.fail("in a class, an optional field is written `name: ?Type`")
	case p.tok.kind == Name && next == Name && (p.ahead(2).kind == Newline || p.ahead(2).kind == RBrace):
		p.fail("a `:` goes between a field and its type, as in `%s: %s`", word, p.spelling(p.ahead(1)))
	default:
		p.unexpected("a field such as `name: Text`, a method, a constant or `}`")
	}
}

// refusedMembers says what to write in place of the members that other languages have.
var refusedMembers = map[string]string{
	"policy":  "test who may do what in a method or a handler",
	"service": "add routes to an `App`",
	"on":      "call the code where the row is written, or use `@check`, `@cascade` or `@nullify`",
}

// skipMember moves past a refused member. It ends with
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
				next.kind == RBrace || refusedMembers[p.spelling(next)] != "") {
				return
			}
		}
	}
}

func (p *parser) recordBody(record *Class) {
	p.expectEquals()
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
}

func (p *parser) field(first token, doc Doc) *Field {
	field := &Field{Doc: doc, Name: p.member()}
	p.expect(Colon)
	field.Type = p.typ()
	seen := p.fieldAnnotations(field, nil)
	if p.accept(Equals) {
		p.continueLine()
		field.Default = p.expr()
		if name, ok := field.Default.(*Ident); ok && name.Name == "now" {
			field.Default = &Call{At: name.At, Callee: name}
		}
		p.fieldAnnotations(field, seen)
	}
	field.At = p.from(first)
	if !p.accept(Comma) {
		p.end()
	}
	return field
}
