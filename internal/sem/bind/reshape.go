package bind

import (
	"slices"

	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/plan"
)

// reshaping is a pivot or the like, and the scope in which its expressions are read.
type reshaping struct {
	*scope
	node *plan.Pivot
}

func (b *binder) reshape(t *Table, input *sql.Table, s *scope) reshaping {
	t.Kind, t.Input = ReshapedTable, b.table(input, t.Join, s)
	inner := b.only(s, t.Input)
	// In Snowflake the clause may apply to the joins before it as well.
	inner.place, inner.clause, inner.lenient = s.place, inReshape, len(s.tables) > 0
	return reshaping{inner, &plan.Pivot{Step: plan.Step{Span: t.Syntax.Span(), Block: s.block}, Input: t.Input.Rows}}
}

// evaluate binds an expression of the clause.
func (b *binder) evaluate(r reshaping, syntax sql.Expr) plan.Expr {
	e := b.expr(r.scope, syntax)
	r.node.Exprs = append(r.node.Exprs, e)
	return e
}

// keep lets the columns of the input through, less those that some expressions name.
func (b *binder) keep(r reshaping, consumers ...plan.Expr) *relation {
	consumed := &Names{}
	for _, e := range consumers {
		for _, c := range plan.AppendReads(nil, e) {
			consumed.Add(c.Name)
		}
	}
	out := &relation{}
	b.appendRelation(out, b.row(r.scope, r.node.Span), consumed)
	r.node.Kept = slices.Clip(out.columns)
	return out
}

func (r reshaping) add(out *relation, c *plan.Column) *plan.Column {
	r.node.Columns = append(r.node.Columns, c)
	out.add(c)
	return c
}

func (r reshaping) result(out *relation) result {
	r.node.Open = out.open
	return result{relation: out, node: r.node}
}

func (b *binder) pivot(pivot *sql.Pivot, r reshaping) result {
	consumers := []plan.Expr{b.evaluate(r, pivot.For)}
	for _, aggregate := range pivot.Aggregates {
		consumers = append(consumers, b.evaluate(r, aggregate.Expr))
	}
	if pivot.Query != nil {
		b.evaluate(r, pivot.Query)
	}
	if pivot.Default != nil {
		b.evaluate(r, pivot.Default)
	}
	out := b.keep(r, consumers...)
	// An alias on the aggregate goes into every name, differently in each dialect.
	if len(pivot.In) == 0 || len(pivot.Aggregates) != 1 || !pivot.Aggregates[0].Alias.IsZero() {
		out.leaveOpen(b.gapAt(pivot.Span(), "the columns of this pivot are not known until it runs"), part{})
		return r.result(out)
	}
	for _, value := range pivot.In {
		literal, plain := value.Expr.(*sql.Literal)
		if plain {
			b.evaluate(r, literal)
		}
		switch {
		case !value.Alias.IsZero() && !value.Alias.Holed:
			r.add(out, b.derived(r.node, wordOf(value.Alias), value.Alias, consumers...)).Type = consumers[1].Type()
		case value.Alias.IsZero() && plain && !literal.Holed() && b.Dialect.IsSnowflake():
			r.add(out, b.derived(r.node, word{literal.Text, true}, value, consumers...)).Type = consumers[1].Type()
		default:
			out.leaveOpen(b.gapAt(value.Span(), "the name of this pivoted column is not known"), part{})
		}
	}
	// A name that is not here is as likely a misspelt pivot value as an upstream's loss.
	out.carried = slices.DeleteFunc(slices.Clone(out.carried), func(r *relation) bool { return !r.open && r.schema.Unlisted == 0 })
	return r.result(out)
}

func (b *binder) unpivot(unpivot *sql.Unpivot, r reshaping) result {
	var values []plan.Expr
	for _, item := range unpivot.In {
		values = append(values, b.evaluate(r, item.Expr))
	}
	r.node.Kind, r.node.IncludeNulls = plan.ColumnsToRows, unpivot.IncludeNulls
	if unpivot.Name.Holed || unpivot.Value.Holed || slices.ContainsFunc(unpivot.In, func(item *sql.Item) bool { return !b.Script.Certain(item) }) {
		return r.result(opaqueRelation(b.gapIn(unpivot)))
	}
	out := b.keep(r, values...)
	r.add(out, b.derived(r.node, wordOf(unpivot.Name), unpivot.Name)).Type = text
	value := r.add(out, b.derived(r.node, wordOf(unpivot.Value), unpivot.Value, values...))
	value.Type, _ = b.Dialect.Either(b.operands(values))
	value.Presumed = slices.ContainsFunc(values, presumed)
	return r.result(out)
}

func (b *binder) matchRecognize(match *sql.MatchRecognize, r reshaping) result {
	r.node.Kind, r.lenient, r.anyQualifier = plan.RowPattern, true, true
	out := &relation{}
	if match.AllRows {
		out = b.keep(r)
	}
	for _, key := range match.PartitionBy {
		if ref, plain := b.evaluate(r, key).(*plan.Ref); !plain {
			out.leaveOpen(b.gapAt(key.Span(), "the name of this partition key is not known"), part{})
		} else if !match.AllRows {
			r.node.Kept = append(r.node.Kept, ref.Column)
			out.add(ref.Column)
		}
	}
	for _, order := range match.OrderBy {
		b.evaluate(r, order.Expr)
	}
	for _, item := range match.Measures {
		e := b.evaluate(r, item.Expr)
		if item.Open || item.Name().Holed {
			out.leaveOpen(b.gapIn(item), part{})
			continue
		}
		c := r.add(out, b.derived(r.node, wordOf(item.Name()), item.Name(), e))
		c.Item, c.Type, c.Presumed = item.Span(), e.Type(), presumed(e)
	}
	for _, item := range match.Define {
		b.evaluate(r, item.Expr)
	}
	return r.result(out)
}
