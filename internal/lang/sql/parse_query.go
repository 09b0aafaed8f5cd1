package sql

import "github.com/il-review/il-review/internal/base/source"

func (p *parser) script() *Query {
	start := p.tok.start
	var piped []*CTE
	q := p.statement()
	for p.atPipe() {
		piped = append(piped, &CTE{extent: q.extent, Query: q})
		p.seek(p.at + 2)
		q = p.statement()
	}
	if piped == nil {
		return q
	}
	before := extent{source.Span{Start: start, End: piped[len(piped)-1].span.End}}
	return &Query{extent: extent{before.span.Cover(q.span)}, With: &With{extent: before, CTEs: piped}, Body: q}
}

// atPipe tells Snowflake's `->>` between statements from Postgres's operator.
func (p *parser) atPipe() bool {
	if p.tok.kind != tArrow || p.peek(1).kind != tGt {
		return false
	}
	return p.startsBody(p.peek(2)) || p.peek(2).keyword == kwWith
}

func (p *parser) statement() *Query {
	start := p.tok.start
	q := &Query{With: p.with()}
	first := p.at
	p.body(q)
	if p.tok.kind == tSemicolon {
		semicolon := p.tok.span()
		for p.take(tSemicolon) {
			p.holes(&q.Holes)
		}
		if p.tok.kind == tEOF {
			p.terminator = semicolon
		}
	}
	if !p.atPipe() {
		p.expect(tEOF, "the end of the query")
	}
	if p.failed && p.refusal == nil {
		p.failed = false
		p.seek(len(p.tokens) - 1)
		*q = Query{With: q.With, Body: &Bad{p.from(min(p.tokens[first].start, p.peek(-1).end))}}
	}
	q.extent = p.from(min(start, q.Body.Span().Start))
	return q
}

// subquery reads a query in parentheses. An error in it goes no further.
func (p *parser) subquery() *Query {
	bracket := p.tok
	if p.open(); p.failed {
		return &Query{Body: &Bad{}}
	}
	p.descend()
	q := p.subqueries.Put(Query{With: p.with(), Parens: true})
	first := p.at
	p.body(q)
	p.depth--
	if p.tok.kind != tRParen {
		p.expected(`")"`)
		if p.tokens[bracket.partner].kind == tRParen {
			bad := p.resume(first, func(token, token) bool { return false })
			*q = Query{With: q.With, Body: bad, Parens: true}
		}
	}
	p.close()
	q.extent = p.from(bracket.start)
	return q
}

// with reads the CTEs and the holes before a body.
func (p *parser) with() *With {
	if p.tok.keyword != kwWith && p.tok.kind != tHole {
		return nil
	}
	start := p.tok.start
	w := new(With)
	for expectsCTE := false; ; {
		switch {
		case p.tok.keyword == kwWith && w.Keyword.Len() == 0 && len(w.CTEs) == 0:
			w.Keyword = p.next().span()
			if p.peek(1).keyword != kwAs {
				p.acceptOne("recursive")
			}
			expectsCTE = true
		case p.tok.kind == tHole && !p.startsCTE(p.at):
			if !p.holeIsPreamble() {
				return p.endWith(w, start)
			}
			w.Holes = append(w.Holes, p.hole())
			expectsCTE = p.take(tComma) || p.startsCTE(p.at)
		case expectsCTE && p.peek(1).keyword == kwAs && p.isWord(p.peek(2), "model"):
			w.Models = append(w.Models, p.modelAlias())
			expectsCTE = p.take(tComma)
		case (expectsCTE || p.tok.kind == tHole) && !p.startsBody(p.tok) && p.tok.kind != tEOF && !p.tok.kind.closes():
			w.CTEs = append(w.CTEs, p.cte())
			expectsCTE = p.take(tComma)
		default:
			if len(w.CTEs)+len(w.Holes)+len(w.Models) == 0 {
				p.expected("the name of a CTE")
			}
			return p.endWith(w, start)
		}
	}
}

// modelAlias reads `m as model db.s.name [version v]`.
func (p *parser) modelAlias() Name {
	p.omit(p.tok)
	alias := p.name()
	p.seek(p.at + 2)
	for p.name(); p.take(tDot); {
		p.name()
	}
	if p.acceptOne("version") {
		p.name()
	}
	return alias
}

func (p *parser) endWith(w *With, start int32) *With {
	if w.extent = p.from(start); w.span.Len() == 0 {
		return nil
	}
	return w
}

// holeIsPreamble tells a hole among the CTEs from one that begins the body.
func (p *parser) holeIsPreamble() bool {
	after := p.peek(1)
	if after.kind == tComma {
		after = p.peek(2)
		return after.kind == tHole || after.keyword == kwSelect || p.startsCTE(p.at+2)
	}
	return after.kind == tHole || after.keyword == kwWith || p.startsBody(after) || p.startsCTE(p.at+1)
}

func (p *parser) startsBody(t token) bool {
	return t.keyword == kwSelect || t.keyword == kwValues || t.query
}

func (p *parser) startsCTE(at int) bool {
	if !p.tokenAt(at).isName() {
		return false
	}
	if at++; p.tokenAt(at).kind == tLParen {
		at = int(p.tokenAt(at).partner) + 1
	}
	return p.tokenAt(at).keyword == kwAs && p.tokenAt(at+1).kind == tLParen
}

func (p *parser) cte() *CTE {
	first, start := p.at, p.tok.start
	cte := &CTE{Name: p.name()}
	if p.tok.kind == tLParen && !p.tok.query {
		cte.Columns = p.names()
	}
	if !p.tok.query {
		p.expectWord("as")
	}
	if p.tok.kind == tHole {
		hole := p.hole()
		cte.Query = &Query{extent: hole.extent, Body: hole}
	} else {
		cte.Query = p.subquery()
	}
	if p.failed {
		bad := p.resume(first, func(t, _ token) bool { return t.kind == tComma || t.keyword == kwSelect })
		cte.Columns, cte.Query = nil, &Query{extent: bad.extent, Body: bad}
	}
	cte.extent = p.from(start)
	return cte
}

// body reads the branches of a query, and the order and limit that follow them.
func (p *parser) body(q *Query) {
	var branches []Body
	var operators []SetOperator
	for {
		branch := p.branch()
		end := p.at
		p.tail(q)
		if s, isSelect := branch.(*Select); isSelect && p.at > end {
			p.lateClauses(s, q)
		}
		if !p.startsSetOperator() {
			q.Body = branch
			break
		}
		if p.at > end { // The order and limit were this branch's own.
			if _, isSelect := branch.(*Select); isSelect && q.OrderBy != nil {
				p.noteAt(orderedBranch, p.at)
			}
			own := *q
			own.extent, own.With, own.Body, own.Parens = p.from(branch.Span().Start), nil, branch, false
			branch, *q = &own, Query{With: q.With, Parens: q.Parens}
		}
		branches, operators = append(branches, branch), append(operators, p.setOperator())
		if p.tok.keyword == kwWith {
			p.noteAt(withInBranch, p.at)
		}
	}
	if len(operators) > 0 {
		q.Body = groupIntersects(append(branches, q.Body), operators)
	}
}

func (p *parser) branch() Body {
	switch {
	case p.tok.keyword == kwSelect:
		return p.selectBody()
	case p.tok.kind == tLParen:
		return p.subquery()
	case p.tok.keyword == kwValues:
		return p.values()
	case p.tok.keyword == kwWith:
		if p.peek(-1).kind == tRParen && p.mayNote() && !p.holeMayMatter(p.at) {
			p.noteRepair(secondWith, Edit{p.tok.span(), ",", `Write ","`})
		}
		start := p.tok.start
		p.descend()
		q := &Query{With: p.with()}
		p.body(q)
		p.depth--
		q.extent = p.from(start)
		return q
	case p.tok.kind != tHole:
		p.expected(aQuery)
		return &Bad{}
	case p.endsBody(p.at+1) || p.peek(1).kind == tHole || p.peek(1).query:
		return p.hole()
	}
	return p.selectBody() // The hole holds its beginning.
}

// endsBody reports whether a token cannot be part of the select before it.
func (p *parser) endsBody(at int) bool {
	t, after := p.tokenAt(at), p.tokenAt(at+1)
	switch t.keyword {
	case kwUnion, kwIntersect, kwMinus, kwSelect, kwWith:
		return true
	case kwOrder:
		return after.keyword == kwBy
	case kwExcept:
		return p.startsBody(after) || after.keyword == kwAll || after.keyword == kwDistinct ||
			after.kind == tHole || after.kind == tLParen
	case kwLimit, kwOffset, kwFetch:
		switch after.kind {
		case tNumber, tString, tHole, tDollar, tQuestion:
			return true
		}
		return p.isWord(after, "null", "first", "next")
	}
	return t.kind == tEOF || t.kind == tSemicolon || t.kind.closes() || (t.kind == tArrow && after.kind == tGt)
}

func (p *parser) startsSetOperator() bool {
	switch p.tok.keyword {
	case kwUnion, kwIntersect, kwMinus, kwExcept:
		return true
	}
	return p.afterHole() && p.startsBody(p.tok)
}

func (p *parser) setOperator() SetOperator {
	if p.startsBody(p.tok) {
		return SetOperator{Keyword: p.peek(-1).span(), Kind: SetUnknown}
	}
	word := p.next()
	op := SetOperator{Keyword: word.span(), Kind: Except}
	switch word.keyword {
	case kwUnion:
		op.Kind = Union
	case kwIntersect:
		op.Kind = Intersect
	}
	op.All = p.tok.keyword == kwAll
	if op.All || p.tok.keyword == kwDistinct {
		op.Quantifier = p.next().span()
	} else if p.tok.kind == tHole {
		op.Quantifier = p.tok.span() // It is also read as a branch, which it may be.
	}
	op.ByName = p.acceptWords("by", "name")
	return op
}

// groupIntersects makes one branch of each run of `intersect`.
func groupIntersects(branches []Body, operators []SetOperator) Body {
	var outerBranches []Body
	var outerOperators []SetOperator
	first := 0
	for i := range branches {
		if i < len(operators) && operators[i].Kind == Intersect {
			continue
		}
		outerBranches = append(outerBranches, newSetOp(branches[first:i+1], operators[first:i]))
		if i < len(operators) {
			outerOperators = append(outerOperators, operators[i])
		}
		first = i + 1
	}
	return newSetOp(outerBranches, outerOperators)
}

func newSetOp(branches []Body, operators []SetOperator) Body {
	if len(operators) == 0 {
		return branches[0]
	}
	span := source.Span{Start: branches[0].Span().Start, End: branches[len(operators)].Span().End}
	return &SetOp{extent{span}, branches, operators}
}

// tail reads the clauses that may follow a set operation.
func (p *parser) tail(q *Query) {
	for {
		switch k := p.tok.keyword; {
		case p.tok.kind == tHole:
			p.holes(&q.Holes)
		case k == kwOrder && q.OrderBy == nil:
			if q.Limit != nil {
				p.noteAt(misplaced("order by", "limit", OnSnowflake), p.at)
			}
			q.OrderBy = p.orderBy()
		case k == kwLimit && q.Limit == nil:
			p.next()
			q.Limit = p.binary(precLowest)
		case k == kwOffset && q.Offset == nil:
			p.next()
			q.Offset = p.binary(precLowest)
			p.acceptOne("row", "rows")
		case k == kwFetch && q.Limit == nil:
			p.next()
			p.acceptOne("first", "next")
			q.Limit = p.binary(precLowest)
			p.acceptOne("row", "rows")
			p.acceptOne("only")
		case k == kwFor && p.acceptWords("for", "update"):
			if !p.acceptOne("nowait") && p.acceptOne("wait") {
				p.expect(tNumber, "a number of seconds")
			}
		default:
			return
		}
	}
}

// orderBy reads the clause, if it is there.
func (p *parser) orderBy() []*Order {
	if !p.accept(kwOrder) {
		return nil
	}
	p.expectWord("by")
	var keys []*Order
	for {
		keys = append(keys, p.orderKey())
		if !p.take(tComma) && (!p.afterHole() || !p.startsOperand(p.at)) {
			return keys
		}
	}
}

func (p *parser) orderKey() *Order {
	start := p.tok.start
	key := new(Order)
	if p.tok.keyword == kwAll {
		key.Expr = &Star{extent: extent{p.next().span()}}
	} else {
		key.Expr = p.clauseExpr()
	}
	key.Holed = p.afterHole() || p.tok.kind == tHole
	if p.tok.kind == tHole {
		// Holes inside the list are part of the key. The last are left to the clause.
		after := p.tokenAt(p.pastHoles())
		key.Direction = p.tok.span()
		if after.kind == tComma || p.isWord(after, "asc", "desc", "nulls") {
			key.Expr = p.splice(key.Expr)
		}
	}
	if key.Desc = p.tok.keyword == kwDesc; key.Desc || p.tok.keyword == kwAsc {
		key.Direction = p.next().span()
	}
	key.NullsFirst = p.acceptWords("nulls", "first")
	key.NullsLast = !key.NullsFirst && p.acceptWords("nulls", "last")
	if p.tok.kind == tHole && p.tokenAt(p.pastHoles()).kind == tComma {
		key.Expr, key.Holed = p.splice(key.Expr), true
	}
	key.extent = p.from(start)
	return key
}

func (p *parser) values() *Values {
	start := p.next().start
	mark := p.exprList.mark()
	for {
		if p.tok.kind == tHole {
			p.exprList.push(p.hole())
		} else {
			p.exprList.push(p.tuple())
		}
		if after := p.peek(1).kind; p.tok.kind == tComma && (after == tLParen || after == tHole) {
			p.next()
		} else if p.tok.kind != tHole && (!p.afterHole() || p.tok.kind != tLParen) {
			return &Values{p.from(start), p.exprList.since(mark)}
		}
	}
}
