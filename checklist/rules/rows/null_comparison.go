package rows

import (
	"fmt"
	"slices"

	"github.com/il-review/il-review/checklist/edit"
	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/sem/plan"
	"github.com/il-review/il-review/internal/sem/props"
)

var _ = Family.Add(queryRule("null-comparison", checkNullComparisons))

func checkNullComparisons(p *rule.Pass, q facts.Query) {
	for _, placed := range q.Operations {
		switch test := placed.Expr; test.Op {
		case plan.Eq, plan.Ne:
			checkEqualsNull(p, q, test)
		case plan.Not:
			checkNotIn(p, q, test)
		default:
		}
	}
	for _, placed := range q.Subqueries {
		if all := placed.Expr; all.Kind == plan.EveryRow && all.Op == plan.Ne {
			checkNotInQuery(p, q, all)
		}
	}
}

// typedNull reports whether an expression is the word null in the file. One that Jinja prints stands for "no value".
func typedNull(q facts.Query, e plan.Expr) bool {
	constant, ok := e.(*plan.Const)
	return ok && constant.IsNull() && q.Typed(constant.At)
}

func checkEqualsNull(p *rule.Pass, q facts.Query, test *plan.Operation) {
	value, null := test.Args[0], test.Args[1]
	if typedNull(q, value) {
		value, null = null, value
	}
	// nullif(x, null) is lowered to a comparison too, which has neither a symbol nor a `when`.
	inWhen := test.At == null.Span()
	if !typedNull(q, null) || (test.Symbol.Len() == 0 && !inWhen) || !plan.ReadsColumns(value) {
		return
	}
	column, words, example := columnOf(value), "is null", "NULL"
	if test.Op == plan.Ne {
		words, example = "is not null", "7"
	}
	f := rule.Finding{
		Loc: q.Loc(test.At), Subject: column,
		Message: fmt.Sprintf("A comparison with null is never true, not even for a row whose %q is %s.", column, example),
		Remedy:  fmt.Sprintf("Write %q.", words),
	}
	if inWhen {
		f.Remedy = fmt.Sprintf(`Write "case when %s is null".`, q.Excerpt(value.Span()))
	} else if null == test.Args[1] && null.Span().End == test.At.End {
		written := edit.CaseLike(q.Excerpt(null.Span()), words)
		if q.Text[test.Symbol.Start-1] > ' ' {
			written = " " + written
		}
		if edits := edit.Replace(q.Variant, source.Span{Start: test.Symbol.Start, End: test.At.End}, written); edits != nil {
			f.Fix = &rule.Fix{Title: fmt.Sprintf("Write %q", words), Effect: "The condition becomes true for some rows.", Edits: edits}
		}
	}
	p.Report(f)
}

func checkNotIn(p *rule.Pass, q facts.Query, not *plan.Operation) {
	if in, ok := not.Args[0].(*plan.Subquery); ok && in.Kind == plan.SomeRow && in.Op == plan.Eq {
		checkNotInQuery(p, q, in)
	}
	in := plan.As(not.Args[0], plan.In)
	if in == nil || !slices.ContainsFunc(in.Args[1:], func(e plan.Expr) bool { return typedNull(q, e) }) {
		return
	}
	column := columnOf(in.Args[0])
	p.Report(rule.Finding{
		Loc: q.Loc(in.At), Subject: column + " not in list",
		Message: fmt.Sprintf(`With null in its list, "not in" is never true: a row whose %q is none of the others fails it too.`, column),
		Remedy:  `Take null out of the list: "not in" is never true of a NULL anyway.`,
	})
}

func checkNotInQuery(p *rule.Pass, q facts.Query, in *plan.Subquery) {
	if len(in.Columns) != 1 || in.Open {
		return
	}
	query := q.Model.Lineage().Props()
	defer query.Release()
	why, nullable := query.Of(in.Node).WhyNull(in.Columns[0])
	if !nullable {
		return
	}
	cause, at := nullCause(q, why)
	p.Report(rule.Finding{
		Loc: q.Loc(in.At), Subject: columnOf(in.Test) + " not in subquery",
		Message: fmt.Sprintf(`The subquery gives a NULL %s, and one NULL makes "not in" fail for every row: 7 not in (1, NULL) is not true.`, cause),
		Remedy:  `Filter the subquery with "is not null", or write "not exists".`,
		Related: &rule.Related{Loc: q.Loc(at), Message: "The NULL comes from here."},
	})
}

// nullCause reads on from "it is NULL".
func nullCause(q facts.Query, why props.Null) (string, source.Span) {
	if why.Join != nil {
		return fmt.Sprintf("where the outer join to %q finds no match", why.Join.Name), why.Join.Span
	}
	return fmt.Sprintf("where %q does", q.Excerpt(why.Expr.Span())), why.Expr.Span()
}
