package bind

import (
	"slices"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/sem/plan"
)

// relation is the columns that a table or query offers while names are being bound.
type relation struct {
	// columns are those that are known. A stored table's and a reread's are made when
	// first asked for, so expand the relation before reading them all.
	columns []*plan.Column
	// open says that there may be more columns, and gap says why. A stored
	// table has no gap until it is expanded.
	open bool
	gap  *Gap
	// placed counts the leading columns whose position is certain.
	placed int

	// table, scan and schema are set for a table from outside the query.
	table  *Table
	scan   *plan.Scan
	schema *Schema
	// original is what a later read of a CTE copies, and copy makes one such column.
	original *relation
	copy     func(*plan.Column) *plan.Column
	// invent, if set, makes a further column of an open relation, or gives nil if it can have none of that name.
	invent func(word) *plan.Column
	// parts are the open relations whose further columns come through.
	parts []part
	// carried are the stored tables that stars bring here.
	carried []*relation

	assumed map[string]*plan.Column
	names   *Names
	lookups int

	// through is the Reread or SetOp that hands on its unlisted columns, and rest what they are.
	through plan.Node
	rest    []plan.Rest
}

// part is an open relation less some names. One with no relation is a hole,
// which may hold any name.
type part struct {
	*relation
	except *Names
	// at counts the known columns before it.
	at int
	// vague says that more is done to its columns than to leave some out.
	vague bool
}

// admits reports whether a name can come through: it is excluded neither here
// nor by the star that the part is made of.
func (p part) admits(name string) bool {
	excludes := func(p part) bool { return p.except != nil && p.except.Find(name) >= 0 }
	if excludes(p) {
		return false
	}
	return p.relation == nil || len(p.parts) != 1 || !excludes(p.parts[0])
}

func opaqueRelation(gap *Gap) *relation {
	r := &relation{}
	r.leaveOpen(gap, part{})
	return r
}

func (r *relation) add(c *plan.Column) {
	r.columns = append(r.columns, c)
	if r.names != nil {
		r.names.Add(c.Name)
	}
	if !r.open {
		r.placed++
	}
}

// leaveOpen notes that unknown columns may stand here. The first gap is kept.
func (r *relation) leaveOpen(gap *Gap, from part) {
	if !r.open {
		r.open, r.gap = true, gap
	}
	from.at = len(r.columns)
	r.parts = append(r.parts, from)
}

// carry notes that a star brings the columns of another relation here.
func (r *relation) carry(from *relation) {
	if len(r.carried) == 0 {
		r.carried = slices.Clip(from.carried)
		return
	}
	// Past this many, a missing column is not traced to its upstream.
	const most = 64
	for _, stored := range from.carried {
		if len(r.carried) < most && !slices.Contains(r.carried, stored) {
			r.carried = append(r.carried, stored)
		}
	}
}

// width counts the known columns.
func (r *relation) width() int {
	switch {
	case r.schema != nil:
		return r.schema.Proven
	case r.original != nil:
		return r.original.width()
	}
	return len(r.columns)
}

func (r *relation) wordAt(i int) word {
	switch {
	case r.schema != nil:
		return word{r.schema.Names.List[i], r.schema.Columns[i].Quoted}
	case r.original != nil:
		return r.original.wordAt(i)
	}
	return word{r.columns[i].Name, r.columns[i].Quoted}
}

// next is the position after another, or after -1, of a known column whose name is
// Alike. It is -1 if there is none.
func (r *relation) next(name string, after int) int {
	if r.original != nil {
		return r.original.next(name, after)
	}
	// An index pays for itself only after a few look-ups.
	if r.lookups++; r.schema == nil && r.names == nil && r.lookups >= 16 && len(r.columns) > shortList {
		r.names = &Names{List: make([]string, 0, len(r.columns))}
		for _, c := range r.columns {
			r.names.Add(c.Name)
		}
	}
	names := r.names
	if r.schema != nil {
		names = &r.schema.Names
	}
	at := -1
	switch {
	case names == nil:
		for i := after + 1; i < len(r.columns) && at < 0 && name != ""; i++ {
			if Alike(r.columns[i].Name, name) {
				at = i
			}
		}
	case after < 0:
		at = names.Find(name)
	default:
		at = names.Next(after)
	}
	if at >= r.width() {
		return -1
	}
	return at
}

// columnAt is the known column at a position.
func (b *binder) columnAt(r *relation, i int) *plan.Column {
	if r.columns == nil {
		b.spend(r.width())
		r.columns = make([]*plan.Column, r.width())
	}
	switch {
	case r.columns[i] != nil:
	case r.schema != nil:
		r.columns[i] = b.storedColumn(r, r.wordAt(i), r.schema.Columns[i])
	default:
		r.columns[i] = r.copy(b.columnAt(r.original, i))
	}
	return r.columns[i]
}

func (b *binder) storedColumn(r *relation, name word, known SchemaColumn) *plan.Column {
	scan := r.scan
	c := b.newColumn(plan.Column{
		Kind: plan.Stored, Name: name.text, Quoted: name.quoted, NameSpan: scan.Span, Type: known.Type, Presumed: known.Presumed, Node: scan,
	})
	if scan.Columns == nil {
		scan.Columns = b.columnLists.Room(8)
	}
	scan.Columns = append(scan.Columns, c)
	return c
}

// expand makes all the known columns of a relation, and its gap, for the text at a span.
func (b *binder) expand(r *relation, span source.Span) *relation {
	if r.schema == nil && r.original == nil {
		return r
	}
	for i := range r.width() {
		b.columnAt(r, i)
	}
	if r.schema != nil && r.open && r.gap == nil {
		r.gap = b.storedGap(r.table, span)
	}
	return r
}

// position finds, after another position or -1, a known column that a name stands
// for. The letter case in which a source's YAML declares a column counts for nothing.
func (b *binder) position(r *relation, name word, after int) int {
	for i := r.next(name.text, after); i >= 0; i = r.next(name.text, i) {
		if b.same(r.wordAt(i), name) || (r.open && isDeclared(b.columnAt(r, i))) {
			return i
		}
		b.spend(1)
	}
	return -1
}

func isDeclared(c *plan.Column) bool {
	scan := c.Namer().Scan()
	return scan != nil && scan.Kind != plan.NodeTable && scan.Kind != plan.ThisTable
}

// known returns the column of a name if the relation certainly has it.
func (b *binder) known(r *relation, name word) *plan.Column {
	if i := b.position(r, name, -1); i >= 0 {
		return b.columnAt(r, i)
	}
	return nil
}

// column returns the known or assumed column of a name, or nil.
func (b *binder) column(r *relation, name word) *plan.Column {
	if c := b.known(r, name); c != nil {
		return c
	}
	return b.assume(r, name)
}

// appendRelation appends the columns of an expanded relation, less some names.
func (b *binder) appendRelation(out, from *relation, except *Names) {
	b.spend(len(from.columns))
	out.columns = slices.Grow(out.columns, len(from.columns))
	for i, c := range from.columns {
		if i == from.placed {
			out.leaveOpen(from.gap, part{relation: from, except: except})
		}
		if except == nil || except.Find(c.Name) < 0 {
			out.add(c)
		}
	}
	if from.open && from.placed == len(from.columns) {
		out.leaveOpen(from.gap, part{relation: from, except: except})
	}
	out.carry(from)
}

func (r *relation) unlisted() (reasons Unlisted) {
	for _, stored := range r.carried {
		reasons |= stored.schema.Unlisted
	}
	return reasons
}
