package syntax

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/diag"
	"wo/frontend/internal/marks"
	"wo/frontend/source"
)

var update = flag.Bool("update", false, "rewrite the expected dump")

func parse(text string, flags ...string) (*File, []diag.Diagnostic) {
	var diags diag.List
	file := Parse(source.NewFile("test.wo", "test.wo", []byte(text)), flags, &diags)
	return file, diags.Sorted()
}

func testdata(t testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/*.wo")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func parseStmts(t *testing.T, text string, flags ...string) []Stmt {
	file, diags := parse("fn f() {\n"+text+"\n}", flags...)
	require.Empty(t, diags, text)
	return file.Decls[0].(*Func).Body.Stmts
}

// show writes an expression with its grouping in parentheses.
func show(e Expr) string {
	switch e := e.(type) {
	case *Binary:
		return fmt.Sprintf("(%s %s %s)", show(e.X), e.Op, show(e.Y))
	case *Unary:
		return fmt.Sprintf("(%s %s)", e.Op, show(e.X))
	case *As:
		return fmt.Sprintf("(%s as %s)", show(e.X), e.Type)
	case *Try:
		return fmt.Sprintf("(try %s catch %s)", show(e.X), show(e.Value))
	case *Force:
		return fmt.Sprintf("(%s!)", show(e.X))
	case *Leave, *IfExpr, *MapLit, *RecordLit:
		return fmt.Sprintf("%s[%s]", reflect.TypeOf(e).Elem().Name(), e.Span().Text())
	case *FuncLit:
		if e.Block == nil {
			return fmt.Sprintf("(%d => %s)", len(e.Params), show(e.Value))
		}
	case *Delete:
		return fmt.Sprintf("(delete %s)", show(e.Row))
	case *TextLit:
		return fmt.Sprintf("%q", e.Value)
	case *Template:
		var out strings.Builder
		for _, part := range e.Parts {
			if out.WriteString(part.Text); part.Hole != nil {
				out.WriteString("<" + show(part.Hole) + ">")
			}
		}
		return out.String()
	}
	return e.Span().Text()
}

func TestErrors(t *testing.T) {
	for name, text := range testdata(t) {
		t.Run(name, func(t *testing.T) {
			file, diags := parse(text)
			marks.Check(t, file.Source, diags)
		})
	}
}

func TestDump(t *testing.T) {
	const golden = "testdata/tour.ast"
	text := testdata(t)["tour.wo"]
	file, _ := parse(text)
	if *update {
		require.NoError(t, os.WriteFile(golden, []byte(Dump(file)), 0o644))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, string(want), Dump(file))

	saved, _ := parse("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))
	assert.Equal(t, string(want), Dump(saved), "with a byte-order mark and CR LF")
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"not a == b":                      "((not a) == b)",
		"n & 1 == 0":                      "((n & 1) == 0)",
		"1 << 2 + 3":                      "((1 << 2) + 3)",
		"a .. b + 1 == c":                 "((a .. (b + 1)) == c)",
		"a or b and c or d":               "((a or (b and c)) or d)",
		"-a.b as T * 2":                   "((- (a.b as T)) * 2)",
		"a - b - c":                       "((a - b) - c)",
		"try f() catch (e) 0 + 1":         "(try f() catch (0 + 1))",
		"delete a + 1":                    "(delete (a + 1))",
		"n-1":                             "n-1",
		"n -1":                            "(n - 1)",
		"f(n)-1":                          "(f(n) - 1)",
		"n --1":                           "n",
		"1..2":                            "(1 .. 2)",
		"a .. -- more\n\n  b":             "(a .. b)",
		"from + insert - on.type":         "((from + insert) - on.type)",
		`'a\n\x41\$\0"$ {'`:               `"a\nA$\x00\"$ {"`,
		`"\u00e9f\u{1F600}\xff0"`:         `"éf😀\xff0"`,
		"a ?? b ?? c .. d == e":           "((a ?? (b ?? (c .. d))) == e)",
		"a ??\n return b or c":            "(a ?? Leave[return b or c])",
		"a ?? break == b":                 "((a ?? Leave[break]) == b)",
		"x! == y!":                        "((x!) == (y!))",
		"x!=y":                            "(x != y)",
		"-x?.y! as T":                     "(- ((x?.y!) as T))",
		"a + 1 in xs and\n b":             "(((a + 1) in xs) and b)",
		"a\n .b()\n -- why\n ?.c + 1":     "(a\n .b()\n -- why\n ?.c + 1)",
		"a => b => a + b":                 "(1 => (1 => (a + b)))",
		"() =>\n 1":                       "(0 => 1)",
		"(a) => a or b":                   "(1 => (a or b))",
		"1 + if a { b } else { c } * 2":   "(1 + (IfExpr[if a { b } else { c }] * 2))",
		"{ a: 1 } == { 'a': 1 }":          "(RecordLit[{ a: 1 }] == MapLit[{ 'a': 1 }])",
		"a as Int < b":                    "((a as Int) < b)",
		"a as Int < b >> 1":               "((a as Int) < (b >> 1))",
		"a as multi Page<Box<T>> ?? b":    "((a as multi Page<Box<T>>) ?? b)",
		"a as ?fn(A<B, C>) -> D":          "(a as ?fn(A<B, C>) -> D)",
		"a as P<{ b: A<B>, ?c: C }> == d": "((a as P<{ b: A<B>, c: ?C }>) == d)",
		"update(x).y + update":            "(update(x).y + update)",
		"migration - 1":                   "(migration - 1)",
		`"a${f("}", '"')}b${1+2}"`:        `a<f("}", '"')>b<(1 + 2)>`,
		"\"${\n\"in ${n}\"\n}\"":          "<in <n>>",
		"`\\n{a}}`":                       `"\\n{a}}"`,
		"`\n    a\n      b\n  `":          `"a\n  b\n"`,
		"`\n  a\n\n  ${x}`":               "a\n\n<x>",
		"`\n  {{ x }}\n    a`":            "<x>\n  a",
		"`a\n    b`":                      `"a\n    b"`,
		"`  a`":                           `"  a"`,
	} {
		stmts := parseStmts(t, text)
		require.Len(t, stmts, 1, text)
		assert.Equal(t, want, show(stmts[0].(*ExprStmt).X), text)
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]int64{"010": 10, "1_000": 1000, "0x1F": 31, "0B1_01": 5, "0xFFFFFFFFFFFFFFFF": -1, "0x1e5": 0x1e5} {
		assert.Equal(t, want, parseStmts(t, text)[0].(*ExprStmt).X.(*IntLit).Value, text)
	}
	for text, want := range map[string]float64{"1_0.25": 10.25, "1e3": 1000, "2.5E-1": 0.25, "1.7976931348623157e308": math.MaxFloat64} {
		assert.Equal(t, want, parseStmts(t, text)[0].(*ExprStmt).X.(*FloatLit).Value, text)
	}
}

func TestHeadMode(t *testing.T) {
	loop := parseStmts(t, "for r in from t in T select t { r }")[0].(*For)
	assert.IsType(t, &Ident{}, loop.Source.(*Query).Select)
	let := parseStmts(t, "let v = from t in T select Row { n: t.n }")[0].(*Let)
	assert.IsType(t, &Ctor{}, let.Value.(*Query).Select)
	assert.Len(t, parseStmts(t, "if (Pt { x: 1 }).ok([Pt {}]) { } if ready { } while insert T {} == 1 { }"), 3)
	assert.Len(t, parseStmts(t, "for k in { 'a': 1 } { } if m == {} { } if a ?? return { } if if a { b } else { c } == d { }"), 4)
	assert.Len(t, parseStmts(t, "f(a as Int < b, c > d)")[0].(*ExprStmt).X.(*Call).Args, 2)
}

func TestConditionalCompilation(t *testing.T) {
	const text = "#if A\n1\n#if B\n2\n#else\n3\n#end\n#else\nnot ) parsed\n#end\n4 + #if B 5 #else 6 #end"
	kept := func(flags ...string) (shown []string) {
		for _, s := range parseStmts(t, text, flags...) {
			shown = append(shown, show(s.(*ExprStmt).X))
		}
		return shown
	}
	assert.Equal(t, []string{"1", "3", "(4 + 6)"}, kept("A"))
	assert.Equal(t, []string{"1", "2", "(4 + 5)"}, kept("A", "B"))
}

func TestComments(t *testing.T) {
	file, diags := parse("-- apart\n\n-- one\n-- two\nclass C {\n  a: Int -- beside\n  -- of b\n  b: Int\n}\nfn f() {\n  -- of g\n  g(\"${1 -- in a hole\n}\")\n}")
	require.Empty(t, diags)
	class := file.Decls[0].(*Class)
	assert.Equal(t, []string{" one", " two"}, class.Comment)
	assert.Empty(t, class.Fields[0].Comment)
	assert.Equal(t, []string{" of b"}, class.Fields[1].Comment)
	assert.Equal(t, []string{" of g"}, file.Decls[1].(*Func).Body.Stmts[0].Lines())
	assert.Len(t, file.Comments, 7)
}

func TestOneDiagnostic(t *testing.T) {
	inBody := func(text string) string { return "fn f() {\n" + text + "\n}\n" }
	const million = 1_000_000
	noise := make([]byte, million)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, c := range map[string]struct {
		text string
		code diag.Code
	}{
		"UTF-16":            {"\xFF\xFEf\x00n\x00", diag.BadByte},
		"binary":            {"\x7fELF\x02\x01\x01\x00" + string(noise), diag.BadByte},
		"escape at the end": {`const A = "a\`, diag.EscapeAtEnd},
		"text at the end":   {`const A = "a`, diag.Syntax},
		"open raw text":     {inBody("print(`a)"), diag.OpenRawText},
		"open hole":         {inBody(`print("${a")` + "\nprint(\"b\")"), diag.Syntax},
		"escaped in a hole": {inBody(`print("${f(\"a\")}")`), diag.Syntax},
		"open #if":          {"fn f() {\n#if A\n}", diag.BadDirective},
		"open blocks":       {"fn f() { if a { while b {", diag.Syntax},
		"too large":         {strings.Repeat(" ", MaxFileBytes+1), diag.Syntax},
		"parentheses":       {inBody(strings.Repeat("(", million)), diag.Syntax},
		"lists":             {inBody(strings.Repeat("[", million/2) + strings.Repeat("]", million/2)), diag.Syntax},
		"blocks":            {inBody(strings.Repeat("if a {\n", 2*MaxNesting) + strings.Repeat("}\n", 2*MaxNesting)), diag.Syntax},
		"prefixes":          {inBody(strings.Repeat("not ", 2*MaxNesting) + "a"), diag.Syntax},
		"types":             {"fn f(a: " + strings.Repeat("multi ", 2*MaxNesting) + "Int) {}", diag.Syntax},
		"holes":             {inBody(strings.Repeat(`"${`, 2*MaxNesting) + "1" + strings.Repeat(`}"`, 2*MaxNesting)), diag.Syntax},
		"operators":         {inBody("1" + strings.Repeat(" + 1", MaxDepth+1)), diag.Syntax},
		"fallbacks":         {inBody("a" + strings.Repeat(" ?? a", 2*MaxNesting)), diag.Syntax},
		"literals":          {inBody(strings.Repeat("a => ", 2*MaxNesting) + "a"), diag.Syntax},
		"fields":            {inBody("a" + strings.Repeat(".b", MaxDepth+1)), diag.Syntax},
		"chains in chains":  {inBody("((1" + strings.Repeat(strings.Repeat(" + 1", MaxDepth/2+1)+")", 2)), diag.Syntax},
		"else if":           {inBody("if a {}" + strings.Repeat(" else if a {}", MaxDepth+1)), diag.Syntax},
	} {
		_, diags := parse(c.text)
		if assert.Equal(t, 1, len(diags), name) {
			assert.Equal(t, c.code, diags[0].Code, name)
		}
	}
}

func TestFloodsStop(t *testing.T) {
	for _, text := range []string{strings.Repeat("~", 1e5), "fn f() {\n" + strings.Repeat("1 1\n", 1e5) + "}", strings.Repeat("fn\n", 1e5)} {
		file, diags := parse(text)
		assert.True(t, file.Truncated)
		assert.LessOrEqual(t, len(diags), maxSyntaxErrors)
	}
}

func FuzzLex(f *testing.F) {
	for _, text := range testdata(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		src := source.NewFile("test.wo", "test.wo", []byte(text))
		tokens, end := lex(src, 0, len(src.Text), []string{"A"}).tokens, int32(0)
		for _, token := range tokens {
			require.True(t, end <= token.start && (token.start < token.end || token.kind == EOF), "tokens overlap or are empty")
			end = token.end
		}
		require.Equal(t, token{EOF, int32(len(src.Text)), int32(len(src.Text))}, tokens[len(tokens)-1])
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range testdata(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, diags := parse(text)
		require.NoError(t, diag.Render(&strings.Builder{}, diags))
		if strings.Contains(Dump(file), ": BadStmt") || len(file.Dropped) > 0 || file.Truncated {
			require.NotEmpty(t, diags, "something was discarded in silence")
		}
	})
}

func BenchmarkParse(b *testing.B) {
	src := source.NewFile("test.wo", "test.wo", []byte(strings.Repeat(testdata(b)["tour.wo"], 100)))
	b.SetBytes(int64(len(src.Text)))
	b.ReportAllocs()
	for b.Loop() {
		Parse(src, nil, &diag.List{})
	}
}
