// Command html is programs/html on html/template, parsed once and writing to one buffer.
package main

import (
	"bytes"
	"fmt"
	"html/template"

	"wo/bench/peers/stopwatch"
)

type book struct {
	ID, Copies          int
	Title, Author, Site string
}

var page = template.Must(template.New("").Parse(`<!doctype html><title>{{.Title}}</title><h1>{{.Title}}</h1><table>{{range .Books}}` +
	`<tr><td><a href="/books/{{.ID}}" title="{{.Title}}">{{.Title}}</a></td><td><a href="/find?author={{.Author}}">{{.Author}}</a></td>` +
	`<td><a href="{{.Site}}">site</a></td><td>{{.Copies}}</td></tr>{{end}}</table>`))

func main() {
	n := stopwatch.Size()
	data := &struct {
		Title string
		Books []*book
	}{Title: "Books"}
	for i := range 50 {
		title := fmt.Sprint("A history of the sea, part ", i)
		if i%5 == 0 {
			title = fmt.Sprint("Salt & <Pepper>, part ", i)
		}
		data.Books = append(data.Books, &book{1000 + i, i * 7, title, fmt.Sprint("Writer No. ", i), fmt.Sprint("https://example.com/books/", i)})
	}
	var out bytes.Buffer
	stopwatch.Time("html-50-rows", n, func() (size int) {
		for range n {
			out.Reset()
			stopwatch.Check(page.Execute(&out, data))
			size += out.Len()
		}
		return size
	})
}
