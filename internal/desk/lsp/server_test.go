package lsp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/il-review/il-review/internal/testing/gittest"
)

var renamed = strings.Replace(accountSQL, "as account_name", "as title", 1)

const lostName = summary + " column-resolves account_name"

func TestUnsavedTextIsCheckedAndFixed(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain": func(text string) string { return text },
		"CRLF":  strings.NewReplacer("\n", "\r\n").Replace,
		"BOM":   func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", " ") },
	} {
		t.Run(name, func(t *testing.T) {
			e := edit(t, project("", nil))
			e.put(account, save(bareJoin))
			e.close(account)
			e.want()
			fresh := "models/integration_layer/new folder/né.sql"
			text := save(strings.Replace(bareJoin, "a.id\n", "a.id as a_id\n", 1))
			e.put(fresh, text)
			e.want(fresh + " join-type join")
			actions := e.actions(fresh, "join")
			if len(actions) != 2 || !actions[0].IsPreferred || actions[1].IsPreferred {
				t.Fatalf("actions: %+v", actions)
			}
			for _, fix := range []codeAction{actions[0], e.actions(fresh, "select", "source.fixAll")[0]} {
				e.put(fresh, text)
				e.apply(fix)
				if want := strings.Replace(text, "join", "inner join", 1); e.text(fresh) != want {
					t.Errorf("%s gave %q", fix.Title, e.text(fresh))
				}
				e.want()
			}
		})
	}
}

func TestAClosedFileIsShownWhileAnEditBreaksIt(t *testing.T) {
	e := edit(t, project("", map[string]string{"models/legacy.sql": "select gone from {{ ref('sf_account') }}"}))
	e.put(account, "select (") // which hides the legacy finding for a while
	e.want()
	e.put(account, renamed)
	e.want(lostName)
	e.Write(map[string]string{account: renamed, "models/other.sql": "select 1"})
	e.close(account)
	e.want(lostName)
	e.put(account, accountSQL)
	e.want()
}

func TestARenameIsFollowed(t *testing.T) {
	files := project("", nil)
	for name, text := range files {
		files[name] = strings.ReplaceAll(strings.Replace(text, "id::varchar as ", "", 1), "account_id", "id")
	}
	e := edit(t, files)
	e.open(account)
	action := e.actions(account, "id,")[0]
	if action.IsPreferred || !strings.Contains(action.Title, "summary") {
		t.Errorf("a suggestion must say what it changes: %+v", action)
	}
	e.apply(action)
	e.want()
	if !strings.Contains(e.text(summary), "account_id") || !strings.Contains(e.text(properties), "- name: account_id") {
		t.Errorf("not followed:\n%s\n%s", e.text(summary), e.text(properties))
	}
}

func TestSuppressing(t *testing.T) {
	for _, c := range []struct{ name, text, word, want string }{
		{summary, "select 1\n  from {{ ref('nope') }}\n", "ref", "select 1\n  -- il-review: ignore ref-resolves -- \n  from"},
		{summary, "select 1 from {{\n ref('nope') }}", "ref", "}}\n-- il-review: ignore-file ref-resolves -- \n"},
		{"models/x.yml", "models:\r\n  - name: nope\r\n", "nope", "models:\r\n  # il-review: ignore yaml-orphan -- \r\n  - name"},
		{"models/x.yml", "models:\n  - name: summary\n    description: |\n      {{ doc('nope') }}\n", "doc", "|\n      {{ doc('nope') }}\n"},
	} {
		e := edit(t, project("", nil))
		e.put(c.name, c.text)
		actions := e.actions(c.name, c.word)
		e.apply(actions[len(actions)-1])
		if !strings.Contains(e.text(c.name), c.want) {
			t.Errorf("got %q, want %q in it", e.text(c.name), c.want)
		}
		e.settle()
		if shown := e.shown[e.uri(c.name)]; len(shown) != 1 || !strings.Contains(shown[0].Message, "no reason") {
			t.Errorf("the reason is not asked for: %+v", shown)
		}
	}
}

func TestHoversAndDefinitions(t *testing.T) {
	const joined = "models/integration_layer/joined.sql"
	e := edit(t, project("", map[string]string{joined: bareJoin}))
	for _, c := range []struct{ name, word, about, target, definition string }{
		{summary, "ref(", "`account_id varchar`", account, "select"},
		{summary, "account_id", "`account_id`: `varchar`\n\nFrom: `sf_account.account_id`", account, "account_id"},
		{account, "'account'", "`salesforce.account`: source", properties, "account"},
		{account, "account_id", "From: `salesforce.account.id`", properties, "id"},
		{account, "tidy", "{% macro tidy(column) %}", "macros/tidy.sql", "tidy"},
		{properties, "doc(", "A customer.", "models/docs.md", "{% docs account %}A customer.{% enddocs %}"},
		{properties, "sf_account", "model, view", account, "select"},
		{properties, "account_id", "key", account, "account_id"},
		{joined, "join", "**join-type** (error), standard §13.6\n\n", "", ""},
		{account, "select", "", "", ""},
	} {
		e.open(c.name)
		var shown hover
		var found []location
		e.call("textDocument/hover", e.at(c.name, c.word), &shown)
		e.call("textDocument/definition", e.at(c.name, c.word), &found)
		if text := shown.Contents.Value; !strings.Contains(text, c.about) || (text == "") != (c.about == "") || strings.Contains(text, "<b>") {
			t.Errorf("hover on %s: %q, want %q", c.word, text, c.about)
		}
		got := " "
		for _, at := range found {
			got = e.name(at.URI) + " " + e.slice(at)
		}
		if want := c.target + " " + c.definition; got != want {
			t.Errorf("definition of %s: %q, want %q", c.word, got, want)
		}
	}
}

func TestTheDiskIsFollowed(t *testing.T) {
	e := edit(t, project("", nil))
	e.open(summary)
	e.want()
	e.Git("switch", "-qc", "other")
	e.Commit(map[string]string{account: renamed, "models/legacy.sql": "select * from {{ ref('nope') }}"})
	e.diskChanged()
	e.want(lostName)

	e.Git("switch", "-q", "main") // and no word from the editor
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if e.settle(); !e.flags(summary) {
			break
		}
	}
	e.want()
}

func TestTheConfigIsFollowed(t *testing.T) {
	e := edit(t, project("", map[string]string{account: renamed, configPath: "selct: []\n"}))
	e.open(summary)
	e.want(configPath + " config selct")
	e.put(summary, summarySQL+"\n")
	e.settle()
	if len(e.messages) != 1 || !strings.Contains(e.messages[0], "nothing is checked") {
		t.Errorf("messages: %q", e.messages)
	}
	e.put(configPath, "select: [column-resolves]\nrules: {column-resolves: notice}\n")
	e.want(lostName)
	if severity := e.shown[e.uri(summary)][0].Severity; severity != severityHint {
		t.Errorf("a notice has severity %d", severity)
	}
	e.put(configPath, "select: [nope]\n")
	e.want(lostName, configPath+" config nope")
	e.put(configPath, "select: [join-type]\n")
	e.want()
}

func TestSeveralProjectsOrNone(t *testing.T) {
	const missing = "select * from {{ ref('sf_account') }}"
	e := edit(t, project("a b/", map[string]string{"c/dbt_project.yml": "name: c\n"}))
	for _, name := range []string{"a b/models/x.sql", "c/models/x.sql", "d/models/x.sql", "c/target/compiled/x.sql"} {
		e.put(name, missing)
	}
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:1", "text": missing}})
	e.notify("textDocument/didChange", []int{1})
	finding := "/models/x.sql ref-resolves ref('sf_account')"
	e.want("c" + finding)
	e.Write(map[string]string{"d/dbt_project.yml": "name: d\n"})
	if err := os.Remove(e.Path("c/dbt_project.yml")); err != nil {
		t.Fatal(err)
	}
	e.diskChanged()
	e.want("d" + finding)
}

func TestAFolderBehindALinkKeepsItsName(t *testing.T) {
	repo := gittest.Folder(t, project("", nil))
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(repo.Dir, link); err != nil {
		t.Skip(err)
	}
	repo.Dir = link
	e := editIn(t, repo)
	e.put(account, renamed)
	e.want(lostName)
}

func TestABurstOfEditsIsCoalescedAndLeavesNothingBehind(t *testing.T) {
	const edits = 500
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	e := edit(t, project("", nil))
	e.open(account)
	e.mu.Lock() // An editor that is not listening holds the analyst up.
	for i := range edits {
		e.put(account, fmt.Sprintf("-- %d\n%s", i, renamed))
	}
	e.mu.Unlock()
	e.want(lostName)
	if e.published > edits/10 {
		t.Errorf("%d edits gave %d messages", edits, e.published)
	}
	before, padding := heap(), strings.Repeat(" ", 100_000)
	for i := range 50 {
		e.put(account, fmt.Sprintf("-- %d\n%s%s", i, renamed, padding))
		e.settle()
	}
	if grown := heap() - before; grown > 25*len(padding) {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestARequestCanBeCancelled(t *testing.T) {
	in := &inbox{buffers: map[string]buffer{}}
	s := &server{inbox: in, analyst: newAnalyst(nil, in), work: t.Context(), initialized: true} // whose analyst never gets to it
	ours, theirs := jsonrpc2.NewChannelStreamPair(2)
	conn := jsonrpc2.NewConn(theirs)
	defer conn.Close()
	conn.Go(t.Context(), s.handle)
	_, _ = ours.Write(t.Context(), jsonrpc2.NewCall(jsonrpc2.NewNumberID(7), "textDocument/hover", []byte(`{}`)))
	_, _ = ours.Write(t.Context(), jsonrpc2.NewNotification("$/cancelRequest", []byte(`{"id": 7}`)))
	answer, _, _ := ours.Read(t.Context())
	if failure, ok := errors.AsType[*jsonrpc2.Error](answer.(*jsonrpc2.Response).Err()); !ok || failure.Code != codeCancelled {
		t.Errorf("answer: %+v", answer)
	}
}

func TestLeaving(t *testing.T) {
	e := edit(t, project("", nil))
	if _, err := e.conn.Call(t.Context(), "textDocument/formatting", nil, nil); !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
		t.Errorf("an unknown request: %v", err)
	}
	e.call("shutdown", nil, nil)
	if _, err := e.conn.Call(t.Context(), "textDocument/hover", object{}, nil); err == nil {
		t.Error("a request was served after shutdown")
	}
	if e.notify("exit", nil); <-e.served != nil {
		t.Error("a clean exit is an error")
	}
	e = edit(t, project("", nil))
	if e.notify("exit", nil); !errors.Is(<-e.served, ErrNoShutdown) {
		t.Error("an exit with no shutdown is no error")
	}
}

func TestAnAddedHeaderNamesTheFilesCreator(t *testing.T) {
	repo := gittest.New(t, project("", map[string]string{configPath: "select: [file-header]\n"}))
	repo.Git("commit", "--quiet", "--amend", "--no-edit", "--author=Founding Team <founders@example.invalid>", "--date=2021-03-04T12:00:00Z")
	repo.Git("config", "user.name", "Data Team")
	e := editIn(t, repo)
	e.open(account)
	e.apply(e.actions(account, "select")[0])
	if text := e.text(account); !strings.Contains(text, "Created By: Founding Team\nCreated On: 2021-03-04\n") {
		t.Errorf("the file is now:\n%s", text)
	}
}
