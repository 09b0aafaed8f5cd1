package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/il-review/il-review/internal/testing/gittest"
)

// serveVariable makes the test binary a language server, for a real editor to start.
const serveVariable = "IL_REVIEW_TEST_SERVE"

func TestMain(m *testing.M) {
	gittest.Isolate()
	if os.Getenv(serveVariable) == "" {
		os.Exit(m.Run())
	}
	if Serve(context.Background(), os.Stdin, os.Stdout, "test") != nil {
		os.Exit(1)
	}
}

const (
	configPath = ".github/il-review.yml"
	account    = "models/integration_layer/salesforce/cleansing_transformations/sf_account.sql"
	summary    = "models/rapports é/summary.sql"
	properties = "models/properties.yml"

	accountSQL = "select\n    id::varchar as account_id,\n    {{ tidy('name') }} as account_name\nfrom {{ source('salesforce', 'account') }}\n"
	summarySQL = "select account_id, account_name from {{ ref('sf_account') }}\n"
	bareJoin   = "select a.id\nfrom {{ source('salesforce', 'account') }} as a\n  /* 🙂é */ join {{ source('salesforce', 'account') }} as b on a.id = b.id\n"
)

func project(prefix string, changes map[string]string) map[string]string {
	files := map[string]string{
		configPath:                 "select: [join-type, column-resolves, ref-resolves, column-generic-key, suppression, yaml-orphan]\n",
		prefix + "dbt_project.yml": "name: shop\n",
		prefix + account:           accountSQL,
		prefix + summary:           summarySQL,
		prefix + "macros/tidy.sql": "{% macro tidy(column) %}nullif(trim({{ column }}), ''){% endmacro %}\n",
		prefix + "models/docs.md":  "{% docs account %}A customer.{% enddocs %}\n",
		prefix + properties: `sources:
  - name: salesforce
    tables:
      - name: account
        columns:
          - name: id
models:
  - name: sf_account
    description: "{{ doc('account') }}"
    columns:
      - name: account_id
        description: The <b>key</b>.
`,
	}
	maps.Copy(files, changes)
	return files
}

// editor is a client that keeps what an editor would show.
type editor struct {
	gittest.Repo
	t      testing.TB
	conn   jsonrpc2.Conn
	served chan error

	texts   map[string]string
	version int

	mu        sync.Mutex
	arrived   sync.Cond
	shown     map[string][]diagnostic
	messages  []string
	published int
}

func edit(t testing.TB, files map[string]string) *editor { return editIn(t, gittest.New(t, files)) }

func editIn(t testing.TB, repo gittest.Repo) *editor {
	ours, theirs := net.Pipe()
	e := &editor{
		Repo: repo, t: t, conn: jsonrpc2.NewConn(jsonrpc2.NewStream(ours)), served: make(chan error, 1),
		texts: map[string]string{}, shown: map[string][]diagnostic{},
	}
	e.arrived.L = &e.mu
	go func() { e.served <- Serve(t.Context(), theirs, theirs, "test") }()
	t.Cleanup(func() { ours.Close() })
	e.conn.Go(t.Context(), e.receive)
	e.call("initialize", json.RawMessage(`{"capabilities": {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}}`), nil)
	e.notify("initialized", nil)
	return e
}

func (e *editor) receive(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	if request.IsCall() {
		jsonrpc2.Async(ctx) // The pipe has no buffer, so both ends must not answer at once.
		return nil, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	var params struct {
		publishParams
		Message string
	}
	err := json.Unmarshal(request.Params(), &params)
	switch request.Method() {
	case "textDocument/publishDiagnostics":
		e.shown[params.URI], e.published = params.Diagnostics, e.published+1
		e.arrived.Broadcast()
	case "window/showMessage":
		e.messages = append(e.messages, params.Message)
	}
	return nil, err
}

type object = map[string]any

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	if _, err := e.conn.Call(e.t.Context(), method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

func (e *editor) notify(method string, params any) {
	if err := e.conn.Notify(e.t.Context(), method, params); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

func (e *editor) uri(name string) string { return uri.File(e.Path(name)).String() }

func (e *editor) text(name string) string {
	if text, open := e.texts[name]; open {
		return text
	}
	saved, _ := os.ReadFile(e.Path(name))
	return string(saved)
}

func (e *editor) open(name string) {
	e.texts[name] = e.text(name)
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "text": e.texts[name]}})
}

// put replaces the text of a file, which it opens if need be.
func (e *editor) put(name, text string) {
	if _, open := e.texts[name]; !open {
		e.open(name)
	}
	e.texts[name], e.version = text, e.version+1
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": e.version}, "contentChanges": []object{{"text": text}}})
}

func (e *editor) close(name string) {
	delete(e.texts, name)
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri(name)}})
}

func (e *editor) diskChanged() { e.notify("workspace/didChangeWatchedFiles", object{}) }

// settle waits for the server, which answers a request only when it has caught up.
func (e *editor) settle() { e.call("textDocument/hover", object{}, nil) }

// flags reports whether a file has a diagnostic now.
func (e *editor) flags(name string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.shown[e.uri(name)]) > 0
}

// await waits, without asking for anything, until a file has a diagnostic.
func (e *editor) await(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.shown[e.uri(name)]) == 0 {
		e.arrived.Wait()
	}
}

// want compares everything on show, each as "path rule text".
func (e *editor) want(all ...string) {
	e.t.Helper()
	e.settle()
	e.mu.Lock()
	defer e.mu.Unlock()
	var got []string
	for address, diagnostics := range e.shown {
		for _, d := range diagnostics {
			got = append(got, fmt.Sprint(e.name(address), " ", d.Code, " ", e.slice(location{address, d.Range})))
		}
	}
	slices.Sort(got)
	if slices.Sort(all); !slices.Equal(got, all) {
		e.t.Fatalf("shown:\n%q\nwant:\n%q", got, all)
	}
}

func (e *editor) name(address string) string {
	return strings.TrimPrefix(uri.MustParse(address).Path(), uri.File(e.Dir).Path()+"/")
}

// index counts as an editor does, and apart from the server's own code.
func index(text string, p position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}

func (e *editor) slice(at location) string {
	text := e.text(e.name(at.URI))
	return text[index(text, at.Range.Start):index(text, at.Range.End)]
}

// at is the parameters of a request, with the cursor just inside some text.
func (e *editor) at(name, word string) object {
	before, _, found := strings.Cut(e.text(name), word)
	if !found {
		e.t.Fatalf("%s does not hold %q", name, word)
	}
	p := position{strings.Count(before, "\n"), 1 + len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))}
	return object{"textDocument": object{"uri": e.uri(name)}, "position": p, "range": textRange{p, p}}
}

func (e *editor) actions(name, word string, only ...string) (actions []codeAction) {
	params := e.at(name, word)
	params["context"] = object{"only": only}
	e.call("textDocument/codeAction", params, &actions)
	return actions
}

func (e *editor) apply(action codeAction) {
	for address, edits := range action.Edit.Changes {
		text := e.text(e.name(address))
		slices.SortStableFunc(edits, func(a, b textEdit) int { return index(text, a.Range.Start) - index(text, b.Range.Start) })
		for _, edit := range slices.Backward(edits) {
			text = text[:index(text, edit.Range.Start)] + edit.NewText + text[index(text, edit.Range.End):]
		}
		e.put(e.name(address), text)
	}
}
