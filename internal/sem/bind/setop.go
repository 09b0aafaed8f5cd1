package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/english"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// branch is one side of a set operation.
type branch struct {
	result
	syntax sql.Node
}

// setOperation makes one SetOp of each run of like operators.
func (b *binder) setOperation(op *sql.SetOp, at place, anchored func(result)) result {
	s := b.scopeAt(at, op.Span())
	left := branch{b.body(op.Branches[0], at, nil), op.Branches[0]}
	if anchored != nil {
		anchored(left.result)
	}
	for first := 0; first < len(op.Operators); {
		operator, branches, end := op.Operators[first], []branch{left}, first
		for ; end < len(op.Operators) && (end == first || sameOperator(operator, op.Operators[end])); end++ {
			branches = append(branches, branch{b.body(op.Branches[end+1], at, nil), op.Branches[end+1]})
		}
		u := union{binder: b, scope: s, operators: op.Operators[first:end], branches: branches}
		left.result, first = u.combine(), end
	}
	return left.result
}

func sameOperator(a, b sql.SetOperator) bool {
	return a.Kind == b.Kind && a.All == b.All && a.ByName == b.ByName && a.Quantifier.Len() == b.Quantifier.Len()
}

// union pairs the columns of some branches. The names are the first branch's, and
// those of any that is joined by name.
type union struct {
	*binder
	scope     *scope
	operators []sql.SetOperator
	branches  []branch
	node      *plan.SetOp
}

func (u *union) combine() result {
	operator, first := u.operators[0], u.branches[0]
	u.node = &plan.SetOp{Step: plan.Step{Span: operator.Keyword, Block: u.scope.block}, Kind: setKind(operator), ByName: operator.ByName}
	out := result{relation: &relation{through: u.node}, node: u.node}
	for i, side := range u.branches {
		u.node.Branches, out.selects = append(u.node.Branches, side.node), append(out.selects, side.selects...)
		u.node.Written = append(u.node.Written, side.syntax.Span())
		u.node.Open = u.node.Open || side.open
		if i > 0 && !operator.ByName {
			continue
		}
		for at, c := range side.columns {
			if i == 0 || out.next(c.Name, -1) < 0 {
				out.add(u.merge(c, i, at))
			}
		}
		if out.carry(side.relation); side.open {
			out.placed = min(out.placed, first.placed)
			out.leaveOpen(side.gap, part{relation: side.relation})
		}
	}
	if u.node.Open {
		for _, side := range u.branches {
			u.node.Sides = append(u.node.Sides, plan.Relation{Node: side.node, Columns: side.columns, Open: side.open, Rest: u.restOf(side.relation)})
		}
	}
	if out.open {
		out.invent = u.assumeInBranches
	}
	if u.described() {
		u.checkBranches()
	} else {
		out.node = opaque(u.scope.block, u.unknownOperator(), u.node)
	}
	return out
}

func setKind(operator sql.SetOperator) plan.SetKind {
	switch {
	case operator.Kind == sql.Intersect:
		return plan.Intersect
	case operator.Kind == sql.Except:
		return plan.Except
	case operator.Kind == sql.Union && !operator.All:
		return plan.Union
	}
	return plan.UnionAll
}

// described reports whether the plan says all that the operators do.
func (u *union) described() bool {
	return !slices.ContainsFunc(u.operators, func(o sql.SetOperator) bool {
		return o.Kind == sql.SetUnknown || (o.All && o.Kind != sql.Union) || (!o.All && u.holds(o.Quantifier))
	})
}

func (u *union) unknownOperator() plan.Cause {
	operator := u.operators[0]
	if operator.All && operator.Kind != sql.SetUnknown {
		return construct(operator.Keyword, "a set operator that keeps repeats")
	}
	place, cause, _ := u.holeIn(operator.Keyword)
	return plan.Cause{Reason: cause, Hole: true, Place: place}
}

// merge makes the output column for the column at a position of one branch.
func (u *union) merge(c *plan.Column, owner, at int) *plan.Column {
	u.spend(len(u.branches))
	byName, placed := u.operators[0].ByName, at < u.branches[0].placed
	sources := make([]*plan.Column, len(u.branches))
	for i, side := range u.branches {
		switch {
		case i == owner:
			sources[i] = c
		case byName || !placed:
			sources[i] = u.column(side.relation, nameOf(c))
		case at < side.placed:
			sources[i] = side.columns[at]
		default:
			sources[i] = u.known(side.relation, nameOf(c))
		}
		if sources[i] == nil && !byName {
			sources[i] = u.unresolved(c.Name)
		}
	}
	return u.merged(c, sources)
}

// assumeInBranches takes the branches of a union of stars to name their columns alike.
func (u *union) assumeInBranches(name word) *plan.Column {
	u.spend(len(u.branches))
	sources := make([]*plan.Column, len(u.branches))
	var namer *plan.Column
	for i, side := range u.branches {
		if sources[i] = u.column(side.relation, name); namer == nil {
			namer = sources[i]
		}
		if sources[i] == nil && !u.operators[0].ByName {
			if i == 0 {
				return nil
			}
			sources[i] = u.unresolved(name.text)
		}
	}
	if namer == nil {
		return nil
	}
	return u.merged(namer, sources)
}

func (u *union) merged(namer *plan.Column, sources []*plan.Column) *plan.Column {
	c := u.newColumn(plan.Column{
		Kind: plan.Merged, Name: namer.Name, Quoted: namer.Quoted, NameSpan: namer.NameSpan, Node: u.node, Sources: sources, Null: true,
	})
	for i, source := range sources {
		if source == nil || source.Null || (i > 0 && u.node.Kind == plan.Except) {
			continue
		}
		if c.Null {
			c.Type, c.Null = source.Type, false
		}
		c.Type, c.Presumed = c.Type.Common(source.Type), c.Presumed || source.Presumed
	}
	u.node.Columns = append(u.node.Columns, c)
	return c
}

// checkBranches reports the first branch that does not fit the others, since the rest may have the same cause.
func (u *union) checkBranches() {
	if u.operators[0].ByName {
		return
	}
	first := u.branches[0]
	for i, side := range u.branches[1:] {
		// An open branch has at least the columns that are known.
		wider := len(side.columns) - len(first.columns)
		if (wider > 0 && !first.open) || (wider < 0 && !side.open) {
			u.reportWidth(u.operators[i], first, side)
			return
		}
	}
	if !u.node.Open {
		u.checkTypes()
	}
}

// WidthUnknown is the Doubt of a union whose open branch is too wide by its known columns alone.
const WidthUnknown = "the columns of the wider branch are not all known"

func (u *union) reportWidth(operator sql.SetOperator, first, side branch) {
	narrow, wide := first, side
	if len(side.columns) < len(first.columns) {
		narrow, wide = side, first
	}
	keyword := strings.ToLower(u.Script.Slice(operator.Keyword))
	p := Problem{
		Kind: UnequalWidth, Span: operator.Keyword.Cover(side.syntax.Span()), Subject: keyword,
		Message: fmt.Sprintf("This branch of the %s has %s and the first has %d, which %s refuses.",
			keyword, english.Count(len(side.columns), "column"), len(first.columns), u.warehouse()),
		Remedy:  "Give every branch the same columns, in the same order.",
		Related: Related{first.syntax.Span(), "The first branch is here."},
	}
	extra := slices.DeleteFunc(slices.Clone(wide.columns), func(c *plan.Column) bool { return narrow.next(c.Name, -1) >= 0 })
	// Otherwise the two name their columns differently, and names say nothing.
	if len(extra) == len(wide.columns)-len(narrow.columns) && extra[0].Name != "" {
		p.Remedy = fmt.Sprintf("The narrower one lacks %s.", listNames(extra))
	}
	for _, stored := range slices.Concat(narrow.carried, wide.carried) {
		if stored.schema.Unlisted&Added != 0 {
			p.Doubt = maybeAdded
		} else if stored.schema.Unlisted&Kept != 0 && slices.Contains(narrow.carried, stored) {
			p.Doubt = maybeKept
		}
		if stored.table.Kind == NodeTable {
			p.Causes = append(p.Causes, plan.Origin{Node: stored.table.node})
		}
	}
	if wide.open {
		p.Doubt = WidthUnknown
	}
	// A comma that was put in to make the text parse may be what widens the branch.
	guessed := func(slip sql.Error) bool { return slip.Code == "missing ," && slip.Span.Overlaps(wide.syntax.Span()) }
	if u.unread(u.scope.extent) || (len(wide.columns) == len(narrow.columns)+1 && slices.ContainsFunc(u.Script.Slips, guessed)) {
		p.Doubt = textUnread
	}
	u.Problems = append(u.Problems, p)
}

func (u *union) checkTypes() {
	for _, c := range u.node.Columns {
		var typed *plan.Column
		for i, source := range c.Sources {
			if typed == nil && !source.Null {
				typed = source
			}
			if typed == nil || source.Null || source.Type.Family == typed.Type.Family {
				continue
			}
			if refusal := u.Dialect.Union(unionOperand(typed), unionOperand(source)); refusal != nil {
				at := source.Namer().Item
				if !u.branches[i].syntax.Span().Contains(at) {
					at = u.branches[i].syntax.Span()
				}
				u.refuse(u.scope, refusal, at, "union "+c.Name, u.ref(typed.NameSpan, typed), u.ref(at, source))
				return // Columns in another order would give one for each.
			}
		}
	}
}

func unionOperand(c *plan.Column) dialect.Operand {
	if c.Expr != nil {
		return operandOf(c.Expr)
	}
	return dialect.Operand{Type: c.Type}
}

// listNames writes the names of a few columns, and counts the rest.
func listNames(columns []*plan.Column) string {
	const most = 5
	return english.Some(columns, most, func(c *plan.Column) string { return quoted(c.Name) })
}

// warehouse is what to call the warehouse in a message.
func (b *binder) warehouse() string {
	if b.Dialect.IsSnowflake() {
		return "Snowflake"
	}
	return "the warehouse"
}
