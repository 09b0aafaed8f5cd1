package rows

import (
	"fmt"
	"slices"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/english"
	"github.com/il-review/il-review/internal/sem/bind"
	"github.com/il-review/il-review/internal/sem/eval"
	"github.com/il-review/il-review/internal/sem/idiom"
	"github.com/il-review/il-review/internal/sem/plan"
)

var _ = Family.Add(queryRule("join-condition", eachNode(checkJoinCondition)))

func checkJoinCondition(p *rule.Pass, q facts.Query, join *plan.Join) {
	if !lacksCondition(q, join) {
		return
	}
	const harm = "so every row is paired with every other: 3 rows and 4 give 12"
	f := rule.Finding{
		Loc: q.Loc(join.Span), Subject: join.Name,
		Message: fmt.Sprintf("The join to %q has no condition, %s.", join.Name, harm),
		Remedy:  `Add an "on" that matches its key, or write "cross join" if every pair is meant.`,
	}
	if f.Minor = join.On == nil && meansPairs(q, join); f.Minor {
		f.Remedy = `That seems to be meant, so write "cross join".`
	}
	if join.On != nil {
		f.Loc = q.Loc(join.On.Span())
		f.Message = fmt.Sprintf("%q never compares %q with the tables before it, %s.", q.Excerpt(join.On.Span()), join.Name, harm)
		f.Remedy = fmt.Sprintf("Compare a column of %q with one of an earlier table.", join.Name)
	}
	p.Report(f)
}

// meansPairs reports whether only the word is wrong: one expression compares the two sides, the `where` picks
// a rate or a setting from the joined table, or that is a mere list.
func meansPairs(q facts.Query, join *plan.Join) bool {
	compares := slices.ContainsFunc(q.Operations, func(test plan.Placed[*plan.Operation]) bool {
		return test.Node.At().Block == join.Block && test.Expr.Op.Compares() && idiom.Ties(q.Outline, join, test.Expr)
	})
	distinct, once := join.Right.(*plan.Distinct)
	picked := slices.ContainsFunc(q.Later(join), func(later plan.Placed[plan.Expr]) bool { return picksIn(q, join, plan.RightSide, later) })
	return compares || (picked && !sharesIdentifier(q, join)) || firstTable(join.Right) == "" || pickedValues(join.Right) > 1 || (once && len(distinct.Columns) == 1 && !distinct.Open)
}

func lacksCondition(q facts.Query, join *plan.Join) bool {
	if !idiom.Untied(q.Outline, join) {
		return false
	}
	parts := plan.Conjuncts(join.On)
	if slices.ContainsFunc(parts, func(part plan.Expr) bool { return idiom.Equates(part) != nil }) {
		return true
	}
	query := q.Model.Lineage().Props()
	defer query.Release()
	if query.Of(join.Right).Unique() || query.Of(join.Left).Unique() {
		return false
	}
	// Where no key could tie them, a filter of the joined table picks a rate, a setting or a run of dates for every row.
	return (join.On == nil && pickedValues(join.Right) != 1 && !isCalendar(join.Left) && !isCalendar(join.Right)) || sharesIdentifier(q, join)
}

// pickedValues counts the values to which the last filter of a table holds a column, if it does nothing else.
func pickedValues(table plan.Node) int {
	for {
		switch table.(type) {
		case *plan.Project, *plan.Reread, *plan.Distinct:
			table = plan.AppendInputs(nil, table)[0]
		default:
			filter, ok := table.(*plan.Filter)
			if !ok {
				return 0
			}
			if c, ok := eval.ComparisonOf(filter.Condition); ok && c.Op == plan.In && !c.Negated {
				return len(c.Constants)
			}
			return 0
		}
	}
}

// isCalendar reports whether a table is a run of dates, which is there to be paired with everything.
func isCalendar(table plan.Node) bool {
	scan, stored := table.(*plan.Scan)
	return stored && slices.ContainsFunc(english.Words(scan.Name), func(word string) bool { return word == "spine" || word == "calendar" })
}

// sharesIdentifier reports whether the joined table is one stored table, and has an id column that the other side has too.
func sharesIdentifier(q facts.Query, join *plan.Join) (found bool) {
	right, stored := join.Right.(*plan.Scan)
	if !stored {
		return false
	}
	names := q.Model.Lineage().UpstreamColumns(right.Table)
	plan.Walk(join.Left, func(node plan.Node) bool {
		if left, ok := node.(*plan.Scan); ok && left.Table != right.Table {
			found = found || slices.ContainsFunc(q.Model.Lineage().UpstreamColumns(left.Table), func(name string) bool {
				return facts.HasSuffix(name, "id") && slices.ContainsFunc(names, func(other string) bool { return bind.Alike(name, other) })
			})
		}
		return !found
	})
	return found
}
