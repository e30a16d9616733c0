package markup_test

import (
	"fmt"
	"html/template"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	tokenizer "golang.org/x/net/html"

	"wo/frontend/markup"
	"wo/rt/std/html"
	"wo/rt/std/json"
)

var escapers = map[string]func(string) string{
	"Text": html.Text, "Bare": html.Bare, "BareValue": html.BareValue,
	"SafeURL": html.SafeURL, "URL": html.URL, "Query": html.Query, "Srcset": html.Srcset,
	"ScriptString": html.ScriptString, "ScriptTemplate": html.ScriptTemplate, "ScriptRegexp": html.ScriptRegexp,
	"StyleValue": html.StyleValue, "StyleString": html.StyleString,
	"ScriptValue": func(s string) string {
		return html.ScriptValue(json.Encode(nil, s, (*json.Encoder).Text, ""))
	},
}

// In these, @ is a hole, and a capital letter after # is one of its forms.
var forms = map[string][]string{
	"#M": {"@", "a &amp; @ b", "<p#A lang=@>#M</p>", "<br#A>#M", "<title>@ @</title>", "<textarea#A>@</textarea>", "<noscript>#M</noscript>",
		"<script>#J;#J</script>", "<script>`a@${@}`</script>", `<script type="application/ld+json">{"a": @}</script>`, "<style>p { #C }</style>", "#M#M"},
	"#A": {"", ` title="a @"`, ` alt='@@'`, " class=@", " id=a@b", ` href="#U"`, " src='#U'", " action=@", ` data-url="#U"`, ` srcset="@, /b.png 2x"`,
		` onclick="#J"`, " onload=@", ` style="#C"`},
	"#U": {"@", "/a/@", "/a?@=@", "/a#@", "@/b?c=@", "mailto:@"},
	"#J": {"f(@)", "'a@'", "x = /a@/", "x = /@/g", "@ / 2 + @", "f({a: #J})"},
	"#C": {"color: @", "width: @px", "background: url(#U)", "background: url('#U')", "content: '@'", "#C; #C"},
}

var hostile = []string{
	"a", "F0", " ", "\t", "\n", "\r", "\f", "\v", "\x01", `"`, "'", "`", "<", ">", "&", "=", "/", `\`, "%", "%2F", "?", "#", ":", ";", ",", "+", "-", "--", "*",
	"(", ")", "[", "]", "{", "}", "${", "|", "^", "@", "!", "~", "_", "é", "\u2028", "\u2029", "😀", "&lt;", "<!--", "-->", "]]>", "*/", "</script>", "</style>",
	"</title>", "</textarea>", "<img src=x onerror=go()>", "javascript:go()", "JAVA\tSCRIPT:", "data:text/html,", "https://a.example/", "2x",
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

var formName = regexp.MustCompile(`#[A-Z]`)

func expand(r *rand.Rand, text string) string {
	return formName.ReplaceAllStringFunc(text, func(name string) string { return expand(r, pick(r, forms[name])) })
}

// respelled hides where the two only spell a thing differently: a character
// reference, the word for a blocked value, and the space that may end an escape of CSS.
func respelled(page string) string {
	page = strings.NewReplacer("&#34;", "&quot;", "&#43;", "+", "ZgotmplZ", "blocked").Replace(page)
	return cssEscape.ReplaceAllString(page, "$1")
}

var cssEscape = regexp.MustCompile(`(\\[0-9a-f]{1,2}) +`)

// outline lists the elements and attributes that a browser would find.
func outline(page string) (found []string) {
	for tokens := tokenizer.NewTokenizer(strings.NewReader(page)); tokens.Next() != tokenizer.ErrorToken; {
		if token := tokens.Token(); token.Type != tokenizer.TextToken {
			found = append(found, fmt.Sprint(token.Type, token.Data))
			for _, attribute := range token.Attr {
				found = append(found, attribute.Key)
			}
		}
	}
	return found
}

func TestGeneratedPagesMatchHTMLTemplate(t *testing.T) {
	r, used := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 1500 {
		source := expand(r, "#M")
		pieces := strings.Split(source, "@")
		places, err := markup.Places(pieces)
		require.NoError(t, err, source)
		var actions strings.Builder
		for i, piece := range pieces[:len(places)] {
			fmt.Fprintf(&actions, "%s«index . %d»", piece, i)
		}
		peer := template.Must(template.New("").Delims("«", "»").Parse(actions.String() + pieces[len(places)]))
		for range 4 {
			ours, values, alike := pieces[0], make([]string, len(places)), true
			for i, place := range places {
				require.Empty(t, place.Refusal, source)
				for range r.IntN(4) {
					values[i] += pick(r, hostile)
				}
				value := values[i]
				for _, name := range place.Escapers {
					// Ours make no word of an empty value, and decode no escapes of CSS.
					alike = alike && !(strings.HasPrefix(name, "Bare") && value == "") && !(name == "StyleValue" && strings.Contains(value, `\`))
					value, used[name] = escapers[name](value), true
				}
				ours += value + pieces[i+1]
			}
			require.Equal(t, outline(strings.Join(pieces, "x")), outline(ours), "%s with %q", source, values)
			var theirs strings.Builder
			require.NoError(t, peer.Execute(&theirs, values))
			if alike {
				require.Equal(t, respelled(theirs.String()), respelled(ours), "%s with %q", source, values)
			}
		}
	}
	require.Len(t, used, len(escapers))
}
