// Package explain holds the long form of each diagnostic: what it means, a
// program that gets it, and that program put right.
//
// The entries are in txtar files. A section named for a code has a title line
// and then prose. Sections wrong/FILE after it are the example, and sections
// fixed/FILE are the files that the fix changes or adds.
package explain

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"wo/frontend/diag"
)

var (
	//go:embed syntax.txtar
	syntaxEntries string
	//go:embed projects.txtar
	projectEntries string
	//go:embed types.txtar
	typeEntries string
	//go:embed ownership.txtar
	ownershipEntries string
	//go:embed warnings.txtar
	warningEntries string
)

// An Entry explains one code.
type Entry struct {
	Code         diag.Code
	Title, Prose string
	Wrong, Fixed []txtar.File
}

// All returns the entries in the order of their codes.
func All() (entries []*Entry) {
	var entry *Entry
	for _, section := range txtar.Parse([]byte(syntaxEntries + projectEntries + typeEntries + ownershipEntries + warningEntries)).Files {
		switch kind, name, _ := strings.Cut(section.Name, "/"); kind {
		case "wrong":
			entry.Wrong = append(entry.Wrong, txtar.File{Name: name, Data: section.Data})
		case "fixed":
			entry.Fixed = append(entry.Fixed, txtar.File{Name: name, Data: section.Data})
		default:
			entry = &Entry{Code: diag.Code(section.Name)}
			entry.Title, entry.Prose, _ = strings.Cut(string(section.Data), "\n")
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return strings.Compare(string(a.Code), string(b.Code)) })
	return entries
}

// Find returns the entry for code, in either case and with or without its "WO-", or nil.
func Find(code string) *Entry {
	wanted := diag.Code("WO-" + strings.TrimPrefix(strings.ToUpper(code), "WO-"))
	for _, entry := range All() {
		if entry.Code == wanted {
			return entry
		}
	}
	return nil
}

func (e *Entry) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n\n%s", e.Code, e.Title, e.Prose)
	show := func(heading string, files []txtar.File) {
		fmt.Fprintf(&out, "\n%s:\n", heading)
		for _, file := range files {
			if out.WriteByte('\n'); len(e.Wrong) > 1 || file.Name != "main.wo" {
				fmt.Fprintf(&out, "  %s\n", file.Name)
			}
			for line := range strings.Lines(string(file.Data)) {
				out.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
			}
		}
	}
	show("Example", e.Wrong)
	show("Fix", e.Fixed)
	return out.String()
}
