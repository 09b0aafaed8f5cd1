package bind

import (
	"fmt"
	"slices"

	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// from adds the tables of a `from`, or of joins in brackets, to a scope, and joins them from left to right.
func (b *binder) from(joins []*sql.Join, s *scope) (rows plan.Node) {
	first, afterComma := len(s.tables), 0
	for _, join := range joins {
		middle, reached := len(s.tables), s.reached
		s.clause = inFrom
		right := b.joined(join, s)
		if rows == nil {
			rows = right
			continue
		}
		if join.Kind == sql.JoinComma {
			afterComma = middle
		}
		node := &plan.Join{
			Step: plan.Step{Span: join.Words.Cover(join.Table.Span()), Block: s.block},
			Left: rows, Right: right, Kind: joinKind(join.Kind), Form: joinForm(join), Lateral: s.reached > reached,
		}
		if middle < len(s.tables) {
			node.Name = s.tables[middle].Name(b.Script)
			b.checkLateral(s, join, s.tables[max(first, afterComma):middle], s.tables[middle])
		}
		if rows = node; join.Natural || len(join.Using) > 0 {
			rows = b.joinKeys(node, join, s, max(first, afterComma), middle)
		}
		s.clause, s.first = inOn, afterComma
		if node.Match = b.optional(s, join.Match); join.On != nil {
			node.On = b.condition(s, join.On)
		}
		s.first = 0
		switch {
		case join.Kind == sql.JoinUnknown:
			rows = opaque(s.block, b.causeIn(join), rows)
		case afterComma > 0 && (node.Kind == plan.Right || node.Kind == plan.Full):
			rows = opaque(s.block, construct(node.Span, "an outer join after a comma"), rows)
		}
	}
	return rows
}

// joined binds the right side of a join.
func (b *binder) joined(join *sql.Join, s *scope) plan.Node {
	if nested, ok := join.Table.Source.(*sql.Nested); ok && join.Table.Alias.IsZero() && len(nested.From) > 0 {
		first := len(s.tables)
		rows := b.from(nested.From, s)
		s.tables[first].Join = join
		return rows
	}
	t := b.table(join.Table, join, s)
	b.checkAlias(s, t)
	s.tables = append(s.tables, t)
	return t.Rows
}

func joinKind(kind sql.JoinKind) plan.JoinKind {
	switch kind {
	case sql.JoinLeft:
		return plan.Left
	case sql.JoinRight:
		return plan.Right
	case sql.JoinFull:
		return plan.Full
	case sql.JoinAsof:
		return plan.Asof
	}
	return plan.Inner
}

func joinForm(join *sql.Join) plan.JoinForm {
	switch {
	case join.Natural:
		return plan.Natural
	case len(join.Using) > 0:
		return plan.Using
	case join.Kind == sql.JoinComma:
		return plan.Comma
	case join.Kind == sql.JoinCross:
		return plan.Cross
	}
	return plan.Plain
}

// joinKey is a column of a `using` or natural join, which stands for both sides.
type joinKey struct {
	column *plan.Column
	// first and end bound the tables of the scope that share it.
	first, end int
}

// joinKeys equates and merges the keys that the tables from first share with those from middle.
func (b *binder) joinKeys(node *plan.Join, join *sql.Join, s *scope, first, middle int) plan.Node {
	left, right := b.side(s, first, middle), b.side(s, middle, len(s.tables))
	merged := &plan.Project{Step: node.Step, Input: node}
	var keys []joinKey
	var equalities []plan.Expr
	add := func(l, r *plan.Column, name sql.Node) {
		at := name.Span()
		equalities = append(equalities, b.apply(s, plan.Eq, dialect.Compare, at, b.ref(at, l), b.ref(at, r)))
		// The key's value is that of the side whose rows are all kept.
		switch node.Kind {
		case plan.Full:
			either := b.coalesce(plan.Term{At: at, Is: l.Type.Common(r.Type)}, "coalesce", []plan.Expr{b.ref(at, l), b.ref(at, r)})
			l = b.project(merged, plan.Column{Kind: plan.Computed, Name: l.Name, Quoted: l.Quoted, NameSpan: l.Namer().NameSpan, Item: l.Namer().Item, Expr: either})
		case plan.Right:
			l = r
		default:
		}
		keys = append(keys, joinKey{l, first, len(s.tables)})
	}
	var hidden plan.Cause
	for _, name := range join.Using {
		if name.Holed {
			s.hidden, hidden = b.gapIn(name), b.causeIn(name)
			continue
		}
		add(b.read(left, name), b.read(right, name), name)
	}
	if join.Natural {
		row := b.row(left, join.Span())
		for _, l := range row.columns {
			if r, _ := b.knownIn(right, nameOf(l)); r != nil {
				add(l, r, join)
			}
		}
		if row.open || len(right.openParts()) > 0 {
			hidden = construct(node.Span, "a natural join of columns that are not all known")
		}
	}
	b.spend(len(s.keys))
	s.keys, node.On = append(keys, s.keys...), b.all(node.Span, equalities)

	var rows plan.Node = node
	if len(merged.Columns) > 0 {
		rows = merged
	}
	if hidden.Reason != "" {
		return opaque(s.block, hidden, rows)
	}
	return rows
}

// hiddenJoin returns a join of unknown kind, or a hole that stands where it could add a table.
func hiddenJoin(syntax *sql.Select) sql.Node {
	for _, join := range slices.Backward(syntax.From) {
		if join.Kind == sql.JoinUnknown {
			return join
		}
	}
	if len(syntax.Holes) == 0 {
		return nil
	}
	hole := syntax.Holes[0]
	later := []sql.Node{syntax.Where, syntax.Having, syntax.Qualify}
	if syntax.GroupBy != nil {
		later = append(later, syntax.GroupBy)
	}
	if slices.ContainsFunc(later, func(n sql.Node) bool { return n != nil && n.Span().Start <= hole.Span().Start }) {
		return nil
	}
	return hole
}

// checkLateral reports the joins to and from a lateral table function that Snowflake refuses.
func (b *binder) checkLateral(s *scope, join *sql.Join, left []*Table, right *Table) {
	if isLateralBuiltIn(right) && join.On != nil {
		b.reportOnSnowflake(s, Problem{
			Kind: Misplaced, Span: join.Span(), Subject: "lateral on",
			Message: "Snowflake does not support a lateral table function with an on clause.",
			Remedy:  `Join it with a comma or "cross join", put the condition in the where, and pass "outer => true" to keep the rows that have no elements.`,
		})
		return
	}
	if len(left) == 0 || join.Kind != sql.JoinLeft || !isLateralBuiltIn(left[0]) || left[0].Join.Kind != sql.JoinComma || len(left) > 1 {
		return
	}
	b.reportOnSnowflake(s, Problem{
		Kind: Misplaced, Span: join.Words.Cover(join.Table.Span()), Subject: "lateral left",
		Message: fmt.Sprintf("A lateral view cannot be on the left side of a join: the comma binds looser, so this joins %s alone.", quoted(b.tableName(left[0]))),
		Remedy:  `Write "cross join" for the comma.`,
		Repair:  b.crossJoinFor(left[0].Join),
	})
}

func isLateralBuiltIn(t *Table) bool {
	function, ok := t.Rows.(*plan.TableFunction)
	if !ok || !t.Syntax.Lateral {
		return false
	}
	call, ok := function.Call.(*plan.Call)
	return ok && call.Function != nil
}
