package db_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
)

// declare builds a schema from a sketch of one. Declarations are separated by ";":
//
//	table t: a Int, b Text @unique @was=c @default=7
//	record R: a Int
//	choice C: A | B a Int, b Int
func declare(sketch string) *db.Schema {
	schema := db.NewSchema()
	for declaration := range strings.SplitSeq(sketch, "; ") {
		head, body, _ := strings.Cut(declaration, ": ")
		switch kind, name, _ := strings.Cut(head, " "); kind {
		case "table", "transient":
			table := db.NewDynamicTable(schema, name, kind == "table")
			for _, f := range sketchFields(body) {
				f.addTo(table)
			}
		case "record":
			schema.Declare(db.Decl{Name: name, Kind: db.Record, Cases: []db.Case{sketchCase("", body)}})
		case "choice":
			decl := db.Decl{Name: name, Kind: db.Choice}
			for variant := range strings.SplitSeq(body, " | ") {
				name, fields, _ := strings.Cut(variant, " ")
				decl.Cases = append(decl.Cases, sketchCase(name, fields))
			}
			schema.Declare(decl)
		}
	}
	return schema
}

type sketchField struct {
	db.Field
	unique   bool
	fallback func(*rt.Task) int64
}

func sketchFields(body string) (fields []sketchField) {
	for text := range strings.SplitSeq(body, ", ") {
		parts := strings.Split(text, " @")
		var f sketchField
		if f.Name, f.Type, _ = strings.Cut(parts[0], " "); f.Name == "" {
			continue
		}
		for _, annotation := range parts[1:] {
			switch key, value, _ := strings.Cut(annotation, "="); key {
			case "unique":
				f.unique = true
			case "was":
				f.Was = value
			case "default":
				f.fallback = func(*rt.Task) (n int64) {
					_, err := fmt.Sscan(value, &n)
					rt.Assert(err == nil, value, at)
					return n
				}
				f.Default = func(t *rt.Task) db.Blob { return db.Pack(f.fallback(t), (*db.Packer).Int, at) }
			}
		}
		fields = append(fields, f)
	}
	return fields
}

func sketchCase(name, body string) db.Case {
	c := db.Case{Name: name}
	for _, f := range sketchFields(body) {
		c.Fields = append(c.Fields, f.Field)
	}
	return c
}

func (f sketchField) addTo(table *db.Table[int64, db.DynamicRow]) {
	target, isRef := strings.CutPrefix(f.Type, "ref ")
	if !isRef && f.Type != "Int" {
		db.NewDynamicColumn(table, f.Name, db.Packed(f.Type)).Was(f.Was)
		return
	}
	of := db.Int
	if isRef {
		of = db.Ref[int64](target)
	}
	c := db.NewDynamicColumn(table, f.Name, of)
	c.Was(f.Was)
	c.SetDefault(f.fallback)
	if f.unique {
		db.NewUniqueIndex(c)
	}
}

func TestSchemaChanges(t *testing.T) {
	const (
		pair   = "table t: a Int, b Text"
		pairs  = `{"a":1,"b":"x"} {"a":1,"b":"y"}`
		nested = "table t: m map<Text,multi R>; record R: x Int, next ?R"
		nests  = `{"m":[["k",[{"x":1,"next":{"x":2,"next":null}}]]]}`
		union  = "table t: c C; choice C: A | B n Int, s Text | Z"
		unions = `{"c":"A"} {"c":{"B":{"n":1,"s":"x"}}}`
	)
	for _, c := range []struct{ name, from, rows, to, want, refusal string }{
		{"new table", pair, pairs, "table s: z Int; " + pair, pairs, ""},
		{"reordered", pair, pairs, "table t: b Text, a Int", `{"b":"x","a":1} {"b":"y","a":1}`, ""},
		{"made optional", pair, pairs, "table t: a ?Int, b ?Text", pairs, ""},
		{"columns added", "table t: a Int", `{"a":1}`,
			"table t: d Int @default=7, a Int, o ?R, f Float, k Bool, s Text, l multi R, e E, r ref t; record R: x Int; choice E: P | Q",
			`{"d":7,"a":1,"o":null,"f":0,"k":false,"s":"","l":[],"e":"P","r":0}`, ""},
		{"no zero", pair, pairs, pair + ", r R; record R: x Int", "", "t.r is new, and a R has no zero"},
		{"default traps", pair, pairs, pair + ", n Int @default=boom", "", "its default failed: trap 8 in main at line 1: boom"},
		{"default dangles", pair, pairs, pair + ", r ref t @default=9", "", "row 9 of t, which does not exist"},
		{"renamed", pair, pairs, "table t: c Int @was=a, b Text @was=gone", `{"c":1,"b":"x"} {"c":1,"b":"y"}`, ""},
		{"renamed in a chain", pair, `{"a":1,"b":"x"}`, "table t: a Bool, b Int @was=a, c Text @was=b", `{"a":false,"b":1,"c":"x"}`, ""},
		{"unique added", "table t: a Int", `{"a":1} {"a":2}`, "table t: a Int @unique", `{"a":1} {"a":2}`, ""},
		{"unique removed", "table t: a Int @unique", `{"a":1}`, "table t: a Int", `{"a":1}`, ""},
		{"unique broken", pair, pairs, "table t: a Int @unique, b Text", "", "rows 5 and 10 have the same value"},
		{"made required", "table t: a ?Int", `{"a":1}`, "table t: a Int", `{"a":1}`, ""},
		{"nil in the way", "table t: a ?Int", `{"a":1} {"a":null}`, "table t: a Int", "", "t.a, row 10: it holds nil"},
		{"column removed", pair, pairs, "table t: a Int", "", "@was(\"b\"), or discard the whole column with `wo db drop /data t.b`"},
		{"table removed", pair, pairs, "table u: a Int", "", "@was renames only columns), or discard the rows with `wo db drop /data t`"},
		{"made transient", pair, pairs, "transient t: a Int, b Text; table u: a Int", "", "wo db drop /data t"},
		{"type changed", pair, pairs, "table t: a Int, b Bytes", "", "t.b is stored as Text, which cannot become Bytes"},
		{"made a ref", pair, pairs, "table t: a ref t, b Text", "", "cannot become ref t"},
		{"no rows", pair, "", "table t: b Float", "", ""},
		{"no rows, removed", pair, "", "table u: b Float", "", ""},
		{"nested", nested, nests, "table t: m map<Text,multi ?S>; record S: next ?S, y Int @default=3, z Int @was=x",
			`{"m":[["k",[{"next":{"next":null,"y":3,"z":2},"y":3,"z":1}]]]}`, ""},
		{"nested field added", nested, nests, "table t: m map<Text,multi R>; record R: x Int, s Text, next ?R",
			`{"m":[["k",[{"x":1,"s":"","next":{"x":2,"s":"","next":null}}]]]}`, ""},
		{"nested field removed", nested, nests, "table t: m map<Text,multi R>; record R: next ?R", "", "t.m.x is stored"},
		{"variants", union, unions, "table t: c C; choice C: New | B s Text, n Int, k Bool | A", `{"c":"A"} {"c":{"B":{"s":"x","n":1,"k":false}}}`, ""},
		{"variant in use", union, unions, "table t: c C; choice C: A | Z", "", "row 10: it holds B"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fs := crashfs.New(1)
			require.NoError(t, mustStart(t, declare(c.from), fs).Close())
			var lines strings.Builder
			for i, row := range strings.Fields(c.rows) {
				fmt.Fprintf(&lines, `{"table":"t","id":%d,"row":%s}`+"\n", 5*(i+1), row)
			}
			if c.rows != "" {
				_, err := tools.Store{FS: fs, Path: dataDir}.Import(strings.NewReader(lines.String()))
				require.NoError(t, err)
			}
			before := files(t, fs)

			r, err := start(declare(c.to), fs, dataDir)
			if c.refusal != "" {
				assert.ErrorContains(t, err, c.refusal)
				assert.Equal(t, before, files(t, fs))
				return
			}
			require.NoError(t, err)
			assert.Contains(t, r.stderr.String(), "migrated the store in /data")
			require.NoError(t, r.Close())
			var rows []string
			for i, line := range strings.Fields(strings.SplitN(export(t, fs, dataDir), "\n", 2)[1]) {
				var exported struct {
					ID  int
					Row json.RawMessage
				}
				require.NoError(t, json.Unmarshal([]byte(line), &exported))
				assert.Equal(t, 5*(i+1), exported.ID)
				rows = append(rows, string(exported.Row))
			}
			assert.Equal(t, c.want, strings.Join(rows, " "))
			assert.Empty(t, mustStart(t, declare(c.to), fs).stderr.String(), "it migrates once")
		})
	}
}

func TestOnlyStructureMakesSchemasDiffer(t *testing.T) {
	fs := crashfs.New(1)
	require.NoError(t, mustStart(t, declare("table a: r R; table b: n Int; record R: next ?R"), fs).Close())
	r := mustStart(t, declare("record Unused: x Int; table b: n Int; transient c: n Int; table a: r S; record S: next ?S"), fs)
	assert.Empty(t, r.stderr.String())
}
