package docs

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/builtin"
)

func TestEveryBuiltinIsListed(t *testing.T) {
	free := readFile(t, "builtins.md") + readFile(t, "tables.md") + readFile(t, "actors.md")
	members := readFile(t, "stdlib.md") + readFile(t, "json.md") +
		readFile(t, "time.md") + readFile(t, "text.md") + readFile(t, "csv.md") + readFile(t, "fetch.md") +
		readFile(t, "accounts.md") + readFile(t, "mail.md")
	for _, f := range builtin.All() {
		listing := members
		if f.Module == "" {
			listing = free
		}
		listed := regexp.MustCompile("`(" + f.Module + `\.)?` + f.Name + "[(`]").MatchString(listing)
		assert.True(t, listed || f.IsEscaper() || f.Module == "httpd" || f.Module == "jobd", "the manual lacks %s", f)
	}
}

func TestDiagnosticsListsEveryCodeOnce(t *testing.T) {
	codes := func(pattern, path string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(readFile(t, path), -1) {
			found = append(found, match[1])
		}
		require.NotEmpty(t, found)
		return found
	}
	assert.ElementsMatch(t, codes(`"(WO-\w+)"`, "../frontend/diag/code.go"), codes(`(?m)^\| (WO-\w+) `, "diagnostics.md"))
}
