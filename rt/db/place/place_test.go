package place

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsMeantForADatabaseIsNoDirectory(t *testing.T) {
	for _, where := range []string{
		"host=db user=shop password=hunter2", "user=shop dbname=shop", "Server=db;Password=hunter2",
		"postgres:/shop:hunter2@db/shop", "mysql://shop:hunter2@db/shop", "postgres://shop:hunter2/@db/shop",
	} {
		assert.True(t, IsURL(where), where)
		assert.Error(t, Check(where), where)
		assert.Equal(t, "the URL", Name(where))
	}
	for _, where := range []string{"", "postgres", "/srv/host=a/data", "./host=a", "tenant=7", `C:\my data`} {
		assert.False(t, IsURL(where), where)
	}
}
