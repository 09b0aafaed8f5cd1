package sql

import (
	"strings"

	"github.com/il-review/il-review/internal/base/marker"
)

func (p *parser) joins() []*Join {
	first := p.table()
	joins := p.joinLists.List(p.joined.Put(Join{extent: first.extent, Table: first}))
	depth := p.depth
	for {
		if join := p.join(); join != nil {
			joins = append(joins, join)
		} else if at := p.awaitsCondition(joins); at > 0 {
			p.descend()
			p.nest(joins[at], joins[at+1:])
			joins = joins[:at+1]
		} else {
			p.depth = depth
			return joins
		}
	}
}

// awaitsCondition finds the join that a second condition belongs to, as b's in
// `a join b join c on x on y`. It returns 0 if there is none.
func (p *parser) awaitsCondition(joins []*Join) int {
	if p.tok.keyword != kwOn && p.tok.keyword != kwUsing {
		return 0
	}
	for at := len(joins) - 2; at > 0 && joins[at+1].Kind != JoinComma; at-- {
		if j := joins[at]; j.On == nil && j.Using == nil && !j.Natural && j.Kind != JoinCross && j.Kind != JoinComma {
			return at
		}
	}
	return 0
}

// nest reads a join's condition, which comes after the joins that are within it.
func (p *parser) nest(outer *Join, within []*Join) {
	first := outer.Table
	all := p.from(first.span.Start)
	outer.Table = &Table{extent: all, Source: &Nested{all, append([]*Join{{extent: first.extent, Table: first}}, within...)}}
	p.joinCondition(outer)
	outer.extent = p.from(outer.span.Start)
}

// join returns nil at the end of the `from`.
func (p *parser) join() *Join {
	holed := p.tok.kind == tHole
	for p.tok.kind == tHole && !p.holeIsJoin() {
		*p.stray = append(*p.stray, p.hole())
	}
	start := p.tok.start
	var join Join
	switch {
	case p.tok.kind == tHole:
		join.Kind = JoinUnknown
	case p.tok.kind == tComma && p.peek(1).keyword != kwFrom && p.peek(1).keyword != kwSelect && p.endsSelectList(p.at+1):
		p.next() // Snowflake lets a comma end the tables.
		return nil
	case p.tok.kind == tComma:
		if after := p.peek(1); holed && after.isName() && after.kind != tRelation && after.keyword != kwLateral {
			return nil // The hole may have begun a list of something else.
		}
		join.Kind, join.Keyword = JoinComma, p.next().span()
		join.Words = join.Keyword
	case p.startsJoin(p.at):
		p.joinWords(&join)
		if holed && join.Words == join.Keyword {
			join.Kind = JoinUnknown
		}
	case holed && (p.tok.kind == tRelation || p.tok.kind == tLParen || p.isTableAlias(p.at)):
		if p.tok.query && p.endsBody(int(p.tok.partner)+1) {
			return nil // The hole is a set operator.
		}
		join.Kind = JoinUnknown
	default:
		return nil
	}
	join.Table = p.table()
	p.joinCondition(&join)
	if _, named := join.Table.Source.(*TableName); named && join.Words.Len() == 0 && join.On == nil && join.Using == nil {
		p.expected(`"on"`) // Without it the hole may be any keyword, and the name a column.
	}
	join.extent = p.from(start)
	return p.joined.Put(join)
}

// holeIsJoin reports whether a hole holds the table whose alias or condition follows it.
func (p *parser) holeIsJoin() bool {
	switch p.peek(1).keyword {
	case kwAs, kwOn, kwUsing:
		return true
	}
	return p.isTableAlias(p.at+1) && !p.isTableAlias(p.at+2) && p.peek(2).kind != tDot && p.peek(2).keyword != kwAs
}

func (p *parser) startsJoin(at int) bool {
	switch p.tokenAt(at).keyword {
	case kwJoin, kwInner, kwLeft, kwRight, kwFull, kwCross, kwNatural:
		return true
	case kwAsof:
		return p.tokenAt(at+1).keyword == kwJoin
	}
	return p.tokenAt(at+1).keyword == kwJoin && p.isWord(p.tokenAt(at), "directed")
}

func (p *parser) joinWords(join *Join) {
	start := p.tok.start
	join.Natural = p.accept(kwNatural)
	switch p.tok.keyword {
	case kwInner:
		join.Kind = JoinInner
	case kwLeft:
		join.Kind = JoinLeft
	case kwRight:
		join.Kind = JoinRight
	case kwFull:
		join.Kind = JoinFull
	case kwCross:
		join.Kind = JoinCross
	case kwAsof:
		join.Kind = JoinAsof
	default:
		join.Kind = JoinBare
	}
	if join.Kind != JoinBare {
		p.next()
		p.acceptOne("outer")
	}
	join.Natural = join.Natural || p.accept(kwNatural)
	p.acceptOne("directed")
	join.Keyword = p.tok.span()
	p.expectWord("join")
	join.Words = p.from(start).span
}

func (p *parser) joinCondition(join *Join) {
	if p.tok.kind == tHole {
		if k := p.tokenAt(p.pastHoles()).keyword; k == kwOn || k == kwUsing {
			p.holes(p.stray)
		}
	}
	if p.accept(kwMatchCondition) {
		p.open()
		join.Match = p.expr()
		p.close()
	}
	if p.tok.keyword == kwOn {
		join.On = p.condition()
	} else if p.accept(kwUsing) {
		join.Using = p.names()
	}
}

func (p *parser) table() *Table {
	start := p.tok.start
	t := p.tables.Put(Table{Lateral: p.accept(kwLateral)})
	if t.Lateral && p.tok.keyword == kwTable {
		p.noteAt(lateralTable, p.at)
	}
	t.Source = p.tableSource()
	p.unnestSuffixes(t)
	depth := p.depth
	for {
		p.modifiers(t)
		p.tableAlias(t)
		p.unnestSuffixes(t)
		p.modifiers(t)
		t.extent = p.from(start)
		reshaped := p.reshape(t)
		if reshaped == nil {
			p.depth = depth
			return t
		}
		p.descend()
		t = &Table{Source: reshaped}
	}
}

func (p *parser) tableSource() Source {
	t, after := p.tok, p.peek(1)
	switch {
	case t.query && t.kind == tLParen:
		return p.subquery()
	case t.kind == tLParen:
		p.next()
		joins := p.joins()
		p.close()
		return &Nested{p.from(t.start), joins}
	case t.keyword == kwValues:
		return p.values()
	case t.kind == tStage || (t.kind == tString && strings.HasPrefix(p.textOf(t), "'@")):
		return p.stage()
	case (t.keyword == kwTable || t.keyword == kwIdentifier) && after.kind == tLParen:
		return p.wrappedTable()
	case after.kind == tLParen && p.isWord(t, "semantic_view"):
		// Its clauses name the view's metrics and dimensions, which are not columns.
		call := &Call{Name: p.name()}
		p.skipParens()
		call.extent = p.from(t.start)
		return &TableFunc{extent: call.extent, Expr: call}
	case t.kind == tRelation && after.kind != tDot:
		m, _ := marker.Parse(p.textOf(p.next()))
		return &Relation{p.from(t.start), m.Index}
	case t.kind == tHole && after.kind != tDot && (after.kind != tLParen || after.start > t.end):
		return p.hole()
	case t.kind == tDollar:
		variable := p.atom()
		return &TableFunc{extent: p.from(t.start), Expr: variable}
	case !t.isName() || p.startsJoin(p.at):
		p.expected(aTable)
		return &TableName{}
	}
	qualifier, name := p.dottedName()
	if p.tok.kind == tLParen {
		if qualifier == nil && name.Is("unnest") && p.peek(-2).keyword != kwLateral {
			p.note(unnest, t.span())
		}
		call := p.call(t.start, qualifier, name)
		return &TableFunc{extent: call.extent, Expr: call}
	}
	return &TableName{p.from(t.start), qualifier, name}
}

// wrappedTable reads `table(...)` or `identifier(...)`.
func (p *parser) wrappedTable() Source {
	start := p.next().start
	if p.tok.query {
		if p.peek(1).keyword == kwSelect {
			p.noteAt(tableOfQuery, p.at-1)
		}
		return p.subquery()
	}
	p.open()
	inner := p.tok
	if inner.kind == tString && p.peek(1).kind == tRParen {
		if qualifier, name, ok := p.nameInString(inner); ok {
			p.seek(p.at + 2)
			if m, whole := name.Marker(); whole && m.Kind == marker.Relation && qualifier == nil {
				return &Relation{p.from(start), m.Index}
			}
			return &TableName{p.from(start), qualifier, name}
		}
	}
	e := p.expr()
	p.close()
	return &TableFunc{p.from(start), e}
}

// nameInString reads the dotted name that a string token holds.
func (p *parser) nameInString(t token) (qualifier []Name, name Name, ok bool) {
	quote := 1
	if p.text[t.start] == '$' {
		quote = 2
	}
	l := newLexer(p.text[:int(t.end)-quote])
	l.at = int(t.start) + quote
	for {
		part := l.next()
		if part.kind != tWord && !part.isName() {
			return nil, Name{}, false
		}
		name = p.nameOf(part)
		if after := l.next().kind; after != tDot {
			return qualifier, name, after == tEOF
		}
		qualifier = append(qualifier, name)
	}
}

func (p *parser) stage() *Stage {
	t := p.next()
	stage := &Stage{Location: strings.Trim(p.textOf(t), "'")}
	if p.take(tLParen) {
		stage.Options = p.list(tRParen, p.argument)
	}
	stage.extent = p.from(t.start)
	return stage
}

func (p *parser) isTableAlias(at int) bool {
	t := p.tokenAt(at)
	switch t.keyword {
	case kwUsing, kwLateral, kwMatchCondition:
		return false
	case kwPivot, kwUnpivot, kwMatchRecognize:
		after := p.tokenAt(at + 1)
		return after.kind != tLParen && !p.isWord(after, "include", "exclude")
	}
	return t.isName() && t.kind != tHole && t.kind != tRelation && !p.startsJoin(at) && !p.endsSelectList(at)
}

func (p *parser) tableAlias(t *Table) {
	if !p.accept(kwAs) && !p.isTableAlias(p.at) {
		return
	}
	if p.tok.keyword == kwJoin || (p.atJoin() && p.beginsLine(p.at) && p.isWord(p.peek(1), "join", "outer")) {
		p.expected(aName)
	}
	t.Alias = p.name()
	if p.tok.kind == tLParen && !p.tok.query {
		t.Columns = p.names()
	}
}

func (p *parser) modifiers(t *Table) {
	for {
		start := p.tok.start
		var m Modifier
		switch {
		case p.accept(kwSample) || p.accept(kwTablesample):
			m.Name, m.Args = "sample", p.sample()
		case p.peek(1).kind != tLParen:
			return
		case p.acceptOne("resample"):
			m.Name, m.Args = "resample", p.resample()
		case p.isWord(p.tok, "at", "before", "changes", "end") && (p.peek(3).kind == tFatArrow || p.peek(2).kind == tHole):
			m.Name = strings.ToLower(p.textOf(p.next()))
			p.open()
			m.Args = p.list(tRParen, p.argument)
		default:
			return
		}
		t.Modifiers = append(t.Modifiers, &Modifier{p.from(start), m.Name, m.Args})
	}
}

func (p *parser) sample() []Expr {
	p.acceptOne("bernoulli", "row", "system", "block")
	p.open()
	args := []Expr{p.expr()}
	p.acceptOne("rows")
	p.close()
	if p.peek(1).kind == tLParen && p.acceptOne("repeatable", "seed") {
		p.open()
		args = append(args, p.expr())
		p.close()
	}
	return args
}

func (p *parser) resample() []Expr {
	p.open()
	p.expectWord("using")
	args := []Expr{p.expr()}
	p.expectWord("increment")
	p.expectWord("by")
	args = append(append(args, p.expr()), p.partitionBy()...)
	if p.acceptOne("metadata_columns") {
		for _, item := range p.aliasedList() {
			args = append(args, item.Expr)
		}
	}
	p.close()
	return args
}
