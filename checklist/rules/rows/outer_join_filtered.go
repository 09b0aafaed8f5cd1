package rows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/sem/eval"
	"github.com/il-review/il-review/internal/sem/idiom"
	"github.com/il-review/il-review/internal/sem/plan"
	"github.com/il-review/il-review/internal/sem/props"
)

var _ = Family.Add(queryRule("outer-join-filtered", eachNode(checkOuterJoin)))

func checkOuterJoin(p *rule.Pass, q facts.Query, join *plan.Join) {
	// A join with no condition matches every row, and a padded list element is no row of a table.
	if join.On == nil || join.Flattens() {
		return
	}
	undoing, found := idiom.Undone(q.Outline, join)
	if !found || lacksCondition(q, join) {
		return
	}
	// Another variant may undo the join by another condition. It is one mistake.
	if slices.ContainsFunc(p.Out.Findings, func(f *rule.Finding) bool {
		return f.Rule == p.Rule.ID && f.Severity == p.Severity && f.Subject == join.Name && f.Related.Loc == q.Loc(join.Span)
	}) {
		return
	}
	cause, remedy := "this condition", `Move the condition into the join's "on" to keep such rows, or write "inner join" if they should go.`
	if later, ok := undoing.Node.(*plan.Join); ok {
		cause = fmt.Sprintf("the inner join to %q", later.Name)
		remedy = "Make that an outer join too to keep such rows, or both inner joins if they should go."
	}
	meant := !expectsUnmatched(q, join, undoing)
	if meant {
		remedy += " Nothing here shows that they are wanted."
	}
	p.Report(rule.Finding{
		Loc: q.Loc(undoing.Expr.Span()), Subject: join.Name, Minor: meant,
		Message: fmt.Sprintf("The outer join to %q acts as an inner join: a row with no match gets a NULL %q, and %s then drops it.",
			join.Name, facts.Printable(undoing.Column.Name), cause),
		Remedy:       remedy,
		Related:      &rule.Related{Loc: q.Loc(join.Span), Message: "The outer join is here."},
		Alternatives: []source.Loc{q.Loc(join.Span)},
	})
}

// expectsUnmatched looks for a sign that rows with no match exist and are wanted. Without one, most
// such joins look up a table in order to filter by it.
func expectsUnmatched(q facts.Query, join *plan.Join, undoing idiom.Undoing) bool {
	padded := idiom.Padded(join)
	kept, looked := idiom.JoinKeys(q.Outline, join)
	keptRows, lookedRows := join.Left, join.Right
	if padded == plan.LeftSide {
		kept, looked, keptRows, lookedRows = looked, kept, lookedRows, keptRows
	}
	// A comparison of the two sides is a further join condition, which no row without a match could meet.
	if idiom.Ties(q.Outline, join, undoing.Expr) {
		return false
	}
	if providesForNoMatch(q, join, looked) {
		return true
	}
	if picksByHabit(q, undoing) {
		return false
	}
	// A bound on the joined key was meant for the key that every row has.
	_, inWhere := undoing.Node.(*plan.Filter)
	onKey := inWhere && slices.ContainsFunc(looked, func(key plan.Expr) bool { return isRefTo(key, undoing.Column) }) && plan.IsRange(undoing.Expr)
	if onKey || excludes(undoing.Expr) {
		return true
	}
	query := q.Model.Lineage().Props()
	defer query.Release()
	toChildren := slices.ContainsFunc(kept, identifiesOwnRow) && query.Of(keptRows).UniqueBy(kept, true) && !query.Of(lookedRows).UniqueBy(looked, true) &&
		slices.ContainsFunc(looked, func(key plan.Expr) bool { return hasOtherKey(q, key) })
	return toChildren || slices.ContainsFunc(kept, func(key plan.Expr) bool { return isOptionalReference(q, key) })
}

// picksByHabit reports whether a further condition of the select picks rows of an outer-joined table. Its author wants matches.
func picksByHabit(q facts.Query, undoing idiom.Undoing) bool {
	return slices.ContainsFunc(q.Nodes, func(node plan.Node) bool {
		join, ok := node.(*plan.Join)
		if !ok || join.Block != undoing.Node.At().Block || idiom.Padded(join) == 0 {
			return false
		}
		return slices.ContainsFunc(q.Later(join), func(later plan.Placed[plan.Expr]) bool {
			return later.Expr != undoing.Expr && !excludes(later.Expr) && picksIn(q, join, idiom.Padded(join), later)
		})
	})
}

func identifiesOwnRow(key plan.Expr) bool {
	return slices.ContainsFunc(plan.StoredSources(key), func(c *plan.Column) bool { return props.NamesOwnRow(strings.ToLower(c.Name), c.Scan().Name) })
}

func isRefTo(e plan.Expr, c *plan.Column) bool {
	ref, ok := e.(*plan.Ref)
	return ok && ref.Column == c
}

func picksValues(condition plan.Expr) bool {
	c, ok := eval.ComparisonOf(condition)
	return ok && c.Op == plan.In && !c.Negated
}

// picksIn reports whether a filter holds a column of one side of a join to some values, or asks for a flag of it.
func picksIn(q facts.Query, join *plan.Join, side plan.Sides, condition plan.Placed[plan.Expr]) bool {
	_, filters := condition.Node.(*plan.Filter)
	_, flag := condition.Expr.(*plan.Ref)
	return filters && (flag || picksValues(condition.Expr) || equalsLookup(condition.Expr)) && q.SidesOf(join, condition.Expr) == side
}

func equalsLookup(condition plan.Expr) bool {
	equal := plan.As(condition, plan.Eq)
	return equal != nil && slices.ContainsFunc(equal.Args, func(arg plan.Expr) bool {
		_, ok := arg.(*plan.Subquery)
		return ok
	})
}

// excludes reports whether a condition names what to leave out, which a row with no match is not.
func excludes(condition plan.Expr) bool {
	if c, ok := eval.ComparisonOf(condition); ok && picksValues(condition) {
		return len(c.Constants) == 1 && slices.Contains([]string{"false", "0"}, strings.ToLower(c.Constants[0].Value))
	}
	return plan.As(condition, plan.Ne) != nil || plan.As(condition, plan.Not) != nil
}

// providesForNoMatch reports whether the select asks if the joined key is NULL, or puts 0 for a joined value.
func providesForNoMatch(q facts.Query, join *plan.Join, keys []plan.Expr) bool {
	asks := func(test plan.Placed[*plan.Operation]) bool {
		if test.Expr.Op != plan.IsNull || test.Node.At().Block != join.Block {
			return false
		}
		ref, plain := test.Expr.Args[0].(*plan.Ref)
		return plain && slices.ContainsFunc(keys, func(key plan.Expr) bool { return isRefTo(key, ref.Column) })
	}
	fills := func(c plan.Placed[*plan.Case]) bool {
		_, inOn := c.Node.(*plan.Join)
		return !inOn && c.Node.At().Block == join.Block && idiom.FillsWithZero(c.Expr) && q.SidesOf(join, c.Expr) == idiom.Padded(join)
	}
	return slices.ContainsFunc(q.Operations, asks) || slices.ContainsFunc(q.Cases, fills)
}

// hasOtherKey reports whether a value is from a table with a known key, of which it is not the whole.
func hasOtherKey(q facts.Query, value plan.Expr) bool {
	return slices.ContainsFunc(plan.StoredSources(value), func(c *plan.Column) bool {
		table := q.Model.Lineage().Upstream(c.Scan().Table)
		return table != nil && len(table.Keys) > 0 && !isKey(q, c)
	})
}

// isOptionalReference reports whether a key is tested as a foreign key, and allowed to be NULL.
func isOptionalReference(q facts.Query, key plan.Expr) bool {
	return slices.ContainsFunc(plan.StoredSources(key), func(c *plan.Column) bool {
		table, name := q.Model.Lineage().Upstream(c.Scan().Table), strings.ToLower(c.Name)
		return table != nil && slices.Contains(table.References, name) && !table.NeverNull(name)
	})
}
