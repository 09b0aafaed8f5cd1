package lsp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/dialect"
	"github.com/il-review/il-review/internal/sem/graph"
	"github.com/il-review/il-review/internal/sem/plan"
)

// cursor is a place in a document of a project, for finding what is named there.
type cursor struct {
	doc *document
	at  source.Span
	// project is the catalogued view, if there is one: a hint needs no proof.
	project *facts.Project
}

func cursorAt(doc *document, p position) cursor {
	offset := doc.offsetOf(p)
	project := doc.repo.projectOf(doc.file.Path)
	if project != nil && project.Catalogued != nil {
		project = project.Catalogued
	}
	return cursor{doc, source.Span{Start: offset, End: offset}, project}
}

func (c cursor) on(loc source.Loc) bool { return c.doc.touches(c.at, loc) }

// symbol is something that a file names.
type symbol struct {
	// about is Markdown.
	about       string
	definitions []source.Loc
}

// symbol returns what the cursor is on, or the zero symbol.
func (c cursor) symbol() symbol {
	if c.project == nil {
		return symbol{}
	}
	for _, find := range []func() symbol{c.macro, c.inNodes, c.inYAML, c.key} {
		if found := find(); found.about != "" {
			return found
		}
	}
	return symbol{}
}

// macro goes by the text, and so also works within macros and untaken branches.
func (c cursor) macro() symbol {
	text := c.doc.file.Text
	word := c.word(inName)
	before, name, after := text[:word.Start], c.doc.file.Slice(word), text[word.End:]
	opened := max(strings.LastIndex(before, "{{"), strings.LastIndex(before, "{%"))
	inJinja := opened > max(strings.LastIndex(before, "}}"), strings.LastIndex(before, "%}"))
	// A project's own ref() or source() still leads to what it names.
	if !inJinja || !strings.HasPrefix(strings.TrimLeft(after, " "), "(") || name == "ref" || name == "source" {
		return symbol{}
	}
	qualifier, qualified := strings.CutSuffix(before, ".")
	if !qualified {
		return c.macroNamed("", name)
	}
	return c.macroNamed(cmp.Or(qualifier[len(strings.TrimRightFunc(qualifier, inName)):], "."), name)
}

func (c cursor) macroNamed(pkg, name string) symbol {
	for _, m := range c.project.DBT.Macros {
		if m.Name == name && m.Package == cmp.Or(pkg, c.project.DBT.Name) {
			return symbol{describeMacro(m), []source.Loc{m.Block.NameLoc}}
		}
	}
	return symbol{}
}

func (c cursor) inNodes() symbol {
	for _, node := range c.project.DBT.NodesIn(c.doc.file.Path) {
		if found := c.among(node.Refs); found.about != "" {
			return found
		}
		model := c.project.Graph.Model(node.ID)
		for _, v := range model.Variants() {
			if field := c.fieldIn(v); field != nil {
				return c.field(model, field)
			}
		}
	}
	return symbol{}
}

// among resolves the call under the cursor. A macro or loop may make several there.
func (c cursor) among(refs []dbt.Ref) (found symbol) {
	for _, ref := range refs {
		if !c.on(ref.Loc) || ref.Origin == dbt.InMacro {
			continue
		}
		target := c.target(ref)
		found = symbol{cmp.Or(found.about, target.about), append(found.definitions, target.definitions...)}
	}
	return found
}

func (c cursor) target(ref dbt.Ref) symbol {
	project := c.project.DBT
	if node := project.Node(ref.Target); node != nil {
		return symbol{describeNode(c.project.Graph, c.project.Graph.Model(node.ID)), []source.Loc{node.Loc}}
	}
	if table := project.SourceTable(ref.Target); table != nil {
		return symbol{describeSource(table), []source.Loc{table.NameLoc}}
	}
	for _, doc := range project.Docs {
		if ref.Kind == dbt.ToDoc && doc.Name == ref.Name && (ref.Package == "" || ref.Package == doc.Package) {
			return symbol{describeDoc(doc), []source.Loc{doc.Loc}}
		}
	}
	return symbol{}
}

// fieldIn finds the column that is read or named at the cursor.
func (c cursor) fieldIn(v *graph.Variant) (found *plan.Column) {
	under := func(span source.Span) bool {
		origin := v.Origin(span)
		return span.Len() > 0 && origin.Editable && c.on(origin.Loc)
	}
	for _, s := range v.Selects {
		for _, field := range s.Output {
			if field.Block() == s.Block && field.Kind == plan.Selected && field.Name != "" && under(field.NameSpan) {
				return field
			}
		}
	}
	sql.Walk(v.Script.Query, func(column *sql.Column) {
		if found == nil && under(column.Span()) {
			found = v.Resolve(column)
		}
	})
	return found
}

func (c cursor) field(model *graph.Model, field *plan.Column) symbol {
	if column := model.Column(field.Name); column != nil && column.Bound == field {
		return c.column(column)
	}
	var origins []plan.Origin
	field.Trace(func(f *plan.Column) bool {
		if origin, ok := f.Origin(); ok && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
		return true
	})
	if field.Name == "" || field.Kind == plan.Unresolved {
		return symbol{}
	}
	return c.flowing(field.Name, field.Type, "", origins)
}

func (c cursor) column(column *graph.Column) symbol {
	description := ""
	if column.Declared != nil {
		description = column.Declared.Description.Text
	}
	return c.flowing(column.Name, column.Type, description, column.From())
}

// flowing is a column, whose definitions are the upstream columns that it comes from.
func (c cursor) flowing(name string, t dialect.Type, description string, origins []plan.Origin) (found symbol) {
	var from []string
	for _, origin := range origins {
		var declared *dbt.Column
		if table := c.project.DBT.SourceTable(origin.Node); table != nil {
			from = append(from, table.SourceName+"."+table.Name+"."+origin.Column)
			if declared = table.Column(origin.Column); declared != nil {
				found.definitions = append(found.definitions, declared.NameLoc)
			}
		} else if upstream := c.project.Graph.Model(origin.Node); upstream != nil {
			from = append(from, facts.Label(upstream.Node)+"."+origin.Column)
			if column := upstream.Column(origin.Column); column != nil {
				declared, found.definitions = column.Declared, append(found.definitions, column.NameLoc())
			}
		}
		if description == "" && declared != nil && len(origins) == 1 && strings.EqualFold(name, origin.Column) {
			description = declared.Description.Text
		}
	}
	found.about = describeColumn(name, t, description, from)
	return found
}

func (c cursor) inYAML() symbol {
	if !source.IsYAML(strings.ToLower(c.doc.file.Path)) {
		return symbol{}
	}
	project := c.project.DBT
	var refs []dbt.Ref
	for _, node := range project.Nodes {
		if found := c.inEntry(node.Entry, c.project.Graph.Model(node.ID), &refs); found.about != "" {
			return found
		}
	}
	for _, src := range project.Sources {
		refs = append(refs, src.Description.Docs...)
		for _, table := range src.Tables {
			if found := c.inEntry(table.Entry, nil, &refs); found.about != "" {
				return found
			}
		}
	}
	for _, exposure := range project.Exposures {
		refs = append(refs, exposure.Refs...)
	}
	return c.among(refs)
}

// inEntry leads from YAML to the model, column or generic test that it names,
// and gathers the entry's calls. The model is nil for a source table.
func (c cursor) inEntry(entry *dbt.Entry, model *graph.Model, refs *[]dbt.Ref) symbol {
	if entry == nil || entry.File().Path != c.doc.file.Path {
		return symbol{}
	}
	if model != nil && c.on(entry.NameLoc) {
		return symbol{describeNode(c.project.Graph, model), []source.Loc{model.Node.Loc}}
	}
	*refs = append(*refs, entry.Description.Docs...)
	for _, declared := range entry.Columns {
		if model != nil && c.on(declared.NameLoc) {
			if column := model.Column(declared.Name); column != nil {
				return symbol{c.column(column).about, []source.Loc{column.NameLoc()}}
			}
		}
		*refs = append(*refs, declared.Description.Docs...)
	}
	for _, test := range entry.AllTests() {
		if c.on(test.NameLoc) {
			return c.macroNamed(test.Package, "test_"+test.Name)
		}
		*refs = append(*refs, test.Refs...)
	}
	return symbol{}
}
