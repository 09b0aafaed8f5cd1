package sql

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/il-review/il-review/internal/base/marker"
	"github.com/il-review/il-review/internal/base/source"
)

// Parse reads one query. It always returns a tree; what it could not read is
// in Errors.
func Parse(text string) *Script { return parse(text, true) }

// ParseSound returns nil unless the text is Sound, and so spends nothing on saying why it is not.
func ParseSound(text string) *Script {
	if script := parse(text, false); script.Sound() {
		return script
	}
	return nil
}

func parse(text string, diagnoses bool) *Script {
	p := newParser(text)
	defer p.release()
	script := &Script{Text: text}
	if p.refusal == nil {
		script.Query = p.script()
	}
	if diagnoses && p.refusal == nil && len(p.errors) > 0 {
		script.Query = diagnose(p, script.Query)
	}
	if p.refusal != nil {
		whole := extent{source.NewSpan(0, min(len(text), math.MaxInt32))}
		script.Query = &Query{extent: whole, Body: &Bad{whole}}
		p.errors, p.slips = []Error{*p.refusal}, nil
	}
	slices.SortStableFunc(p.errors, byPlace)
	slices.SortStableFunc(p.slips, byPlace)
	script.Comments, script.Errors, script.Slips, script.Terminator, script.Omitted = p.comments, p.errors, p.slips, p.terminator, p.omitted
	script.Census = Census{p.columns.Used(), p.literals.Used(), p.binaries.Used(), p.calls.Used(), p.items.Used(), p.selects.Used(), p.tables.Used()}
	return script
}

func byPlace(a, b Error) int { return cmp.Compare(a.Span.Start, b.Span.Start) }

// ParseExpr reads a text that is one expression and nothing more. The error is an Error.
func ParseExpr(text string) (Expr, error) {
	var e Expr
	if err := parseWhole(text, func(p *parser) { e = p.expr() }); err != nil {
		return nil, err
	}
	return e, nil
}

// parseWhole returns the first error if read does not take all of the text.
func parseWhole(text string, read func(*parser)) error {
	p := newParser(text)
	defer p.release()
	if p.refusal == nil {
		read(p)
		p.expect(tEOF, "the end")
	}
	switch {
	case p.refusal != nil:
		return *p.refusal
	case len(p.errors) > 0:
		return p.errors[0]
	}
	return nil
}

// parser reads by recursive descent. After a failure it sees only the end of
// the text, so every loop ends by itself, until a caller resumes further on.
type parser struct {
	text     string
	tokens   []token
	comments []Comment

	tok token // tokens[at], unless failed
	at  int

	failed     bool
	errors     []Error
	slips      []Error
	refusal    *Error
	terminator source.Span
	omitted    source.Span
	holeDoubts int  // how often a hole took the proof of a mistake away
	trial      bool // the first failure is the last

	depth     int
	height    int32    // no less than the longest operator chain in the present expression
	holesEnd  int      // where the last run of holes that was measured ends
	params    []Name   // of the enclosing lambdas
	stray     *[]*Hole // the Holes of the enclosing select
	inConnect bool     // where `prior` is an operator

	slabs
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(text string) *parser {
	p := parsers.Get().(*parser)
	p.text = text
	if len(text) > math.MaxInt32 {
		p.refuse(source.Span{}, "the SQL is longer than the limit of 2 GB")
	}
	if p.refusal == nil {
		p.tokenize()
	}
	if p.refusal == nil {
		p.slabs.expect(len(p.tokens))
		p.begin()
	}
	return p
}

// begin makes ready to read the tokens, which may have been read or changed before.
func (p *parser) begin() {
	p.tok, p.at, p.holesEnd, p.depth, p.height, p.holeDoubts = p.tokens[0], 0, 0, 0, 0, 0
	p.failed, p.errors, p.slips, p.refusal, p.terminator, p.omitted = false, nil, nil, nil, source.Span{}, source.Span{}
	p.pairBrackets()
	p.seek(0)
}

func (p *parser) release() {
	const keptTokens = 1 << 16
	if cap(p.tokens) > keptTokens {
		return
	}
	*p = parser{tokens: p.tokens[:0], slabs: slabs{
		exprList: p.exprList.reused(), itemList: p.itemList.reused(), nameList: p.nameList.reused(),
	}}
	parsers.Put(p)
}

func (p *parser) next() token {
	t := p.tok
	if t.kind != tEOF {
		p.at++
		p.tok = p.tokens[p.at]
	}
	return t
}

// seek moves forward to the token with this index.
func (p *parser) seek(index int) {
	if !p.failed {
		p.at, p.tok = index, p.tokens[index]
	}
}

func (p *parser) tokenAt(index int) token {
	if p.failed || index < 0 || index >= len(p.tokens) {
		return token{}
	}
	return p.tokens[index]
}

func (p *parser) peek(ahead int) token  { return p.tokenAt(p.at + ahead) }
func (p *parser) textOf(t token) string { return p.text[t.start:t.end] }

// from spans the text from an offset to the end of the last token read.
func (p *parser) from(start int32) extent {
	return extent{source.Span{Start: start, End: max(start, p.peek(-1).end)}}
}

func (p *parser) take(k kind) bool {
	if p.tok.kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) accept(k keyword) bool { return p.tok.keyword == k && p.take(tWord) }

// isWord matches words too rare to be keywords.
func (p *parser) isWord(t token, words ...string) bool {
	return t.kind == tWord && p.spellsAny(t, words)
}

func (p *parser) spellsAny(t token, words []string) bool {
	if t.supplied != 0 {
		return slices.Contains(words, suppliable[t.supplied])
	}
	return spellsAny(p.textOf(t), words...)
}

// acceptWords moves past a phrase if all of it is there.
func (p *parser) acceptWords(phrase ...string) bool {
	for i, word := range phrase {
		if !p.isWord(p.peek(i), word) {
			return false
		}
	}
	p.seek(p.at + len(phrase))
	return true
}

// acceptOne moves past any one of the words.
func (p *parser) acceptOne(words ...string) bool { return p.isWord(p.tok, words...) && p.take(tWord) }

func (p *parser) expect(k kind, what string) {
	if !p.take(k) {
		p.expected(what)
	}
}

func (p *parser) open()  { p.expect(tLParen, `"("`) }
func (p *parser) close() { p.expect(tRParen, `")"`) }

// omit notes that the tree leaves out what a token begins.
func (p *parser) omit(t token) {
	if p.omitted.Len() == 0 {
		p.omitted = t.span()
	}
}

func (p *parser) skipParens() {
	end := int(p.tok.partner)
	p.omit(p.tok)
	p.open()
	p.seek(end)
	p.close()
}

func (p *parser) expectWord(word string) {
	if !p.acceptOne(word) {
		p.expected(`"` + word + `"`)
	}
}

func (p *parser) expected(what string) {
	if !p.failed {
		p.fail("expected " + what + ", found " + p.describe(p.tok))
		p.errors[len(p.errors)-1].wanted = what
	}
}

func (p *parser) describe(t token) string {
	switch text := p.textOf(t); {
	case t.kind == tEOF:
		return "the end of the SQL"
	case t.kind == tString:
		return "a string"
	case t.kind == tRelation:
		return "a relation"
	case marker.In(text):
		return "text that is only known when dbt runs"
	default:
		return fmt.Sprintf("%.40q", text)
	}
}

func (p *parser) fail(message string) {
	if p.failed {
		return
	}
	at := p.tok
	if at.kind == tEOF && p.at > 0 {
		at = p.peek(-1)
	}
	p.errors = append(p.errors, Error{Span: at.span(), Message: message, token: p.at})
	if p.trial {
		p.refusal = &p.errors[0]
	}
	p.failed, p.tok = true, token{}
}

// refuse fails for good.
func (p *parser) refuse(span source.Span, message string) {
	if p.refusal == nil {
		p.refusal = &Error{Span: span, Message: message, Limit: true}
	}
	p.failed, p.tok = true, token{}
}

func (p *parser) refuseDepth(span source.Span) {
	p.refuse(span, fmt.Sprintf("the SQL is nested deeper than the limit of %d levels", MaxDepth))
}

// descend counts a level of nesting. The caller takes it off p.depth again.
func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth+1 { // The innermost operand counts as one.
		p.refuseDepth(p.tok.span())
	}
}

// lengthen counts one more operator applied to what has been read.
func (p *parser) lengthen() {
	if p.height++; p.height > MaxChain {
		p.refuse(p.tok.span(), fmt.Sprintf("an expression is longer than the limit of %d operators", MaxChain))
	}
}

// resume ends a failure by skipping what began at the token first. It stops at
// a closing bracket, or where stop says, but never before the place of failure.
func (p *parser) resume(first int, stop func(t, previous token) bool) *Bad {
	if p.refusal != nil {
		return &Bad{}
	}
	p.failed = false
	at := first
	for ; p.tokens[at].kind != tEOF; at++ {
		t := p.tokens[at]
		if at >= p.at && (t.kind.closes() || stop(t, p.tokenAt(at-1))) {
			break
		}
		if t.kind.opens() {
			if at = int(t.partner); p.tokens[at].kind == tEOF {
				break
			}
		}
	}
	p.seek(at)
	return &Bad{p.from(p.tokens[first].start)}
}

func (p *parser) hole() *Hole {
	t := p.next()
	m, _ := marker.Parse(p.textOf(t))
	return &Hole{extent{t.span()}, m.Index}
}

func (p *parser) holes(list *[]*Hole) {
	for p.tok.kind == tHole {
		*list = append(*list, p.hole())
	}
}

// pastHoles is the index of the first token from here on that is not a hole.
func (p *parser) pastHoles() int {
	p.holesEnd = max(p.holesEnd, p.at)
	for p.tokens[p.holesEnd].kind == tHole {
		p.holesEnd++
	}
	return p.holesEnd
}

func (p *parser) afterHole() bool { return p.peek(-1).kind == tHole }

func (t token) isName() bool {
	switch t.kind {
	case tWord:
		return !t.keyword.reserved()
	case tQuoted, tHoledWord, tHole, tRelation:
		return true
	case tForeign:
		return t.end-t.start > 2
	}
	return false
}

func (p *parser) name() Name {
	if !p.tok.isName() {
		p.expected(aName)
	}
	return p.takeName()
}

// takeName reads the next token as a name, whatever it is.
func (p *parser) takeName() Name {
	if p.tok.supplied != 0 {
		p.expected(aName)
	} else if p.tok.keyword == kwStandard {
		p.noteReserved(p.tok)
	}
	return p.nameOf(p.next())
}

func (p *parser) nameOf(t token) Name {
	name := Name{Text: p.textOf(t), start: t.start}
	switch t.kind {
	case tQuoted:
		name.Text, name.Quoted = name.Text[1:len(name.Text)-1], true
	case tForeign: // Backticks do not keep a name's letter case.
		name.Text, name.start = name.Text[1:len(name.Text)-1], t.start+1
		p.noteOnce(backticks, t.span())
	}
	name.Holed = t.kind != tWord && marker.In(name.Text)
	return name
}

// names reads `(a, b)`, in which a hole needs no commas.
func (p *parser) names() []Name {
	mark := p.nameList.mark()
	p.open()
	for more := true; more; more = p.moreEntries() {
		name := p.name()
		for p.take(tDot) { // Snowflake ignores the qualifier in `using (t.a)`.
			name = p.name()
		}
		p.nameList.push(name)
	}
	p.close()
	return p.nameList.since(mark)
}

// moreEntries moves to the next entry of a list in parentheses, if there is one.
func (p *parser) moreEntries() bool {
	if p.take(tComma) {
		return p.tok.kind != tRParen
	}
	return p.tok.kind == tHole || (p.afterHole() && p.tok.kind != tRParen && p.tok.kind != tEOF)
}

// dottedName reads `a.b.c`, `a..c` or `t.$1`, and stops before `.*`.
func (p *parser) dottedName() (qualifier []Name, name Name) {
	name = p.takeName()
	mark := p.nameList.mark()
	for p.tok.kind == tDot && p.peek(1).kind != tStar {
		p.next()
		p.nameList.push(name)
		switch p.tok.kind {
		case tDot:
			name = Name{start: p.tok.start}
		case tDollar:
			name = p.nameOf(p.next())
		default:
			name = p.name()
		}
	}
	return p.nameList.since(mark), name
}
