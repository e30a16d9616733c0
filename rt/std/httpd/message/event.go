package message

import (
	"strings"

	"wo/rt"
)

// A client ends a line at any of these, so each must start another line of data.
var dataLines = strings.NewReplacer("\r\n", "\ndata: ", "\r", "\ndata: ", "\n", "\ndata: ")

// Event is httpd.event. It spells a server-sent event, whose name and id may be empty.
func Event(data, name, id string, at rt.Site) string {
	if strings.ContainsAny(name+id, "\r\n\x00") {
		panic(rt.BadValue(at, "the name and the id of an event cannot hold CR, LF or NUL"))
	}
	var b strings.Builder
	b.Grow(len(data) + len(data)/4 + len(name) + len(id) + 32)
	if name != "" {
		b.WriteString("event: " + name + "\n")
	}
	if id != "" {
		b.WriteString("id: " + id + "\n")
	}
	b.WriteString("data: ")
	if strings.IndexByte(data, '\r') >= 0 {
		dataLines.WriteString(&b, data)
	} else { // as is usual, and many times as fast
		b.WriteString(strings.ReplaceAll(data, "\n", "\ndata: "))
	}
	b.WriteString("\n\n")
	return b.String()
}
