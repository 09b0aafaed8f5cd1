package integrity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/sem/graph"
)

// testReads says which arguments of a generic test are columns or SQL.
type testReads struct {
	// own are read from the model that is tested, and other from the relation that an argument names.
	own, other []string
}

var (
	dbtReads = testReads{own: []string{"column_name"}, other: []string{"field"}}

	dbtUtilsReads = testReads{
		own: []string{
			"column_name", "combination_of_columns", "compare_columns", "group_by_columns", "lower_bound_column", "upper_bound_column",
			"partition_by", "from_condition",
		},
		other: []string{"field", "to_condition", "compare_columns"},
	}

	dbtExpectationsReads = testReads{own: []string{
		"column_name", "column_A", "column_B", "column_list", "row_condition", "group_by", "date_col", "timestamp_column", "date_column_name", "sort_column",
	}}
)

// readsOf knows dbt's tests and those of its two common packages.
func (c *mentions) readsOf(test *dbt.Test) testReads {
	if macro := c.project.DBT.Macro("test_" + test.Name); macro != nil && (test.Package == "" || test.Package == c.project.DBT.Name) {
		return c.readsOfOwn(macro, test)
	}
	switch name := test.Name; test.Package {
	case "", "dbt":
		if slices.Contains([]string{"unique", "not_null", "accepted_values", "relationships"}, name) {
			return dbtReads
		}
		if strings.HasPrefix(name, "relationships") {
			return testReads{other: dbtReads.other}
		}
	case "dbt_utils":
		switch name {
		case "recency":
			return testReads{own: []string{"field", "group_by_columns"}}
		case "expression_is_true":
			// Under a column, the expression is only the end of one.
			if test.Column == "" {
				return testReads{own: []string{"expression"}}
			}
		}
		return dbtUtilsReads
	case "dbt_expectations":
		// These look at the list of columns, and fail as tests, not as queries.
		asksForColumns := name == "expect_column_to_exist" || strings.HasPrefix(name, "expect_table_column") || strings.Contains(name, "_type")
		if !asksForColumns {
			return dbtExpectationsReads
		}
	}
	return testReads{}
}

var (
	fromModel = regexp.MustCompile(`(?i)from\s+\{\{-?\s*model\s*-?\}\}`)
	// A name in quotes, or glued to more of one, is no read of that column.
	bareColumn  = regexp.MustCompile(`[\s(,]\{\{-?\s*column_name\s*-?\}\}[\s),=<>!:]`)
	otherTables = regexp.MustCompile(`(?i)\bjoin\b|\{%-?\s*if\b|\bas\s+\{\{|--.*column_name|ref\(|source\(`)
)

// readsOfOwn trusts a project's own test only as far as its text plainly reads the column from the model.
func (c *mentions) readsOfOwn(macro *dbt.Macro, test *dbt.Test) (reads testReads) {
	plain, known := c.plainTests[macro]
	if !known {
		body := macro.Block.Body.Text()
		plain = fromModel.MatchString(body) && bareColumn.MatchString(body) && !otherTables.MatchString(body)
		c.plainTests[macro] = plain
	}
	if plain {
		reads.own = dbtReads.own
	}
	if strings.HasPrefix(test.Name, "relationships") {
		reads.other = dbtReads.other
	}
	return reads
}

// inTests checks the generic tests of an entry. model is nil for a source table.
func (c *mentions) inTests(entry *dbt.Entry, model *graph.Model) {
	if entry == nil {
		return
	}
	for _, test := range entry.Tests {
		c.inTest(test, nil, model)
	}
	for _, column := range entry.Columns {
		for _, test := range column.Tests {
			c.inTest(test, column, model)
		}
	}
}

func (c *mentions) inTest(test *dbt.Test, column *dbt.Column, model *graph.Model) {
	columnIsThere := column == nil || model == nil || model.Has(column.Name)
	where := test.Config.Get("where")
	if columnIsThere && len(test.Arguments) == 0 && where.Text == "" {
		return
	}
	// dbt skips a test that names what is not there.
	if !test.Enabled || test.MaybeDisabled || slices.ContainsFunc(test.Refs, func(r dbt.Ref) bool { return r.Resolution != dbt.Resolved }) {
		return
	}
	reads, by := c.readsOf(test), fmt.Sprintf("The test %q", test.Name)
	if !columnIsThere && slices.Contains(reads.own, "column_name") && !c.toldAsStale(model, column) {
		c.check(mention{text: column.Name, exact: column.Quoted, loc: column.NameLoc, by: by, subject: "test"}, model)
	}
	if written := test.Setting("where"); reads.own != nil && written != nil && c.project.DBT.Macro("get_where_subquery") == nil {
		c.check(mention{text: where.Text, loc: written.Loc, by: by, subject: "test"}, model)
	}
	for _, a := range test.Arguments {
		// The column that a test stands under replaces this argument.
		if a.Name == "column_name" && column != nil {
			continue
		}
		texts, _ := a.Value.Strings()
		for i, text := range texts {
			m := mention{text: strings.TrimSpace(text), loc: a.YAML.Value.Loc, by: by, subject: "test"}
			if items := a.YAML.Value.Items; len(items) == len(texts) {
				m.loc = items[i].Loc
			}
			if slices.Contains(reads.own, a.Name) && (model == nil || !c.toldAsStale(model, model.Node.Entry.Column(m.text))) {
				c.check(m, model)
			}
			if slices.Contains(reads.other, a.Name) && len(test.Refs) == 1 {
				m.subject = ""
				c.check(m, c.project.Graph.Model(test.Refs[0].Target))
			}
		}
	}
}

// toldAsStale reports whether column-stale or contract-mismatch answers for a YAML column that is not there.
func (c *mentions) toldAsStale(model *graph.Model, column *dbt.Column) bool {
	m := c.project.Model(model.Node.ID)
	return column != nil && m != nil && (facts.IL(m) || facts.Contracted(m.Node))
}
