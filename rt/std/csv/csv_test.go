package csv

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func cellsOf(rows *rt.List[*rt.List[string]]) (cells [][]string) {
	for _, r := range rows.Items {
		cells = append(cells, r.Items)
	}
	return cells
}

func TestRecordsAsPeopleSaveThem(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range "name\tunit price\r\nZoë, Z\t1,5\r\n" {
		utf16 += string([]byte{byte(r), 0})
	}
	for data, line := range map[string]int{
		"name,unit price\n\"Zoë, Z\",\"1,5\"":                            2,
		"\ufeffName;Unit_Price\r\nZoë, Z;1,5\r\n;\r\n \r\n":              2,
		"\ufeff\"sep=|\"\r\nname|unit price\r\nZoë, Z|1,5\r\n":           3,
		"Prices, 5\" disks\r\r unit price ; name ;\r1,5 ; \"Zoë, Z\";\r": 4,
		"name;unit price\nZoë, Z;1,5;\n":                                 2,
		utf16:                                                            2,
	} {
		records := Records(data, rt.NewList("name", "unit price"), "", "utf-8", at).Items
		if assert.Len(t, records, 1, data) {
			cells := records[0].Cells
			assert.Equal(t, fmt.Sprint(line, " 2 Zoë, Z|1,5"), fmt.Sprint(records[0].Line, cells.Len(), " ", cells.Value("name"), "|", cells.Value("unit price")), data)
		}
	}
	assert.Equal(t, [][]string{{"Zoë", "5 €"}}, cellsOf(Rows("Zo\xeb;5 \x80", "", "Windows-1252", at)))
}

func TestBadRecordsNameTheirLine(t *testing.T) {
	for data, msg := range map[string]string{
		"":                      `no line has the column "a"`,
		"title\na;c\n":          `the header on line 2 lacks the column "b"`,
		"a,b,A\n":               `the header on line 1 has the column "a" twice`,
		"a,b\n1,2,5\n":          "line 2 has 3 cells, but line 1 has 2",
		"a,b\n\"1\n\",2\n3\n":   "line 4 has 1 cell, but line 2 has 2",
		"a,b\n1,\n1,5,\n":       "line 3 has 3 cells, but line 2 has 2",
		"a,b,\n1,2,5\n":         "line 2 has a value to the right of the last column",
		"a,b\n1,\"2\n3,4\n":     `line 2 has a stray or unclosed quote; a cell with quotes is written like "5"" disk"`,
		"a,b\nZo\xeb,2\n":       "line 2 is not UTF-8; save it as CSV UTF-8, or give its encoding",
		"\ufeffa,b\nZo\xeb,2\n": "line 2 is not UTF-8; save it as CSV UTF-8, or give its encoding",
		"PK\x03\x04\x00":        "line 1 has a NUL byte, so this is not text; save it as CSV UTF-8",
	} {
		rttest.Traps(t, rt.Bounds, "csv: "+msg, func() { Records(data, rt.NewList("a", "b"), "", "utf-8", at) })
	}
}

func TestRowsGuessOnlyWhatIsCertain(t *testing.T) {
	for data, want := range map[string][][]string{
		"":                nil,
		"a\n\"b\"\n":      {{"a"}, {"b"}},
		"a,x;b\nc;1\n":    {{"a,x", "b"}, {"c", "1"}},
		"a\t\tb\n1\t2\t3": {{"a", "", "b"}, {"1", "2", "3"}},
		"sep=;\na\nb;c":   {{"a"}, {"b", "c"}},
	} {
		assert.Equal(t, want, cellsOf(Rows(data, "", "utf-8", at)), data)
	}
	for data, msg := range map[string]string{
		"a;1,5\nb;2,5": "line 1 could be split at ',' or at ';'; give the separator",
		"price\n1,5":   "line 2 has 2 cells, but line 1 has 1; if that is meant, give the separator",
		"title\na;b":   "line 2 has 2 cells, but line 1 has 1; if that is meant, give the separator",
	} {
		rttest.Traps(t, rt.Bounds, "csv: "+msg, func() { Rows(data, "", "utf-8", at) })
	}
}

func TestTextNeverBecomesAFormula(t *testing.T) {
	cells := rt.NewList("=1+1", "+33 1", "-2+3", "@a", "\t=1", "x;=1", "'=1", "-1,234.50", "a-b@c")
	assert.Equal(t, "\ufeff'=1+1,'+33 1,'-2+3,'@a,\"\t'=1\",x;'=1,''=1,\"-1,234.50\",a-b@c\r\n", Format(rt.NewList(cells), ",", true, at))
}

func TestReadingUndoesWriting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOfN(rapid.SampledFrom([]rune("=+-@'\",;\t\n 1é")), 0, 6, -1)
		cells, separator := append(rapid.SliceOfN(cell, 0, 4).Draw(t, "cells"), "x"), rapid.SampledFrom(usualSeparators).Draw(t, "separator")
		data := Format(rt.NewList(rt.NewList(cells...)), string(separator), true, at)
		assert.Equal(t, [][]string{cells}, cellsOf(Rows(data, string(separator), "utf-8", at)))
		noise := strings.Join(cells, "")
		rt.Catch(func() { Rows(noise, "", "utf-8", at) }) // any other panic gets through
		rt.Catch(func() { Records(noise, rt.NewList("1"), "", "utf-8", at) })
	})
}
