package check

import (
	"slices"
	"strings"
)

// A foreignName lists what other languages call something, and what to write here.
type foreignName struct{ names, instead string }

var (
	foreignTypes = []foreignName{
		{"string String str char", "`Text`"},
		{"int int32 int64 i32 i64 Integer long number", "`Int`"},
		{"float float64 f64 double Double", "`Float`"},
		{"bool boolean Boolean", "`Bool`"},
		{"List list Array Vec", "`multi T`"},
		{"Map Dict dict HashMap", "`map<K, V>`"},
		{"void Void Unit", "no result type at all"},
		{"Dynamic untyped any Any", "a union or an interface; every value has a static type"},
	}
	foreignValues = []foreignName{
		{"null None undefined NULL", "`nil`"}, {"True", "`true`"}, {"False", "`false`"}, {"this", "`self`"},
		{"fmt console", "`print(text)` to print"}, {"pass", "nothing, since a block may be empty"},
	}
	foreignFuncs = []foreignName{
		{"println printf puts echo", "`print`"},
		{"append add", "`push(xs, x)`"},
		{"length size", "`len(x)`"},
		{"str string to_string toString", "a hole, as in \"${x}\""},
		{"int", "`trunc` for a Float, or `parse_int` for Text"},
		{"panic throw raise", "`fail(message)`"},
		{"sum avg min max", "a query as the one argument, as in `max(from x in xs select x)`"},
	}
)

func foreignHint(table []foreignName, name string) string {
	for _, foreign := range table {
		if slices.Contains(strings.Fields(foreign.names), name) {
			return "; write " + foreign.instead
		}
	}
	return ""
}
