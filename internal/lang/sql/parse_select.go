package sql

func (p *parser) selectBody() *Select {
	start := p.tok.start
	s := p.selects.Put(Select{})
	if p.accept(kwSelect) {
		p.top(s)
		s.Distinct = !p.accept(kwAll) && p.accept(kwDistinct)
		p.top(s)
		p.foreignQuantifier(s)
	}
	outer := p.stray
	p.stray = &s.Holes
	s.Items = p.selectList()
	if p.accept(kwFrom) {
		s.From = p.joins()
	}
	p.clauses(s)
	p.stray = outer
	s.extent = p.from(start)
	return s
}

func (p *parser) top(s *Select) {
	if after := p.peek(1).kind; (after == tNumber || (after == tHole && !p.endsItem(p.at+2))) && p.acceptOne("top") {
		s.Top = p.atom()
	}
}

func (p *parser) selectList() []*Item {
	mark := p.itemList.mark()
	for !p.failed {
		first := p.at
		item := p.selectItem()
		if p.tok.kind != tHole && !p.afterHole() && !p.endsItem(p.at) {
			p.expected(`"," or "from"`)
		}
		if p.failed {
			bad := p.resume(first, stopsBadItem)
			*item = Item{extent: bad.extent, Expr: bad, Open: true}
		}
		p.itemList.push(item)
		if comma := p.take(tComma); p.endsSelectList(p.at) || (!comma && p.at == first) {
			break
		}
	}
	return p.itemList.since(mark)
}

func stopsBadItem(t, previous token) bool {
	switch t.keyword {
	case kwFrom:
		return previous.keyword != kwDistinct && previous.kind != tColon
	case kwUnion, kwIntersect, kwMinus, kwSelect:
		return previous.kind != tColon
	}
	return t.kind == tComma || t.kind == tSemicolon
}

func (p *parser) endsItem(at int) bool { return p.tokenAt(at).kind == tComma || p.endsSelectList(at) }

func (p *parser) endsSelectList(at int) bool {
	switch t := p.tokenAt(at); t.keyword {
	case kwFrom, kwWhere, kwHaving, kwQualify:
		return true
	case kwGroup, kwConnect:
		return p.tokenAt(at+1).keyword == kwBy
	case kwWindow:
		return p.tokenAt(at+2).keyword == kwAs && p.tokenAt(at+3).kind == tLParen
	}
	return p.endsBody(at)
}

func (p *parser) selectItem() *Item {
	first := p.tok
	if p.startsStar() {
		star := p.star()
		if p.tok.keyword == kwExcept && !p.peek(1).query && p.peek(1).kind == tLParen {
			p.starExcept(star)
		}
		return p.items.Put(Item{extent: star.extent, Expr: star, Open: p.tok.kind == tHole})
	}
	leadingHole := first.kind == tHole && p.peek(1).kind != tDot
	item := p.items.Put(Item{Expr: p.binary(precLowest)})
	if _, bare := item.Expr.(*Hole); !bare && p.tok.kind == tHole {
		if at := p.pastHoles(); p.tokenAt(at).keyword == kwAs || p.continuesExpr(at) {
			item.Expr, item.Open = p.splice(item.Expr), true
		}
	}
	end := p.peek(-1).kind
	// What follows a hole is the next item, unless it is a lone name.
	if end != tHole || p.tok.keyword == kwAs || p.endsItem(p.at+1) {
		p.alias(item)
	}
	if end == tNumber && item.Alias.IsZero() {
		p.pardonDigitGroups()
	}
	if item.As.Len() == 0 {
		touchesHole := end == tHole || (item.Alias.IsZero() && (end == tHoledWord || p.tok.kind == tHole))
		item.Open = item.Open || leadingHole || touchesHole
	}
	item.extent = p.from(first.start)
	return item
}

func (p *parser) alias(item *Item) {
	switch {
	case p.tok.keyword == kwAs:
		item.As = p.next().span()
		if p.tok.keyword.reserved() && p.endsItem(p.at+1) {
			p.noteReserved(p.tok)
			item.Alias = p.takeName()
		} else {
			item.Alias = p.name()
		}
	case p.tok.isName() && p.tok.kind != tHole && p.tok.kind != tRelation && !p.endsSelectList(p.at):
		item.Alias = p.name()
	}
}

// aliased reads `expr [[as] name]` outside a select list.
func (p *parser) aliased() *Item {
	start := p.tok.start
	item := p.items.Put(Item{Expr: p.expr()})
	item.Open = p.afterHole() && p.tok.keyword != kwAs
	if label := p.peek(1); p.tok.keyword == kwAs && label.kind == tString && p.text[label.start] == '\'' {
		item.As = p.next().span()
		label.kind = tQuoted // Unpivot may label a column with a string.
		item.Alias = p.nameOf(label)
		p.next()
	} else if !p.isWord(p.tok, "one", "after", "pattern") {
		p.alias(item)
	}
	item.extent = p.from(start)
	return item
}

func (p *parser) aliasedList() []*Item {
	mark := p.itemList.mark()
	for more := true; more; more = p.take(tComma) || p.tok.kind == tHole {
		p.itemList.push(p.aliased())
	}
	return p.itemList.since(mark)
}

func (p *parser) startsStar() bool {
	const longest = 8 // database.schema.table.
	at := 0
	for at < longest && p.peek(at+1).kind == tDot && p.peek(at).isName() {
		at += 2
	}
	return p.peek(at).kind == tStar
}

func (p *parser) star() *Star {
	start := p.tok.start
	mark := p.nameList.mark()
	for !p.take(tStar) && !p.failed {
		p.nameList.push(p.name())
		p.next()
	}
	star := &Star{Qualifier: p.nameList.since(mark)}
	if p.accept(kwIlike) {
		star.Ilike = p.atom()
	}
	if p.acceptOne("exclude") {
		if p.tok.kind == tLParen {
			star.Exclude = p.names()
		} else {
			star.Exclude = []Name{p.name()}
		}
	}
	if p.acceptOne("replace") {
		p.open()
		star.Replace = p.aliasedList()
		p.close()
	}
	if p.acceptOne("rename") {
		star.Rename = p.renames()
	}
	star.extent = p.from(start)
	return star
}

func (p *parser) renames() []Rename {
	if !p.take(tLParen) {
		return []Rename{p.rename()}
	}
	var renames []Rename
	for more := true; more; more = p.moreEntries() {
		renames = append(renames, p.rename())
	}
	p.close()
	return renames
}

func (p *parser) rename() Rename {
	from := p.name()
	if !p.accept(kwAs) && p.afterHole() {
		return Rename{from, from}
	}
	return Rename{from, p.name()}
}
