package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// selection is the clauses of a select, bound, on their way to becoming operators.
type selection struct {
	*scope
	syntax                 *sql.Select
	out                    *relation
	where, having, qualify plan.Expr
	order                  []plan.Order
}

// selectFrom binds a select. tail, if not nil, is the query that has its `order by` and `limit`.
func (b *binder) selectFrom(syntax *sql.Select, at place, tail *sql.Query) result {
	s := b.enter(syntax, at, tail)
	b.hides(syntax.Holes...)
	rows := b.from(syntax.From, s)
	if s.sel.Tables = s.tables; rows == nil {
		rows = &plan.Values{Step: plan.Step{Span: syntax.Span(), Block: s.block}, Rows: [][]plan.Expr{nil}}
	}
	if hidden := hiddenJoin(syntax); hidden != nil {
		s.hidden = b.gapIn(hidden)
	}

	sel := &selection{scope: s, syntax: syntax}
	s.clause = inSelect
	sel.out = b.items(syntax.Items, s)
	sel.where = b.filter(s, inWhere, syntax.Where)
	b.connect(s, syntax.Connect)
	keys := b.groupBy(sel)
	sel.having = b.filter(s, inHaving, syntax.Having)
	sel.qualify = b.filter(s, inQualify, syntax.Qualify)
	b.checkQualify(sel)
	if tail != nil {
		s.ordered = sel.out
		sel.order = b.orderBy(s, tail.OrderBy)
	}

	rows = s.keep(rows, plan.Where, sel.where)
	if s.aggregate != nil {
		if s.aggregate.Input = rows; keys == nil {
			keys = &grouping{binder: b, scope: s}
		}
		rows = b.group(sel, keys)
	}
	rows = b.assemble(sel, rows)
	if syntax.Top != nil {
		rows = b.limit(s, rows, sel.order, syntax.Top, nil)
	}
	if tail != nil {
		rows = b.limit(s, rows, sel.order, tail.Limit, tail.Offset)
	}
	s.sel.Output = sel.out.columns
	return result{relation: sel.out, node: rows, selects: []*Select{s.sel}}
}

// enter makes the scope of a select.
func (b *binder) enter(syntax *sql.Select, at place, tail *sql.Query) *scope {
	s := b.scopeAt(at, syntax.Span())
	if tail != nil {
		s.extent.End = tail.Span().End
	}
	s.sel = b.selectSlab.Put(Select{Syntax: syntax, Block: s.block, Query: at.query, Parent: at.parent})
	s.tables = b.tableLists.Room(len(syntax.From))
	if at.cte != nil {
		s.sel.CTE = at.cte.syntax
	}
	s.items = b.projectSlab.Put(plan.Project{Step: plan.Step{Span: syntax.Span(), Block: s.block}})
	b.Selects = append(b.Selects, s.sel)
	return s
}

// assemble stacks the operators that come after grouping.
func (b *binder) assemble(sel *selection, rows plan.Node) plan.Node {
	rows = sel.keep(rows, plan.Having, sel.having)
	if sel.window != nil {
		sel.window.Input, rows = rows, sel.window
	}
	rows = sel.keep(rows, plan.Qualify, sel.qualify)
	if holes := sel.syntax.Holes; len(holes) > 0 {
		sel.obscure = b.causeIn(holes[0])
	} else if b.unread(sel.extent) {
		sel.obscure = cmp.Or(sel.obscure, construct(sel.extent, "SQL that could not be read"))
	}
	if sel.obscure.Reason != "" {
		rows = opaque(sel.block, sel.obscure, rows)
	}
	if len(sel.items.Columns) > 0 {
		sel.items.Input, rows = rows, sel.items
	}
	if !sel.syntax.Distinct {
		return rows
	}
	b.orderDistinct(sel)
	return &plan.Distinct{Step: sel.items.Step, Input: rows, Columns: sel.out.columns, Open: sel.out.open, Rest: b.restOf(sel.out)}
}

// keep adds a Filter if there is a condition.
func (s *scope) keep(rows plan.Node, clause plan.Clause, condition plan.Expr) plan.Node {
	if condition == nil {
		return rows
	}
	return &plan.Filter{Step: plan.Step{Span: condition.Span(), Block: s.block}, Input: rows, Condition: condition, Clause: clause}
}

func (b *binder) filter(s *scope, in clause, syntax sql.Expr) plan.Expr {
	if s.clause = in; syntax == nil {
		return nil
	}
	return b.condition(s, syntax)
}

func (b *binder) connect(s *scope, syntax *sql.Connect) {
	if syntax == nil {
		return
	}
	s.obscure = construct(syntax.Span(), "connect by")
	b.optional(s, syntax.StartWith)
	b.exprs(s, syntax.By)
}

func (b *binder) items(items []*sql.Item, s *scope) *relation {
	if len(items) == 1 && !items[0].Open {
		if star, ok := items[0].Expr.(*sql.Star); ok {
			// A lone star shares its input, which keeps a chain of them linear.
			return b.star(items[0], star, s)
		}
	}
	out := b.relations.New()
	out.columns, s.items.Columns = b.columnLists.Room(len(items)), b.columnLists.Room(len(items))
	for _, item := range items {
		b.item(out, item, s)
	}
	return out
}

// item appends the columns of one select item.
func (b *binder) item(out *relation, item *sql.Item, s *scope) {
	switch e := item.Expr.(type) {
	case *sql.Star:
		if !item.Open {
			b.appendRelation(out, b.star(item, e, s), nil)
			return
		}
	case *sql.Hole:
		if star := b.Rendered.Star(e.Index); star != nil && item.Span() == e.Span() {
			b.appendRelation(out, b.macroStar(item, star, s), nil)
			return
		}
	}
	c := b.selected(item, s)
	if item.Open || item.Name().Holed {
		s.hiddenAliases = true
		out.leaveOpen(b.gapIn(item), part{})
		return
	}
	out.add(c)
	if !item.Alias.IsZero() {
		if s.aliases.columns == nil {
			s.aliases.columns = b.columnLists.Room(cap(out.columns) - len(out.columns) + 1)
		}
		s.aliases.add(c)
		if b.stranded(item, s) {
			b.Stranded = append(b.Stranded, c)
		}
	}
}

// stranded reports whether an item's alias would be an item of its own if a comma ended the line before.
func (b *binder) stranded(item *sql.Item, s *scope) bool {
	gap := source.Span{Start: item.Expr.Span().End, End: item.Alias.Span().Start}
	if item.As.Len() > 0 || gap.Len() <= 0 || !strings.Contains(b.Script.Slice(gap), "\n") {
		return false
	}
	name := wordOf(item.Alias)
	return slices.ContainsFunc(s.tables, func(t *Table) bool {
		return t.columns.next(name.text, -1) >= 0 || (t.columns.open && b.hinted(t.columns, name))
	})
}

func (b *binder) selected(item *sql.Item, s *scope) *plan.Column {
	s.item = item
	c := plan.Column{Kind: plan.Selected, NameSpan: item.Span(), Item: item.Span(), Expr: b.expr(s, item.Expr)}
	s.item = nil
	b.checkSingleValue(s, c.Expr)
	if name := item.Name(); !name.IsZero() {
		c.Name, c.Quoted, c.NameSpan = name.Value(), name.Quoted, name.Span()
	}
	return b.project(s.items, c)
}

func (b *binder) orderBy(s *scope, syntax []*sql.Order) []plan.Order {
	s.clause = inOrderBy
	orders := make([]plan.Order, len(syntax))
	for i, key := range syntax {
		e, numbered := b.numbered(s, s.ordered, key.Expr)
		if !numbered {
			e = b.expr(s, key.Expr)
		}
		orders[i] = b.order(s, key, e)
	}
	return orders
}

func (b *binder) order(s *scope, syntax *sql.Order, key plan.Expr) plan.Order {
	b.check(s, dialect.SortKey, key.Span(), key)
	return plan.Order{Expr: key, Desc: syntax.Desc, NullsFirst: syntax.NullsFirst, NullsLast: syntax.NullsLast, Holed: syntax.Holed}
}

// numbered binds the 2 of `group by 2` and `order by 2`. It is false for any other key.
func (b *binder) numbered(s *scope, out *relation, key sql.Expr) (plan.Expr, bool) {
	literal, ok := key.(*sql.Literal)
	if !ok || literal.Kind != sql.Number {
		return nil, false
	}
	n, err := strconv.Atoi(literal.Text)
	switch {
	case err != nil:
		return nil, false
	case 1 <= n && n <= out.placed:
		return b.ref(key.Span(), b.inlined(s, out.columns[n-1])), true
	case !out.open:
		b.reportPosition(s, literal, len(out.columns))
	}
	return &plan.Unknown{Term: plan.Term{At: key.Span()}, Cause: construct(key.Span(), "a position among columns that are not all known")}, true
}
