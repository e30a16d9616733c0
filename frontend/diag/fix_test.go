package diag

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/frontend/source"
)

func TestSafeFixesKeepTheEncoding(t *testing.T) {
	const content = "\uFEFF  gone\r\nkeep é\r\r\nmixed\nf(a) b\r\n"
	file := source.NewFile("a.wo", "", []byte(content))
	offering := func(safe bool, edits ...Edit) Diagnostic {
		return Diagnostic{Fixes: []Fix{{Edits: []Edit{{spanOf(file, "keep"), "unsafe"}}}, {Edits: edits, Safe: safe}}}
	}
	fixes := SafeFixes([]Diagnostic{
		offering(true, Edit{spanOf(file, "a)"), "1,\n2)"}, Edit{spanOf(file, "mixed"), "é"}),
		offering(true, Removal(spanOf(file, "gone"))),
		offering(true, Edit{spanOf(file, "f("), "touches"}),
		offering(false, Edit{spanOf(file, "b"), "unsafe"}),
	})
	assert.Equal(t, "\uFEFFkeep é\r\r\né\nf(1,\r\n2) b\r\n", string(Apply([]byte(content), fixes[file]...)))
}
