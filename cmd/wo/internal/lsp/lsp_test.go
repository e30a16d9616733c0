package lsp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"wo/cmd/internal/driver"
)

// eachSaving runs test on the shop as different editors save it, and once with mistakes in it.
func eachSaving(t *testing.T, test func(e *editor)) {
	for name, save := range map[string]func(string) string{
		"clean":   func(text string) string { return text },
		"windows": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"broken": func(text string) string {
			return strings.Replace(text, "-- HERE", "let = (\n  missing(1)", 1) + "class {\n"
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := shop(t)
			files["main.wo"], files["text/text.wo"] = save(files["main.wo"]), save(files["text/text.wo"])
			e := newEditor(t, files)
			e.open("main.wo")
			e.open("text/text.wo")
			test(e)
		})
	}
}

func TestHover(t *testing.T) {
	eachSaving(t, func(e *editor) {
		for marked, want := range map[string]string{
			"item.pr‸ice()":  "fn Item.price() -> Int\n```\nWhat it sold for,\nwith tax.",
			"extra.‸price()": "fn Priced.price() -> Int",
			"multi ‸Item":    "class Item {\n  name: Text\n  state: State\n  fn free() -> Item\n  fn price() -> Int\n  const TAX = 2\n}\n```\nA thing for sale.",
			"in ‸items":      "mut items: multi Item",
			"let mug‸":       "mug: Item",
			"${len(mug.n‸":   "name: Text",
			"${‸len":         "fn len(Text) -> Int",
			"time.‸now":      "fn time.now() -> Int",
			"Sold(‸LIMIT":    "const LIMIT = 3",
			"case ‸Sold":     "type State = … | Sold(price: Int)",
			"state: ‸State":  "type State = Open | Sold(price: Int)",
			"return ‸paid":   "paid: Int",
			"‸self":          "self: Item",
		} {
			hover, err := e.Hover(e.Context(), &protocol.HoverParams{TextDocumentPositionParams: e.at("main.wo", marked)})
			require.NoError(e, err)
			require.NotNil(e, hover, marked)
			assert.Contains(e, hover.Contents.(*protocol.MarkupContent).Value, "```wo\n"+want, marked)
		}
	})
}

func TestGenericsAndFunctionValues(t *testing.T) {
	const file = "pages/pages.wo"
	e := newEditor(t, shop(t))
	e.open(file)
	require.Empty(t, e.diagnostics(file).Diagnostics)
	for marked, want := range map[string]struct{ hover, definition string }{
		"class ‸Page":           {"class Page<T> {\n  rows: multi T\n  fn mapped<U>(change: fn(T) -> U) -> Page<U>\n  fn unused()\n}\n```\nPart of", "«Page»<T> {"},
		"multi ‸T":              {"<T>", "class Page<«T»>"},
		"fn heading<‸N":         {"<N: Titled>", "<«N»: Titled>"},
		"fn ‸heading":           {"fn heading<N: Titled>(of: N, width: Int = 2 * 40) -> Text", "«heading»"},
		"try ‸heading":          {"fn heading<", "fn «heading»"},
		"mapped(‸heading":       {"fn heading<", "fn «heading»"},
		"of.‸title":             {"fn Titled.title() -> Text", "Titled { fn «title»"},
		"select ‸change":        {"change: fn(T) -> U", "(«change»:"},
		"sizes.‸rows":           {"rows: multi Int", "«rows»: multi T"},
		"sizes = books.‸mapped": {"fn Page.mapped<", "fn «mapped»"},
		"let ‸headings":         {"headings: Page<Text>", "«headings»"},
		"=> ‸book":              {"book: Book", "(«book» =>"},
		"+ ‸limit":              {"limit: Int", "let «limit»"},
		"sequel?.‸isbn":         {"isbn: Text", "«isbn»: Text"},
		"@check(self.‸isbn":     {"isbn: Text", "«isbn»: Text"},
		"unique: [‸isbn":        {"isbn: Text", "«isbn»: Text"},
		"{ ‸digits":             {"digits: Int", "«digits»: Int"},
		"count(‸Book":           {"@table class Book {\n  isbn: Text\n  digits: Int\n  sequel: ?ref Book\n  shout: Text\n  fn title() -> Text\n  fn keep<K>(thing: K)\n  const PER_PAGE = 4 * 5\n}", "class «Book»"},
		"‸tell(reply":           {"tell: fn(Int)", "let «tell»"},
		"button.‸pressed":       {"pressed: fn(Int)", "«pressed»:"},
		"reply.‸size":           {"size: Int", "{ «size»:"},
		"tree: ‸Node":           {"type Tree = … | Node(value: ", "«Node»(value"},
		"], ‸width":             {"width: Int = 2 * 40", "«width»: Int"},
		"Trap.‸UNIQUE":          {"const Trap.UNIQUE = 10", ""},
		"len(‸old":              {"old: Text", ""},
	} {
		hover, err := e.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: e.at(file, marked)})
		require.NoError(t, err)
		if assert.NotNil(t, hover, marked) {
			assert.Contains(t, hover.Contents.(*protocol.MarkupContent).Value, "```wo\n"+want.hover, marked)
			assert.Contains(t, e.definition(file, marked), want.definition, marked)
		}
	}
	found, err := e.References(t.Context(), &protocol.ReferenceParams{TextDocumentPositionParams: e.at(file, "‸rows: multi T")})
	require.NoError(t, err)
	assert.Len(t, found, 4, "of all instances")
	assert.Equal(t, `Titled .title Page .rows .mapped .unused Tree .Leaf .Node Book .PER_PAGE .isbn .digits .sequel .shout .title .keep `+
		`Button .pressed heading migration "first" browse`, e.symbols(file))

	const ofBook = "id isbn digits sequel shout title keep"
	for marked, want := range map[string]string{
		"books.‸":                               "rows mapped unused",
		"books.mapped(b => b.‸":                 ofBook,
		"books.mapped(b => { print(b.sequel?.‸": ofBook,
		"let f = fn(b: ?Book) { b!.‸ }":         ofBook,
		"books.rows[0].‸ ..= 'a'":               ofBook,
		"let n = if true { reply.‸":             "size tree",
		"sizes\n    .‸":                         "rows mapped unused",
		"tell.‸":                                "",
	} {
		assert.ElementsMatch(t, strings.Fields(want), e.complete(file, "-- HERE", marked), marked)
	}
	assert.Equal(t, []string{"title"}, e.complete(file, "-- GENERIC", "of.‸"))
	assert.Subset(t, e.complete(file, "-- GENERIC", "‸"), []string{"N", "of", "heading", "Page", "Leaf"})
	assert.Contains(t, e.complete(file, "Trap.UNIQUE", "Trap.‸"), "FK")
	assert.Contains(t, e.complete(file, "self.isbn !=", "self.‸ !="), "digits")
	assert.Subset(t, e.complete(file, "@nullify", "@‸"), []string{"cascade", "table"})
	inLiteral := e.complete(file, "-- HERE", "books.mapped(one => ‸")
	assert.Subset(t, inLiteral, []string{"one", "limit", "update"})
	for _, madeUp := range []string{"browse_func", "captured", "digits", "width", ""} {
		assert.NotContains(t, inLiteral, madeUp)
	}
}

func TestCodeActions(t *testing.T) {
	e := newEditor(t, map[string]string{})
	const text = "\uFEFFfn f(n: ?Int) -> Int {\r\n  pritn('😀${n}')\r\n}\r\n"
	e.edit("a.wo", text)
	apply := func(marked string, only ...protocol.CodeActionKind) (results []string) {
		at := e.at("a.wo", marked).Position
		actions, err := e.CodeAction(t.Context(), &protocol.CodeActionParams{
			TextDocument: e.id("a.wo"), Range: protocol.Range{Start: at, End: at}, Context: protocol.CodeActionContext{Only: only},
		})
		require.NoError(t, err)
		for _, action := range actions {
			results = append(results, edited(text, action.(*protocol.CodeAction).Edit.Changes[e.id("a.wo").URI]))
		}
		return results
	}
	assert.Equal(t, []string{strings.Replace(text, "{n}", "{n!}", 1)}, apply("{‸n}"))
	assert.Equal(t, []string{strings.Replace(text, "pritn", "print", 1)}, apply("‸pritn"))
	assert.Empty(t, apply("‸Int {"))
	assert.Equal(t, []string{strings.Replace(text, "{n}')", "{n!}')\r\n  return 0", 1)}, apply("{‸n}", protocol.CodeActionKindSource))
}

func TestDefinition(t *testing.T) {
	eachSaving(t, func(e *editor) {
		for marked, want := range map[string]string{
			"shelf.‸size":        "pub fn «size»() -> Int { return hidden() }",
			".‸shout":            "pub fn «shout»(t: Text) -> Text { return to_upper(t) }",
			"return sum-so‸-far": "let «sum-so-far» = extra.price()",
			"?‸Item":             "class «Item» {",
			`"😀é", ‸state`:       "«state»: State = Open",
			"paid + ‸TAX":        "const «TAX» = 2",
			"time.‸now":          "",
			"‸return 0":          "",
		} {
			assert.Equal(e, want, e.definition("main.wo", marked), marked)
		}
	})
}

func TestReferences(t *testing.T) {
	eachSaving(t, func(e *editor) {
		references := func(name, marked string, declaration bool) (lines []string) {
			found, err := e.References(e.Context(), &protocol.ReferenceParams{
				TextDocumentPositionParams: e.at(name, marked), Context: protocol.ReferenceContext{IncludeDeclaration: declaration},
			})
			require.NoError(e, err)
			for _, at := range found {
				lines = append(lines, e.show(at))
			}
			return lines
		}
		assert.Equal(e, []string{"let «sum-so-far» = extra.price()", "«sum-so-far» += item.price()", "return «sum-so-far»"},
			references("main.wo", "let ‸sum", true))
		assert.Equal(e, []string{`let mug = Item { name: "😀é", state: Sold(LIMIT) }; print("${len(mug.name)}".«shout»())`},
			references("text/text.wo", "fn ‸shout", false))
		assert.Len(e, references("main.wo", "class ‸Item", false), 5)
		e.open("stock/shelf/shelf.wo")
		assert.Len(e, references("stock/shelf/shelf.wo", "s.‸depth", true), 3)
	})
}

func TestCompletion(t *testing.T) {
	e := newEditor(t, shop(t))
	complete := func(old, marked string) []string { return e.complete("main.wo", old, marked) }
	const ofItem = "name state price"
	for marked, want := range map[string]string{
		"items[0].‸":                             ofItem,
		"spare.‸":                                ofItem,
		"Item.free().na‸":                        ofItem,
		"items[0].‸ = 3":                         ofItem,
		"spare.pr‸ice()":                         ofItem,
		"print(trim(spare.‸":                     ofItem,
		"if spare.‸":                             ofItem,
		"if true { print(spare.‸ }":              ofItem,
		"let q = from i in items where i.‸":      ofItem,
		"len(from i in items where i.‸)":         ofItem,
		`print("😀 ${spare.‸}")`:                  ofItem,
		"let s: Shelf = 1; s.‸":                  "id depth",
		"extra.‸":                                "price",
		"spare.name.‸":                           "shout",
		"Item.‸":                                 "free TAX",
		"shelf.‸":                                "size",
		"unknown.‸":                              "",
		"-- spare.‸":                             "",
		`print("spare.‸")`:                       "",
		`print("a ‸")`:                           "",
		"let state = Open; let n = 1 + state.‸ ": "",
	} {
		assert.ElementsMatch(t, strings.Fields(want), complete("-- HERE", marked), marked)
	}
	for _, marked := range []string{"‸", "let n = 1 + su‸", "while ‸", "let t = \"a\" ..‸"} {
		labels := complete("-- HERE", marked)
		assert.Subset(t, labels, strings.Fields("sum-so-far items total size shelf time LIMIT Item Sold print Text return transaction"), marked)
		for _, hidden := range strings.Fields("item later mug hidden TAX") {
			assert.NotContains(t, labels, hidden, marked)
		}
	}
	assert.Subset(t, complete("-- HERE", "json.‸"), []string{"encode", "decode"})
	assert.Subset(t, complete("use time", "use ‸"), []string{"time", "stock/shelf", "text"})
	assert.Equal(t, []string{"shelf"}, complete("use time", "use stock/‸"))
}

func TestDiagnosticsFollowEdits(t *testing.T) {
	eachSaving(t, func(e *editor) {
		const shout = "pub fn shout(t: Text) -> Text { return t }\n"
		e.edit("text/text.wo", "\uFEFFfn f() { print(\"😀\" + \"b\") }\r\n"+shout+"fn f() {}\r\nuse fs")
		found := e.diagnostics("text/text.wo").Diagnostics
		require.Len(e, found, 2)
		assert.Equal(e, "WO-E201", found[0].Code)
		assert.Equal(e, `fn f() { print(«"😀"» + "b") }`, e.show(protocol.Location{URI: e.id("text/text.wo").URI, Range: found[0].Range}))
		assert.Equal(e, "first declared here", found[1].RelatedInformation[0].Message)
		e.edit("text/text.wo", shout+"use fs")
		assert.Equal(e, 2, e.diagnostics("text/text.wo").Diagnostics[0].Severity)
		e.edit("text/text.wo", shout)
		assert.Empty(e, e.diagnostics("text/text.wo").Diagnostics)
	})
}

func TestDiagnosticsOfClosedFiles(t *testing.T) {
	e := newEditor(t, shop(t))
	e.edit("text/text.wo", "")
	assert.Contains(t, e.diagnostics("main.wo").Diagnostics[1].Message, "shout")
	require.NoError(t, e.DidClose(t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: e.id("text/text.wo")}))
	assert.Empty(t, e.diagnostics("main.wo").Diagnostics)
}

func TestWhichProgramAFileIsIn(t *testing.T) {
	const script, caller, callee = "fn main() {}", "fn main() { f() }", "fn f() {}"
	e := newEditor(t, map[string]string{
		"scripts/a.wo": script, "scripts/main.wo": script,
		"pair/a.wo": caller, "pair/b.wo": callee,
		"tree/main.wo": "use lib\nfn main() { f() }\nconst N = 1", "tree/lib/f.wo": "pub fn f() { print_int(N) }",
		"tree/data/skipped.wo": "fn g() { print_int(1) }",
		"bad/wo.toml":          "name = ", "bad/main.wo": script,
	})
	for _, name := range []string{"scripts/a.wo", "pair/a.wo", "tree/main.wo", "tree/lib/f.wo", "tree/data/skipped.wo"} {
		e.open(name)
		assert.Empty(t, e.diagnostics(name).Diagnostics, name)
	}
	for _, name := range []string{"new/unsaved.wo", "untitled:Untitled-1"} {
		e.edit(name, caller)
		assert.Equal(t, "WO-E403", e.diagnostics(name).Diagnostics[0].Code, name)
	}
	e.open("bad/main.wo")
	assert.Contains(t, e.diagnostics("bad/main.wo").Diagnostics[0].Message, "wo.toml:1")
}

func TestUnsavedNewFileIsPartOfItsProject(t *testing.T) {
	e := newEditor(t, map[string]string{"wo.toml": "name = 'app'", "main.wo": "use fresh\nconst N = 1\nfn main() { f(); g() }"})
	e.open("main.wo")
	assert.NotEmpty(t, e.diagnostics("main.wo").Diagnostics)
	e.edit("fresh/g.wo", "pub fn g() {}")
	e.edit("data/skipped.wo", "fn f() {}")
	e.edit("beside.wo", "fn f() { print_int(N) }")
	assert.Empty(t, e.diagnostics("beside.wo").Diagnostics)
	e.open("main.wo")
	assert.Empty(t, e.diagnostics("main.wo").Diagnostics)
	assert.Equal(t, "pub fn «g»() {}", e.definition("main.wo", "; ‸g()"))
}

func TestSymbols(t *testing.T) {
	eachSaving(t, func(e *editor) {
		assert.Equal(e, "LIMIT State .Open .Sold Priced .price Item .TAX .name .state .free .price total main", e.symbols("main.wo"))
	})
}

func TestFormatting(t *testing.T) {
	e := newEditor(t, map[string]string{})
	for text, want := range map[string]string{
		"use a\nfn f(){\ng()\n}\n":        "use a\nfn f() {\n  g()\n}\n",
		"\uFEFFuse a\r\nconst A='😀'":      "\uFEFFuse a\r\nconst A = '😀'\r\n",
		"\n\nuse a\n":                     "use a\n",
		"use a\n\n\n":                     "use a\n",
		"fn f() {\n}\nfn g() {\n}\n":      "fn f() {\n}\n\nfn g() {\n}\n",
		"fn f(){ let = }":                 "fn f(){ let = }",
		"fn already_in_the_layout() {}\n": "fn already_in_the_layout() {}\n",
	} {
		e.edit("a.wo", text)
		edits, err := e.Formatting(t.Context(), &protocol.DocumentFormattingParams{TextDocument: e.id("a.wo")})
		require.NoError(t, err)
		assert.Equal(t, want, edited(text, edits))
	}
}

// Every request is answered at every stage of typing a file.
func TestHalfTypedFiles(t *testing.T) {
	e := newEditor(t, shop(t))
	for name, step := range map[string]int{"main.wo": 5, "pages/pages.wo": 7} {
		whole := []rune(e.texts[name])
		for n := 0; n < len(whole); n += step {
			e.edit(name, string(whole[:n]))
			at := e.at(name, string(whole[:n])+"‸")
			_, err := e.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})
			require.NoError(t, err, n)
			at.Position.Line += uint32(n % 2) // past the end
			_, err = e.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: at})
			require.NoError(t, err, n)
		}
		e.edit(name, string(whole))
	}
}

func TestLifeCycle(t *testing.T) {
	e := newEditor(t, map[string]string{})
	require.NoError(t, e.conn.Notify(t.Context(), "$/unheardOf", nil))
	require.NoError(t, e.conn.Notify(t.Context(), protocol.MethodTextDocumentDidOpen, []int{1}))
	_, err := e.Rename(t.Context(), &protocol.RenameParams{})
	assert.ErrorIs(t, err, jsonrpc2.ErrMethodNotFound)
	_, err = e.Formatting(t.Context(), &protocol.DocumentFormattingParams{TextDocument: e.id("closed.wo")})
	assert.ErrorContains(t, err, "is not open")
	require.NoError(t, e.Shutdown(t.Context()))
	require.NoError(t, e.Exit(t.Context()))
	assert.NoError(t, <-e.served)

	e = newEditor(t, map[string]string{})
	require.NoError(t, e.Exit(t.Context()))
	assert.Equal(t, driver.Rejected, <-e.served)
}
