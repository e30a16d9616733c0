// Package collate has the members of the standard module text that put texts in
// order. They are apart so that other programs do not link a megabyte of tables.
package collate

import (
	"cmp"
	"encoding/hex"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"wo/rt"
	"wo/rt/std/memo"
)

// A collator serves one task at a time.
type collator struct {
	*collate.Collator
	buffer collate.Buffer
}

var pools memo.Cache[*sync.Pool]

func newPool(name string) (*sync.Pool, error) {
	tag, err := language.Parse(cmp.Or(name, "und"))
	return &sync.Pool{New: func() any { return &collator{Collator: collate.New(tag)} }}, err
}

// SortKey is text.sort_key.
func SortKey(text, lang string, at rt.Site) string {
	pool, err := pools.Get(lang, newPool)
	if err != nil {
		panic(rt.BadValue(at, `unknown language %.40q; write a tag such as "sv" or "fr-CA"`, lang))
	}
	c := pool.Get().(*collator)
	defer pool.Put(c)
	c.buffer.Reset()
	return hex.EncodeToString(c.KeyFromString(&c.buffer, strings.ToValidUTF8(text, "\ufffd")))
}

// Compare is text.compare. By using keys it always agrees with them.
func Compare(a, b, lang string, at rt.Site) int64 {
	return int64(strings.Compare(SortKey(a, lang, at), SortKey(b, lang, at)))
}
