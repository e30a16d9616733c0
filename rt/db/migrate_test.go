package db_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
)

// A sketch is a program, in declarations that are separated by "; ":
//
//	table t: a Int @unique, b Text @was=c, n Int @default=7, m Int @consumes=x:Int
//	record R: a Int
//	choice C: A | B@was=D a Int, b Int
//	retired: t.a u
//
// A column that consumes another gets ten times its value.
type sketch string

func (s sketch) start(fs *crashfs.FS) (*db.Store, string, error) {
	var stderr strings.Builder
	schema, options := db.NewSchema(), db.Options{FS: fs, Stderr: &stderr}
	for declaration := range strings.SplitSeq(string(s), "; ") {
		head, body, _ := strings.Cut(declaration, ": ")
		kind, name, _ := strings.Cut(head, " ")
		switch name, was, _ := strings.Cut(name, "@was="); kind {
		case "table", "transient":
			table := db.NewDynamicTable(schema, name, kind == "table")
			table.Was(was)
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
		case "retired":
			options.Retired = strings.Fields(body)
		}
	}
	store, err := schema.OpenDir(dataDir, options)
	return store, stderr.String(), err
}

type sketchField struct {
	db.Field
	unique   bool
	consumes db.OldColumn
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
			case "consumes":
				f.consumes.Name, f.consumes.Type, _ = strings.Cut(value, ":")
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
	var c db.Case
	c.Name, c.Was, _ = strings.Cut(name, "@was=")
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
	if f.fallback != nil {
		c.SetDefault(f.fallback)
	}
	if f.consumes.Name != "" {
		c.SetConversion(f.consumes, func(_ *rt.Task, _ int64, old db.Blob) int64 {
			return 10 * db.Unpack(old, func(u *db.Unpacker) int64 {
				if f.consumes.Type == "Float" {
					return int64(u.Float())
				} else if f.consumes.Type == "?Int" && !u.Present() {
					return 0
				}
				return u.Int()
			})
		})
	}
	if f.unique {
		db.NewUniqueIndex(c)
	}
}

// Each line of a story is a sketch, which starts on the store, or is about the
// latest one: "+" adds rows to the first table, "=" lists them, "!" is a part of
// the refusal, and "~" of the report.
var stories = map[string]string{
	"added and reordered": `
		table t: a Int, b Text
		+ {"a":1,"b":"x"}
		table s: z Int; table t: d Int @default=7, b ?Text, a Int, o ?R; record R: x Int
		~ new column t.d (filled in 1 row); t.b becomes optional; new column t.o (nil in 1 row); new table s
		= {"d":7,"b":"x","a":1,"o":null}
		table s: z Int; table t: d Int @default=8, b Text, a Int, o ?R; record R: x Int
		= {"d":7,"b":"x","a":1,"o":null}`,
	"nothing is invented": `
		table t: a Int
		+ {"a":1} {"a":1}
		table t: a Int, e E, l multi Int, r ref t; choice E: P | Q
		! t.e is required, and is missing from 2 stored rows
		! t.l is required
		! t.r is required
		table t: a Int, n Int @default=boom
		! t.n cannot be filled in row 5: trap 8 in main at line 1: boom
		table t: a Int, r ref t @default=9
		! row 9 of t, which does not exist
		table t: a Int, r ref t @default=0
		! t.r is a required ref, and would hold 0 in row 5
		table t: a Int @unique
		! rows 5 and 10 have the same value
		table t: a Text
		! t.a is stored as Int, and this program declares it as Text
		! discard its 2 values with
		table t: a ref t
		! declares it as ref t`,
	"what is empty takes any change": `
		table t: a Int
		table t: a Text, b Float
		table u: c Int
		table t: a R, z Int; record R: x Int
		+ {"a":{"x":1},"z":2}
		= {"a":{"x":1},"z":2}`,
	"optional and back": `
		table t: a Int
		+ {"a":1}
		table t: a ?Int
		+ {"a":2}
		table t: a Int
		table t: a ?Int
		+ {"a":null}
		table t: a Int
		! row 15 of t cannot be read: it holds nil in t.a`,
	"a dormant column": `
		table t: a Int, b Int @unique
		+ {"a":1,"b":7}
		table t: a Int
		~ t.b goes dormant, keeping 1 value
		+ {"a":2}
		= {"a":1,"b":7} {"a":2}
		table t: a Int, b Int
		! t.b is required, and is missing from 1 stored row
		table t: a Int, b Int @unique @default=7
		! rows 5 and 10 have the same value
		table t: a Int, b Int @unique @default=8
		~ t.b wakes, with 1 value (filled in 1 row)
		= {"a":1,"b":7} {"a":2,"b":8}`,
	"dropping and adding at once": `
		table t: a Int
		+ {"a":1}
		table t: b ?Int
		! t.a is gone and t.b is new, which looks like a rename
		table t: b ?Int; retired: t.a
		table t: a Int
		= {"a":1,"b":null}
		table u: a Int
		! table t is gone and u is new
		transient t: a Int; table u: a Int; retired: t
		~ table t goes dormant, keeping 1 row
		table t: a Int
		= {"a":1,"b":null}`,
	"renamed and back": `
		table t: a Int, r ?Int
		+ {"a":1,"r":5}
		table t: b Int @was=a, r ?Int
		table t: c Int @was=b, r ?Int
		table t: b Int @was=a, r ?Int
		table t: a Int, r ?Int
		= {"a":1,"r":5}
		table t: c Int, r ?Int
		= {"c":1,"r":5}`,
	"a renamed table": `
		table t: r ref t
		+ {"r":5}
		table u@was=t: r ref u
		~ t is renamed to u
		table t: r ref t
		= {"r":5}`,
	"a chain of renames": `
		table t: a Int, b Int
		+ {"a":1,"b":2}
		table t: b Int @was=a, c Int @was=b
		= {"b":1,"c":2}
		table t: a Int, b Int
		= {"a":1,"b":2}
		table t: b Int @was=a, c Int @was=b
		= {"b":1,"c":2}`,
	"a name is used again": `
		table t: a Int
		+ {"a":1}
		table t: b Int @was=a, a Int @default=2
		= {"b":1,"a":2}
		table t: a Int
		! t.a may mean what is now called b, or what has since taken its name
		table t: b Int @was=a
		table t: a Int
		= {"b":1,"a":2}
		+ {"b":3}
		table t: b Int @was=a, a Int @default=4
		= {"b":1,"a":2} {"b":3,"a":4}
		table t: a Int; retired: t.b
		= {"a":2,"b":1} {"a":4,"b":3}`,
	"names that clash": `
		table t: a Int, b Int
		+ {"a":1,"b":2}
		table t: a Int @was=b, b Int @was=a
		! trade names
		table t: b Int @was=a
		! t.a cannot be renamed to b`,
	"a new type under a new name": `
		table t: price Float
		+ {"price":2}
		table t: cents Int @consumes=price:Int
		! t.price is stored as Float, and the @was of cents says Int
		table t: cents Int @consumes=price:Float
		~ t.price is converted to cents: Int in 1 row
		= {"cents":20}
		table t: price Float
		! by a later release, and a change of type cannot be rolled back
		table t: cents Int @consumes=price:Float, price ?Float
		+ {"cents":3,"price":4}
		table t: price ?Float
		! t.price was converted to
		table t: cents Int @consumes=price:Float
		= {"cents":20,"price":null} {"cents":3,"price":4}`,
	"what was converted is dormant": `
		table t: price Float
		+ {"price":2}
		table t: cents Int @consumes=price:Float
		table t: 
		table t: price ?Float
		! t.price was converted to
		table t: price ?Float; retired: t.cents
		table t: price ?Float
		= {"price":null,"cents":20}`,
	"a new type under the same name": `
		table t: n ?Int
		+ {"n":2} {"n":null}
		table t: n Int @consumes=n:?Int
		= {"n":20} {"n":0}
		table t: n ?Int
		! a change of type cannot be rolled back
		table t: n Int @consumes=n:Int
		table t: n Int
		table t: n Int @consumes=n:Int
		= {"n":200} {"n":0}`,
	"rows that lack what is consumed": `
		table t: price Float
		+ {"price":2}
		table t: 
		+ {}
		table t: cents Int @consumes=price:Float
		! row 10 of t has no price for the fill of cents to convert
		table t: cents Int @consumes=price:Float @default=7
		= {"cents":20} {"cents":7}`,
	"a change of type is rolled back while there are no rows": `
		table t: price Float
		table t: cents Int @consumes=price:Float
		table t: price Float
		+ {"price":2}
		table t: cents Int @consumes=price:Float
		= {"cents":20}`,
	"fields inside a column": `
		table t: m map<Text,multi R>; record R: x Int, next ?R
		+ {"m":[["k",[{"x":1,"next":{"x":2,"next":null}}]]]}
		table t: m map<Text,multi R>; record R: x Int, next ?R, s Text
		! it lacks t.m.s, which this program requires
		table t: m map<Text,multi R>; record R: x Text, next ?R
		! it holds t.m.x as Int, which this program declares as Text
		table t: m map<Text,multi R>; record R: y ?Int, next ?R
		! t.m.x is gone and t.m.y is new
		table t: m map<Text,multi ?S>; record S: next ?S, y Int @default=3, z Int @was=x
		= {"m":[["k",[{"next":{"next":null,"y":3,"z":2},"y":3,"z":1}]]]}
		table t: m map<Text,multi R>; record R: x Int, next ?R
		~ t.m.y goes dormant
		+ {"m":[["k",[{"x":5,"next":null}]]]}
		table t: m map<Text,multi R>; record R: x Int, w Int @default=6, next ?R
		table t: m map<Text,multi R>; record R: x Int, y Int @default=4, w Int, next ?R
		= {"m":[["k",[{"x":1,"w":6,"next":{"x":2,"w":6,"next":null,"y":3},"y":3}]]]} {"m":[["k",[{"x":5,"y":4,"w":6,"next":null}]]]}`,
	"a record without fields": `
		table t: e E; record E: 
		+ {"e":{}}
		table t: e E; record E: n Int @default=1
		= {"e":{"n":1}}
		table t: e E; record E: 
		+ {"e":{}}
		table t: e E; record E: n Int @default=2
		= {"e":{"n":1}} {"e":{"n":2}}`,
	"variants": `
		table t: c C; choice C: A | B n Int, s Text | Z
		+ {"c":"A"} {"c":{"B":{"n":1,"s":"x"}}}
		table t: c C; choice C: A | Z
		! row 10 of t cannot be read: it holds the variant B
		table t: c C; choice C: New | D@was=B s Text, n Int | A
		= {"c":"A"} {"c":{"D":{"n":1,"s":"x"}}}
		+ {"c":{"D":{"n":2,"s":"y"}}}
		table t: c C; choice C: A | B n Int, s Text | Z
		= {"c":"A"} {"c":{"B":{"n":1,"s":"x"}}} {"c":{"B":{"s":"y","n":2}}}
		table t: c C; choice C: New | D s Text, n Int | A
		+ {"c":"New"}
		table t: c C; choice C: A | B n Int, s Text | Z
		! it holds the variant New`,
}

func TestSchemaChanges(t *testing.T) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			fs, lastID := crashfs.New(1), 0
			var report string
			var refusal error
			lines := strings.Split(story, "\n\t\t")[1:]
			for i, line := range lines {
				switch rest := line[2:]; line[0] {
				case '+':
					var rows strings.Builder
					for row := range strings.FieldsSeq(rest) {
						lastID += 5
						fmt.Fprintf(&rows, `{"table":"t","id":%d,"row":%s}`+"\n", lastID, row)
					}
					_, err := tools.Store{FS: fs, Path: dataDir}.Import(strings.NewReader(rows.String()))
					require.NoError(t, err, line)
				case '=':
					require.Equal(t, rest, rowsIn(t, fs))
				case '!':
					require.ErrorContains(t, refusal, rest)
				case '~':
					require.Contains(t, strings.ReplaceAll(report, "\n  ", "; "), rest)
				default:
					report, refusal = sketch(line).deploy(t, fs, i > 0)
					if i+1 == len(lines) || lines[i+1][0] != '!' {
						require.NoError(t, refusal, line)
					}
				}
			}
		})
	}
}

// deploy starts and stops the program. A refusal must change no file, and a second start must make no commit.
func (s sketch) deploy(t *testing.T, fs *crashfs.FS, exists bool) (report string, refusal error) {
	var before map[string][]byte
	if exists {
		before = files(t, fs)
	}
	store, report, refusal := s.start(fs)
	if refusal != nil {
		require.True(t, maps.EqualFunc(before, files(t, fs), bytes.Equal), "%s changed files, and was refused: %v", s, refusal)
		return report, refusal
	}
	require.NoError(t, store.Close())
	first := lastCommit(t, fs)
	store, again, err := s.start(fs)
	require.NoError(t, err, s)
	require.NoError(t, store.Close())
	require.Empty(t, again, s)
	require.Equal(t, first, lastCommit(t, fs), s)
	return report, nil
}

func lastCommit(t *testing.T, fs *crashfs.FS) uint64 {
	info, err := tools.Store{FS: fs, Path: dataDir}.Info()
	require.NoError(t, err)
	return info.Last.Commit
}

func rowsIn(t *testing.T, fs *crashfs.FS) string {
	var rows []string
	for line := range strings.FieldsSeq(strings.SplitN(export(t, fs, dataDir), "\n", 2)[1]) {
		var exported struct{ Row json.RawMessage }
		require.NoError(t, json.Unmarshal([]byte(line), &exported))
		rows = append(rows, string(exported.Row))
	}
	return strings.Join(rows, " ")
}

func TestOnlyStructureMakesSchemasDiffer(t *testing.T) {
	fs := crashfs.New(1)
	for i, s := range []sketch{
		"table a: r R; table b: n Int; record R: next ?R",
		"record Unused: x Int; table b: n Int; transient c: n Int; table a: r S; record S: next ?S",
	} {
		report, err := s.deploy(t, fs, i > 0)
		require.NoError(t, err)
		assert.Empty(t, report)
	}
}
