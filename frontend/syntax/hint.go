package syntax

import (
	"strings"

	"wo/frontend/diag"
)

// An advice explains a mistake, and may know how to mend it.
type advice struct {
	message string
	fixes   []diag.Fix
}

func advise(message string, fixes ...diag.Fix) advice { return advice{message, fixes} }

// Habits from other languages, by the word that gives them away at the start
// of a statement or declaration.
var foreignWords = []struct{ words, hint string }{
	{"func def function fun", "a function is declared with `fn`, at the top level or in a class"},
	{"var val", "a variable is declared with `let`, inside a function"},
	{"elif elseif elsif", "write `else if`"},
	{"match when", "write `switch x { case a: … default: … }`"},
	{"struct record", "write `class Name { field: Type }`"},
	{"enum", "write a union: `type Name = A | B`"},
	{"import require include", "a module is imported with `use name`"},
	{"package module", "a directory is a module; files do not declare one"},
	{"foreach", "write `for x in xs { … }`"},
	{"loop", "write `while true { … }`"},
	{"throw raise", "a trap is raised with `fail(message)`"},
	{"finally", "there is no `finally`; put the code after the `try`"},
	{"public export", "write `pub`"},
	{"defer", "there is no `defer`; put the call at the end, and guard what comes before it with `try`"},
	{"async await go", "calls simply wait for their result, so remove the word; to run code in parallel, `spawn` an actor"},
	{"print", "a call needs parentheses: `print(…)`"},
}

// slashOrToken returns where the current token starts, or the `/` that was read just before it.
func (p *parser) slashOrToken() int32 {
	if p.pos > 0 && p.tokens[p.pos-1].kind == Slash {
		return p.tokens[p.pos-1].start
	}
	return p.tok.start
}

func (p *parser) startsForeignComment() bool {
	at := p.slashOrToken()
	return strings.HasPrefix(p.src.Text[at:], "//") || strings.HasPrefix(p.src.Text[at:], "/*")
}

// foreignCommentEnd returns the end of the last line of the `//` or `/*` comment at the current token.
func (p *parser) foreignCommentEnd() int32 {
	const longest = 1 << 14 // bounds the search, which each of many errors may repeat
	at := int(p.tok.start)
	if ahead := p.src.Text[at:min(at+longest, len(p.src.Text))]; strings.HasPrefix(ahead, "/*") || strings.HasPrefix(ahead, "*") {
		at += max(strings.Index(ahead, "*/"), 0)
	}
	return int32(lineEnd(p.src.Text, at))
}

// foreignCommentFixes mends the comment at the current token, if it starts with `//`.
func (p *parser) foreignCommentFixes() []diag.Fix {
	at := p.slashOrToken()
	if !strings.HasPrefix(p.src.Text[at:], "//") {
		return nil
	}
	fix := p.replace(token{start: at, end: at + 2}, "--")
	// After code, it may be another language's division.
	fix.Safe = strings.TrimSpace(p.src.Text[strings.LastIndexByte(p.src.Text[:at], '\n')+1:at]) == ""
	return []diag.Fix{fix}
}

// wordHint names the fix for a word of another language at the current token or
// just before it, or returns "".
func (p *parser) wordHint(prev token) string {
	switch word := p.spelling(p.tok); {
	case word == "from" && p.tok == p.statement:
		return "a module is imported with `use name`, and then its functions are called as `name.f(…)`"
	case word == "struct" || word == "interface" && prev.kind == Name:
		return "write `class Name { field: Type }`, or `interface Name { fn method() }`"
	case word == "is":
		return "there is no `is`; compare with `==` or `!=`, as in `x == nil`"
	case word == "except":
		return "write `catch (e)`"
	case word == "not" && p.ahead(1).kind == KwIn:
		return "there is no `not in`; write `not (x in xs)`"
	case p.isWord(prev, "update") && p.tok.kind == Name:
		return "`update` is a statement; put it in a block, `{ update row { … } }`"
	case p.isWord(prev, "new") && p.tok.kind == Name:
		return "there is no `new`; write `" + word + " { field: value }`"
	case p.isWord(prev, "lambda"):
		return "a function literal is written `n => n + 1`, or `fn(n: Int) -> Int { … }`"
	case p.isWord(prev, "f") && p.tok.kind == Text:
		return "all text can have holes; drop the `f`, and write \"${x}\""
	}
	return ""
}

// hint explains a well-known mistake that ends at the current token. Its message
// is empty if there is none.
func (p *parser) hint() advice {
	var prev token
	if p.pos > 0 {
		prev = p.tokens[p.pos-1]
	}
	if prev.end == p.tok.start {
		both := token{start: prev.start, end: p.tok.end}
		switch pair := p.spelling(both); pair {
		case "&&":
			return advise("`&&` is not an operator; write `and`", safe(p.replaceWithWord(both, "and")))
		case "||":
			return advise("`||` is not an operator; write `or`", safe(p.replaceWithWord(both, "or")))
		case "++":
			return advise("`++` is not an operator; write `+= 1` to count, or `..` to join text")
		case "**":
			return advise("`**` is not an operator; use `math.pow`")
		case "===":
			return advise("there is no `===`; write `==`", safe(p.replace(both, "==")))
		case "!==":
			return advise("there is no `!==`; write `!=`, or `x! == y` to compare an optional's value", p.replace(both, "!="), p.replace(both, "! =="))
		case "&=", "|=", "^=", "<<=", ">>=", "??=":
			return advise("there is no `" + pair + "`; write `x = x " + strings.TrimSuffix(pair, "=") + " y`")
		}
	}
	if p.tok.kind == Equals && p.head {
		return advise("`=` assigns; write `==` to compare", p.replace(p.tok, "=="))
	}
	return advise(p.habitHint(prev))
}

// habitHint is hint for the mistakes that have no one edit.
func (p *parser) habitHint(prev token) string {
	// Such a word is a plain name if it is assigned, indexed or given a type.
	if rest := strings.TrimLeft(p.src.Text[p.statement.end:], " "); p.statement.kind == Name && rest != "" && !strings.Contains(".[:=+-*/%", rest[:1]) {
		first := p.spelling(p.statement)
		for _, foreign := range foreignWords {
			if strings.Contains(" "+foreign.words+" ", " "+first+" ") && (first != "print" || p.statement == prev) {
				return foreign.hint
			}
		}
	}
	if hint := p.wordHint(prev); hint != "" {
		return hint
	}
	switch kind := p.tok.kind; {
	case prev.kind == Name && strings.HasSuffix(p.spelling(prev), "-"):
		return "the `-` is part of the name `" + p.spelling(prev) + "`; put a space before it"
	case kind == Colon && p.ahead(1).kind == Equals:
		return "a variable is declared with `let name = value`"
	case kind == Colon && p.ahead(1).kind == Newline && startsStatement(p.statement.kind):
		return "a body goes in braces, not after `:`"
	case prev.kind == QuestionDot:
		return "only a field or a method follows `?.`; test for nil first, or use `!` or `??`"
	case kind == Question && p.tok != p.statement:
		return "`?` goes only before a type, as in `?Int`; there is no `?:`, so write `if c { a } else { b }`, or `x ?? y` for an optional"
	case kind == LBracket && prev.kind == Name && prev.end == p.tok.start:
		return "a list type is written `multi T`, a map type `map<K, V>`, and type parameters `<T>`"
	case kind == DotDotEquals && p.head:
		return "`..=` appends to text; to count, write `range(from, to + 1)`"
	case kind == Pipe && p.ahead(1).kind == Name && (p.ahead(2).kind == Pipe || p.ahead(2).kind == Comma) && startsStatement(p.statement.kind):
		return "a function literal is written `n => n + 1`"
	case kind == FatArrow:
		return "`=>` follows the parameters of a function literal, as in `n => n + 1`; a map's entry is `key: value`"
	case kind == Arrow && p.statement.kind != KwFn:
		return "`->` goes before a result type; a function literal is written `n => n + 1`"
	case kind == KwIf && prev.kind != Newline:
		return "the condition comes first: `if c { a } else { b }`"
	case prev.kind != Newline && (kind == KwReturn || kind == KwBreak || kind == KwContinue):
		return "`" + kind.String() + "` starts a statement, or follows `??`"
	case kind == KwElse:
		return "this `else` follows no `if`"
	case kind == Newline && p.ahead(1).kind == LBrace:
		return "the `{` must be on this line"
	case kind == Newline && prev.kind == Dot:
		return "a line cannot end with `.`; start the next one with it"
	case prev.kind == Newline && kind == Pipe:
		return "a line cannot start with `|`, not even in a union; end the line before with it"
	case prev.kind == Newline && kind.Precedence() > 0:
		return "a line cannot start with `" + kind.String() + "`; end the line before with it"
	}
	return ""
}
