package bind

import (
	"regexp"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// row is what `*` gives in a scope: the join keys once, then each table's other columns.
// Where a name means the first column that has it, the star gives that one alone.
func (b *binder) row(s *scope, span source.Span) *relation {
	if len(s.tables) == 1 && s.hidden == nil {
		return b.expand(s.tables[0].columns, span)
	}
	// Hidden text may be a `using` too.
	once := s.hidden != nil || b.takesFirst(s)
	out, shared := &relation{}, &Names{}
	for i, t := range s.tables {
		b.spend(len(s.keys))
		if !once {
			shared = &Names{}
		}
		for _, key := range s.keys {
			if key.first <= i && i < key.end && shared.Find(key.column.Name) < 0 {
				shared.Add(key.column.Name)
				if key.first == i {
					out.add(key.column)
				}
			}
		}
		before := len(out.columns)
		b.appendRelation(out, b.expand(t.columns, span), shared)
		if once {
			for _, c := range out.columns[before:] {
				shared.Add(c.Name)
			}
		}
	}
	if s.hidden != nil {
		out.leaveOpen(s.hidden, part{})
	}
	return out
}

// star expands a star that is a select item.
func (b *binder) star(item *sql.Item, star *sql.Star, s *scope) *relation {
	tables := s.tables
	if len(star.Qualifier) > 0 {
		tables = nil
		if t := b.tableNamed(s, star.Table()); t != nil {
			tables = []*Table{t}
		}
	}
	for _, t := range tables {
		s.sel.stars = append(s.sel.stars, Star{Item: item, Table: t, Excluded: len(star.Exclude)})
	}
	out := b.starRelation(item, star, s)
	for _, t := range tables {
		if t.Kind != CTETable && t.Kind != SubqueryTable {
			nameAt(t.columns.columns, item)
		}
	}
	return out
}

// nameAt makes a star the item of the stored columns that it brings into the query.
func nameAt(columns []*plan.Column, star *sql.Item) {
	for _, c := range columns {
		if c != nil && c.Kind == plan.Stored && c.Item.Len() == 0 {
			c.Item, c.NameSpan = star.Span(), star.Span()
		}
	}
}

// StarWithoutTable is the Reason of the Gap that a bare `select *` leaves.
const StarWithoutTable = "this * has no table to read"

// starRelation is the columns of a star. The item is nil for a star within a call.
func (b *binder) starRelation(item *sql.Item, star *sql.Star, s *scope) *relation {
	from := s
	if len(star.Qualifier) > 0 {
		t := b.tableNamed(s, star.Table())
		if t == nil {
			b.checkStarQualifier(s, star)
			return opaqueRelation(b.gapAt(star.Span(), "no table is known by the name before this *"))
		}
		from = b.only(s, t)
		from.hidden = nil
	} else if len(s.tables) == 0 && s.hidden == nil {
		if item != nil {
			doubt := b.tableDoubt(s)
			if b.Dialect.IsSnowflake() {
				doubt = maybeDual
			}
			b.report(s, Problem{
				Kind: AbsentTable, Span: star.Span(), Subject: "*", Doubt: doubt,
				Message: "This * has no table to read, since the select has no from.", Remedy: "Add the from.",
			})
		}
		return opaqueRelation(b.gapAt(star.Span(), StarWithoutTable))
	}
	all := b.row(from, star.Span())
	if star.Ilike == nil && len(star.Exclude)+len(star.Replace)+len(star.Rename) == 0 {
		return all
	}
	keeps, known := ilikeFilter(star.Ilike)
	if !known || anyHoled(star.Exclude) ||
		slices.ContainsFunc(star.Rename, func(r sql.Rename) bool { return r.From.Holed || r.To.Holed }) ||
		slices.ContainsFunc(star.Replace, func(i *sql.Item) bool { return i.Open || i.Alias.Holed }) {
		return opaqueRelation(b.gapIn(star))
	}
	// The modifiers name the star's own columns, never an alias or an outer one.
	own := b.side(from, 0, len(from.tables))
	except := &Names{}
	for _, name := range star.Exclude {
		b.read(own, name)
		except.Add(name.Value())
	}
	for _, c := range all.columns {
		if !keeps(c.Name) {
			except.Add(c.Name)
		}
	}
	out := &relation{}
	b.appendRelation(out, all, except)
	if out.open && (star.Ilike != nil || len(star.Replace)+len(star.Rename) > 0) {
		out.parts[0].vague = true
	}
	if item != nil {
		b.substitute(out, except, item, star, s, own)
	}
	return out
}

// checkStarQualifier reports the t of `t.*` unless an outer query has it, or it may be a struct.
func (b *binder) checkStarQualifier(s *scope, star *sql.Star) {
	for level := s.outer; level != nil; level = level.outer {
		if b.tableNamed(level, star.Table()) != nil {
			return
		}
	}
	if b.Dialect.IsSnowflake() && !anyHoled(star.Qualifier) {
		b.absentTable(s, star.Table(), star.Span())
	}
}

// substitute applies `replace`, then `rename`, to the expansion of a star.
func (b *binder) substitute(out *relation, except *Names, item *sql.Item, star *sql.Star, s, own *scope) {
	put := func(name sql.Name, with func(old *plan.Column) *plan.Column) {
		old := b.read(own, name)
		b.spend(len(out.columns))
		if i := slices.IndexFunc(out.columns, func(c *plan.Column) bool { return Alike(c.Name, name.Value()) }); i >= 0 {
			out.columns[i] = with(out.columns[i])
		} else if out.open {
			except.Add(name.Value())
			out.add(with(old))
		}
	}
	for _, replacement := range star.Replace {
		put(replacement.Alias, func(*plan.Column) *plan.Column { return b.selected(replacement, s) })
	}
	for _, rename := range star.Rename {
		put(rename.From, func(old *plan.Column) *plan.Column {
			c := b.renamed(s.items, b.inlined(s, old), rename.To)
			c.Item = item.Span()
			return c
		})
	}
	s.hiddenAliases = s.hiddenAliases || len(star.Rename) > 0
}

// ilikeFilter returns the test of `* ilike pattern`, if the pattern is known.
func ilikeFilter(pattern sql.Expr) (keeps func(string) bool, known bool) {
	if pattern == nil {
		return func(string) bool { return true }, true
	}
	literal, ok := pattern.(*sql.Literal)
	if !ok || literal.Holed() {
		return nil, false
	}
	wildcards := strings.NewReplacer("%", ".*", "_", ".")
	re, err := regexp.Compile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(literal.Value())) + "$")
	if err != nil {
		return nil, false
	}
	return re.MatchString, true
}

// macroStar expands dbt_utils.star and its kin. The macro writes the names of
// one relation, which the select then looks up in its own `from`.
func (b *binder) macroStar(item *sql.Item, star *dbt.Star, s *scope) *relation {
	ref, at := b.Rendered.Relation(star.Relation), item.Span()
	if ref == nil {
		s.hiddenAliases = true
		return opaqueRelation(b.gapIn(item))
	}
	from := b.side(s, 0, len(s.tables))
	if t := b.tableNamed(s, sql.Name{Text: star.Alias}); t != nil {
		from = b.only(s, t)
		from.hidden = nil
	}
	except, only, casts := NamesOf(star.Except), NamesOf(star.Only), NamesOf(star.Casts.Keys)
	listed := b.Catalog.Schema(ref)
	out := &relation{}
	row := b.row(from, at)
	renames := star.Prefix != "" || star.Suffix != ""
	if !listed.Complete {
		rest := part{}
		if row.open && !renames {
			rest = part{relation: row, except: except, vague: true}
		}
		out.leaveOpen(RefGap(ref, b.Rendered.Loc(at)), rest)
	}
	for i, name := range listed.Names.List[:listed.Proven] {
		if except.Find(name) >= 0 || (len(star.Only) > 0 && only.Find(name) < 0) {
			continue
		}
		input := b.column(row, word{name, listed.Columns[i].Quoted})
		if input == nil {
			input = b.unresolved(name)
		}
		c := plan.Column{Kind: plan.Renamed, Name: star.Prefix + name + star.Suffix, Quoted: listed.Columns[i].Quoted, NameSpan: at, Item: at, Expr: b.ref(at, input)}
		if cast := casts.Find(name); cast >= 0 {
			to := star.Casts.Items[cast].Str()
			c.Kind, c.Expr = plan.Computed, &plan.Cast{Term: plan.Term{At: at, Is: dialect.SQLType(to)}, X: c.Expr, To: strings.ToLower(to)}
		} else if star.Casts.Kind == dbt.Unknown {
			c.Kind, c.Expr = plan.Computed, &plan.Unknown{Term: plan.Term{At: at}, Args: []plan.Expr{c.Expr}, Cause: b.causeIn(item)}
		}
		out.add(b.project(s.items, c))
	}
	if renames {
		s.hiddenAliases = true
	} else {
		out.carry(row)
	}
	return out
}
