// Package lsp is the language server.
//
// It keeps only the text of the open documents. Every answer comes from checking
// the whole program again, which takes milliseconds, and is remembered until
// the next edit. Messages are handled one at a time, in order.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"io"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wo/cmd/internal/driver"
	"wo/frontend/project"
)

type server struct {
	protocol.UnimplementedServer
	client  protocol.Client
	defines []string
	exit    chan error

	mu        sync.Mutex // held for each message, and while publishing
	shutDown  bool
	documents map[uri.URI]*document
	publisher *time.Timer
	published map[uri.URI]bool // where the client shows diagnostics

	programs   map[string]*program       // by root, since the last change
	membership map[*document]*program    // likewise
	goPackages map[string]types.Importer // since the last save
}

// Serve serves one client until it says to exit or its input ends. The names in
// defines are true for #if.
func Serve(ctx context.Context, in io.Reader, out io.Writer, defines []string) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(streams{io.NopCloser(in), out}), jsonrpc2.WithCodec(codec{}))
	s := &server{
		client: protocol.ClientDispatcher(conn), defines: defines, exit: make(chan error, 1),
		documents: map[uri.URI]*document{}, programs: map[string]*program{},
		membership: map[*document]*program{}, goPackages: map[string]types.Importer{},
	}
	conn.Go(ctx, s.inTurn(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	select {
	case err := <-s.exit:
		return err
	case <-conn.Done():
		if err := conn.Err(); err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("talking to the editor: %w", err)
		}
		return nil
	}
}

type streams struct {
	io.ReadCloser
	io.Writer
}

// codec is the protocol's own encoding, which knows its unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// inTurn makes handle wait for the publisher. It drops the errors of
// notifications, such as unknown ones, which would end the connection.
func (s *server) inTurn(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if request.IsCall() {
			return handle(ctx, request)
		}
		handle(ctx, request)
		return nil, nil
	}
}

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "wo", Version: protocol.NewOptional(project.LanguageVersion)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{".", "@"}},
			CodeActionProvider:         &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, protocol.CodeActionKindSourceFixAll}},
			HoverProvider:              yes,
			DefinitionProvider:         yes,
			ReferencesProvider:         yes,
			DocumentSymbolProvider:     yes,
			DocumentFormattingProvider: yes,
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	return nil
}

// Exit ends with status 1 unless Shutdown came first, as the protocol asks.
func (s *server) Exit(context.Context) error {
	if !s.shutDown {
		s.exit <- driver.Rejected
	} else {
		s.exit <- nil
	}
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	opened := params.TextDocument
	s.documents[opened.URI] = newDocument(opened.URI, opened.Version, opened.Text)
	s.changed()
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	changed := params.TextDocument
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.documents[changed.URI] = newDocument(changed.URI, changed.Version, whole.Text)
		}
	}
	s.changed()
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, params.TextDocument.URI)
	s.changed()
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	clear(s.goPackages)
	s.changed()
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	clear(s.goPackages)
	s.changed()
	return nil
}

// A burst of keystrokes is checked once.
const typingPause = 30 * time.Millisecond

func (s *server) changed() {
	clear(s.programs)
	clear(s.membership)
	if s.publisher == nil {
		s.publisher = time.AfterFunc(typingPause, s.publish)
	} else {
		s.publisher.Reset(typingPause)
	}
}

func (s *server) document(id protocol.TextDocumentIdentifier) (*document, error) {
	if doc := s.documents[id.URI]; doc != nil {
		return doc, nil
	}
	return nil, fmt.Errorf("%w: %s is not open", jsonrpc2.ErrInvalidParams, id.URI)
}
