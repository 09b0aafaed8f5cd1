package plan

import (
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/sem/dialect"
)

// Expr is a *Ref, *Const, *Variable, *Operation, *Cast, *Case, *Call, *Subquery or *Unknown.
type Expr interface {
	// Span is the text that it was lowered from, less any brackets around it.
	Span() source.Span
	Type() dialect.Type
}

// Term is the place and type of an expression.
type Term struct {
	At source.Span
	Is dialect.Type
}

// Span is the text that the expression was lowered from.
func (t *Term) Span() source.Span { return t.At }

// Type is what is proven of its type.
func (t *Term) Type() dialect.Type { return t.Is }

// Ref reads a column.
type Ref struct {
	At     source.Span
	Column *Column
	// Outer says that the column belongs to a query around this one, or to a table
	// that this one is laterally joined to.
	Outer bool
}

// Span is the name, with its qualifier.
func (r *Ref) Span() source.Span { return r.At }

// Type is the column's.
func (r *Ref) Type() dialect.Type { return r.Column.Type }

// Const is a literal. Its type is Text, Number, Boolean or Binary, or unknown for NULL.
type Const struct {
	Term
	// Value is a string's content, "true" or "false", or a number as written, with its sign.
	Value string
	// Part marks the bare day of dateadd(day, 1, x), which is otherwise the text 'day'.
	Part bool
}

// IsNull reports whether the constant is NULL.
func (c *Const) IsNull() bool { return !c.Is.Known() }

// Variable is a lambda's parameter, or a value of the session such as $name.
type Variable struct {
	Term
	Name      string
	Parameter bool
}

// Op is an operator.
type Op uint8

// The operators. `between`, `is not`, `not in` and `not like` are lowered to these.
const (
	And Op = iota + 1 // of two or more
	Or                // of two or more
	Not
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	NotDistinct // equal, or both NULL
	IsNull
	In // the first is one of the others
	Like
	Ilike
	Rlike // these three have a value, a pattern and perhaps an escape
	Add
	Sub
	Mul
	Div
	Mod
	Concat
	Neg
	Path     // a value, then its keys as text and its indexes
	Collate  // a value and its collation
	Interval // a value and, as text, its unit
	Tuple
	Array
	Object // keys and values in turn
	Row    // the columns of a star given to a function
	Lambda // its parameters, then the body
	Any    // a Tuple of patterns or values, any of which will do
	All
	Spread
)

var opNames = [...]string{
	And: "and", Or: "or", Not: "not", Eq: "=", Ne: "<>", Lt: "<", Le: "<=", Gt: ">", Ge: ">=",
	NotDistinct: "is not distinct from", IsNull: "is null", In: "in", Like: "like", Ilike: "ilike", Rlike: "rlike",
	Add: "+", Sub: "-", Mul: "*", Div: "/", Mod: "%", Concat: "||", Neg: "negate", Path: "path", Collate: "collate",
	Interval: "interval", Tuple: "tuple", Array: "array", Object: "object", Row: "row", Lambda: "lambda",
	Any: "any", All: "all", Spread: "**",
}

func (o Op) String() string { return opNames[o] }

// Compares reports whether the operator is one of =, <>, <, <=, > and >=.
func (o Op) Compares() bool { return Eq <= o && o <= Ge }

// Mirrored is the comparison that says the same with its sides exchanged.
func (o Op) Mirrored() Op {
	switch o {
	case Lt:
		return Gt
	case Le:
		return Ge
	case Gt:
		return Lt
	case Ge:
		return Le
	}
	return o
}

// Negated is the comparison that is true where this one is false.
func (o Op) Negated() Op { return [...]Op{Eq: Ne, Ne: Eq, Lt: Ge, Le: Gt, Gt: Le, Ge: Lt}[o] }

// Operation applies an operator.
type Operation struct {
	Term
	Op Op
	// Bracketed says that brackets, or a form such as `between`, hold it together.
	Bracketed bool
	// Symbol is the operator's own text. It is empty unless that is one infix token, as > is.
	Symbol source.Span
	Args   []Expr
}

// Cast converts a value to its own Type.
type Cast struct {
	Term
	X Expr
	// To is the type as written, in lower case. It tells what Type cannot, as in timestamp(3).
	To     string
	ToSpan source.Span
	// Try gives NULL where the value does not convert.
	Try bool
}

// Case is the Result of the first When whose Condition is true, or Else. Every
// conditional lowers to it: iff, coalesce, nvl, nvl2, nullif, zeroifnull and decode.
type Case struct {
	Term
	Whens []When
	// Else is never nil.
	Else Expr
	// Function is the one that was lowered, or "" for `case`.
	Function string
}

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// KeepsPresent reports whether the branch is a step of coalesce: when x is not null then x.
func (w When) KeepsPresent() bool {
	not, ok := w.Condition.(*Operation)
	if !ok || not.Op != Not {
		return false
	}
	test, ok := not.Args[0].(*Operation)
	if !ok || test.Op != IsNull {
		return false
	}
	tested, isRef := test.Args[0].(*Ref)
	given, alsoRef := w.Result.(*Ref)
	return test.Args[0] == w.Result || (isRef && alsoRef && tested.Column == given.Column)
}

// Results lists the values of which a Case gives one.
func (c *Case) Results() []Expr {
	results := make([]Expr, 0, len(c.Whens)+1)
	for _, when := range c.Whens {
		results = append(results, when.Result)
	}
	return append(results, c.Else)
}

// Call calls a function. One that aggregates, or has an Over, is the whole Expr of
// a column of an Aggregate or a Window.
type Call struct {
	Term
	Distinct, IgnoreNulls, FromLast bool
	// Name is in lower case, with any schema. Built-in synonyms have one name.
	Name string
	// Function is nil if it is not a built-in.
	Function *dialect.Function
	// Args is empty for count(*).
	Args []Expr
	// Names is nil, or has for each argument its name in `name => value`, or "".
	Names       []string
	WithinGroup []Order
	Over        *Over
}

// Over is the window of a call.
type Over struct {
	PartitionBy []Expr
	OrderBy     []Order
	// Frame is in lower case, as "rows between 1 preceding and current row", or "".
	Frame string
	// Holed says that a hole may hide a partition, an order or a frame.
	Holed bool
}

// Order is one key of an `order by`.
type Order struct {
	Expr Expr
	Desc bool
	// NullsFirst and NullsLast are as written.
	NullsFirst, NullsLast bool
	// Holed says that the direction may not be known.
	Holed bool
}

// SubqueryKind says what is asked of a subquery.
type SubqueryKind uint8

// The kinds of subquery. `x in (…)` is SomeRow with Eq.
const (
	Scalar SubqueryKind = iota
	Exists
	SomeRow
	EveryRow
)

// Subquery is a query within an expression.
type Subquery struct {
	Term
	Relation
	Kind SubqueryKind
	// Test is compared by Op with the rows, for SomeRow and EveryRow.
	Test Expr
	Op   Op
	// Symbol is the text of Op, if it is written.
	Symbol source.Span
	// Correlated says that it reads a column of a query around it.
	Correlated bool
}

// Unknown is a value of which nothing is known but, perhaps, its type.
type Unknown struct {
	Term
	// Args are the known expressions that stand in it.
	Args []Expr
	// InText says that it is a string with a hole in it, and so one constant.
	InText bool
	Cause
}
