package graph

import (
	"fmt"
	"slices"

	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/bind"
	"github.com/il-review/il-review/internal/sem/dialect"
)

// builder makes the Model of one node.
type builder struct {
	*Model
	*inside
	upstreams
}

// build reads a node. The variants that it had before save parsing again.
func build(node *dbt.Node, in setting, before []*Variant, find func(target) *bind.Schema) (m *Model) {
	b := &builder{&Model{Node: node, Dialect: in.dialect, setting: in}, &inside{}, upstreams{find: find, this: bind.NoSchema}}
	defer func() {
		if cause := recover(); cause != nil {
			m = b.failed(fmt.Sprintf("reading it failed, which is a bug in il-review: %v", cause))
		}
	}()
	switch {
	case node.Problem != nil:
		m = unread(node, in, bind.Gap{Reason: node.Problem.Message, Loc: node.Problem.Loc})
		m.Doubt = "the file could not be read: " + node.Problem.Message
		return m
	case node.Language == dbt.Python:
		return unread(node, in, bind.Gap{Reason: "a Python model's columns are known only when it runs", Loc: node.Loc})
	case node.Kind == dbt.Seed:
		b.readSeed()
	case node.Kind == dbt.Snapshot && len(node.Variants) == 0:
		b.readSnapshotRelation()
	case len(node.Variants) == 0:
		return unread(node, in, bind.Gap{Reason: "it has no SQL", Loc: node.Loc})
	default:
		if err := b.readSQL(before); err != nil {
			b.steps += in.limit
			return b.failed(in.refusal())
		}
	}
	if node.Kind == dbt.Snapshot {
		b.addSnapshotColumns()
	}
	b.checkHooks()
	b.applyYAML()
	b.Complete = b.Gap.Reason == ""
	b.schema = modelSchema(b.Model, b.columns)
	b.bindAfterwards()
	b.inputs = b.seen
	b.keeper.kept.Store(b.inside)
	return b.Model
}

// failed turns a limit, or a fault of ours, into the loss of one model.
func (b *builder) failed(reason string) *Model {
	m := unread(b.Node, b.setting, bind.Gap{Reason: reason, Loc: b.Node.Loc})
	m.inputs, m.Failed, m.Doubt, m.steps = b.seen, true, reason, b.steps
	return m
}

func (b *builder) leaveOpen(gap *bind.Gap) {
	if gap != nil && b.Gap.Reason == "" {
		b.Gap = *gap
	}
}

func (b *builder) addColumn(c *Column) {
	b.columns = append(b.columns, c)
	b.names.Add(c.Name)
}

func (b *builder) readSQL(before []*Variant) error {
	var judged []*Variant
	for i, rendered := range b.Node.Variants {
		v := &Variant{Variant: rendered, Script: parse(rendered, before)}
		if v.Dormant && len(v.Script.Errors) > 0 {
			continue
		}
		var err error
		if v.Binding, err = bind.Bind(b.setting.input(rendered, v.Script, &b.upstreams)); err != nil {
			return err
		}
		b.steps += max(0, v.Steps-freeStepsPerByte*len(v.Text))
		b.addVariant(v)
		if v.Dormant || (i > 0 && v.impossible() && b.variants[0].readable()) {
			continue
		}
		judged = append(judged, v)

		b.leaveOpen(v.Gap)
		b.unlisted |= v.Unlisted
		if i > 0 {
			b.mergeVariant(v)
			continue
		}
		b.takeColumns(v)
		// An incremental run finds the table as a full refresh left it.
		b.checkHooks()
		b.Complete = b.Gap.Reason == ""
		if len(b.Node.Variants) > 1 {
			b.this = modelSchema(b.Model, b.columns)
		}
	}
	b.Problems, b.Doubt = gatherProblems(judged), doubtOf(b.variants)
	// A guess at an undecidable condition can give SQL that dbt never would.
	b.SQLRead = slices.ContainsFunc(b.variants, func(v *Variant) bool { return v.readable() && !v.Dormant }) &&
		!slices.ContainsFunc(b.variants, func(v *Variant) bool { return !v.readable() && !v.Guessed() })
	return nil
}

func parse(rendered *dbt.Variant, before []*Variant) *sql.Script {
	for _, v := range before {
		if v.Variant == rendered {
			return v.Script
		}
	}
	return sql.Parse(rendered.Text)
}

func (b *builder) addVariant(v *Variant) {
	errs := v.Script.Errors
	b.variants, b.HasSQL, b.Errors = append(b.variants, v), true, b.Errors+len(errs)
	if len(errs) > 0 && errs[0].Limit && b.PastLimit.Reason == "" {
		b.PastLimit = bind.Gap{Reason: errs[0].Message, Loc: v.Loc(errs[0].Span)}
	}
}

func (b *builder) takeColumns(v *Variant) {
	const stepsPerColumn = 16
	b.steps += stepsPerColumn * len(v.Output)
	b.columns, b.names.List = make([]*Column, 0, len(v.Output)), make([]string, 0, len(v.Output))
	columns := make([]Column, len(v.Output))
	for i, f := range v.Output {
		columns[i] = *v.Column(f)
		b.addColumn(&columns[i])
	}
}

// mergeVariant keeps of the columns only what holds in a further variant too.
func (b *builder) mergeVariant(v *Variant) {
	earlier := len(b.columns)
	met := make([]bool, earlier)
	differs := len(v.Output) != earlier
	for position, f := range v.Output {
		i := position
		if i >= earlier || !bind.Alike(b.columns[i].Name, f.Name) {
			// dbt inserts an incremental run's columns by name.
			i, differs = b.names.Find(f.Name), differs || !v.Incremental
		}
		other := v.Column(f)
		if i < 0 || i >= earlier {
			other.Conditional, differs = true, true
			b.addColumn(other)
			continue
		}
		c := b.columns[i]
		met[i], c.Others = true, append(c.Others, other)
		// A full refresh decides the table's types.
		if !v.Incremental && !f.Null {
			c.SQLType = c.SQLType.Common(f.Type)
		}
	}
	for i, found := range met {
		if !found && !v.Incremental {
			b.columns[i].Conditional = true
		}
	}
	if differs {
		b.leaveOpen(b.disagreement(v))
	}
}

// disagreement explains why a variant's columns differ from the first's.
func (b *builder) disagreement(v *Variant) *bind.Gap {
	first := b.variants[0].Decisions
	for i, d := range v.Decisions {
		if i < len(first) && first[i].ID == d.ID && first[i].Taken != d.Taken {
			return &bind.Gap{Reason: "its columns depend on " + d.On.Cause + ", which cannot be evaluated", Loc: d.Site}
		}
	}
	gap := &bind.Gap{Reason: "its columns differ between a full refresh and an incremental run", Loc: b.Node.Loc}
	for _, call := range v.Calls {
		if call.Name == "is_incremental" && call.Depth == 0 {
			gap.Loc = call.Loc
			break
		}
	}
	return gap
}

// applyYAML ties columns to their YAML, whose data_type fills in what the SQL leaves open.
func (b *builder) applyYAML() {
	if b.Node.Entry != nil {
		for _, declared := range b.Node.Entry.Columns {
			if i := b.names.Find(declared.Name); i >= 0 && b.columns[i].Declared == nil {
				b.columns[i].Declared = declared
			}
		}
	}
	for _, c := range b.columns {
		var declared dialect.Type
		if c.Declared != nil {
			declared = dialect.ParseType(c.Declared.DataType)
		}
		c.Type = c.SQLType.OrDeclared(declared)
		for _, other := range c.Others {
			other.Declared, other.Type = c.Declared, other.SQLType.OrDeclared(declared)
		}
	}
}
