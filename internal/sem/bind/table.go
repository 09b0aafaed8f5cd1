package bind

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/il-review/il-review/internal/base/english"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

func (b *binder) table(syntax *sql.Table, join *sql.Join, s *scope) *Table {
	t := b.tableSlab.Put(Table{Syntax: syntax, Join: join, Select: s.sel})
	b.Tables = append(b.Tables, t)
	out := b.source(t, s)
	if len(syntax.Columns) > 0 {
		b.expand(out.relation, syntax.Span())
		out = b.rename(s, out, syntax.Columns, false)
	}
	for _, m := range syntax.Modifiers {
		out.node = opaque(s.block, construct(m.Span(), "the "+m.Name+" clause"), out.node)
		if m.Name != "at" && m.Name != "before" && m.Name != "sample" {
			s.hidden = b.gapAt(m.Span(), m.Name+" adds columns of its own")
		}
	}
	t.columns, t.Rows = out.relation, out.node
	return t
}

func (b *binder) source(t *Table, s *scope) result {
	switch src := t.Syntax.Source.(type) {
	case *sql.Relation:
		return b.relationTable(t, src, s)
	case *sql.TableName:
		return b.namedTable(t, src, s)
	case *sql.Query:
		reached := s.reached
		out := b.query(src, s.inside())
		if s.reached > reached && !t.Syntax.Lateral {
			b.reportSideways(s, t)
		}
		t.Kind, t.Selects = SubqueryTable, out.selects
		return out
	case *sql.Values:
		t.Kind = ValuesTable
		return b.values(src, s)
	case *sql.TableFunc:
		t.Kind = FunctionTable
		return b.tableFunction(src, s)
	case *sql.Nested:
		inner := b.only(s)
		inner.place = s.place
		if rows := b.from(src.From, inner); rows != nil {
			return result{node: rows, relation: b.row(inner, t.Syntax.Span())}
		}
	case *sql.Pivot:
		return b.pivot(src, b.reshape(t, src.Input, s))
	case *sql.Unpivot:
		return b.unpivot(src, b.reshape(t, src.Input, s))
	case *sql.MatchRecognize:
		return b.matchRecognize(src, b.reshape(t, src.Input, s))
	case *sql.Stage:
		return b.unlisted(s, src, "a staged file")
	}
	return b.unknownRows(t.Syntax.Source, s.block)
}

// reportSideways reports a subquery that reads the tables before it, and is not lateral.
func (b *binder) reportSideways(s *scope, t *Table) {
	b.reportOnSnowflake(s, Problem{
		Kind: AbsentTable, Span: t.Syntax.Span(), Subject: "lateral " + t.Syntax.Alias.Value(),
		Message: "This subquery reads a table that stands before it in the from, which is an invalid identifier there.",
		Remedy:  `Write "lateral" before it, or move the condition to the join's on.`,
	})
}

// unlisted is the result of a table whose columns only the warehouse knows.
func (b *binder) unlisted(s *scope, src sql.Node, what string) result {
	return result{
		node:     opaque(s.block, construct(src.Span(), what)),
		relation: opaqueRelation(b.gapAt(src.Span(), "the columns of "+what+" are not known")),
	}
}

func (b *binder) relationTable(t *Table, src *sql.Relation, s *scope) result {
	if t.Ref = b.Rendered.Relation(src.Index); t.Ref == nil {
		return b.unknownRows(src, s.block)
	}
	kind := plan.NodeTable
	switch t.Kind = NodeTable; t.Ref.Kind {
	case dbt.ToSource:
		t.Kind, kind = SourceTable, plan.SourceTable
	case dbt.ToThis:
		t.Kind, kind = ThisTable, plan.ThisTable
	default:
	}
	if t.Kind != ThisTable && t.Ref.Resolution == dbt.Resolved {
		t.node = t.Ref.Target
	}
	return b.scan(t, s, kind, b.Catalog.Schema(t.Ref))
}

func (b *binder) namedTable(t *Table, name *sql.TableName, s *scope) result {
	if name.Holed() {
		return b.scan(t, s, plan.UnknownTable, NoSchema)
	}
	t.Kind = LiteralTable
	if len(name.Qualifier) > 0 {
		return b.qualifiedTable(t, name, s)
	}
	for ctes := s.ctes; ctes != nil; ctes = ctes.parent {
		for i := ctes.names.Find(name.Name.Value()); i >= 0; i = ctes.names.Next(i) {
			c := &ctes.ctes[i]
			if b.spend(1); !b.same(wordOf(c.syntax.Name), wordOf(name.Name)) {
				continue
			}
			if c.relation != nil {
				// Which of two CTEs of one name the warehouse takes is not known.
				s.lenient = s.lenient || ctes.names.Next(i) >= 0
				return b.readCTE(s, t, c)
			}
			if !c.syntax.Span().Contains(name.Span()) {
				t.Kind = UnknownTable // A CTE that is defined later may be what is meant.
			}
		}
		if ctes.with.Open() || b.unread(ctes.with.Span()) {
			t.Kind = UnknownTable
		}
	}
	if t.Kind == UnknownTable {
		return b.scan(t, s, plan.UnknownTable, NoSchema)
	}
	b.checkBareTable(s, t, name.Name)
	return b.scan(t, s, plan.LiteralTable, NoSchema)
}

func (b *binder) qualifiedTable(t *Table, name *sql.TableName, s *scope) result {
	owner := b.tableNamed(s, name.Qualifier[0])
	holder, _ := b.knownIn(s, wordOf(name.Qualifier[0]))
	if holder != nil || (owner != nil && !owner.Syntax.Alias.IsZero()) {
		t.Kind = FunctionTable
		s.reached++
		return b.unlisted(s, name, "a nested field")
	}
	schema := NoSchema
	if len(name.Qualifier) == 2 {
		schema = b.Catalog.SchemaAt(dbt.RelationName{Database: name.Qualifier[0].Key(), Schema: name.Qualifier[1].Key(), Identifier: name.Name.Key()})
		t.node = schema.Source
	}
	return b.scan(t, s, plan.LiteralTable, schema)
}

func (b *binder) scan(t *Table, s *scope, kind plan.ScanKind, schema *Schema) result {
	scan := &plan.Scan{Step: plan.Step{Span: t.Syntax.Span(), Block: s.block}, Kind: kind, Table: t.node, Ref: t.Ref, Name: t.Name(b.Script)}
	r := b.relations.New()
	r.table, r.scan, r.schema, r.open = t, scan, schema, !schema.Complete
	if r.carried = []*relation{r}; !r.open {
		r.placed = schema.Proven
	}
	return result{relation: r, node: scan}
}

// values names its columns column1, column2 and so on.
func (b *binder) values(syntax *sql.Values, s *scope) result {
	node := &plan.Values{Step: plan.Step{Span: syntax.Span(), Block: s.block}}
	out := result{relation: &relation{}, node: node}
	var columns [][]plan.Expr
	certain, whole := -1, true
	for _, row := range syntax.Rows {
		tuple, ok := row.(*sql.Tuple)
		if !ok {
			whole, out.node = false, opaque(s.block, b.causeIn(row), node)
			continue
		}
		values := b.exprs(s, tuple.Exprs)
		if node.Rows = append(node.Rows, values); len(b.Rendered.Holes)+len(b.Script.Errors) == 0 || b.Script.Certain(row) {
			if certain < 0 {
				certain = len(values)
			} else if whole && len(values) != certain {
				whole = false
				b.reportRow(s, tuple, certain)
			}
		}
		for i, value := range values {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], value)
		}
	}
	for i, values := range columns {
		c := b.derived(node, word{text: "column" + strconv.Itoa(i+1)}, values[0], values...)
		if whole {
			c.Type, _ = b.Dialect.Either(b.operands(values))
		}
		out.add(c)
	}
	node.Columns = out.columns
	if slices.ContainsFunc(node.Rows, func(row []plan.Expr) bool { return len(row) != len(columns) }) {
		node.Rows, out.node = nil, opaque(s.block, construct(syntax.Span(), "rows of unequal width"), node)
	}
	if certain < 0 {
		out.leaveOpen(b.gapIn(syntax), part{})
	}
	return out
}

func (b *binder) reportRow(s *scope, row *sql.Tuple, width int) {
	b.report(s, Problem{
		Kind: UnequalWidth, Span: row.Span(), Subject: "values",
		Message: fmt.Sprintf("This row has %s and the first has %d, which %s refuses.", english.Count(len(row.Exprs), "value"), width, b.warehouse()),
		Remedy:  "Give every row the same number of values.",
	})
}

// derived makes a column of unknown type, named at some text, into which some expressions flow.
func (b *binder) derived(by plan.Node, name word, at sql.Node, from ...plan.Expr) *plan.Column {
	var sources []*plan.Column
	for _, e := range from {
		sources = plan.AppendReads(sources, e)
	}
	b.spend(len(sources))
	return b.newColumn(plan.Column{Kind: plan.Derived, Name: name.text, Quoted: name.quoted, NameSpan: at.Span(), Node: by, Sources: sources})
}

// checkGivesRows reports a function that makes an array, such as split, in the place of a table function.
func (b *binder) checkGivesRows(s *scope, call *plan.Call) {
	if call.Function != nil && call.Function.Kind == dialect.Scalar && call.Is.Family == dialect.Array {
		b.reportOnSnowflake(s, Problem{
			Kind: Misplaced, Span: call.At, Subject: call.Name + " as a table",
			Message: call.Name + "() gives an array, and is no table function.", Remedy: `Write "lateral flatten(input => ` + call.Name + `(…))".`,
		})
	}
}

func (b *binder) tableFunction(syntax *sql.TableFunc, s *scope) result {
	node := &plan.TableFunction{Step: plan.Step{Span: syntax.Span(), Block: s.block}}
	var function *dialect.Function
	if call, ok := syntax.Expr.(*sql.Call); ok {
		made := b.plainCall(s, call, b.Dialect.Function(call.Func()))
		node.Call, function = made, made.Function
		b.checkGivesRows(s, made)
	} else {
		node.Call = b.expr(s, syntax.Expr)
	}
	out := result{relation: &relation{}, node: node}
	add := func(name word) *plan.Column {
		c := b.derived(node, name, syntax, node.Call)
		node.Columns = append(node.Columns, c)
		return c
	}
	if function == nil || function.Columns == nil {
		out.leaveOpen(b.gapAt(syntax.Span(), "the columns of this table function are not known"), part{})
		out.invent = add
		return out
	}
	for _, known := range function.Columns {
		c := add(word{text: known.Name})
		c.Type = known.Type
		out.add(c)
	}
	return out
}
