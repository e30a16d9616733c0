//go:build unix

package processes

import (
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

func TestSchemaChanges(t *testing.T) {
	const added = `"tags":["new"],"weight":2.5,"home":{"floor":3,"city":"Rome","zip":null},"folder":null,"done":false,"margin":"Tiny"}`
	const memos = `1 Large {"size":"Large","heading":"a","stars":1,"rank":2,"state":{"Sent":{"copies":0,"to":"ann"}},` +
		`"places":[{"floor":3,"city":"Oslo","zip":null}],` + added + `
2 Small {"size":"Small","heading":"b","stars":0,"rank":0,"state":"Draft","places":[],` + added + `
unique index violation
`
	onEveryPair(t, func(t *testing.T, data string, first, second batch.BackEnd) {
		require.Zero(t, suite.Program("schema-old", first).Run(t, data))

		migrated := suite.Program("schema-new", second).Run(t, data)
		require.Equal(t, memos, migrated.Stdout, migrated.Stderr)
		assert.Contains(t, migrated.Stderr, "notes", "the migration is reported")

		refused := suite.Program("schema-old", second).Run(t, data)
		assert.Equal(t, 2, refused.Status, "going back would discard columns")
		assert.NotEmpty(t, refused.Stderr)

		assert.Equal(t, batch.Outcome{Stdout: memos}, suite.Program("schema-new", first).Run(t, data))
	})
}
