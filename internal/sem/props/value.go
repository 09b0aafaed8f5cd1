package props

import (
	"encoding/binary"
	"slices"

	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/plan"
)

// column gives the value of a column, and adds its rules when it is first asked for.
func (r *Rows) column(in *scope, c *plan.Column) value {
	if v, ok := in.columns[c]; ok {
		return v
	}
	at := in.places[c.Node]
	if at == nil || at.side == nil || r.query.Exhausted() {
		return r.name(in, c, r.newValue(nil, nil))
	}
	var v value
	switch node := c.Node.(type) {
	case *plan.Project, *plan.Reread:
		v = r.item(at, c.Expr)
	case *plan.Scan:
		if v = r.member(at); at.grain.table.NeverNull(c.Name) {
			r.add(0, filled(v), at.side.here)
		}
	case *plan.Aggregate:
		v = r.aggregated(at, c.Expr, len(node.Keys) > 0)
	case *plan.Window:
		v = r.windowed(at, c.Expr)
	default:
		v = r.member(at)
	}
	return r.name(in, c, v)
}

func (r *Rows) name(in *scope, c *plan.Column, v value) value {
	if info := &r.values[v]; v >= reserved && (info.column == nil || info.column.Name == "") {
		info.column = c
	}
	in.columns[c] = v
	return v
}

// member makes a value of which only its row decides.
func (r *Rows) member(at *place) value {
	v := r.newValue(at.side, at.grain)
	r.add(0, same(v), at.side.both, same(at.row))
	return v
}

// item is the value of a select item, which an outer join may later pad.
func (r *Rows) item(at *place, e plan.Expr) value {
	v := r.expr(at, e)
	if v >= reserved {
		return v
	}
	made := r.newValue(at.side, nil)
	r.add(0, same(made), at.side.both)
	if v == literal {
		r.add(0, filled(made), at.side.here)
	}
	if text, ok := plainConstant(e); ok {
		r.pinTo(at.side, made, []string{text})
	}
	return made
}

func (r *Rows) aggregated(at *place, e plan.Expr, hasRows bool) value {
	v := r.member(at)
	call, ok := e.(*plan.Call)
	switch {
	case !ok:
	case call.Name == "count":
		r.add(0, filled(v), at.side.here)
	case hasRows && keepsAValue(call) && !r.query.sketch:
		r.add(0, filled(v), at.side.here, filled(r.expr(at, call.Args[0])))
	}
	if ok && hasRows && len(call.Args) > 0 && (call.Name == "min" || call.Name == "max" || call.Name == "any_value") {
		r.add(0, same(r.expr(at, call.Args[0])), doubted, same(v))
	}
	return v
}

// keepsAValue reports whether an aggregate is NULL only if its argument is NULL in every row.
func keepsAValue(call *plan.Call) bool {
	return len(call.Args) == 1 && (call.Name == "min" || call.Name == "max" || call.Name == "sum" || call.Name == "avg")
}

func (r *Rows) windowed(at *place, e plan.Expr) value {
	v := r.member(at)
	r.values[v].windowed = true
	call, ok := e.(*plan.Call)
	if !ok || call.Over == nil || call.Over.Holed {
		return v
	}
	// The frame that is implied holds the row itself.
	if call.Name == "count" || call.Name == "ntile" {
		r.add(0, filled(v), at.side.here)
	} else if call.Over.Frame == "" && keepsAValue(call) {
		r.add(0, filled(v), at.side.here, filled(r.expr(at, call.Args[0])))
	}
	partition := each(same, r.remembered(at, call.Over.PartitionBy...))
	if wholePartition := call.Over.Frame == "" && len(call.Over.OrderBy) == 0; wholePartition && (call.Name == "count" || keepsAValue(call)) {
		r.add(0, same(v), at.side.both, partition...)
	} else {
		r.add(0, same(v), doubted, partition...)
	}
	return v
}

// form is an expression by its operator and the values of its operands.
type form struct {
	side *side
	text string
}

// remembered gives the values of expressions, such that they are found again where they are spelt again.
func (r *Rows) remembered(at *place, exprs ...plan.Expr) []value {
	defer func(was bool) { r.remembering = was }(r.remembering)
	r.remembering = true
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = r.expr(at, e)
	}
	return values
}

// expr gives the value of an expression over the rows of a place.
func (r *Rows) expr(at *place, e plan.Expr) value {
	*r.steps++
	switch e := e.(type) {
	case *plan.Const:
		if e.IsNull() {
			return null
		}
		return literal
	case *plan.Ref:
		return r.read(at, e)
	case *plan.Subquery:
		return r.subquery(at, e)
	case *plan.Unknown:
		if e.InText {
			return literal
		}
	case *plan.Cast:
		if changesNothing(e) {
			return r.expr(at, e.X)
		}
	}
	if !isRepeatable(e) {
		return r.unrepeatable(at, e)
	}
	var buffer [8]plan.Expr
	operands, base := plan.AppendOperands(buffer[:0], e), len(r.stack)
	for _, operand := range operands {
		v := r.expr(at, operand)
		r.stack = append(r.stack, same(v))
	}
	v := r.computed(at, e, operands, r.stack[base:])
	r.stack = r.stack[:base]
	return v
}

func (r *Rows) read(at *place, ref *plan.Ref) value {
	c := ref.Column
	switch {
	case ref.Outer:
		return r.newValue(nil, nil)
	case c.Kind != plan.Inline:
		return r.column(at.scope, c)
	}
	key := inline{c, at.side}
	v, ok := at.scope.inlines[key]
	if !ok {
		if v = r.expr(at, c.Expr); c.Guessed {
			v = r.likely(at, v)
		}
		if at.scope.inlines == nil {
			at.scope.inlines = map[inline]value{}
		}
		if at.scope.inlines[key] = v; v >= reserved && r.values[v].column == nil && c.Name != "" {
			r.values[v].column = c
		}
	}
	return v
}

// likely makes a value that is only in doubt the same as another.
func (r *Rows) likely(at *place, other value) value {
	v := r.derived(at.side, same(other))
	r.add(0, same(v), at.side.both, same(at.row))
	r.add(0, same(v), doubted, same(other))
	r.add(0, same(other), doubted, same(v))
	return v
}

func (r *Rows) subquery(at *place, e *plan.Subquery) value {
	v := r.newValue(at.side, nil)
	r.values[v].obscure = e.Correlated || e.Test != nil
	if r.add(0, same(v), at.side.both, same(at.row)); !e.Correlated && e.Test == nil {
		r.add(0, same(v), at.side.both)
	}
	if e.Kind == plan.Exists {
		r.add(0, filled(v), at.side.here)
	}
	return v
}

// isRepeatable reports whether an expression's operands decide its value.
func isRepeatable(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		return e.Function != nil && !e.Function.Volatile && e.Function.Kind == dialect.Scalar
	case *plan.Ref:
		return !e.Outer && !e.Column.Guessed
	case *plan.Subquery, *plan.Unknown, *plan.Variable:
		return false
	}
	return true
}

// unrepeatable is the value of a hole, of chance, or of a function that is not known, which in doubt is like any other.
func (r *Rows) unrepeatable(at *place, e plan.Expr) value {
	var operands []fact
	for _, operand := range plan.AppendOperands(nil, e) {
		operands = append(operands, same(r.expr(at, operand)))
	}
	v := r.derived(at.side, operands...)
	r.add(0, same(v), at.side.both, same(at.row))
	if call, ok := e.(*plan.Call); !ok || call.Function != nil || len(operands) == 0 {
		r.values[v].obscure = true
		return v
	}
	r.add(0, same(v), doubted, operands...)
	for _, operand := range operands {
		r.add(0, operand, doubted, same(v))
	}
	return v
}

// derived makes a value that is computed from some operands.
func (r *Rows) derived(s *side, operands ...fact) value {
	v := r.newValue(s, nil)
	first := int32(len(r.premises))
	r.premises = append(r.premises, operands...)
	r.values[v].operands = [2]int32{first, int32(len(r.premises))}
	return v
}

func (r *Rows) operandsOf(v value) []fact {
	return r.premises[r.values[v].operands[0]:r.values[v].operands[1]]
}

func (r *Rows) computed(at *place, e plan.Expr, operands []plan.Expr, values []fact) value {
	s := at.side
	if choice, ok := e.(*plan.Case); ok && len(r.full) > 0 && len(choice.Whens) == 1 && isCoalesce(choice) {
		if v, ok := r.mergedKey(s, values[1].value(), values[2].value()); ok {
			return v
		}
	}
	var spelt form
	if r.remembering || len(r.forms) > 0 {
		spelt = formOf(s, e, operands, values)
		if v, ok := r.forms[spelt]; ok {
			return v
		}
	}
	v := r.derived(s, values...)
	if r.remembering {
		if r.forms == nil {
			r.forms = map[form]value{}
		}
		r.forms[spelt] = v
	}
	r.add(0, same(v), s.both, values...)
	values = r.operandsOf(v)
	if !r.query.sketch {
		r.nulls(at, v, e, values)
	}
	r.inverse(at, v, e, values)
	return v
}

func formOf(s *side, e plan.Expr, operands []plan.Expr, values []fact) form {
	text := append(make([]byte, 0, 64), plan.Label(e)...)
	for i, operand := range operands {
		text = binary.AppendUvarint(append(text, 0), uint64(values[i]))
		if values[i].value() == literal {
			text = appendConstant(text, operand)
		}
	}
	return form{s, string(text)}
}

func appendConstant(text []byte, e plan.Expr) []byte {
	switch e := plan.Unwrap(e).(type) {
	case *plan.Const:
		return append(text, e.String()...)
	case *plan.Cast:
		return appendConstant(text, e.X)
	}
	return binary.AppendUvarint(text, uint64(e.Span().Start))
}

// nulls adds when a computed value is NULL.
func (r *Rows) nulls(at *place, v value, e plan.Expr, operands []fact) {
	if choice, ok := e.(*plan.Case); ok {
		r.choiceNulls(at, v, choice, operands)
		return
	}
	needed, enough := strictness(e)
	if call, ok := e.(*plan.Call); isTest(e) || (ok && call.Function.Nulls == dialect.NeverNull) {
		r.add(0, filled(v), at.side.here)
		return
	}
	for _, operand := range operands[:min(needed, len(operands))] {
		r.add(0, filled(operand.value()), filled(v))
	}
	if enough {
		base := len(r.stack)
		for _, operand := range operands {
			r.stack = append(r.stack, filled(operand.value()))
		}
		r.add(0, filled(v), at.side.here, r.stack[base:]...)
		r.stack = r.stack[:base]
	}
}

// choiceNulls makes a case filled if each result that can be reached is.
func (r *Rows) choiceNulls(at *place, v value, choice *plan.Case, operands []fact) {
	if isCoalesce(choice) {
		for i := 1; i < len(operands); i += 2 {
			r.add(0, filled(v), at.side.here, filled(operands[i].value()))
		}
		r.add(0, filled(v), at.side.here, filled(operands[len(operands)-1].value()))
		return
	}
	var results []fact
	// passed are the columns that an earlier condition has found not to be NULL, by not holding.
	var passed []*plan.Column
	result := func(e plan.Expr, of fact, condition plan.Expr) {
		ref, plain := e.(*plan.Ref)
		if r.holds(filled(of.value())) || (plain && (slices.Contains(passed, ref.Column) || slices.Contains(Rejected(condition), ref.Column))) {
			return
		}
		results = append(results, filled(of.value()))
	}
	for i, when := range choice.Whens {
		result(when.Result, operands[2*i+1], when.Condition)
		if test, ok := when.Condition.(*plan.Operation); ok && test.Op == plan.IsNull {
			passed = appendNeeded(passed, test.Args[0])
		}
	}
	result(choice.Else, operands[len(operands)-1], nil)
	r.add(0, filled(v), at.side.here, results...)
}

func isCoalesce(choice *plan.Case) bool {
	switch choice.Function {
	case "coalesce", "ifnull", "nvl", "zeroifnull":
		return true
	}
	return false
}
