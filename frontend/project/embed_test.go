package project_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/project"
)

func TestEmbed(t *testing.T) {
	enter(t, files{
		"app/wo.toml": "name = \"app\"\n[deps]\nlib = { path = \"../lib\" }", "lib/wo.toml": `name = "lib"`, "lib/public/own": "lib's", "secret": "",
		"app/public/b/é.css": "\ufeffa\r\n", "app/public/.git/x": "", "app/public/.well-known/w": "w", "app/shared": "s",
		"app/out/a": "", "app/loop/a": "", "app/large/a": "a", "app/large/b": "",
	})
	for link, target := range (files{"app/public/linked": "../shared", "app/out/link": "../../secret", "app/loop/link": "."}) {
		require.NoError(t, os.Symlink(target, link))
	}
	require.NoError(t, os.Truncate("app/large/b", 32<<20))
	p := load(t, "app", project.Options{})

	found, err := p.Embed("", "./public/")
	require.NoError(t, err)
	assert.Equal(t, []project.EmbeddedFile{{Name: ".well-known/w", Content: "w"}, {Name: "b/é.css", Content: "\ufeffa\r\n"}, {Name: "linked", Content: "s"}}, found)
	found, err = p.Embed("lib", "public/own")
	require.NoError(t, err)
	assert.Equal(t, []project.EmbeddedFile{{Content: "lib's"}}, found)

	for name, reason := range (files{"out": "out/link: path escapes", "loop": "too many levels", "large": "with large/b it is larger than the limit", ".": "dot"}) {
		_, err := p.Embed("", name)
		assert.ErrorContains(t, err, reason)
	}
}
