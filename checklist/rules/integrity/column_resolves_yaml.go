package integrity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/base/spelling"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/lang/yamldoc"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/graph"
)

// mention is a place where YAML or config names a column.
type mention struct {
	// text is a column's name or SQL. If exact, it is a name whatever it holds.
	text  string
	exact bool
	loc   source.Loc
	// by says what names it, as the start of a sentence, and subject tells it from other mentions.
	by, subject string
}

// mentions checks what the YAML and config of one owner name against the real columns.
type mentions struct {
	pass    *rule.Pass
	project *facts.Project
	dialect *dialect.Dialect
	owner   rule.Owner
	// plainTests is what readsOfOwn has learnt, for all owners.
	plainTests map[*dbt.Macro]bool
	// doubted says that the owner is listed as not verified, and told holds what is reported of it.
	doubted bool
	told    []string
}

func checkColumnsInYAML(p *rule.Pass, project *facts.Project) {
	warehouse, plainTests := dialect.Named(project.DBT.Warehouse), map[*dbt.Macro]bool{}
	of := func(owner rule.Owner) *mentions {
		return &mentions{pass: p, project: project, dialect: warehouse, owner: owner, plainTests: plainTests}
	}
	for _, node := range project.Examined {
		if !node.MaybeDisabled && node.Kind.Refable() {
			c, model := of(rule.NodeOwner(node)), project.Graph.Model(node.ID)
			c.inConfig(model)
			c.inTests(node.Entry, model)
			c.inConstraints(model)
		}
	}
	for _, src := range project.DBT.Sources {
		for _, table := range src.Tables {
			if table.Enabled && !src.Installed {
				of(rule.SourceOwner(src.Name)).inTests(table.Entry, nil)
			}
		}
	}
	for _, test := range project.DBT.UnitTests {
		if node := project.DBT.Node(test.Model.Target); test.Runs() && node != nil && node.Enabled && !node.MaybeDisabled && project.Examines(node.ID) {
			of(rule.NodeOwner(node)).inUnitTest(test)
		}
	}
}

// widenToMentions adds the nodes whose unit tests a change bears on, and those whose event_time a reader may have begun to use.
func widenToMentions(r *facts.Reach) {
	r.AddParents(func(node *dbt.Node) bool { return node.Config.Get("event_time") != nil })
	known := map[*yamldoc.Node]dbt.UnitTest{}
	for _, test := range r.Before.DBT.UnitTests {
		known[test.YAML] = test
	}
	sameFixture := func(a, b dbt.Fixture) bool { return slices.Equal(a.Columns, b.Columns) }
	isReached := func(input dbt.Ref) bool { return r.Nodes[input.Target] }
	for _, test := range r.After.DBT.UnitTests {
		was, kept := known[test.YAML]
		if delete(known, test.YAML); !kept || test.Runs() != was.Runs() || !slices.Equal(test.Inputs, was.Inputs) || slices.ContainsFunc(test.Inputs, isReached) ||
			!sameFixture(test.Expect, was.Expect) || !slices.EqualFunc(test.Given, was.Given, sameFixture) {
			r.Add(test.Model.Target)
		}
	}
	for _, gone := range known {
		r.Add(gone.Model.Target)
	}
}

// check looks a mention up in a model. That is nil for a source, whose declared columns prove no absence.
func (c *mentions) check(m mention, in *graph.Model) {
	if in == nil || in.Has(m.text) || m.text == "" {
		return
	}
	names := []string{m.text}
	if !m.exact {
		names = c.columnsIn(m.text)
	}
	for _, name := range names {
		told := string(in.Node.ID) + " " + strings.ToLower(name) + " " + m.subject
		if in.Has(name) || slices.Contains(c.told, told) {
			continue
		}
		if !in.Complete || in.Custom() {
			if !c.doubted {
				c.doubted = true
				c.pass.UnverifiedIn(m.loc.File, rule.Unverified{Owner: c.owner, Reason: fmt.Sprintf(
					"%s needs %q of %q, whose columns are not all known", strings.ToLower(m.by[:1])+m.by[1:], name, facts.Label(in.Node))})
			}
			continue
		}
		c.told = append(c.told, told)
		c.report(m, name, in)
	}
}

func (c *mentions) report(m mention, name string, in *graph.Model) {
	label := facts.Label(in.Node)
	f := rule.Finding{
		Loc: m.loc, Owner: c.owner, Column: name, Subject: m.subject, Remedy: "Correct the name, or select the column.",
		Message: fmt.Sprintf("%s names the column %q, which %q does not have.", m.by, name, label),
	}
	if m.loc.File != in.Node.File {
		f.Related = &rule.Related{Loc: in.Node.Loc, Message: fmt.Sprintf("%q is here.", label)}
	}
	if nearest := spelling.Suggest(name, slices.Values(in.ColumnNames())); nearest != "" {
		f.Remedy = fmt.Sprintf("The nearest name there is %q.", nearest)
	}
	c.pass.Report(f)
}

// columnsIn lists the columns that SQL certainly reads from its one table. It may be a list of expressions.
func (c *mentions) columnsIn(text string) (names []string) {
	expr, err := sql.ParseExpr("coalesce(" + text + "\n)")
	if err != nil || strings.Contains(text, "{") {
		return nil
	}
	ownScope := false
	sql.Walk(expr, func(*sql.Query) { ownScope = true })
	sql.Walk(expr, func(*sql.Lambda) { ownScope = true })
	sql.Walk(expr, func(column *sql.Column) {
		name := column.Name.Value()
		_, isDatePart := c.dialect.DatePart(strings.ToLower(name))
		mayBeWord := c.dialect.IsPseudoColumn(strings.ToLower(name)) || (isDatePart && strings.Contains(text, "("))
		// A name between double underscores is for get_where_subquery to replace.
		mayBeText := strings.HasPrefix(name, "__") || (c.dialect.QuotedStrings && strings.Contains(text, `"`))
		if !ownScope && !mayBeWord && !mayBeText && len(column.Qualifier) == 0 {
			names = append(names, name)
		}
	})
	return names
}

func (c *mentions) inConfig(model *graph.Model) {
	n := model.Node
	setting := func(key string) {
		s := n.Config.Get(key)
		if s == nil || !s.Certain() || n.Config.Open {
			return
		}
		texts, _ := s.Value.Strings()
		for _, text := range texts {
			c.check(mention{text: text, loc: s.Loc, by: "The " + key, subject: key}, model)
		}
	}
	if facts.MatchesByKey(n) {
		setting("unique_key")
	}
	switch materialized := n.Materialized(); materialized {
	case "snapshot":
		if strategy := n.Config.Value("strategy").Text; strategy == "timestamp" {
			setting("updated_at")
		} else if strategy == "check" && n.Config.Value("check_cols").Kind == dbt.List {
			setting("check_cols")
		}
	case "table", "incremental", "dynamic_table":
		if c.dialect.IsSnowflake() || c.dialect.Name == "bigquery" {
			setting("cluster_by")
		}
		if n.Incremental() && n.Config.Value("incremental_strategy").Text == "merge" && n.Config.Value("unique_key").Kind != dbt.Null {
			setting("merge_update_columns")
		}
	}
	// Only a microbatch model filters by event_time: itself, and what it reads.
	if n.Config.Get("event_time") != nil && (isMicrobatch(n) || slices.ContainsFunc(c.project.DBT.Children(n.ID), func(id dbt.ID) bool {
		reader := c.project.DBT.Node(id)
		return isMicrobatch(reader) && !strings.Contains(reader.File.Text, ".render()")
	})) {
		setting("event_time")
	}
}

func isMicrobatch(n *dbt.Node) bool {
	return n.Incremental() && n.Config.Value("incremental_strategy").Text == "microbatch"
}

// inConstraints checks those that dbt writes into the table's definition.
func (c *mentions) inConstraints(model *graph.Model) {
	n := model.Node
	if n.Entry == nil || !facts.Contracted(n) || n.Materialized() == "view" {
		return
	}
	check := func(k dbt.Constraint) {
		if k.Type != "foreign_key" || len(k.Refs) != 1 || k.Refs[0].Resolution != dbt.Resolved {
			return
		}
		for _, name := range k.ToColumns {
			c.check(mention{text: name, loc: k.YAML.Get("to_columns").Loc, by: "The foreign key", subject: "constraint"}, c.project.Graph.Model(k.Refs[0].Target))
		}
	}
	for _, k := range n.Entry.Constraints {
		check(k)
		for _, name := range k.Columns {
			// A column of the contract is contract-mismatch's.
			if n.Entry.Column(name) == nil && slices.Contains([]string{"primary_key", "foreign_key", "unique"}, k.Type) {
				c.check(mention{text: name, loc: k.YAML.Get("columns").Loc, by: "The constraint", subject: "constraint"}, model)
			}
		}
	}
	for _, column := range n.Entry.Columns {
		for _, k := range column.Constraints {
			check(k)
		}
	}
}

func (c *mentions) inUnitTest(test dbt.UnitTest) {
	check := func(f dbt.Fixture, id dbt.ID) {
		for _, column := range f.Columns {
			if !strings.Contains(column.Name, "{") {
				c.check(mention{text: column.Name, exact: true, loc: column.Loc, by: fmt.Sprintf("The unit test %q", test.Name), subject: "unit test " + test.Name}, c.project.Graph.Model(id))
			}
		}
	}
	// Overrides may change the model's columns, and each version has its own.
	if overrides := test.YAML.Get("overrides"); overrides.Get("vars") == nil && overrides.Get("env_vars") == nil && test.YAML.Get("versions") == nil {
		check(test.Expect, test.Model.Target)
	}
	for _, f := range test.Given {
		if f.Input != nil && f.Input.Resolution == dbt.Resolved {
			check(f, f.Input.Target)
		}
	}
}
