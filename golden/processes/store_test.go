//go:build unix

package processes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
)

// onEveryPair runs test on a new store for each pair of back ends.
func onEveryPair(t *testing.T, test func(t *testing.T, data string, first, second batch.BackEnd)) {
	t.Parallel()
	for _, first := range backEnds {
		for _, second := range backEnds {
			t.Run(string(first+" then "+second), func(t *testing.T) { test(t, t.TempDir(), first, second) })
		}
	}
}

const shownColumns = `nan, nan, 0.0, -0.0, 5e-324, -inf
["-inf","0.0","-0.0","5e-324","nan"]
{"n":-9223372036854775808,"x":null,"on":false,"text":"é\u0000\n","raw":"AP8=","at":1704067200000,"doc":[1, 2],"tier":"Low",` +
	`"owner":2,"previous":null,"maybe_n":0,"maybe_x":-0.0,"maybe_on":false,"maybe_raw":"","maybe_doc":{ },"maybe_tier":"Low",` +
	`"maybe_tree":"Leaf","maybe_list":[],"grid":[[null,0,9223372036854775807],[]],"by_float":{"-0.0":{"High":["h",""],"Low":[]},"0.5":{}},` +
	`"by_owner":{"2":{"city":"Oslo","zip":0,"tier":"Middle","owner":1},"1":null},` +
	`"tree":{"Node":{"left":{"Node":{"left":"Leaf","weight":null,"tags":[]}},"weight":1.5,"tags":["top"]}},"pet":{"inmate":{"inmate":2}},"echo":null,"echoes":[null]}
cage of cage of bob; 1 of bob
actor died during call
actor died during call
row is still referenced (restrict)
{"n":-9223372036854775808,"x":null,"on":true,"text":"","raw":"AP8=","at":1704067200000,"doc":[1, 2],"tier":"High",` +
	`"owner":1,"previous":1,"maybe_n":null,"maybe_x":null,"maybe_on":null,"maybe_raw":null,"maybe_doc":null,"maybe_tier":null,` +
	`"maybe_tree":null,"maybe_list":null,"grid":[],"by_float":{},"by_owner":{},"tree":"Leaf","pet":{"lives":1},"echo":null,"echoes":[]}
cat 1; 5 of ann
row is still referenced (restrict)
`

func TestBackEndsShareEveryKindOfColumn(t *testing.T) {
	onEveryPair(t, func(t *testing.T, data string, first, second batch.BackEnd) {
		require.Zero(t, suite.Program("columns", first).Run(t, data, "fill"))
		require.Zero(t, suite.Program("columns", second).Run(t, data, "change"))
		assert.Equal(t, batch.Outcome{Stdout: shownColumns}, suite.Program("columns", first).Run(t, data, "show"))
	})
}

// Each release is started by the other back end than the one before it.
func TestReleasesGoForwardAndBack(t *testing.T) {
	const (
		oneA = `1 {"title":"a b1","price":1.5,"size":"Large","state":{"Sent":{"to":"ann"}},"places":[{"city":"Oslo"}],"marker":{"points":5}}`
		twoA = `1 {"rank":0,"words":2,"heading":"a b1","price":1.5,"size":"Large","state":{"Posted":{"copies":null,"to":"ann"}},` +
			`"places":[{"floor":3,"town":"Oslo"}],"marker":{"points":5},"tags":["new"],"editor":%s,"keeper":1}`
		twoD = `4 {"rank":2,"words":1,"heading":"d","price":2.0,"size":"Small","state":"Draft",` +
			`"places":[{"floor":3,"town":"Pisa"}],"marker":null,"tags":["new"],"editor":null,"keeper":1}`
		three = `{"heading":"a b1","cents":150,"size":true,"places":["Oslo/3"],"label":"a b1 at 150"}`
	)
	t.Parallel()
	for first := range backEnds {
		data := t.TempDir()
		for i, step := range []struct {
			command string
			prints  []string
			report  string
			status  int
		}{
			{"release-1 stock", nil, "", 0},
			{"release-2", []string{"undone", fmt.Sprintf(twoA, "2"), "pins: [[1,2],[3,3]]"}, `migration "pin and edit" runs`, 0},
			{"release-1 add ann bob", []string{"ann: row is still referenced (restrict)", oneA}, "table pins goes dormant, keeping 2 rows", 0},
			{"release-2", []string{fmt.Sprintf(twoA, "null"), twoD, "pins: [[3,3]]"}, "notes.words wakes, with 2 values (filled in 1 row)", 0},
			{"release-3", []string{three, "2 people"}, "notes.price is converted to cents: Int in 3 rows", 0},
			{"release-2", nil, "a change of type cannot be rolled back", 2},
			{"release-3", []string{three}, "", 0},
		} {
			words := strings.Fields(step.command)
			got := suite.Program(words[0], backEnds[(first+i)%2]).Run(t, data, words[1:]...)
			require.Equal(t, step.status, got.Status, got.Stderr)
			assert.Subset(t, strings.Split(got.Stdout, "\n"), step.prints, step.command)
			assert.Contains(t, got.Stderr, step.report)
			assert.Equal(t, step.report == "", got.Stderr == "", got.Stderr)
		}
	}
}
