package json

import (
	stdjson "encoding/json"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func encoded(write func(*Encoder)) string {
	return Encode(nil, write, func(e *Encoder, write func(*Encoder)) { write(e) }, at)
}

func TestEncode(t *testing.T) {
	key := func(write func(*Encoder)) func(*Encoder) {
		return func(e *Encoder) {
			e.Raw("{")
			start := e.KeyStart()
			write(e)
			e.KeyEnd(start)
		}
	}
	for want, write := range map[string]func(*Encoder){
		`"\"\\\b\t\n\u000b\f\r\u0000\u001f` + "/<>&\x7f\ufffd\u2028\"": func(e *Encoder) {
			e.Text("\"\\\b\t\n\v\f\r\x00\x1f/<>&\x7f\xff\u2028")
		},
		`4.0`:         func(e *Encoder) { e.Float(4) },
		`null`:        func(e *Encoder) { e.Float(math.Inf(-1)) },
		`"+/8="`:      func(e *Encoder) { e.Bytes("\xfb\xff") },
		`{"7":`:       key(func(e *Encoder) { e.Int(7) }),
		`{"a":`:       key(func(e *Encoder) { e.Text("a") }),
		`{"[\"a\"]":`: key(func(e *Encoder) { e.Raw(`["a"]`) }),
	} {
		assert.Equal(t, want, encoded(write))
	}
}

func TestEncodingAValueChecksIt(t *testing.T) {
	for value, want := range map[string]string{" [1, 2]": " [1, 2]", "": "null", "\"\xff\"": "\"\ufffd\"", "\ufeff1": "1"} {
		assert.Equal(t, want, encoded(func(e *Encoder) { e.Value(value) }))
	}
	rttest.Traps(t, rt.Bounds, "json.Value is not valid JSON at line 2, column 5", func() {
		encoded(func(e *Encoder) { e.Value("\n\"é\" ,\"admin\":true") })
	})
}

func TestEncodingACycleTraps(t *testing.T) {
	var cycle func(*Encoder)
	cycle = func(e *Encoder) {
		e.Enter()
		cycle(e)
		e.Leave()
	}
	rttest.Traps(t, rt.Stack, "frame stack overflow (10000 frames)", func() { encoded(cycle) })
}

// problems lists what is wrong with text, one problem a line.
func problems[T any](text string, read Reader[T]) string {
	v, list := InputPure(FromProgram, text, read, at)
	var lines []string
	for _, p := range list.Items {
		lines = append(lines, strings.TrimSpace(p.Path+" "+p.Message))
	}
	if v.OK != (len(lines) == 0) || v.OK != Decode(nil, text, read, at).OK {
		lines = append(lines, "the results disagree")
	}
	return strings.Join(lines, "\n")
}

func checkReader[T any](t *testing.T, read Reader[T], fits map[string]T, misfits map[string]string) {
	t.Helper()
	for text, want := range fits {
		assert.Equal(t, rt.Some(want), Decode(nil, "\ufeff "+text+"\r\n", read, at), text)
	}
	for want, texts := range misfits {
		for text := range strings.FieldsSeq(texts) {
			assert.Regexp(t, "^"+want+"[^\n]*$", problems(text, read), text)
		}
	}
}

func ints(d *Decoder) (*rt.List[int64], Fit) { return List(d, Int) }

func TestReaders(t *testing.T) {
	const invalid = "is not valid JSON"
	checkReader(t, Int, map[string]int64{
		"-0": 0, "-12": -12, "-9223372036854775808": math.MinInt64, "9223372036854775807": math.MaxInt64,
		"3.0": 3, "-1.5E+2": -150, "1200e-2": 12, "0.0e99999999999999999999": 0, "9007199254740993.00": 9007199254740993, "0.001e21": 1e18,
	}, map[string]string{
		"must be a whole number": `"3" true null [1.5] 2.5 1e-1 1.0000000000000000001 1e-99999999999999999999`,
		"is out of range":        "9223372036854775808 -9223372036854775809 18446744073709551617 1e19 1e99999999999999999999",
		invalid:                  "01 - +1 nul 1. 1e 1,",
	})
	checkReader(t, Float, map[string]float64{"3": 3, "-1.5E+2": -150},
		map[string]string{"must be a number": `"3" [] null`, "is out of range": "1e999", invalid: "1. .5 1e 01"})
	checkReader(t, Bool, map[string]bool{"true": true, "1": true, "false": false, "0": false},
		map[string]string{"must be true or false": `2 -1 "true" null 10`, invalid: "tru"})
	checkReader(t, Text, map[string]string{`"\u00e9\ud83d\ude00\/\n"`: "é😀/\n", `"\ud800\u0041\udc00"`: "\ufffdA\ufffd", "\"\xff\"": "\xff"},
		map[string]string{"must be a string": "3 {} null", invalid: `"\x" "\u12" "\u+123" "open`})
	checkReader(t, Bytes, map[string]string{`"+\/8="`: "\xfb\xff"}, map[string]string{"must be a string of base64": `"YQ" 3`})
	checkReader(t, Value, map[string]string{"null": "null", `[ 1.5, "\n" ]`: `[ 1.5, "\n" ]`}, map[string]string{invalid: "[1,] {,}"})
	checkReader(t, ints, map[string]*rt.List[int64]{"null": rt.NewList[int64](), "[1,2]": rt.NewList[int64](1, 2)},
		map[string]string{"must be an array": "{} 1", `\[1] must be`: "[1,null]", invalid: `[,] [[][]] [} ["a",`})

	roles := NewUnion(Variant{Name: "Admin", Was: "Guest"}, Variant{Name: "Guest", Was: "Visitor"}, Variant{Name: "Team", HasFields: true})
	checkReader(t, roles.Bare, map[string]int64{`"Admin"`: 0, `"Guest"`: 1, `"Visitor"`: 1, "1": 1},
		map[string]string{`must be one of "Admin", "Guest", {"Team":{…}}`: `"admin" "" "Team" 2 3 -1 0.5 null {}`})
}

// nests reads maps within maps, so that no value but an object or null fits.
func nests(d *Decoder) (bool, Fit) { return true, Entries(d, Text, nests, func(string, bool) {}) }

func TestPaths(t *testing.T) {
	assert.Equal(t, `a.@b must be an object
["x.y"][""]["\""] must be an object
z must be an object`, problems("\ufeff"+`{"a": {"ok": {}, "@b": 1}, "x.y": {"": {"\"": []}}, "z": 1}`, nests))
	assert.Equal(t, "nests more than 10000 deep", problems(strings.Repeat(`{"":`, maxDepth+1), nests))

	many := `{"` + strings.Repeat("k", 100_000) + `":{` + strings.Repeat(`"a":1,`, 50_000) + `"a":1}}`
	listed := problems(many, nests)
	assert.Less(t, len(listed), 12*len(many))
	assert.Regexp(t, `\nhas \d+ more problems$`, listed[len(listed)-99:])
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	nested := func(depth int) string { return strings.Repeat(`{"":`, depth) + "1" + strings.Repeat("}", depth) }
	for _, seed := range []string{
		`{"a":[1,-2.5e+3,true,false,null,{}],"b\u00e9":"\ud83d\ude00 and a long plain tail\n"} `, "-120.50e1",
		"", "[]", "{} x", "{}\x00", `{"a":1,}`, `{"a" 1}`, "{\"\t\":1}", "more than a word\xc3é\n\xff", nested(maxDepth), nested(maxDepth + 1),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, stdjson.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))), Decode(nil, text, Value, at).OK)
		require.NotContains(t, problems(text, nests), "the results disagree")

		var want string
		if quoted := `"` + text + `"`; utf8.ValidString(text) && stdjson.Unmarshal([]byte(quoted), &want) == nil {
			require.Equal(t, rt.Some(want), Decode(nil, quoted, Text, at))
		}
		written := encoded(func(e *Encoder) { e.Text(text) })
		require.True(t, utf8.ValidString(written))
		require.NoError(t, stdjson.Unmarshal([]byte(written), &want))
		require.Equal(t, string([]rune(text)), want)

		if n := Decode(nil, text, Int, at); n.OK {
			require.InDelta(t, Decode(nil, text, Float, at).Val, float64(n.Val), 0)
		}
	})
}

type order struct {
	ID    int64   `json:"id"`
	Name  string  `json:"name"`
	Note  string  `json:"note"`
	Price float64 `json:"price"`
	Paid  bool    `json:"paid"`
}

var sample = &order{123456, "Ada Lovelace", "Leave it at the door, and \"ring\" twice", 19.99, true}

func encodeOrder(e *Encoder, o *order) {
	e.Raw(`{"id":`)
	e.Int(o.ID)
	e.Raw(`,"name":`)
	e.Text(o.Name)
	e.Raw(`,"note":`)
	e.Text(o.Note)
	e.Raw(`,"price":`)
	e.Float(o.Price)
	e.Raw(`,"paid":`)
	e.Bool(o.Paid)
	e.Raw("}")
}

func decodeOrder(d *Decoder) (*order, Fit) {
	o := new(order)
	object, _ := d.Object()
	for key, ok := d.NextKey(); ok; key, ok = d.NextKey() {
		switch key {
		case "id":
			o.ID, _ = Int(d)
		case "name":
			o.Name, _ = Text(d)
		case "note":
			o.Note, _ = Text(d)
		case "price":
			o.Price, _ = Float(d)
		case "paid":
			o.Paid, _ = Bool(d)
		}
	}
	return o, d.Fit(object)
}

func BenchmarkRecord(b *testing.B) {
	text := Encode(nil, sample, encodeOrder, at)
	require.Equal(b, sample, Decode(nil, text, decodeOrder, at).Val)
	run := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
	run("encode/rt", func() { Encode(nil, sample, encodeOrder, at) })
	run("encode/go", func() { stdjson.Marshal(sample) })
	run("decode/rt", func() { Decode(nil, text, decodeOrder, at) })
	run("decode/go", func() { stdjson.Unmarshal(rt.View(text), new(order)) })
}
