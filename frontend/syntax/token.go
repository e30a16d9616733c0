package syntax

// A Token is a kind of token.
type Token uint8

// The tokens.
const (
	EOF Token = iota
	Newline
	Name
	Int
	Float
	Text
	Comment   // only from [Scan]
	Directive // only from [Scan]
	Invalid   // a mistake that the lexer has reported

	LBrace
	RBrace
	LParen
	RParen
	LBracket
	RBracket
	Comma
	Semicolon
	Colon
	Dot
	DotDot
	Question
	QuestionDot
	Coalesce
	Bang
	AtSign
	Arrow
	FatArrow
	Equals
	PlusEquals
	MinusEquals
	StarEquals
	SlashEquals
	PercentEquals
	DotDotEquals
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Plus
	Minus
	Star
	Slash
	Percent
	Amp
	Pipe
	Caret
	Shl
	Shr

	KwAnd
	KwAs
	KwBreak
	KwCase
	KwCatch
	KwClass
	KwConst
	KwContinue
	KwDefault
	KwDo
	KwElse
	KwFalse
	KwFn
	KwFor
	KwIf
	KwIn
	KwInline
	KwInterface
	KwLet
	KwMut
	KwNil
	KwNot
	KwOr
	KwPub
	KwReturn
	KwSpawn
	KwSwitch
	KwTake
	KwTrue
	KwTry
	KwType
	KwTypedef
	KwUse
	KwUsing
	KwWhile
	KwInsert
	KwSelect

	tokenCount
)

var spellings = [tokenCount]string{
	EOF: "the end of the file", Newline: "the end of the line", Name: "a name",
	Int: "a number", Float: "a number", Text: "a text literal", Invalid: "an invalid token",
	Comment: "a comment", Directive: "a directive",

	LBrace: "{", RBrace: "}", LParen: "(", RParen: ")", LBracket: "[", RBracket: "]",
	Comma: ",", Semicolon: ";", Colon: ":", Dot: ".", DotDot: "..", Question: "?", AtSign: "@",
	QuestionDot: "?.", Coalesce: "??", Bang: "!",
	Arrow: "->", FatArrow: "=>", Equals: "=", PlusEquals: "+=", MinusEquals: "-=",
	StarEquals: "*=", SlashEquals: "/=", PercentEquals: "%=", DotDotEquals: "..=",
	Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=",
	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%",
	Amp: "&", Pipe: "|", Caret: "^", Shl: "<<", Shr: ">>",

	KwAnd: "and", KwAs: "as", KwBreak: "break", KwCase: "case", KwCatch: "catch", KwClass: "class",
	KwConst: "const", KwContinue: "continue", KwDefault: "default", KwDo: "do", KwElse: "else",
	KwFalse: "false", KwFn: "fn", KwFor: "for", KwIf: "if", KwIn: "in", KwInline: "inline",
	KwInterface: "interface", KwLet: "let", KwMut: "mut", KwNil: "nil", KwNot: "not", KwOr: "or",
	KwPub: "pub", KwReturn: "return", KwSpawn: "spawn", KwSwitch: "switch", KwTake: "take",
	KwTrue: "true", KwTry: "try", KwType: "type", KwTypedef: "typedef", KwUse: "use",
	KwUsing: "using", KwWhile: "while", KwInsert: "INSERT", KwSelect: "SELECT",
}

// String returns the token's spelling, or a description if it has many.
func (t Token) String() string { return spellings[t] }

// IsKeyword reports whether t is a reserved word.
func (t Token) IsKeyword() bool { return t >= KwAnd }

// keywords is an open hash table of the reserved words, quicker than a map.
var keywords = func() (table [128]Token) {
	for t := KwAnd; t < tokenCount; t++ {
		slot := keywordSlot(spellings[t])
		for table[slot] != EOF {
			slot = (slot + 1) % len(table)
		}
		table[slot] = t
	}
	return table
}()

func keywordSlot(word string) int {
	return (int(word[0])*7 + int(word[len(word)-1])*3 + len(word)*17) % 128
}

// wordToken returns the keyword that word spells, or Name.
func wordToken(word string) Token {
	for slot := keywordSlot(word); keywords[slot] != EOF; slot = (slot + 1) % len(keywords) {
		if spellings[keywords[slot]] == word {
			return keywords[slot]
		}
	}
	return Name
}

// Precedence returns how tightly the binary operator t binds, from 1 for `or`
// upwards, or 0 if t is no binary operator.
func (t Token) Precedence() int {
	switch t {
	case KwOr:
		return 1
	case KwAnd:
		return 2
	case Eq, Ne, Lt, Le, Gt, Ge, KwIn:
		return 3
	case Coalesce:
		return 4
	case DotDot:
		return 5
	case Plus, Minus, Pipe, Caret:
		return 6
	case Star, Slash, Percent, Amp, Shl, Shr:
		return 7
	}
	return 0
}

// AwaitsOperand reports whether a line that ends with t goes on in the next.
func (t Token) AwaitsOperand() bool {
	return t.Precedence() > 0 || assignOperator(t) != EOF || t == FatArrow || t == KwAs
}
