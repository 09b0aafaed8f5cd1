// Package bind turns one rendering of a query into its plan. It resolves each name
// by the warehouse's rules to found, ambiguous, absent or unknown, types each
// expression, and lists what the warehouse would refuse.
//
// Nothing is guessed. A Problem that a hole, an open table or unreadable text could
// explain away carries that Doubt, and one slip gives one Problem.
package bind

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/il-review/il-review/internal/base/slab"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// Catalog is what a query can see of the rest of the project.
type Catalog interface {
	// Schema is that of a ref(), a source() or this. It is never nil.
	Schema(*dbt.Ref) *Schema
	// SchemaAt is that of the source table at a place, given in lower case. It is never nil.
	SchemaAt(dbt.RelationName) *Schema
}

// Input is a rendering, parsed, and its surroundings.
type Input struct {
	Rendered *dbt.Variant
	Script   *sql.Script
	Dialect  *dialect.Dialect
	Catalog  Catalog
	// FoldsQuoted says that the session takes "a" for a, whatever the dialect's default.
	FoldsQuoted bool
	// Limit bounds the Steps. Stars can double the number of columns with each CTE.
	Limit int
}

// Binding is the plan of a rendering, and what each part of its syntax stands for.
type Binding struct {
	// Root gives the rows, and Output their known columns. Gap is nil if those are all.
	Root   plan.Node
	Output []*plan.Column
	Gap    *Gap
	// Unlisted is that of the tables that stars bring to the output.
	Unlisted Unlisted
	// Hidden is the first hole that could hide a clause, a relation or a CTE, if Hole is set.
	Hidden plan.Cause
	// Problems are in the order of the text.
	Problems []Problem
	Steps    int
	// Rest is where the further columns come from, if there is a Gap.
	Rest  []plan.Rest
	Sorts []plan.Sort
	// Stranded are the select items whose alias has no `as`, starts a line and is a column of the input too.
	Stranded []*plan.Column
	// Candidates has, for a Guessed alias and for an Unresolved name that an open table must have, the tables that may.
	Candidates map[*plan.Column][]plan.Rest
	Syntax
}

// Plan is the query's result.
func (b *Binding) Plan() plan.Relation {
	return plan.Relation{Node: b.Root, Columns: b.Output, Open: b.Gap != nil, Rest: b.Rest}
}

// ErrTooWide says that binding went past its limit.
var ErrTooWide = errors.New("too many columns")

// Bind makes the plan. The only error is ErrTooWide.
func Bind(in Input) (*Binding, error) { return (&binder{Input: in, Binding: &Binding{}}).bind() }

func (b *binder) bind() (bound *Binding, err error) {
	b.scratch = scratches.Get().(*scratch)
	defer b.release()
	defer func() {
		if b.Steps > b.Limit {
			_ = recover()
			bound, err = nil, ErrTooWide
		}
	}()
	b.expect(b.Script.Census)
	out := b.query(b.Script.Query, place{})
	b.Root, b.Output, b.Gap, b.Final = out.node, out.columns, out.gap, out.selects
	b.Rest, b.Unlisted = b.restOf(out.relation), out.unlisted()
	b.checkCorrelations()
	b.finish()
	slices.SortStableFunc(b.Problems, func(x, y Problem) int { return cmp.Compare(x.Span.Start, y.Span.Start) })
	return b.Binding, nil
}

// binder is one run of Bind.
type binder struct {
	Input
	*Binding
	*scratch

	columnSlab    slab.Of[plan.Column]
	refSlab       slab.Of[plan.Ref]
	constSlab     slab.Of[plan.Const]
	operationSlab slab.Of[plan.Operation]
	callSlab      slab.Of[plan.Call]
	projectSlab   slab.Of[plan.Project]
	blockSlab     slab.Of[plan.Block]
	selectSlab    slab.Of[Select]
	tableSlab     slab.Of[Table]
	columnLists   slab.Of[*plan.Column]
	tableLists    slab.Of[*Table]
	exprSlab      slab.Of[plan.Expr]

	// onRead, if set, is told of each column reference before it is bound.
	onRead func(*scope, *sql.Column)

	// correlated says that some subquery reads a table around it.
	correlated bool
	// presuming says that some column's type is Presumed.
	presuming bool
	// spliced counts the Spliced expressions around the one being bound.
	spliced int
	// hints counts the searches for a nearest name.
	hints int
}

// scratch is what lasts only as long as binding does. No part of a Binding points into it.
type scratch struct {
	scopes    slab.Reused[scope]
	relations slab.Reused[relation]
	// operandBuffer is lent to one question to the dialect at a time.
	operandBuffer []dialect.Operand
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) release() {
	s.scopes.Reset()
	s.relations.Reset()
	clear(s.operandBuffer[:cap(s.operandBuffer)])
	scratches.Put(s)
}

// expect makes room for what a tree is likely to be lowered to.
func (b *binder) expect(nodes sql.Census) {
	b.References = make([]Reference, 0, nodes.Columns+nodes.Columns/8)
	b.Selects, b.Tables = make([]*Select, 0, nodes.Selects), make([]*Table, 0, nodes.Tables)
	b.projectSlab.Expect(nodes.Selects)
	b.blockSlab.Expect(nodes.Selects)
	b.selectSlab.Expect(nodes.Selects)
	b.tableSlab.Expect(nodes.Tables)
	b.tableLists.Expect(nodes.Tables)
	b.columnLists.Expect(2 * nodes.Items)
	b.columnSlab.Expect(nodes.Items)
	b.refSlab.Expect(nodes.Columns)
	b.constSlab.Expect(nodes.Literals)
	b.operationSlab.Expect(nodes.Binaries)
	b.exprSlab.Expect(2*nodes.Binaries + nodes.Calls)
}

// spend counts steps, and past the limit unwinds to Bind.
func (b *binder) spend(steps int) {
	if b.Steps += steps; b.Steps > b.Limit {
		panic(ErrTooWide)
	}
}

func (b *binder) newColumn(c plan.Column) *plan.Column {
	const stepsPerColumn = 8
	b.spend(stepsPerColumn)
	if c.Expr != nil {
		c.Type, c.Null = c.Expr.Type(), isNull(c.Expr)
		c.Presumed = c.Guessed || (b.presuming && presumed(c.Expr))
	}
	b.presuming = b.presuming || c.Presumed
	return b.columnSlab.Put(c)
}

func (b *binder) unresolved(name string) *plan.Column { return b.newColumn(plan.Column{Name: name}) }
