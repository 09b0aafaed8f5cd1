package bind

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/il-review/il-review/internal/base/marker"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/plan"
)

// clause is the part of a select that is being bound.
type clause uint8

const (
	inFrom clause = iota
	inOn
	inSelect
	inWhere
	inGroupBy
	inHaving
	inQualify
	inOrderBy
	inLimit
	// inReshape is a pivot or a match_recognize, which have rules of their own.
	inReshape
)

func (c clause) String() string {
	return [...]string{"from", "on", "select", "where", "group by", "having", "qualify", "order by", "limit", "pivot"}[c]
}

// scope is the names that the expressions of one select can see, and what binding them has gathered.
type scope struct {
	place
	sel   *Select
	block *plan.Block
	// extent is the select with its `order by`.
	extent source.Span

	tables []*Table
	// first is the first of them in sight: an `on` does not see past a comma.
	first int
	// keys has those of the latest join first.
	keys []joinKey
	// aliases are the select items bound so far that have one.
	aliases relation
	// ordered is the output, once `order by` is being read.
	ordered *relation
	// joinedOn are the columns of open tables that an `on` names with their table.
	joinedOn []tableColumn
	// floating are the columns that one of several open tables has, by assumedKey.
	floating map[string]*plan.Column

	clause clause
	// item is the select item being bound, and within the aggregate or window function.
	item   *sql.Item
	within *sql.Call
	// items, aggregate and window gather the columns that their operators make.
	items     *plan.Project
	aggregate *plan.Aggregate
	window    *plan.Window
	// shadowed has, for a name that a table's column won, the select alias that it could also mean.
	shadowed map[*plan.Ref]*plan.Column
	// reached counts the reads of its columns from inside subqueries and table functions.
	reached int
	// obscure, if it has a Reason, is why the rows are not as the plan would have them.
	obscure plan.Cause

	// hidden says why the `from` may have more columns than its tables show.
	hidden        *Gap
	hiddenAliases bool
	// lenient marks a scope in which an unknown name proves nothing.
	lenient bool
	// anyQualifier is for match_recognize, where qualifiers are pattern symbols.
	anyQualifier bool
}

// inside is the place of a subquery of this scope.
func (s *scope) inside() place { return place{ctes: s.ctes, outer: s, cte: s.cte, parent: s.sel} }

// only is a scope of some tables alone.
func (b *binder) only(s *scope, tables ...*Table) *scope {
	only := b.scopes.New()
	only.sel, only.block, only.extent, only.tables, only.hidden, only.lenient = s.sel, s.block, s.extent, tables, s.hidden, s.lenient
	return only
}

// side is a scope of a run of the tables, with their keys.
func (b *binder) side(s *scope, first, end int) *scope {
	side := b.only(s, s.tables[first:end]...)
	for _, key := range s.keys {
		if first <= key.first && key.end <= end {
			side.keys = append(side.keys, joinKey{key.column, key.first - first, key.end - first})
		}
	}
	return side
}

// tableNamed finds the table of this scope that a qualifier names.
func (b *binder) tableNamed(s *scope, name sql.Name) *Table {
	if name.IsZero() {
		return nil
	}
	b.spend(len(s.tables) / 8)
	for _, t := range s.tables[s.first:] {
		if b.answersTo(t, name) {
			return t
		}
	}
	return nil
}

func (b *binder) answersTo(t *Table, name sql.Name) bool {
	if alias := t.Syntax.Alias; !alias.IsZero() {
		return b.same(word{alias.Text, alias.Quoted}, word{name.Text, name.Quoted})
	}
	if t.Input != nil {
		return b.answersTo(t.Input, name)
	}
	if t.Ref == nil {
		written, ok := t.Syntax.Source.(*sql.TableName)
		return ok && b.same(wordOf(written.Name), wordOf(name))
	}
	if m, ok := name.Marker(); ok && m.Kind == marker.Relation {
		ref := b.Rendered.Relation(m.Index)
		return ref != nil && ref.String() == t.Ref.String()
	}
	// Whether dbt quotes a relation's name is a setting, so its letter case proves nothing.
	text := strings.TrimPrefix(name.Text, "__dbt__cte__")
	return Alike(t.Ref.Name, text) || Alike(b.Catalog.Schema(t.Ref).Identifier, text)
}

func (b *binder) ref(at source.Span, c *plan.Column) *plan.Ref {
	return b.refSlab.Put(plan.Ref{At: at, Column: c})
}

// refFrom reads, in one scope, a column that was found in the same or an outer one.
func (b *binder) refFrom(s, owner *scope, at source.Span, c *plan.Column) *plan.Ref {
	ref := b.ref(at, c)
	if ref.Outer = owner != s || s.clause == inFrom; ref.Outer {
		owner.reached++
		b.correlated = b.correlated || owner != s
	}
	return ref
}

func (b *binder) mention(name sql.Name, c *plan.Column) *plan.Column {
	b.References = append(b.References, Reference{name.Span(), c})
	return c
}

// resolve binds a column reference.
func (b *binder) resolve(s *scope, column *sql.Column) plan.Expr {
	if b.onRead != nil {
		b.onRead(s, column)
	}
	if column.Name.Holed {
		return b.ref(column.Span(), b.mention(column.Name, b.unresolved(column.Name.Value())))
	}
	if b.mayBeString(s, column) {
		return &plan.Unknown{Term: plan.Term{At: column.Span()}, InText: true, Cause: construct(column.Span(), "text in double quotes")}
	}
	if e := b.lookUp(s, column); e != nil {
		return e
	}
	if e := b.behindComma(s, column); e != nil {
		return e
	}
	if len(column.Qualifier) > 0 && !s.anyQualifier {
		return b.unqualifiable(s, column)
	}
	return b.ref(column.Span(), b.mention(column.Name, b.absent(s, column.Name, column)))
}

// mayBeString reports whether a name in double quotes is text, as on BigQuery, for all that is known.
func (b *binder) mayBeString(s *scope, column *sql.Column) bool {
	if !b.Dialect.QuotedStrings || len(column.Qualifier) > 0 || b.Script.Text[column.Span().Start] != '"' {
		return false
	}
	c, _ := b.knownIn(s, wordOf(column.Name))
	return c == nil || b.Dialect.Name != "other"
}

// lookUp finds a name from the innermost scope outward, or returns nil.
func (b *binder) lookUp(s *scope, column *sql.Column) plan.Expr {
	for level := s; level != nil; level = level.outer {
		var e plan.Expr
		if len(column.Qualifier) == 0 || s.anyQualifier {
			e = b.bare(s, level, column)
		} else {
			e = b.qualified(s, level, column)
		}
		if e != nil {
			return e
		}
	}
	return nil
}

// behindComma finds a name of an `on` in the tables before the last comma.
func (b *binder) behindComma(s *scope, column *sql.Column) plan.Expr {
	first := s.first
	if first == 0 {
		return nil
	}
	s.first = 0
	e := b.lookUp(s, column)
	if s.first = first; e != nil {
		b.reportOnSnowflake(s, Problem{
			Kind: AbsentTable, Span: column.Span(), Subject: column.Table().Value(),
			Message: fmt.Sprintf("%s is an invalid identifier here: a comma binds looser than a join, so this on sees only the tables after the comma.", b.quote(column.Span())),
			Remedy:  `Write "cross join" for the comma.`,
			Repair:  b.crossJoinFor(s.tables[first].Join),
		})
	}
	return e
}

func (b *binder) crossJoinFor(comma *sql.Join) *Repair { return &Repair{comma.Keyword, " cross join"} }

func (b *binder) qualified(s, level *scope, column *sql.Column) plan.Expr {
	t := b.tableNamed(level, column.Table())
	if t == nil {
		return nil
	}
	name := wordOf(column.Name)
	var c *plan.Column
	if i := b.position(t.columns, name, -1); i >= 0 {
		c = b.columnAt(t.columns, i)
		b.checkRepeated(s, level, t, i, column)
	} else if c = b.assume(t.columns, name); c != nil {
		b.noteUnverified(s, []*Table{t}, column.Name)
		if level == s && s.clause == inOn && b.spliced == 0 {
			s.joinedOn = append(s.joinedOn, tableColumn{t, c})
		}
	} else {
		return b.underSameName(s, level, t, column)
	}
	return b.refFrom(s, level, column.Span(), b.mention(column.Name, c))
}

// underSameName looks a column up in the later tables that have the name of one that lacks it.
// Trino allows that, and elsewhere the name itself has been reported.
func (b *binder) underSameName(s, level *scope, lacking *Table, column *sql.Column) plan.Expr {
	for _, t := range level.tables[slices.Index(level.tables, lacking)+1:] {
		if !b.answersTo(t, column.Table()) {
			continue
		}
		if c := b.column(t.columns, wordOf(column.Name)); c != nil {
			return b.refFrom(s, level, column.Span(), b.mention(column.Name, c))
		}
	}
	return nil
}

// bare looks a name with no qualifier up in one level of the scope: the output for
// an `order by`, then the tables, then the select's own aliases.
func (b *binder) bare(s, level *scope, column *sql.Column) plan.Expr {
	name := wordOf(column.Name)
	alias := b.known(&level.aliases, name)
	// In Snowflake's `order by`, an alias comes first even inside an aggregate.
	aliasFirst := alias != nil && b.Dialect.IsSnowflake()
	if level.ordered != nil && (level.within == nil || aliasFirst) {
		if c := b.known(level.ordered, name); c != nil {
			return b.useAlias(s, level, column, c, false)
		}
	}
	if b.namesElement(level, column.Name) {
		return b.ref(column.Span(), b.mention(column.Name, b.unresolved(name.text)))
	}
	c, rival := b.knownIn(level, name)
	certain := c != nil
	if rival == nil && alias == nil && level == s {
		b.checkJoinedOn(s, column, c)
	}
	switch {
	case rival != nil && alias != nil && !b.Dialect.IsSnowflake():
		return b.useAlias(s, level, column, alias, false)
	case c != nil:
		b.checkAmbiguity(s, level, column, c, rival)
	default:
		open := level.openParts()
		// A table's column comes before an alias, but only a sign of one counts.
		if alias != nil && !b.prefersColumn(level, open, name, alias) {
			return b.useAlias(s, level, column, alias, len(open) > 0)
		}
		if level.clause == inOn && len(open) > 0 && !b.hasSign(level, open, name) && level.coins(column.Name) {
			// The items are bound after the `from`, so this one is not there to be read yet.
			return b.ref(column.Span(), b.mention(column.Name, b.unresolved(name.text)))
		}
		if c = b.assumeAmong(level, open, name); c == nil && alias != nil {
			return b.useAlias(s, level, column, alias, false)
		} else if c == nil {
			return nil
		}
		b.noteUnverified(s, level.tables, column.Name)
	}
	if level != s && s.item != nil && !b.checkCorrelated(s, level, column) {
		return b.ref(column.Span(), b.mention(column.Name, b.unresolved(name.text)))
	}
	ref := b.refFrom(s, level, column.Span(), b.mention(column.Name, c))
	// Snowflake takes the column even where only the alias would compile, but other warehouses need not.
	if alias != nil && level == s && (!certain || !b.Dialect.IsSnowflake()) {
		if s.shadowed == nil {
			s.shadowed = map[*plan.Ref]*plan.Column{}
		}
		s.shadowed[ref] = alias
	}
	return ref
}

// namesElement reports whether a name is the alias of an `unnest`, which on some warehouses is the element itself.
func (b *binder) namesElement(s *scope, name sql.Name) bool {
	if !b.Dialect.TableAsValue {
		return false
	}
	t := b.tableNamed(s, name)
	return t != nil && t.Kind == FunctionTable && t.columns.next(name.Value(), -1) < 0
}

func (s *scope) openParts() (open []part) {
	for _, t := range s.tables[s.first:] {
		if t.columns.open {
			open = append(open, part{relation: t.columns})
		}
	}
	return open
}

// prefersColumn reports whether a name that an alias has is more likely a column of an open table.
func (b *binder) prefersColumn(s *scope, open []part, name word, alias *plan.Column) bool {
	if len(open) == 0 {
		return false
	}
	if b.hasSign(s, open, name) {
		return true
	}
	_, misplaced := b.misplacedIn(s, alias.Expr)
	return misplaced
}

// hasSign reports whether anything shows that one of some open tables has a column.
func (b *binder) hasSign(s *scope, open []part, name word) bool {
	return s.floating[b.assumedKey(name)] != nil || slices.ContainsFunc(open, func(p part) bool { return b.hinted(p.relation, name) })
}

// assumeAmong is assumeInOne that gives one column for one name, also where its table is not known.
func (b *binder) assumeAmong(s *scope, open []part, name word) *plan.Column {
	if len(open) == 0 || (s.connects() && b.Dialect.IsPseudoColumn(strings.ToLower(name.text))) {
		return nil
	}
	c := b.assumeInOne(open, name)
	if c == nil || c.Kind != plan.Unresolved || len(open) == 1 {
		return c
	}
	key := b.assumedKey(name)
	if s.floating == nil {
		s.floating = map[string]*plan.Column{}
	}
	if s.floating[key] == nil {
		s.floating[key] = c
	}
	return s.floating[key]
}

func (s *scope) connects() bool { return s.sel != nil && s.sel.Syntax.Connect != nil }

// useAlias reads a select item in its own select, which is to evaluate its expression again.
func (b *binder) useAlias(s, level *scope, column *sql.Column, item *plan.Column, guessed bool) plan.Expr {
	b.mention(column.Name, item)
	c := b.inlined(level, item)
	if guessed {
		c = b.newColumn(plan.Column{Kind: plan.Inline, Name: item.Name, NameSpan: item.NameSpan, Guessed: true, Expr: b.ref(column.Span(), c)})
		b.noteCandidates(c, level.openParts())
	}
	ref := b.refFrom(s, level, column.Span(), c)
	if level == s && c.Kind != plan.Stored {
		b.checkAliasPlace(s, column, ref)
	}
	return ref
}

// inlined is the column by which a select reads one of its own output columns.
func (b *binder) inlined(s *scope, item *plan.Column) *plan.Column {
	if item.Node != s.items {
		return item
	}
	if ref, plain := item.Expr.(*plan.Ref); plain && !ref.Outer {
		return ref.Column
	}
	inline := *item
	inline.Kind, inline.Node = plan.Inline, nil
	made := b.newColumn(inline)
	item.Expr = b.ref(item.Expr.Span(), made)
	return made
}

// knownIn returns the column of a name that a table in sight certainly has, and a
// second such column if there is one.
func (b *binder) knownIn(s *scope, name word) (c, rival *plan.Column) {
	b.spend((len(s.keys) + len(s.tables)) / 8)
	for _, key := range s.keys {
		if key.first >= s.first && b.same(nameOf(key.column), name) {
			return key.column, nil
		}
	}
	for _, t := range s.tables[s.first:] {
		for i := b.position(t.columns, name, -1); i >= 0; i = b.position(t.columns, name, i) {
			if c != nil {
				return c, b.columnAt(t.columns, i)
			}
			c = b.columnAt(t.columns, i)
		}
	}
	return c, nil
}

// read binds a name that is no expression, such as the key of a `using`, in the tables of a scope.
func (b *binder) read(s *scope, name sql.Name) *plan.Column {
	if name.Holed {
		return b.mention(name, b.unresolved(name.Value()))
	}
	c, _ := b.knownIn(s, wordOf(name))
	if c == nil {
		if c = b.assumeAmong(s, s.openParts(), wordOf(name)); c != nil {
			b.noteUnverified(s, s.tables, name)
		} else {
			c = b.absent(s, name, nil)
		}
	}
	return b.mention(name, c)
}

// positional binds `$1` and `t.$1`.
func (b *binder) positional(s *scope, variable *sql.Variable) plan.Expr {
	tables := s
	if n := len(variable.Qualifier); n > 0 {
		t := b.tableNamed(s, variable.Qualifier[n-1])
		if t == nil {
			return b.ref(variable.Span(), b.unresolved(""))
		}
		tables = b.only(s, t)
	}
	row := b.row(tables, variable.Span())
	n, err := strconv.Atoi(strings.TrimPrefix(variable.Name.Text, "$"))
	if err != nil || n < 1 || n > row.placed {
		return b.ref(variable.Span(), b.unresolved(""))
	}
	b.References = append(b.References, Reference{variable.Span(), row.columns[n-1]})
	return b.refFrom(s, s, variable.Span(), row.columns[n-1])
}
