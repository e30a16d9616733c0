package lsp

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"golang.org/x/tools/txtar"
)

// An editor talks to a server over pipes, about the files of one directory.
type editor struct {
	*testing.T
	protocol.Server
	conn      jsonrpc2.Conn
	dir       string
	texts     map[string]string // by path from dir
	versions  map[string]int32  // of the open ones
	published chan publication
	served    chan error
}

// A publication is decoded by the standard library, so it checks the wire format too.
type publication struct {
	URI         string
	Version     int32
	Diagnostics []struct {
		Range              protocol.Range
		Severity           int
		Code, Message      string
		RelatedInformation []struct{ Message string }
	}
}

func shop(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	require.NoError(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func newEditor(t *testing.T, files map[string]string) *editor {
	e := &editor{
		T: t, dir: filepath.Join(t.TempDir(), "mon café #1 100%"), texts: files, versions: map[string]int32{},
		published: make(chan publication, 1000), served: make(chan error, 1),
	}
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(e.dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(e.dir, name), []byte(text), 0o666))
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { e.served <- Serve(context.Background(), serverIn, serverOut, nil) }()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(streams{clientIn, clientOut}), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.Background(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		var p publication
		err := json.Unmarshal(request.Params(), &p)
		e.published <- p
		return nil, err
	})
	t.Cleanup(func() { clientOut.Close(); serverOut.Close() })
	e.Server = protocol.ServerDispatcher(e.conn)
	_, err := e.Initialize(t.Context(), &protocol.InitializeParams{})
	require.NoError(t, err)
	return e
}

func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	if strings.HasPrefix(name, "untitled:") {
		return protocol.TextDocumentIdentifier{URI: uri.MustParse(name)}
	}
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.dir, name))}
}

// edit gives a file new text without saving it, and opens it if need be.
func (e *editor) edit(name, text string) {
	e.texts[name] = text
	if e.versions[name]++; e.versions[name] == 1 {
		require.NoError(e, e.DidOpen(e.Context(), &protocol.DidOpenTextDocumentParams{
			TextDocument: protocol.TextDocumentItem{URI: e.id(name).URI, Version: 1, Text: text},
		}))
		return
	}
	require.NoError(e, e.DidChange(e.Context(), &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.id(name), Version: e.versions[name]},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
	}))
}

func (e *editor) open(name string) { e.edit(name, e.texts[name]) }

// diagnostics waits for those of the file's latest text.
func (e *editor) diagnostics(name string) publication {
	for {
		select {
		case p := <-e.published:
			if p.URI == e.id(name).URI.String() && p.Version == e.versions[name] {
				return p
			}
		case <-time.After(10 * time.Second):
			e.Fatalf("no diagnostics for %s", name)
		}
	}
}

// at returns the place of the ‸ in marked, which without it is part of the file.
func (e *editor) at(name, marked string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(marked, "‸")
	start := strings.Index(e.texts[name], before+after)
	require.GreaterOrEqual(e, start, 0, marked)
	lines := strings.Split(e.texts[name][:start+len(before)], "\n")
	return protocol.TextDocumentPositionParams{TextDocument: e.id(name), Position: protocol.Position{
		Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1])))),
	}}
}

// offsetIn returns the byte of text at a position.
func offsetIn(text string, at protocol.Position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

// show returns the line of a location, with its range in «».
func (e *editor) show(at protocol.Location) string {
	name, err := filepath.Rel(e.dir, at.URI.FsPath())
	require.NoError(e, err)
	text := e.texts[filepath.ToSlash(name)]
	start, end := offsetIn(text, at.Range.Start), offsetIn(text, at.Range.End)
	marked := text[:start] + "«" + text[start:end] + "»" + text[end:]
	return strings.Trim(strings.Split(marked, "\n")[at.Range.Start.Line], " \r\uFEFF")
}

// edited returns text with the edits made.
func edited(text string, edits []protocol.TextEdit) string {
	slices.SortFunc(edits, func(a, b protocol.TextEdit) int { return offsetIn(text, b.Range.Start) - offsetIn(text, a.Range.Start) })
	for _, edit := range edits {
		text = text[:offsetIn(text, edit.Range.Start)] + edit.NewText + text[offsetIn(text, edit.Range.End):]
	}
	return text
}

// definition shows where the marked name is declared, or gives "".
func (e *editor) definition(name, marked string) string {
	result, err := e.Definition(e.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: e.at(name, marked)})
	require.NoError(e, err)
	if found, _ := result.(protocol.LocationSlice); len(found) > 0 {
		return e.show(found[0])
	}
	return ""
}

// complete returns what is offered at the mark, with marked in place of old for the while.
func (e *editor) complete(name, old, marked string) (labels []string) {
	original := e.texts[name]
	defer e.edit(name, original)
	e.edit(name, strings.Replace(original, old, strings.Replace(marked, "‸", "", 1), 1))
	at := e.at(name, original[:strings.Index(original, old)]+marked)
	result, err := e.Completion(e.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})
	require.NoError(e, err)
	for _, item := range result.(protocol.CompletionItemSlice) {
		labels = append(labels, item.Label)
	}
	return labels
}

// symbols lists the names of the file's symbols, with a dot before each member.
func (e *editor) symbols(name string) string {
	result, err := e.DocumentSymbol(e.Context(), &protocol.DocumentSymbolParams{TextDocument: e.id(name)})
	require.NoError(e, err)
	var names []string
	for _, symbol := range result.(protocol.DocumentSymbolSlice) {
		names = append(names, symbol.Name)
		for _, child := range symbol.Children {
			names = append(names, "."+child.Name)
		}
	}
	return strings.Join(names, " ")
}
