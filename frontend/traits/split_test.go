package traits_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/frontend"
	"wo/frontend/diag"
)

// The last place of each warning names the lines of the other two, by their labels.
func TestSplitSteps(t *testing.T) {
	label := regexp.MustCompile(`-- (\w+)$`)
	eachProgram(t, "splits.txtar", func(t *testing.T, loaded *frontend.Result, lines []string) {
		nameOf := func(site diag.Site) string {
			if match := label.FindStringSubmatch(lines[site.Span.Line()-1]); match != nil {
				return match[1]
			}
			return "here"
		}
		found := map[int]string{}
		for _, d := range loaded.Diagnostics {
			if d.Code == diag.SplitStep {
				found[d.Span.Line()] = fmt.Sprint(nameOf(d.Related[0]), " ", nameOf(d.Related[1]))
			}
		}
		assert.Equal(t, marked(lines), found)
	})
}
