package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// call binds a call. An aggregate or a window function becomes a column of its operator.
func (b *binder) call(s *scope, e *sql.Call) plan.Expr {
	function := b.Dialect.Function(e.Func()).Given(len(e.Args))
	aggregates := e.Over == nil && function != nil && function.Kind == dialect.Aggregate
	if s.clause == inReshape {
		return b.conditional(b.plainCall(s, e, function))
	}
	b.checkForm(s, e, function)
	if e.Over == nil && !aggregates {
		return b.conditional(b.plainCall(s, e, function))
	}
	around := s.within
	s.within = e
	made := b.plainCall(s, e, function)
	s.within = around
	if aggregates && aggregatesOuterRows(made) {
		return &plan.Unknown{Term: made.Term, Args: made.Args, Cause: construct(made.At, "an aggregate of an outer query")}
	}
	if !b.checkPlace(s, e, aggregates) {
		return &plan.Unknown{Term: made.Term, Args: plan.AppendOperands(nil, made), Cause: construct(made.At, "a misplaced function")}
	}
	c := plan.Column{Kind: plan.Computed, NameSpan: made.At, Expr: made}
	if aggregates {
		node := s.aggregation(made.At)
		c.Node = node
		node.Calls = append(node.Calls, b.newColumn(c))
		return b.ref(made.At, node.Calls[len(node.Calls)-1])
	}
	if s.window == nil {
		s.window = &plan.Window{Step: plan.Step{Span: made.At, Block: s.block}}
	}
	c.Node = s.window
	s.window.Calls = append(s.window.Calls, b.newColumn(c))
	return b.ref(made.At, s.window.Calls[len(s.window.Calls)-1])
}

// aggregatesOuterRows reports whether an aggregate reads columns, and only those of a query around its own.
func aggregatesOuterRows(call *plan.Call) bool {
	outer, own := false, false
	plan.Inspect(call, func(e plan.Expr) bool {
		if ref, ok := e.(*plan.Ref); ok && (ref.Outer || ref.Column.Kind != plan.Inline) {
			outer, own = outer || ref.Outer, own || !ref.Outer
			return false
		}
		return !own
	})
	return outer && !own
}

// plainCall binds a call's parts and types it. The function is nil if it is not a built-in.
func (b *binder) plainCall(s *scope, e *sql.Call, function *dialect.Function) *plan.Call {
	made := b.callSlab.Put(plan.Call{Term: plan.Term{At: e.Span()}, Function: function, Distinct: e.Distinct, IgnoreNulls: e.IgnoreNulls, FromLast: e.FromLast})
	if function != nil {
		made.Name = function.Name
	} else {
		made.Name = calleeOf(e)
	}
	b.arguments(s, e, made)
	made.WithinGroup, made.Over = b.keys(s, e.WithinGroup), b.over(s, e.Over)
	if function == nil {
		b.noteUnknownFunction(s, e)
	} else {
		b.typeCall(s, e, made)
	}
	if made.Name == "count" && len(e.Args) == 1 && isBareStar(e.Args[0]) && !e.Distinct {
		made.Args = nil
	}
	if e.Filter != nil {
		picked := &plan.Unknown{Term: plan.Term{At: e.Filter.Span()}, Args: append(made.Args, b.expr(s, e.Filter)), Cause: construct(e.Filter.Span(), "a filter clause")}
		made.Args, made.Names = []plan.Expr{picked}, nil
	}
	return made
}

func calleeOf(e *sql.Call) string {
	name := e.Name.Key()
	for _, part := range slices.Backward(e.Qualifier) {
		name = part.Key() + "." + name
	}
	return name
}

func isBareStar(e sql.Expr) bool {
	star, ok := e.(*sql.Star)
	return ok && len(star.Qualifier) == 0 && star.Ilike == nil && len(star.Exclude) == 0
}

func (b *binder) arguments(s *scope, e *sql.Call, made *plan.Call) {
	made.Args = b.exprSlab.Take(len(e.Args))
	for i, arg := range e.Args {
		if named, ok := arg.(*sql.NamedArg); ok {
			if made.Names == nil {
				made.Names = make([]string, len(e.Args))
			}
			made.Names[i] = named.Name.Key()
		}
		word, isWord := bareWord(sql.Unparen(arg))
		switch {
		case made.Name == "count" && isBareStar(arg) && !e.Distinct:
			made.Args[i] = b.operation(plan.Row, arg.Span(), noType)
		case isWord && b.Dialect.IsSnowflake() && made.Function.TakesDatePart(i):
			made.Args[i] = b.datePart(arg.Span(), word)
		default:
			made.Args[i] = b.expr(s, arg)
		}
	}
}

// bareWord is the text of a string or of a name with no qualifier.
func bareWord(e sql.Expr) (string, bool) {
	switch e := e.(type) {
	case *sql.Column:
		return e.Name.Text, len(e.Qualifier) == 0 && !e.Name.Holed
	case *sql.Literal:
		if e.Kind == sql.String && !e.Holed() {
			return e.Value(), true
		}
	}
	return "", false
}

func (b *binder) keys(s *scope, syntax []*sql.Order) []plan.Order {
	if len(syntax) == 0 {
		return nil
	}
	orders := make([]plan.Order, len(syntax))
	for i, key := range syntax {
		orders[i] = b.order(s, key, b.expr(s, key.Expr))
	}
	return orders
}

// over binds a window, with what it takes from the `window` clause.
func (b *binder) over(s *scope, window *sql.Window) *plan.Over {
	if window == nil {
		return nil
	}
	over := &plan.Over{}
	const deepest = 8
	for range deepest {
		b.spend(window.Span().Len() / 4)
		if len(over.PartitionBy) == 0 {
			over.PartitionBy = b.exprs(s, window.PartitionBy)
		}
		if len(over.OrderBy) == 0 {
			over.OrderBy = b.keys(s, window.OrderBy)
		}
		if over.Holed = over.Holed || len(window.Holes) > 0; window.Frame != nil && over.Frame == "" {
			over.Frame = strings.ToLower(strings.Join(strings.Fields(b.Script.Slice(window.Frame.Span())), " "))
			over.Holed = over.Holed || b.holds(window.Frame.Span())
		}
		if window.Base.IsZero() {
			return over
		}
		if window = s.namedWindow(window.Base); window == nil {
			break
		}
	}
	over.Holed = true
	return over
}

func (s *scope) namedWindow(name sql.Name) *sql.Window {
	if s.sel != nil {
		for _, window := range s.sel.Syntax.Windows {
			if window.Name.Equal(name) {
				return window
			}
		}
	}
	return nil
}

func (b *binder) noteUnknownFunction(s *scope, e *sql.Call) {
	name := e.Name
	if b.isColumnBeforeBracket(s, e) {
		b.reportOnSnowflake(s, Problem{
			Kind: UnknownFunction, Span: name.Span(), Subject: name.Key(),
			Message: fmt.Sprintf("With no comma after it, the column %q is taken for a function, which is unknown to Snowflake.", name.Text),
			Remedy:  "Add the comma.", Repair: &Repair{Span: source.Span{Start: name.Span().End, End: name.Span().End}, Text: ","},
		})
		return
	}
	// match_recognize has functions of its own.
	if s.anyQualifier || len(e.Qualifier) > 0 || name.Holed || name.Quoted || strings.ContainsAny(name.Text, "$!") {
		return
	}
	b.reportOnSnowflake(s, Problem{
		Kind: UnknownFunction, Span: name.Span(), Subject: name.Key(),
		Message: fmt.Sprintf("%q is an unknown function to Snowflake.", name.Text),
	})
}

// isColumnBeforeBracket reports whether a select item begins with a column of its input, and a bracket on the next line.
func (b *binder) isColumnBeforeBracket(s *scope, e *sql.Call) bool {
	if s.item == nil || s.item.Span().Start != e.Span().Start || len(e.Qualifier) > 1 || e.Name.Holed {
		return false
	}
	gap, _, _ := strings.Cut(b.Script.Slice(source.Span{Start: e.Name.Span().End, End: e.Span().End}), "(")
	if !strings.Contains(gap, "\n") {
		return false
	}
	has := func(t *Table) bool { return t != nil && t.columns.next(wordOf(e.Name).text, -1) >= 0 }
	if len(e.Qualifier) == 1 {
		return has(b.tableNamed(s, e.Qualifier[0]))
	}
	b.spend(len(s.tables) / 8)
	return slices.ContainsFunc(s.tables, has)
}
