package rows

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/il-review/il-review/checklist/edit"
	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/eval"
	"github.com/il-review/il-review/internal/sem/plan"
	"github.com/il-review/il-review/internal/sem/props"
)

var _ = Family.Add(queryRule("constant-condition", checkConstantConditions))

// conditions is the check of one query.
type conditions struct {
	*rule.Pass
	facts.Query
	ids plan.Identities
	// tested is nil unless an input has an accepted_values test.
	tested *props.Query
}

func checkConstantConditions(p *rule.Pass, q facts.Query) {
	c := &conditions{Pass: p, Query: q}
	if slices.ContainsFunc(q.Model.Inputs, func(in facts.Input) bool {
		table := q.Model.Lineage().Upstream(in.ID)
		return table != nil && len(table.Domains) > 0
	}) {
		c.tested = q.Model.Lineage().Props()
		defer c.tested.Release()
	}
	for _, placed := range q.Operations {
		switch e := placed.Expr; {
		case e.Op == plan.And || e.Op == plan.Or:
			c.checkBetween(e)
			c.checkClash(e)
			c.checkBareValue(e)
		case e.Op.Compares() || e.Op == plan.In:
			c.checkSelfComparison(e, placed.Node)
			c.checkAccepted(e)
		}
	}
	for _, placed := range q.Cases {
		c.checkRepeatedWhen(placed.Expr)
	}
}

func (c *conditions) report(at source.Span, subject, message, remedy string) {
	c.Report(rule.Finding{Loc: c.Loc(at), Subject: subject, Message: message, Remedy: remedy})
}

// typedAlike reports whether the author wrote one thing twice.
func (c *conditions) typedAlike(a, b plan.Expr) bool {
	return c.ids.Same(a, b) && c.Typed(a.Span()) && c.Typed(b.Span()) && !plan.Varies(a) && c.Loc(a.Span()) != c.Loc(b.Span())
}

func (c *conditions) checkBetween(e *plan.Operation) {
	if x, low, high := e.Between(); x != nil && c.typedAlike(low, high) {
		c.report(e.At, columnOf(x)+" between",
			fmt.Sprintf("Both bounds are %q, so this is no range: where that is 10, it keeps 10 and drops 11.", c.Excerpt(low.Span())),
			`Correct one bound, or write "=".`)
	}
}

func (c *conditions) checkClash(e *plan.Operation) {
	first, second, found := eval.Clash(e, &c.ids)
	if !found || !plan.ReadsColumns(first.Subject) || plan.Varies(first.Subject) {
		return
	}
	a, b := first.Condition.Span(), second.Condition.Span()
	computed := func(constant *plan.Const) bool { return !c.Typed(constant.At) }
	// Two conditions that Jinja may each switch on need never be there together.
	if slices.ContainsFunc(slices.Concat(first.Constants, second.Constants), computed) || (c.Guessed() && !c.Typed(a.Cover(b))) ||
		!c.Origin(a).EndLiteral || !c.Origin(b).EndLiteral {
		return
	}
	column := columnOf(first.Subject)
	switch {
	case a == b:
		if e.At == a {
			c.report(a, column+" never", fmt.Sprintf("No value passes %q: its lower bound is the greater one.", c.Excerpt(a)), "Exchange the bounds.")
		}
	case e.Op == plan.And:
		c.report(b, column+" never", fmt.Sprintf("No row can pass both %q and %q, so this is never true.", c.Excerpt(a), c.Excerpt(b)),
			`Write "or" if either will do, or correct the column or value in one.`)
	default:
		c.report(b, column+" always", fmt.Sprintf("A value that fails %q passes %q, so the two keep every row in which %q is not NULL.", c.Excerpt(b), c.Excerpt(a), column),
			`Write "and" if both must hold.`)
	}
}

// checkBareValue finds the 2 of `x = 1 or 2`.
func (c *conditions) checkBareValue(e *plan.Operation) {
	for i, part := range e.Args[1:] {
		value, bare := part.(*plan.Const)
		if !bare || value.IsNull() || value.Is.Family == dialect.Boolean || !c.Typed(value.At) {
			continue
		}
		if before, ok := eval.ComparisonOf(e.Args[i]); ok && before.Op == plan.In {
			column := columnOf(before.Subject)
			c.report(value.At, column+" bare value", fmt.Sprintf("%s is a condition by itself here, the same for every row: it is not compared with %q.", value, column),
				`List the values with "in (…)".`)
			return
		}
	}
}

func (c *conditions) checkSelfComparison(e *plan.Operation, node plan.Node) {
	if e.Symbol.Len() == 0 || !c.typedAlike(e.Args[0], e.Args[1]) || !plan.ReadsColumns(e) {
		return
	}
	if join, ok := node.(*plan.Join); ok && lacksCondition(c.Query, join) {
		return
	}
	// A name that cannot be placed may be that of two columns.
	if _, unsure := plan.Find(e, func(ref *plan.Ref) bool { return ref.Column.Guessed || ref.Column.Kind == plan.Unresolved }); unsure {
		return
	}
	column := columnOf(e)
	c.report(e.At, column+" itself", fmt.Sprintf("%q compares %q with itself, so a row with 1 and a row with 2 fare alike.", c.Excerpt(e.At), column),
		"Name the other table or column on one side.")
}

func (c *conditions) checkAccepted(e *plan.Operation) {
	if c.tested == nil {
		return
	}
	test, ok := eval.ComparisonOf(e)
	if !ok || test.Op != plan.In {
		return
	}
	ref, plain := plan.Unwrap(test.Subject).(*plan.Ref)
	if !plain {
		return
	}
	domain := c.tested.Accepted(ref.Column)
	// Text that is compared with a boolean, a number or a date is converted first.
	if family := ref.Type().Family; domain == nil || (ref.Type().Known() && family != dialect.Text) || !slices.ContainsFunc(domain.Values, isOnlyText) {
		return
	}
	for _, value := range test.Constants {
		if value.Is.Family != dialect.Text || !c.Typed(value.At) || slices.Contains(domain.Values, value.Value) {
			continue
		}
		f := rule.Finding{
			Loc: c.Loc(value.At), Subject: ref.Column.Name + " " + value.Value,
			Message: fmt.Sprintf("No row has %s in %q: the accepted_values test of %q allows only %s.", value, ref.Column.Name, domain.Table, rule.Quoted(5, domain.Values)),
			Remedy:  "Write one of those, or add the value to the test.",
		}
		if i := slices.IndexFunc(domain.Values, func(v string) bool { return strings.EqualFold(v, value.Value) }); i >= 0 {
			right := &plan.Const{Term: value.Term, Value: domain.Values[i]}
			f.Fix = &rule.Fix{Title: "Write " + right.String(), Effect: "The rows with that value then match.", Edits: edit.Replace(c.Variant, value.At, right.String())}
		}
		c.Report(f)
		return
	}
}

func isOnlyText(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return err != nil && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false")
}

func (c *conditions) checkRepeatedWhen(e *plan.Case) {
	if e.Function != "" || len(e.Whens) < 2 {
		return
	}
	// Equal conditions are nearly always typed alike, which spares numbering them all.
	first := make(map[string]int, len(e.Whens))
	for i, when := range e.Whens {
		at := when.Condition.Span()
		text := c.Query.Text[at.Start:at.End]
		earlier, seen := first[text]
		if !seen {
			first[text] = i
			continue
		}
		if shadow := e.Whens[earlier]; c.typedAlike(shadow.Condition, when.Condition) && !c.ids.Same(shadow.Result, when.Result) {
			c.report(at, columnOf(when.Condition)+" repeated when",
				fmt.Sprintf("Line %d has the same condition, so a row that meets it gets %q and never %q.",
					c.Loc(shadow.Condition.Span()).Line(), c.Excerpt(shadow.Result.Span()), c.Excerpt(when.Result.Span())),
				"Correct one of the conditions, or delete the branch that is wrong.")
			return
		}
	}
}
