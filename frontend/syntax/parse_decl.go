package syntax

import "wo/frontend/diag"

func (p *parser) file() *File {
	file := &File{Source: p.src}
	for p.skipNewline(); p.tok.kind != EOF; p.skipNewline() {
		start := p.pos
		p.statement = p.tok
		if !p.attempt(func() { file.Decls = append(file.Decls, p.decl()) }) {
			p.skipDecl(start, file)
		}
	}
	file.Truncated = p.truncated
	return file
}

func (p *parser) decl() Decl {
	first, doc := p.tok, p.doc()
	if first.kind == KwUse || first.kind == KwUsing {
		return p.use()
	}
	var table *Table
	for p.tok.kind == AtSign {
		table = p.classAnnotation(table)
		p.skipNewline()
	}
	if first.kind == AtSign {
		doc.Comment = append(doc.Comment, p.doc().Comment...)
	}
	pub := p.accept(KwPub)
	p.refuseInline()
	isUnion := p.tok.kind == KwType && p.ahead(2).kind == Equals
	if p.tok.kind == KwClass || p.tok.kind == KwType && !isUnion {
		class := p.class()
		class.At, class.Doc, class.Pub, class.Table = p.from(first), doc, pub, table
		return class
	}
	p.refuseWord()
	if first.kind == AtSign {
		p.unexpected("a class after the annotation")
	}
	switch p.tok.kind {
	case KwFn:
		fn := p.function()
		fn.At, fn.Doc, fn.Pub = p.from(first), doc, pub
		return fn
	case KwConst:
		constant := p.constant()
		constant.At, constant.Doc, constant.Pub = p.from(first), doc, pub
		return constant
	case KwTypedef:
		record := p.record()
		record.At, record.Doc, record.Pub = p.from(first), doc, pub
		return record
	case KwType:
		union := p.union()
		union.At, union.Doc, union.Pub = p.from(first), doc, pub
		return union
	case KwInterface:
		iface := p.iface()
		iface.At, iface.Doc, iface.Pub = p.from(first), doc, pub
		return iface
	case KwLet:
		p.fail("there are no global variables; use `const`, or move this into a function")
	}
	p.unexpected("a declaration (statements go inside a function, such as `fn main() { … }`)")
	return nil
}

func (p *parser) refuseInline() {
	if p.tok.kind == KwInline && p.ahead(1).kind == KwFn {
		p.note(diag.InlineFn, p.tok, "there is no `inline fn`; write `fn`, and the compiler decides")
		p.advance()
	}
}

// refuseWord fails if the current token names a feature that the language does without.
func (p *parser) refuseWord() {
	var instead string
	switch p.spelling(p.tok) {
	case "extends", "super", "override":
		instead = "there is no inheritance; hold the other object in a field"
	case "implements":
		instead = "a class satisfies an interface just by having its methods"
	case "cast":
		instead = "there are no casts; convert with a builtin such as `float` or `trunc`"
	case "Dynamic", "untyped":
		instead = "every value has a static type; use a union or an interface"
	case "macro", "operator":
		instead = "write a function"
	case "extern":
		instead = "use a standard module"
	default:
		return
	}
	p.failAt(diag.RefusedWord, p.tok, "`%s` is not part of the language: %s", p.spelling(p.tok), instead)
}

func (p *parser) use() *Use {
	first := p.tok
	use := &Use{Using: first.kind == KwUsing}
	p.advance()
	if !use.Using && p.ahead(1).kind == Text && p.acceptWord("go") {
		use.GoPath = p.plainText().Value
		if p.accept(KwAs) {
			use.GoName = p.name("a package name")
		}
	} else {
		for more := true; more; more = p.accept(Slash) {
			use.Path = append(use.Path, p.name("a module name"))
		}
	}
	use.At = p.from(first)
	p.end()
	return use
}

func (p *parser) plainText() *TextLit {
	literal := p.tok
	if literal.kind != Text {
		p.unexpected("a text literal")
	}
	plain, ok := p.text().(*TextLit)
	if !ok {
		p.failAt(diag.Syntax, literal, "this text cannot have holes")
	}
	return plain
}

func (p *parser) constant() *Const {
	p.expect(KwConst)
	constant := &Const{Name: p.name("a constant name")}
	if p.tok.kind == Colon {
		p.fail("a constant takes the type of its literal; write `const %s = value`", constant.Name.Name)
	}
	p.expect(Equals)
	first := p.tok
	negative := p.accept(Minus)
	switch kind := p.tok.kind; {
	case kind == Int:
		n := p.integer()
		if n.At = p.from(first); negative {
			n.Value = -n.Value
		}
		constant.Value = n
	case kind == Float:
		x := p.float()
		if x.At = p.from(first); negative {
			x.Value = -x.Value
		}
		constant.Value = x
	case kind == Text && !negative:
		constant.Value = p.plainText()
	case (kind == KwTrue || kind == KwFalse) && !negative:
		constant.Value = p.operand()
	}
	if constant.Value == nil || !p.atEnd() && !p.startsForeignComment() {
		p.fail("a constant is one literal: a number, text, `true` or `false`; compute other values in a function")
	}
	p.end()
	return constant
}

func (p *parser) function() *Func {
	start := p.pos
	fn := p.signature()
	fn.Body = p.block()
	fn.tokens = p.tokens[start:p.pos]
	return fn
}

func (p *parser) signature() *Func {
	first := p.tok
	p.expect(KwFn)
	if p.tok.kind == LParen {
		p.fail("a function's name follows `fn`; a method goes inside its class, and has `self`")
	}
	fn := &Func{Name: p.name("a function name")}
	p.expect(LParen)
	p.commaList(RParen, func() {
		first, mode := p.tok, Borrow
		if p.ahead(1).kind != Colon && p.accept(KwMut) {
			mode = Mut
		} else if p.ahead(1).kind != Colon && p.accept(KwTake) {
			mode = Take
		}
		param := p.param()
		param.At, param.Mode = p.from(first), mode
		fn.Params = append(fn.Params, param)
	})
	optional := p.ahead(1).kind == Arrow && p.accept(Question)
	if p.accept(Arrow) {
		fn.Result = p.typ()
		fn.Result.Optional = fn.Result.Optional || optional
	} else if p.tok.kind == Name || p.tok.kind == Colon && p.ahead(1).kind == Name {
		p.fail("a result type follows `->`, as in `fn %s() -> Int`", fn.Name.Name)
	}
	fn.At = p.from(first)
	return fn
}

func (p *parser) param() Param {
	first := p.tok
	name := p.name("a parameter name")
	if !p.accept(Colon) {
		if name.Name == "self" {
			p.failAt(diag.Syntax, first, "`self` is never listed; every method has it")
		}
		p.fail("`%s` needs a type, as in `%[1]s: Int`", name.Name)
	}
	typ := p.typ()
	if p.tok.kind == Equals {
		p.fail("parameters have no defaults; pass the value in each call, or take an optional")
	}
	return Param{At: p.from(first), Name: name, Type: typ}
}

func (p *parser) union() *Union {
	p.expect(KwType)
	union := &Union{Name: p.name("a type name")}
	p.expect(Equals)
	for {
		first := p.tok
		variant := Variant{Doc: p.doc(), Name: p.name("a variant name")}
		if p.accept(LParen) && !p.accept(RParen) {
			for more := true; more; more = p.accept(Comma) {
				variant.Payload = append(variant.Payload, p.param())
			}
			p.expect(RParen)
		}
		variant.At = p.from(first)
		union.Variants = append(union.Variants, variant)
		if !p.accept(Pipe) {
			break
		}
		p.skipNewline()
	}
	if p.ahead(p.pastNewline(0)).kind == Pipe {
		p.skipNewline()
	}
	p.end()
	return union
}

func (p *parser) iface() *Interface {
	p.expect(KwInterface)
	iface := &Interface{Name: p.name("a type name")}
	p.members(func() {
		doc := p.doc()
		method := p.signature()
		method.Doc = doc
		iface.Methods = append(iface.Methods, method)
		p.end()
	})
	return iface
}

// members reads the braces of a type and the members between them.
func (p *parser) members(member func()) {
	p.expect(LBrace)
	for p.skipNewline(); !p.accept(RBrace); p.skipNewline() {
		p.statement = p.tok
		member()
	}
}

func (p *parser) typ() *Type {
	p.descend()
	first := p.tok
	t := &Type{Optional: p.accept(Question)}
	if p.tok.kind == LBracket {
		p.fail("a list type is written `multi T`")
	}
	t.Name = p.name("a type")
	switch t.Name.Name {
	case "multi":
		if p.tok.kind == Lt || p.tok.kind == LBracket {
			p.fail("a list type is written `multi T`, without brackets")
		}
		t.Kind, t.Name, t.Elem = MultiType, Ident{}, p.typ()
	case "map":
		if !p.accept(Lt) {
			p.fail("a map type is written `map<K, V>`")
		}
		t.Kind, t.Name, t.Key = MapType, Ident{}, p.typ()
		p.expect(Comma)
		t.Elem = p.typ()
		p.closeAngle()
	case "ref":
		t.Kind, t.Name = RefType, p.name("a table name")
	case "actor":
		t.Kind, t.Name = ActorType, p.name("a message type")
	case "backlink":
		t.Kind, t.Qualifier = BacklinkType, p.name("a table name")
		p.expect(Dot)
		t.Name = p.member()
	default:
		if p.accept(Dot) {
			t.Qualifier, t.Name = t.Name, p.name("a type name")
		}
	}
	t.At = p.from(first)
	p.nesting--
	return t
}

// closeAngle reads a `>`, which may be the first half of `>>` or `>=`.
func (p *parser) closeAngle() {
	switch p.tok.kind {
	case Shr:
		p.tok.kind = Gt
	case Ge:
		p.tok.kind = Equals
	default:
		p.expect(Gt)
		return
	}
	p.tok.start++
	p.prevEnd = p.tok.start
}
