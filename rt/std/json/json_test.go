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
		`"\"\\\b\t\n\u000b\f\r\u0000\u001f` + "/<>&\x7f\xff\u2028\"": func(e *Encoder) {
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

func TestEncodingACycleTraps(t *testing.T) {
	var cycle func(*Encoder)
	cycle = func(e *Encoder) {
		e.Enter()
		cycle(e)
		e.Leave()
	}
	rttest.Traps(t, rt.Stack, "frame stack overflow (10000 frames)", func() { encoded(cycle) })
}

type outcome[T any] struct {
	value T
	fit   Fit
}

// field reads value as the one field of an object. Nil means that the whole document fails.
func field[T any](value string, read func(*Decoder) (T, Fit)) *outcome[T] {
	return Decode(nil, ` {"k": `+value+" }\n", func(d *Decoder) (*outcome[T], Fit) {
		o := new(outcome[T])
		fit := d.Object()
		for _, ok := d.NextKey(); ok; _, ok = d.NextKey() {
			o.value, o.fit = read(d)
		}
		return o, fit
	}, at)
}

func checkReader[T any](t *testing.T, read func(*Decoder) (T, Fit), fits map[string]T, misfits, failures string) {
	t.Helper()
	for value, want := range fits {
		assert.Equal(t, &outcome[T]{want, Fits}, field(value, read), value)
	}
	for value := range strings.FieldsSeq(misfits) {
		assert.Equal(t, &outcome[T]{fit: Misfit}, field(value, read), value)
	}
	for value := range strings.FieldsSeq(failures) {
		assert.Nil(t, field(value, read), value)
	}
	if _, fitsNull := fits["null"]; !fitsNull {
		assert.Equal(t, &outcome[T]{fit: Absent}, field("null", read))
	}
}

func TestReaders(t *testing.T) {
	const inexact = "2.0 1e3 9223372036854775808 -9223372036854775809 18446744073709551617 "
	checkReader(t, (*Decoder).Int,
		map[string]int64{"-0": 0, "-12": -12, "-9223372036854775808": math.MinInt64, "9223372036854775807": math.MaxInt64},
		`"3" true [1.5] {"a":2.0}`, inexact+"01 - +1 nul")
	checkReader(t, (*Decoder).Float, map[string]float64{"3": 3, "-1.5E+2": -150, "1e999": math.Inf(1)}, `"3" []`, "1. .5 1e 01")
	checkReader(t, (*Decoder).Bool, map[string]bool{"true": true, "1": true, "false": false, "0": false}, `2 -1 "true"`, inexact+"tru")
	checkReader(t, (*Decoder).Text,
		map[string]string{`"\u00e9\ud83d\ude00\/\n"`: "é😀/\n", `"\ud800\u0041\udc00"`: "\ufffdA\ufffd", "\"\xff\"": "\xff"},
		"3 {}", inexact+`"\x" "\u12" "\u+123" "open`)
	checkReader(t, (*Decoder).Bytes, map[string]string{`"+\/8="`: "\xfb\xff"}, `"YQ" 3`, inexact)
	checkReader(t, (*Decoder).Value, map[string]string{"null": "null", `[ 1.5, "\n" ]`: `[ 1.5, "\n" ]`}, "", "[1,] {,}")
	checkReader(t, func(d *Decoder) (int, Fit) {
		fit, items := d.Array(), 0
		for ; fit == Fits && d.NextItem(); items++ {
			d.Skip()
		}
		return items, fit
	}, map[string]int{"[]": 0, "[[],[]]": 2}, "{} 1", inexact+"[,] [[][]] [}")
}

func TestIntKey(t *testing.T) {
	assert.Equal(t, rt.Some[int64](-7), rt.Maybe(IntKey("-7")))
	for _, key := range []string{"", "+7", "07", "7 ", "7.0", "9223372036854775808"} {
		assert.Zero(t, rt.Maybe(IntKey(key)), key)
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	nested := func(depth int) string { return strings.Repeat(`{"":`, depth) + "1" + strings.Repeat("}", depth) }
	for _, seed := range []string{
		`{"a":[1,-2.5e+3,true,false,null,{}],"b\u00e9":"\ud83d\ude00 and a long plain tail\n"} `,
		"", "[]", "{} x", "{}\x00", `{"a":1,}`, `{"a" 1}`, "{\"\t\":1}", nested(maxDepth), nested(maxDepth + 1),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Decode(nil, text, func(d *Decoder) (*string, Fit) {
			value, fit := d.Value()
			return &value, fit
		}, at)
		require.Equal(t, stdjson.Valid([]byte(text)) && rt.Trim(text)[0] == '{', got != nil)

		var want string
		if quoted := `"` + text + `"`; utf8.ValidString(text) && stdjson.Unmarshal([]byte(quoted), &want) == nil {
			require.Equal(t, &outcome[string]{want, Fits}, field(quoted, (*Decoder).Text))
		}
		require.Equal(t, &outcome[string]{text, Fits}, field(encoded(func(e *Encoder) { e.Text(text) }), (*Decoder).Text))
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
	o, fit := new(order), d.Object()
	for key, ok := d.NextKey(); ok; key, ok = d.NextKey() {
		switch key {
		case "id":
			o.ID, _ = d.Int()
		case "name":
			o.Name, _ = d.Text()
		case "note":
			o.Note, _ = d.Text()
		case "price":
			o.Price, _ = d.Float()
		case "paid":
			o.Paid, _ = d.Bool()
		}
	}
	return o, fit
}

func BenchmarkRecord(b *testing.B) {
	text := Encode(nil, sample, encodeOrder, at)
	require.Equal(b, sample, Decode(nil, text, decodeOrder, at))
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
