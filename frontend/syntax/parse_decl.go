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
	var marks typeMarks
	for p.tok.kind == AtSign {
		p.typeAnnotation(&marks)
		p.skipNewline()
	}
	if first.kind == AtSign {
		doc.Comment = append(doc.Comment, p.doc().Comment...)
	}
	pub := p.tok
	isPub := p.accept(KwPub)
	p.refuseInline()
	p.refuseWord()
	var decl Decl
	kind := p.tok.kind
	if p.startsFunction() {
		kind = KwFn
	}
	switch kind {
	case KwFn:
		fn := p.function()
		fn.At, fn.Doc, fn.Pub, decl = p.from(first), doc, isPub, fn
	case KwConst:
		constant := p.constant()
		constant.At, constant.Doc, constant.Pub, decl = p.from(first), doc, isPub, constant
	case KwClass, KwTypedef, KwType:
		switch decl = p.typeDecl(); decl := decl.(type) {
		case *Class:
			decl.At, decl.Doc, decl.Pub = p.from(first), doc, isPub
		case *Union:
			decl.At, decl.Doc, decl.Pub = p.from(first), doc, isPub
		}
	case KwInterface:
		iface := p.iface()
		iface.At, iface.Doc, iface.Pub, decl = p.from(first), doc, isPub, iface
	case KwLet:
		p.fail("there are no global variables; use `const`, or move this into a function")
	default:
		if !p.acceptWord("migration") {
			p.unexpected("a declaration (statements go inside a function, such as `fn main() { … }`)")
		}
		if isPub {
			p.note(diag.Syntax, pub, "nothing can name a migration; remove `pub`")
			p.offer(safe(p.remove(pub)))
		}
		migration := p.migration()
		migration.At, migration.Doc, decl = p.from(first), doc, migration
	}
	p.annotate(decl, marks)
	return decl
}

// typeDecl reads a class, a record or a union.
func (p *parser) typeDecl() Decl {
	keyword := p.tok.kind
	p.advance()
	name, typeParams := p.name("a type name"), p.typeParams()
	if keyword == KwType && p.tok.kind == Equals {
		return &Union{Name: name, TypeParams: typeParams, Variants: p.variants()}
	}
	class := &Class{Record: keyword == KwTypedef, Name: name, TypeParams: typeParams}
	if class.Record {
		p.recordBody(class)
	} else {
		p.classBody(class)
	}
	return class
}

func (p *parser) migration() *Migration {
	if p.tok.kind != Text {
		p.fail("a migration is named by text, as in `migration \"merge-tags\" { … }`")
	}
	return &Migration{Name: p.plainText(), Body: p.block()}
}

func (p *parser) refuseInline() {
	if p.tok.kind == KwInline && p.ahead(1).kind == KwFn {
		p.note(diag.InlineFn, p.tok, "there is no `inline fn`; write `fn`, and the compiler decides")
		p.offer(safe(p.remove(p.tok)))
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
		p.fail("a constant takes the type of its value; write `const %s = value`", constant.Name.Name)
	}
	p.expectEquals()
	constant.Value = p.expr()
	p.end()
	return constant
}

func (p *parser) startsFunction() bool { return p.tok.kind == KwFn || p.isTransactionFn(p.pos) }

// isTransactionFn reports whether `transaction fn` begins at position pos.
func (p *parser) isTransactionFn(pos int) bool {
	return p.isWord(p.tokens[pos], "transaction") && p.tokens[pos+1].kind == KwFn
}

func (p *parser) function() *Func {
	start, first := p.pos, p.tok
	isTransaction := p.acceptWord("transaction")
	fn := p.signature(ofFunction)
	if fn.Body = p.block(); isTransaction {
		fn.Body = &Block{fn.Body.At, []Stmt{&Transaction{At: p.from(first), Function: true, Body: fn.Body}}}
	}
	fn.tokens = p.tokens[start:p.pos]
	return fn
}

func (p *parser) signature(owner paramOwner) *Func {
	first := p.tok
	p.expect(KwFn)
	if p.tok.kind == LParen {
		p.fail("a function's name follows `fn`; a method goes inside its class, and has `self`")
	}
	fn := &Func{Name: p.name("a function name"), TypeParams: p.typeParams(), Params: p.params(owner), Result: p.result()}
	fn.At = p.from(first)
	return fn
}

// result reads `-> Type`, if it comes next.
func (p *parser) result() (result *Type) {
	optional := p.ahead(1).kind == Arrow && p.accept(Question)
	if p.accept(Arrow) {
		result = p.typ()
		result.Optional = result.Optional || optional
	} else if p.tok.kind == Name || p.tok.kind == Colon && p.ahead(1).kind == Name {
		p.fail("a result type follows `->`, as in `fn size() -> Int`")
	}
	return result
}

// A paramOwner is what a list of parameters belongs to.
type paramOwner uint8

const (
	ofFunction  paramOwner = iota // they may have defaults
	ofInterface                   // they may not
	ofVariant                     // nor modes
	ofLiteral                     // and they need no types
)

func (p *parser) params(owner paramOwner) (params []Param) {
	p.expect(LParen)
	p.commaList(RParen, func() { params = append(params, p.param(owner)) })
	return params
}

func (p *parser) param(owner paramOwner) (param Param) {
	first := p.tok
	if (owner == ofLiteral || owner == ofVariant) && (first.kind == KwMut || first.kind == KwTake) && p.ahead(1).kind == Name {
		p.fail("only a declared function or method has `%s` parameters; remove the word", first.kind)
	} else if p.ahead(1).kind != Colon {
		if p.accept(KwMut) {
			param.Mode = Mut
		} else if p.accept(KwTake) {
			param.Mode = Take
		}
	}
	name := p.tok
	param.Name = p.name("a parameter name")
	switch {
	case p.accept(Colon):
		param.Type = p.typ()
	case owner == ofLiteral:
	case param.Name.Name == "self":
		p.failAt(diag.Syntax, name, "`self` is never listed; every method has it")
	default:
		p.fail("`%s` needs a type, as in `%[1]s: Int`", param.Name.Name)
	}
	if p.tok.kind == Equals {
		if owner != ofFunction {
			p.fail("only the parameters of a declared function or a class's method have defaults")
		}
		p.expectEquals()
		param.Default = p.expr()
	}
	param.At = p.from(first)
	p.refuseAnnotations("only a field, a variant or a class takes an annotation")
	return param
}

// variants reads `= A | B(x: T)`.
func (p *parser) variants() (variants []Variant) {
	p.expectEquals()
	for more := true; more; more = p.accept(Pipe) {
		if len(variants) > 0 {
			p.skipNewline()
		}
		p.refuseAnnotations("a variant's annotation follows it, as in `Member @was(\"User\")`")
		first := p.tok
		variant := Variant{Doc: p.doc(), Name: p.name("a variant name")}
		if p.tok.kind == LParen {
			variant.Payload = p.params(ofVariant)
		}
		p.variantAnnotations(&variant)
		variant.At = p.from(first)
		variants = append(variants, variant)
	}
	if p.ahead(p.pastNewline(0)).kind == Pipe {
		p.skipNewline()
	}
	p.end()
	return variants
}

func (p *parser) iface() *Interface {
	p.expect(KwInterface)
	iface := &Interface{Name: p.name("a type name")}
	if p.tok.kind == Lt {
		p.fail("an interface has no type parameters; use a function type such as `fn(T) -> Bool`, or a class that holds several")
	}
	p.members(func() {
		doc := p.doc()
		if p.isTransactionFn(p.pos) {
			p.note(diag.Syntax, p.tok, "an interface says nothing of transactions; write `transaction` on the methods of its classes")
			p.offer(p.remove(p.tok))
			p.advance()
		}
		optional := p.acceptWord("optional")
		method := p.signature(ofInterface)
		method.Doc, method.Optional = doc, optional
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
		p.refuseAnnotations("a field's annotation follows its type on the same line, as in `name: Text @unique`, and a method has none")
		if p.skipNewline(); p.tok.kind != RBrace {
			member()
		}
	}
}
