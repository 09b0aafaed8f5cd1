package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/base/spelling"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/plan"
)

// unqualifiable binds a qualified name that was not found: either its table lacks the
// column, or there is no such table.
func (b *binder) unqualifiable(s *scope, column *sql.Column) plan.Expr {
	for level := s; level != nil; level = level.outer {
		t := b.tableNamed(level, column.Table())
		if t == nil {
			continue
		}
		only := b.only(level, t)
		// Snowflake is known to let one side of a `using` qualify the other's columns.
		if other, _ := b.knownIn(level, wordOf(column.Name)); other != nil && len(level.keys) > 0 {
			only.lenient = true
		}
		return b.refFrom(s, level, column.Span(), b.mention(column.Name, b.absent(only, column.Name, column)))
	}
	holder := b.fieldHolder(s, column)
	switch {
	case column.Name.Is("nextval") || anyHoled(column.Qualifier):
	case holder != nil && b.Dialect.IsSnowflake():
		b.reportDottedPath(s, column, holder)
	case holder == nil && !b.mayHoldFields(s, column):
		b.absentTable(s, column.Table(), column.Span())
	}
	if holder == nil {
		return b.ref(column.Span(), b.mention(column.Name, b.unresolved(column.Name.Value())))
	}
	b.mention(column.Qualifier[0], holder)
	key := b.constSlab.Put(plan.Const{Term: plan.Term{At: column.Name.Span(), Is: text}, Value: b.Script.Slice(column.Span())})
	field := b.operation(plan.Path, column.Span(), noType, b.ref(column.Qualifier[0].Span(), holder), key)
	b.mention(column.Name, b.newColumn(plan.Column{Kind: plan.Inline, Name: column.Name.Value(), NameSpan: column.Span(), Expr: field}))
	return field
}

// fieldHolder finds the column of `column.field` and `table.column.field`, as other dialects write them.
func (b *binder) fieldHolder(s *scope, column *sql.Column) *plan.Column {
	first := column.Qualifier[0]
	if t := b.tableNamed(s, first); t != nil && len(column.Qualifier) > 1 {
		return b.column(t.columns, wordOf(column.Qualifier[1]))
	}
	holder, _ := b.knownIn(s, wordOf(first))
	return holder
}

// mayHoldFields reports whether a qualifier could be a struct that is not known: a column
// of an open table or of an outer query, an alias, or a lambda's parameter.
func (b *binder) mayHoldFields(s *scope, column *sql.Column) bool {
	if !b.Dialect.DottedFields {
		return false
	}
	first := column.Qualifier[0]
	for level := s; level != nil; level = level.outer {
		holder, _ := b.knownIn(level, wordOf(first))
		if holder != nil || len(level.openParts()) > 0 || level.hasOtherAlias(first) || b.tableNamed(level, first) != nil {
			return true
		}
	}
	return false
}

func (b *binder) reportDottedPath(s *scope, column *sql.Column, holder *plan.Column) {
	parts := append(slices.Clone(column.Qualifier), column.Name)
	at := slices.IndexFunc(parts, func(part sql.Name) bool { return Alike(part.Value(), holder.Name) })
	if family := holder.Type.Family; at < 0 || at == len(parts)-1 || (holder.Type.Known() && !family.SemiStructured() && at == 0) {
		b.absentTable(s, column.Table(), column.Span())
		return
	}
	p := Problem{
		Kind: AbsentTable, Span: column.Span(), Subject: column.Table().Value(), Doubt: b.tableDoubt(s),
		Message: fmt.Sprintf("%s is an invalid identifier: %s is a column, and a dot does not reach into it.", b.quote(column.Span()), quoted(holder.Name)),
		Remedy:  "Write a colon before the first key.",
	}
	if holder.Type.Family.SemiStructured() {
		p.Repair = &Repair{source.Span{Start: parts[at].Span().End, End: parts[at+1].Span().Start}, ":"}
	}
	b.report(s, p)
}

// absentTable reports a qualifier that names no table in sight.
func (b *binder) absentTable(s *scope, qualifier sql.Name, at source.Span) {
	var names []string
	var renamed *Table
	for level := s; level != nil; level = level.outer {
		for _, t := range level.tables {
			if t.misspelt {
				return
			}
			if name := b.qualifierOf(t); name != "" {
				names = append(names, name)
			}
			if Alike(t.Name(b.Script), qualifier.Value()) || (t.Ref != nil && Alike(t.Ref.Name, qualifier.Value())) {
				renamed = cmp.Or(renamed, t)
			}
		}
	}
	p := Problem{
		Kind: AbsentTable, Span: at, Subject: qualifier.Value(), Doubt: b.tableDoubt(s),
		Message: fmt.Sprintf("%s is an invalid identifier: no table that it can see is called %s.", b.quote(at), quoted(wordOf(qualifier).written())),
		Remedy:  "Join that table, or use the name of one that is joined.",
	}
	meant := ""
	if i := slices.IndexFunc(names, func(name string) bool { return Alike(strings.Trim(name, `"`), qualifier.Value()) }); i >= 0 {
		meant = names[i]
	} else if renamed != nil {
		meant = b.qualifierOf(renamed)
	} else if nearest := b.nearest(qualifier.Value(), slices.Values(names)); isSlip(qualifier.Value(), nearest) {
		meant = nearest
	}
	switch {
	case s.clause == inOn && s.joinsLater(qualifier):
		p.Remedy = "Join that table before this one."
	case meant != "":
		p.Remedy, p.Repair = fmt.Sprintf("Write %s.", quoted(meant)), &Repair{qualifier.Span(), meant}
	case len(names) == 1:
		p.Remedy = fmt.Sprintf("The only table here is %s.", quoted(names[0]))
	}
	b.report(s, p)
}

// joinsLater reports whether the `from` gives a table this name.
func (s *scope) joinsLater(name sql.Name) bool {
	return s.sel != nil && slices.ContainsFunc(s.sel.Syntax.From, func(j *sql.Join) bool {
		written, named := j.Table.Source.(*sql.TableName)
		return j.Table.Alias.Equal(name) || (named && j.Table.Alias.IsZero() && written.Name.Equal(name))
	})
}

// tableDoubt says why a qualifier that seems to name no table may be valid, or "".
func (b *binder) tableDoubt(s *scope) string {
	for level := s; level != nil; level = level.outer {
		if b.unread(level.extent) {
			return textUnread
		}
		if level.lenient {
			return maybeElsewhere
		}
		if level.sel != nil && (level.hidden != nil || level.doubtsOf().hidden || (level.doubtsOf().firstHole >= 0 && len(level.tables) == 0)) {
			return textHidden
		}
		for _, t := range level.tables {
			if doubt := b.namelessDoubt(t); doubt != "" {
				return doubt
			}
		}
	}
	return ""
}

// namelessDoubt says why the name by which a table qualifies its columns is not known, or "".
func (b *binder) namelessDoubt(t *Table) string {
	_, nested := t.Syntax.Source.(*sql.Nested)
	switch alias := t.Syntax.Alias; {
	case alias.Holed:
		return textHidden
	case nested:
		return maybeElsewhere
	case !alias.IsZero() && t.Kind != UnknownTable:
		return ""
	case t.Input != nil:
		return b.namelessDoubt(t.Input)
	case t.Kind == UnknownTable:
		return textHidden
	case t.Ref != nil && b.Catalog.Schema(t.Ref).Identifier == "":
		return maybeRenamed
	case t.Kind == FunctionTable, t.Kind == ValuesTable:
		return maybeRenamed // It may answer to the function's name.
	}
	return ""
}

// isSlip reports whether one name is the other with a typing slip or, if they are long, two.
func isSlip(name, meant string) bool {
	const shortest, long = 4, 10
	limit := 1
	if len(meant) >= long {
		limit = 2
	}
	return len(meant) >= shortest && spelling.Slips(name, meant, limit) <= limit
}

// checkAlias reports a table that has the name of an earlier one in its `from`.
func (b *binder) checkAlias(s *scope, t *Table) {
	name := t.Syntax.Alias
	if written, ok := t.Syntax.Source.(*sql.TableName); ok && name.IsZero() && t.Kind == CTETable {
		name = written.Name
	}
	if name.IsZero() || name.Holed {
		return
	}
	b.spend(len(s.tables) / 8)
	for _, earlier := range s.tables {
		if (earlier.Kind == CTETable || !earlier.Syntax.Alias.IsZero()) && b.answersTo(earlier, name) {
			t.misspelt = true
			b.reportOnSnowflake(s, Problem{
				Kind: AbsentTable, Span: name.Span(), Subject: "duplicate " + name.Value(), Doubt: s.hiddenDoubt(),
				Message: fmt.Sprintf("%s is a duplicate alias: two tables of this select have that name.", quoted(name.Value())),
				Remedy:  "Give each table a name of its own.",
				Related: Related{earlier.Syntax.Span(), "The other is here."},
			})
			return
		}
	}
}

// checkBareTable reports a name of one part that is no CTE. If it is a slip from one, the query cannot mean a table.
func (b *binder) checkBareTable(s *scope, t *Table, name sql.Name) {
	p := Problem{
		Kind: BareTable, Span: name.Span(), Subject: name.Value(),
		Message: fmt.Sprintf("%s is no CTE of this query, so %s looks for a table of that name.", quoted(wordOf(name).written()), b.warehouse()),
	}
	readable := func(yield func(string) bool) {
		for ctes := s.ctes; ctes != nil; ctes = ctes.parent {
			for _, c := range ctes.ctes {
				if c.node != nil && !yield(wordOf(c.syntax.Name).written()) {
					return
				}
			}
		}
	}
	if meant := b.nearest(name.Value(), readable); isSlip(name.Value(), strings.Trim(meant, `"`)) {
		t.misspelt = true
		p.Kind, p.Remedy, p.Repair = AbsentTable, fmt.Sprintf("Write %s.", quoted(meant)), &Repair{name.Span(), meant}
	}
	b.report(s, p)
}
