package bind

import (
	"fmt"

	"github.com/il-review/il-review/internal/base/english"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/plan"
)

// place is where in the text a query stands.
type place struct {
	ctes   *cteScope
	outer  *scope
	query  *sql.Query
	cte    *cte
	parent *Select
}

// blockAt makes the Block of some text.
func (b *binder) blockAt(at place, span source.Span) *plan.Block {
	block := b.blockSlab.Put(plan.Block{Span: span})
	if at.cte != nil {
		block.CTE = at.cte.name
	}
	return block
}

// scopeAt makes a scope with no tables.
func (b *binder) scopeAt(at place, span source.Span) *scope {
	s := b.scopes.New()
	s.place, s.block, s.extent = at, b.blockAt(at, span), span
	return s
}

// result is what a query gives.
type result struct {
	*relation
	node    plan.Node
	selects []*Select
}

func (r result) plan() plan.Relation {
	return plan.Relation{Node: r.node, Columns: r.columns, Open: r.open}
}

// cteScope is one `with`.
type cteScope struct {
	parent *cteScope
	with   *sql.With
	names  Names
	ctes   []cte
}

// cte can be read once it has a relation. While it has no node, that is its anchor's,
// and what reads it is its own recursive branch.
type cte struct {
	result
	syntax *sql.CTE
	name   *plan.CTE
	reads  int
}

func (b *binder) query(q *sql.Query, at place) result { return b.anchoredQuery(q, at, nil) }

// anchoredQuery tells anchored, if not nil, the first branch of a set operation
// before the others are bound.
func (b *binder) anchoredQuery(q *sql.Query, at place, anchored func(result)) result {
	if q.With != nil {
		b.hides(q.With.Holes...)
		at.ctes = b.with(q.With, at)
	}
	b.hides(q.Holes...)
	at.query = q
	var out result
	if sel, lone := q.Body.(*sql.Select); lone {
		out = b.selectFrom(sel, at, q)
	} else {
		out = b.body(q.Body, at, anchored)
		if len(q.OrderBy) > 0 || q.Limit != nil || q.Offset != nil {
			s := b.scopeAt(at, q.Body.Span().Cover(source.Span{Start: q.Span().End, End: q.Span().End}))
			s.lenient, s.ordered = true, out.relation
			out.node = b.limit(s, out.node, b.orderBy(s, q.OrderBy), q.Limit, q.Offset)
		}
	}
	if hole := holeBeforeBody(q.With); hole != nil {
		out.node = opaque(out.node.At().Block, b.causeIn(hole), out.node) // It may hold a first branch.
	}
	if len(q.Holes) > 0 {
		out.node = opaque(out.node.At().Block, b.causeIn(q.Holes[0]), out.node)
	}
	return out
}

// holeBeforeBody returns a hole that follows all the CTEs of a `with`, which may be nil.
func holeBeforeBody(with *sql.With) *sql.Hole {
	if with == nil || len(with.Holes) == 0 {
		return nil
	}
	hole := with.Holes[len(with.Holes)-1]
	if n := len(with.CTEs); n > 0 && with.CTEs[n-1].Span().End > hole.Span().Start {
		return nil
	}
	return hole
}

func (b *binder) body(body sql.Body, at place, anchored func(result)) result {
	switch body := body.(type) {
	case *sql.Select:
		return b.selectFrom(body, at, nil)
	case *sql.Query:
		return b.anchoredQuery(body, at, anchored)
	case *sql.SetOp:
		return b.setOperation(body, at, anchored)
	case *sql.Values:
		return b.values(body, b.scopeAt(at, body.Span()))
	}
	return b.unknownRows(body, b.blockAt(at, body.Span()))
}

// unknownRows is the result of a hole or of unreadable text.
func (b *binder) unknownRows(node sql.Node, block *plan.Block) result {
	if hole, ok := node.(*sql.Hole); ok {
		b.hides(hole)
	}
	return result{relation: opaqueRelation(b.gapIn(node)), node: opaque(block, b.causeIn(node))}
}

// limit adds a Limit if there is a count or an offset. An order alone changes no row.
func (b *binder) limit(s *scope, input plan.Node, order []plan.Order, count, offset sql.Expr) plan.Node {
	if count == nil && offset == nil {
		if len(order) > 0 {
			b.Sorts = append(b.Sorts, plan.Sort{Rows: input, Order: order})
		}
		return input
	}
	s.clause = inLimit
	limit := &plan.Limit{Step: plan.Step{Block: s.block}, Input: input, Order: order, Count: b.optional(s, count), Offset: b.optional(s, offset)}
	if count == nil {
		count = offset
	}
	limit.Span = count.Span()
	return limit
}

func (b *binder) with(with *sql.With, at place) *cteScope {
	ctes := &cteScope{parent: at.ctes, with: with, ctes: make([]cte, len(with.CTEs))}
	for i, syntax := range with.CTEs {
		name := syntax.Name
		ctes.names.Add(name.Value())
		ctes.ctes[i] = cte{syntax: syntax, name: &plan.CTE{Name: name.Value(), NameSpan: name.Span(), Quoted: name.Quoted, Holed: name.Holed}}
	}
	for i, syntax := range with.CTEs {
		c := &ctes.ctes[i]
		inside := place{ctes: ctes, outer: at.outer, cte: c}
		var s *scope
		if len(syntax.Columns) > 0 {
			s = b.scopeAt(inside, syntax.Span())
		}
		// A later branch may read the CTE itself, with or without `recursive`.
		out := b.anchoredQuery(syntax.Query, inside, func(anchor result) {
			c.relation = b.rename(s, anchor, syntax.Columns, true).relation
		})
		b.checkColumnList(s, syntax, out.relation)
		c.result = b.rename(s, out, syntax.Columns, true)
	}
	return ctes
}

func (b *binder) checkColumnList(s *scope, syntax *sql.CTE, out *relation) {
	names := syntax.Columns
	if len(names) == 0 || out.open || len(names) == len(out.columns) || anyHoled(names) {
		return
	}
	b.reportOnSnowflake(s, Problem{
		Kind: UnequalWidth, Span: names[0].Span().Cover(names[len(names)-1].Span()), Subject: syntax.Name.Value(),
		Message: fmt.Sprintf("%s lists %s, but its query gives %d.", quoted(syntax.Name.Value()), english.Count(len(names), "column"), len(out.columns)),
		Remedy:  "List one name for each column of the query.",
	})
}

// readCTE gives a table the rows of a CTE, and columns that no other table has.
func (b *binder) readCTE(s *scope, t *Table, c *cte) result {
	t.Kind, t.CTE, t.Selects = CTETable, c.syntax, c.selects
	step := plan.Step{Span: t.Syntax.Span(), Block: s.block}
	if c.node == nil {
		self := opaque(s.block, construct(step.Span, plan.Recursion))
		return result{node: self, relation: copyOf(c.relation, func(anchor *plan.Column) *plan.Column {
			made := b.newColumn(plan.Column{
				Kind: plan.Derived, Name: anchor.Name, Quoted: anchor.Quoted, NameSpan: step.Span, Node: self,
				Type: anchor.Type, Presumed: anchor.Presumed, Sources: []*plan.Column{anchor},
			})
			self.Columns = append(self.Columns, made)
			return made
		})}
	}
	if c.reads++; c.reads == 1 {
		return c.result
	}
	c.node.At().Shared = true
	reread := &plan.Reread{Step: step, Input: c.node}
	copies := copyOf(c.relation, func(original *plan.Column) *plan.Column {
		if original.Kind == plan.Unresolved {
			made := b.unresolved(original.Name)
			if among, known := b.Candidates[original]; known {
				made.Quoted, b.Candidates[made] = original.Quoted, b.rereadRest(among, reread)
			}
			return made
		}
		made := b.copied(original, reread, step.Span)
		reread.Columns = append(reread.Columns, made)
		return made
	})
	copies.through = reread
	return result{node: reread, relation: copies}
}

func copyOf(r *relation, copyColumn func(*plan.Column) *plan.Column) *relation {
	return &relation{original: r, copy: copyColumn, open: r.open, gap: r.gap, placed: r.placed, parts: r.parts, carried: r.carried}
}

func (b *binder) copied(c *plan.Column, by plan.Node, at source.Span) *plan.Column {
	return b.newColumn(plan.Column{Kind: plan.Copied, Name: c.Name, Quoted: c.Quoted, NameSpan: c.NameSpan, Node: by, Expr: b.ref(at, c)})
}

// rename gives the columns of an expanded result the names of a list, which is all of them if whole.
func (b *binder) rename(s *scope, in result, names []sql.Name, whole bool) result {
	if len(names) == 0 {
		return in
	}
	project := &plan.Project{Step: plan.Step{Span: names[0].Span(), Block: s.block}, Input: in.node}
	out := &relation{}
	for i, name := range names {
		switch {
		case name.Holed:
			out.leaveOpen(b.gapIn(name), part{})
		case i < in.placed && !out.open:
			out.add(b.renamed(project, in.columns[i], name))
		default:
			out.add(b.renamed(project, b.unresolved(""), name))
		}
	}
	for i := len(names); i < in.placed && !out.open; i++ {
		out.add(in.columns[i])
	}
	if in.open && !whole {
		out.leaveOpen(in.gap, part{})
	}
	return result{relation: out, node: project, selects: in.selects}
}

func (b *binder) renamed(by *plan.Project, c *plan.Column, name sql.Name) *plan.Column {
	return b.project(by, plan.Column{Kind: plan.Renamed, Name: name.Value(), Quoted: name.Quoted, NameSpan: name.Span(), Expr: b.ref(name.Span(), c)})
}

// project makes a column of a Project.
func (b *binder) project(by *plan.Project, c plan.Column) *plan.Column {
	c.Node = by
	made := b.newColumn(c)
	by.Columns = append(by.Columns, made)
	return made
}

func wordOf(name sql.Name) word { return word{name.Value(), name.Quoted} }

func nameOf(c *plan.Column) word { return word{c.Name, c.Quoted} }

func anyHoled(names []sql.Name) bool {
	for _, name := range names {
		if name.Holed {
			return true
		}
	}
	return false
}
