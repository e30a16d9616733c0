package csv

import (
	"encoding/csv"
	"regexp"
	"strings"

	"wo/rt"
)

// Format is csv.format.
func Format(rows *rt.List[*rt.List[string]], separator string, bom bool, at rt.Site) string {
	var out strings.Builder
	if bom {
		out.WriteString("\ufeff")
	}
	writer := csv.NewWriter(&out)
	writer.Comma, writer.UseCRLF = separatorOf(separator, at), true
	var cells []string
	for _, r := range rows.Items {
		cells = cells[:0]
		for _, cell := range r.Items {
			cells = append(cells, guard(lineEnds.Replace(cell))) // the writer would drop a lone \r
		}
		check(writer.Write(cells), at)
	}
	writer.Flush()
	return out.String()
}

// A spreadsheet runs a cell that starts with one of formulaSigns, unless an
// apostrophe comes first. One that expects another separator starts its cells
// elsewhere, so those places are guarded too. So are apostrophes that are there
// already, which lets reading undo exactly what writing did.
const (
	formulaSigns = "=+-@"
	cellStart    = `(^\s*|[,;\t])`
	formulaStart = `('*"*[=+\-@])`
)

var (
	formula        = regexp.MustCompile(cellStart + formulaStart)
	guarded        = regexp.MustCompile(cellStart + `'` + formulaStart)
	negativeNumber = regexp.MustCompile(`^-\d[\d.,'’ \x{a0}\x{202f}]*$`)
)

func guard(cell string) string {
	if !strings.ContainsAny(cell, formulaSigns) || negativeNumber.MatchString(cell) {
		return cell
	}
	return formula.ReplaceAllString(cell, "$1'$2")
}

func unguard(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return guarded.ReplaceAllString(cell, "$1$2")
}
