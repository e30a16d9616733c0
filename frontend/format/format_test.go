package format

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/golden/random"
)

func mustFormat(t *testing.T, text string) string {
	out, errs := Source("main.wo", []byte(text))
	require.Empty(t, errs)
	return string(out)
}

func layoutCases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/layout.txtar")
	require.NoError(t, err)
	return archive.Files
}

func TestLayout(t *testing.T) {
	for files := layoutCases(t); len(files) > 0; files = files[2:] {
		t.Run(files[0].Name, func(t *testing.T) {
			assert.Equal(t, string(files[1].Data), mustFormat(t, string(files[0].Data)))
			checkHarmless(t, string(files[0].Data))
		})
	}
}

func TestEncodings(t *testing.T) {
	for in, want := range map[string]string{
		"":                                 "",
		"fn f(){}":                         "fn f() {}\n",
		"\uFEFFfn f(){\r\ng(`a\r\n`)}\r\n": "\uFEFFfn f() {\r\n  g(`a\r\n`) }\r\n",
		"use a\r\nuse b -- c \t\n":         "use a\nuse b  -- c\n",
		"const A=`\r\r\n`\n":               "const A = `\r\r\n`\n",
	} {
		assert.Equal(t, want, mustFormat(t, in))
		checkHarmless(t, in)
	}
}

func TestBlanksAfterDistinctStay(t *testing.T) {
	for _, rest := range []string{" (x)", "(x)", " [x]", "[x]", " -x", " - x"} {
		text := "fn f() { from x in xs select distinct" + rest + " }\n"
		assert.Equal(t, text, mustFormat(t, text))
	}
}

func TestSyntaxErrorsAreRefused(t *testing.T) {
	out, errs := Source("main.wo", []byte("@table(resident: keys) class C {}\nfn f() { let = 1 }"))
	assert.Nil(t, out)
	require.Len(t, errs, 1)
	assert.Equal(t, diag.Syntax, errs[0].Code)
}

var position = regexp.MustCompile(` \d+:\d+`)

// A reading is all that formatting must keep.
type reading struct {
	trees   []string // with no flag set, and with every one
	lexemes []string // comments and line breaks among them
}

func read(text string) (r reading) {
	src := source.NewFile("main.wo", "main.wo", []byte(text))
	var flags []string
	line := 0
	for i, l := range syntax.Scan(src) {
		if i > 0 && l.Span.Line() > line {
			r.lexemes = append(r.lexemes, "\n")
		}
		line = source.Span{File: src, Start: l.Span.End}.Line()
		spelling := strings.TrimRight(l.Span.Text(), " \t\r")
		if l.Kind == syntax.Directive {
			words := strings.Fields(spelling)
			flags, spelling = append(flags, words[1:]...), strings.Join(words, " ")
		}
		r.lexemes = append(r.lexemes, spelling)
	}
	for _, set := range [][]string{nil, flags} {
		var diags diag.List
		if tree := syntax.Parse(src, set, &diags); !diags.HasErrors() {
			r.trees = append(r.trees, position.ReplaceAllString(syntax.Dump(tree), ""))
		}
	}
	return r
}

// checkHarmless checks that text means the same once formatted, and then stays
// as it is. It reports whether text could be formatted.
func checkHarmless(t *testing.T, text string) bool {
	out, errs := Source("main.wo", []byte(text))
	if errs != nil {
		return false
	}
	require.Equal(t, read(text), read(string(out)), text)
	require.Equal(t, string(out), mustFormat(t, string(out)), "formatted twice")
	return true
}

// respace changes the blanks around every token of text, at random.
func respace(text string, spacing *rand.Rand) string {
	src := source.NewFile("main.wo", "main.wo", []byte(text))
	var out strings.Builder
	var end int32
	for _, l := range syntax.Scan(src) {
		out.WriteString(strings.Repeat("\n", strings.Count(src.Text[end:l.Span.Start], "\n")))
		// After `distinct`, a missing blank has a meaning.
		if before := src.Text[:l.Span.Start]; !strings.HasSuffix(before, "distinct") && !strings.HasSuffix(before, "distinct -") {
			out.WriteString([]string{" ", "\t", "    "}[spacing.IntN(3)])
		}
		out.WriteString(l.Span.Text())
		end = l.Span.End
	}
	return out.String()
}

func checkStandard(t *testing.T, text string, spacing *rand.Rand) bool {
	if !checkHarmless(t, text) {
		return false
	}
	text = source.NewFile("", "", []byte(text)).Text
	require.Equal(t, mustFormat(t, text), mustFormat(t, respace(text, spacing)), "the old spacing shows through")
	return true
}

func TestEverySourceInTheRepository(t *testing.T) {
	formatted, spacing := 0, rand.New(rand.NewPCG(1, 2))
	require.NoError(t, filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if ext := filepath.Ext(path); err != nil || entry.IsDir() || ext != ".wo" && ext != ".txtar" {
			return err
		}
		content, err := os.ReadFile(path)
		for _, file := range append(txtar.Parse(content).Files, txtar.File{Name: path, Data: content}) {
			if filepath.Ext(file.Name) == ".wo" && checkStandard(t, string(file.Data), spacing) {
				formatted++
			}
		}
		return err
	}))
	assert.Greater(t, formatted, 100)
}

func TestGeneratedPrograms(t *testing.T) {
	spacing := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(30) {
		require.True(t, checkStandard(t, random.Generate(seed).Source(), spacing), "seed %d", seed)
	}
}

// An inactive section may hold any tokens, so every pair must stay a pair.
func TestNoTokensAreJoined(t *testing.T) {
	spellings := strings.Fields(`{ } ( ) [ ] , ; : . .. ? ?. ?? ! @ -> => = ..= -= /= == != < <= > >= + - * / << >> a a- e5 1 1.5 "t" pub use map fn`)
	for _, before := range []string{"", "a", "use a", ": map < a ,", ": map < a , map < a , a"} {
		var text strings.Builder
		for _, a := range spellings {
			for _, b := range spellings {
				text.WriteString("#if A\n" + before + " " + a + " " + b + " >\n#else\n#end\n")
			}
		}
		require.True(t, checkHarmless(t, text.String()))
	}
}

func FuzzSource(f *testing.F) {
	for _, file := range layoutCases(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkHarmless(t, text)
		checkHarmless(t, "#if A\n"+text+"\n#end")
	})
}
