package admin

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/txn"
)

// BenchmarkPages renders pages of a table with two million rows.
func BenchmarkPages(b *testing.B) {
	dir, schema := b.TempDir(), db.NewSchema()
	people := db.NewDynamicTable(schema, "Person", db.Durable)
	name, score := db.NewDynamicColumn(people, "name", db.Text), db.NewDynamicColumn(people, "score", db.Int)
	store, err := schema.OpenDir(dir, db.Options{})
	require.NoError(b, err)
	process := rt.NewProcess(store)
	t := process.NewTask()
	for batch := range int64(20) {
		txn.Run(t, func() {
			for i := range int64(100_000) {
				row, mixed := people.NewRow(), (batch*100_000+i)*2654435761%2_000_003
				*name.In(&row), *score.In(&row) = "Person number "+strconv.FormatInt(mixed, 10), mixed%1000
				people.Insert(t, row, site)
			}
		}, site, site)
	}
	require.NoError(b, process.Close())
	pages, err := Open(dir, nil)
	require.NoError(b, err)
	defer pages.Close()

	for _, query := range []string{"page=20000", "q=score=7", "q=12345", "sort=-score", "sort=name", "sort=name&page=40000", "sort=name&page=20000"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				response := httptest.NewRecorder()
				pages.servePage(response, httptest.NewRequest(http.MethodGet, "/table?name=Person&"+query, nil))
				require.Equal(b, http.StatusOK, response.Code)
			}
		})
	}
}
