package rows

import (
	"fmt"
	"slices"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/sem/plan"
	"github.com/il-review/il-review/internal/sem/props"
)

var _ = Family.Add(queryRule("null-spreads", checkNullSpreads))

func checkNullSpreads(p *rule.Pass, q facts.Query) {
	if !q.Model.Env.OnSnowflake() {
		return
	}
	for _, placed := range q.Calls {
		call := placed.Expr
		items, selected := placed.Node.(*plan.Project)
		if !selected || (call.Name != "least" && call.Name != "greatest") || inCase(q, call.At) {
			continue
		}
		// With a constant it is a clamp, and no value rightly gives none.
		columns := slices.DeleteFunc(slices.Clone(call.Args), func(e plan.Expr) bool { return !plan.ReadsColumns(e) })
		if len(columns) < 2 {
			continue
		}
		query := q.Model.Lineage().Props()
		rows := query.Of(items.Input)
		var causes []props.Null
		var nullable plan.Expr
		for _, arg := range columns {
			if ref, plain := arg.(*plan.Ref); plain {
				if why, found := rows.WhyNull(ref.Column); found {
					causes, nullable = append(causes, why), arg
				}
			}
		}
		query.Release()
		if nullable == nil || (len(causes) == len(columns) && !slices.ContainsFunc(causes, func(why props.Null) bool { return why != causes[0] })) {
			continue
		}
		cause, at := nullCause(q, causes[len(causes)-1])
		p.Report(rule.Finding{
			Loc: q.Loc(call.At), Subject: call.Name + " " + columnOf(nullable),
			Message: fmt.Sprintf("%q is NULL %s, and one NULL makes the whole result NULL: %s(7, NULL) is not 7.", columnOf(nullable), cause, call.Name),
			Remedy:  fmt.Sprintf("Write %s_ignore_nulls().", call.Name),
			Related: &rule.Related{Loc: q.Loc(at), Message: "The NULL comes from here."},
		})
	}
}

// inCase reports whether some text stands in a `case`, a coalesce or the like, which may allow for what it gives.
func inCase(q facts.Query, span source.Span) bool {
	return slices.ContainsFunc(q.Cases, func(c plan.Placed[*plan.Case]) bool { return c.Expr.At.Contains(span) })
}
