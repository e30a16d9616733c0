package syntax

import "strings"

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

func (p *parser) startsForeignComment() bool {
	at := p.tok.start
	if p.pos > 0 && p.tokens[p.pos-1].kind == Slash {
		at = p.tokens[p.pos-1].start
	}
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
	case word == "in" && p.statement.kind != KwFor || word == "not" && p.ahead(1).kind == KwIn:
		return "`in` belongs to `for` and queries; write `has(m, key)` for a map, `contains(text, part)` for text, or a loop for a list"
	case p.isWord(prev, "new") && p.tok.kind == Name:
		return "there is no `new`; write `" + word + " { field: value }`"
	case p.isWord(prev, "lambda"):
		return "functions are not values; declare one with `fn`, or pass an object that satisfies an interface"
	case p.isWord(prev, "f") && p.tok.kind == Text:
		return "all text can have holes; drop the `f`, and write \"${x}\""
	}
	return ""
}

// hint names the fix for a well-known mistake that ends at the current token,
// or returns "".
func (p *parser) hint() string {
	var prev token
	if p.pos > 0 {
		prev = p.tokens[p.pos-1]
	}
	if prev.end == p.tok.start {
		switch pair := p.src.Text[prev.start:p.tok.end]; pair {
		case "&&":
			return "`&&` is not an operator; write `and`"
		case "||":
			return "`||` is not an operator; write `or`"
		case "++":
			return "`++` is not an operator; write `+= 1` to count, or `..` to join text"
		case "**":
			return "`**` is not an operator; use `math.pow`"
		case "===", "!==":
			return "there is no `" + pair + "`; write `" + pair[:2] + "`"
		case "&=", "|=", "^=", "<<=", ">>=", "..=":
			return "there is no `" + pair + "`; write `x = x " + strings.TrimSuffix(pair, "=") + " y`"
		}
	}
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
	case kind == Equals && p.head:
		return "`=` assigns; write `==` to compare"
	case kind == Question && p.tok != p.statement:
		return "`?` goes only before a type, as in `?Int`; there is no `?:`, `?.` or `??`, so write an `if`"
	case (kind == LBracket || kind == Lt) && prev.kind == Name && prev.end == p.tok.start:
		return "a list type is written `multi T`, and a map type `map<K, V>`; no other type has brackets"
	case kind == FatArrow:
		return "there is no `=>`: an arm is `case value:`, and functions are not values"
	case kind == KwIf && prev.kind != Newline:
		return "`if` is not an expression; assign in each branch, or use `switch`"
	case kind == KwElse:
		return "this `else` follows no `if`"
	case kind == Newline && p.ahead(1).kind == LBrace:
		return "the `{` must be on this line"
	case kind == Newline && prev.kind.Precedence() > 0:
		return "a line cannot end with `" + prev.kind.String() + "`; only `..` continues on the next line"
	case prev.kind == Newline && kind == Pipe:
		return "a line cannot start with `|`; in a union, end the line before with it"
	case prev.kind == Newline && kind == DotDot:
		return "a line cannot start with `..`; end the line before with it"
	case prev.kind == Newline && (kind == Dot || kind.Precedence() > 0):
		return "a line cannot start with `" + kind.String() + "`; join it to the line before"
	}
	return ""
}
