package build

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/edit"
	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/marker"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
	"github.com/il-review/il-review/internal/sem/graph"
)

var _ = Family.Add(rule.Rule{ID: "sql-syntax", Severity: rule.Error, Model: checkModelSyntax, Project: checkOtherSyntax, Widen: widenToPlaceholders, Local: true})

func checkModelSyntax(p *rule.Pass, m *facts.Model) {
	if !isPlaceholder(m.Node) {
		checkSyntax(p, m.Env, m.Node, m.Variants())
	}
}

func checkOtherSyntax(p *rule.Pass, project *facts.Project) {
	for _, node := range project.Examined {
		isQuery := node.Kind == dbt.Snapshot || node.Kind == dbt.SingularTest
		if isQuery || (isPlaceholder(node) && len(project.DBT.Children(node.ID)) > 0) {
			checkSyntax(p, project.Env, node, project.Graph.Model(node.ID).Variants())
		}
	}
}

// widenToPlaceholders adds those that may have gained their first reader, or lost their last.
func widenToPlaceholders(r *facts.Reach) { r.AddParents(isPlaceholder) }

// isPlaceholder reports whether a node is an ephemeral model with no SQL. dbt runs none of it unless something reads it.
func isPlaceholder(node *dbt.Node) bool {
	return node.Kind == dbt.Model && node.Ephemeral() && !slices.ContainsFunc(node.Variants, func(v *dbt.Variant) bool { return !sql.SameCode(v.Text, "") })
}

// syntaxSlip is one mistake in a file, and the variants that show it.
type syntaxSlip struct {
	sql.Error
	loc   source.Loc
	first *graph.Variant
	in    []*dbt.Variant
}

func checkSyntax(p *rule.Pass, env *facts.Env, node *dbt.Node, variants []*graph.Variant) {
	doubt := func(format string, args ...any) {
		p.UnverifiedIn(node.File, rule.Unverified{Owner: rule.NodeOwner(node), Reason: fmt.Sprintf(format, args...)})
	}
	checkFusedHooks(p, node)
	slips := gatherSyntaxSlips(env, node, variants)
	for _, slip := range slips {
		switch {
		case node.MaybeDisabled:
			doubt("line %d has a syntax error, but whether dbt builds the file cannot be evaluated", slip.loc.Line())
		case !dbt.Unconditional(slip.in):
			doubt("line %d has a syntax error on one side of a condition that cannot be evaluated", slip.loc.Line())
		case !slip.onIncremental() && refusesFullRefresh(node):
			doubt("line %d has a syntax error on a full refresh, which its config turns off", slip.loc.Line())
		default:
			p.Report(slip.finding(env, node, variants))
		}
	}
	if len(slips) > 0 {
		return
	}
	for _, v := range variants {
		// What cannot be read of a model is for sql-unreadable.
		if errs := v.Script.Errors; len(errs) > 0 && node.Kind != dbt.Model && env.OnSnowflake() {
			doubt("the SQL at line %d could not be read", v.Loc(errs[0].Span).Line())
		} else if len(v.Script.Slips) > 0 && !v.Dormant && !facts.WrapsQuery(node) && env.OnSnowflake() {
			doubt("line %d is not Snowflake's SQL, but its materialization may not run it as it is", v.Loc(v.Script.Slips[0].Span).Line())
		}
	}
}

func (s *syntaxSlip) onIncremental() bool {
	return slices.ContainsFunc(s.in, func(v *dbt.Variant) bool { return v.Incremental })
}

func refusesFullRefresh(node *dbt.Node) bool {
	setting := node.Config.Get("full_refresh")
	hasOtherSide := slices.ContainsFunc(node.Variants, func(v *dbt.Variant) bool { return v.Incremental && !v.Dormant })
	return hasOtherSide && setting != nil && strings.EqualFold(setting.Value.Text, "false")
}

func gatherSyntaxSlips(env *facts.Env, node *dbt.Node, variants []*graph.Variant) (slips []*syntaxSlip) {
	for _, v := range variants {
		errs := env.SyntaxErrors(node, v)
		if v.Script.Terminator.Len() > 0 && !v.Dormant && wrapsSemicolon(env, node) {
			errs = append(errs, finalSemicolon(v.Script.Terminator))
		}
		for _, err := range errs {
			loc := node.Loc
			if err.Span.Len() > 0 {
				loc = v.Loc(err.Span)
			}
			// What stands beside a missing word may differ from one variant or pass of a loop to the next.
			i := slices.IndexFunc(slips, func(s *syntaxSlip) bool {
				return s.Code == err.Code && (s.loc.Span.Start == loc.Span.Start || s.loc.Span.End == loc.Span.End)
			})
			if i < 0 {
				i, slips = len(slips), append(slips, &syntaxSlip{Error: err, loc: loc, first: v})
			}
			slips[i].in = append(slips[i].in, v.Variant)
		}
	}
	return slips
}

// wrapsSemicolon reports whether dbt puts more SQL after the node's. Other
// adapters end some of their statements with a model's text.
func wrapsSemicolon(env *facts.Env, node *dbt.Node) bool {
	return facts.WrapsQuery(node) && (env.OnSnowflake() || node.Ephemeral() || node.Kind != dbt.Model)
}

// splitTag matches the start of a Jinja tag that a SQL formatter has pulled apart.
var splitTag = regexp.MustCompile(`^\{\s+[{%]`)

const semicolonCode = "final semicolon"

func finalSemicolon(span source.Span) sql.Error {
	return sql.Error{
		Span: span, Code: semicolonCode, Unexpected: ";", Remedy: "Remove it.",
		Message: "dbt puts the query between brackets, so it cannot end in a semicolon",
		Repair:  sql.Edit{Span: span, Title: "Remove the semicolon"},
	}
}

func (s *syntaxSlip) finding(env *facts.Env, node *dbt.Node, variants []*graph.Variant) rule.Finding {
	when := ""
	if !slices.ContainsFunc(s.in, func(v *dbt.Variant) bool { return !v.Incremental }) {
		when = " on an incremental run"
	} else if len(s.in) < len(variants) && node.Incremental() && !s.onIncremental() {
		when = " on a full refresh"
	}
	said := ""
	if s.Unexpected != "" && env.OnSnowflake() {
		said = fmt.Sprintf(" (unexpected '%s')", facts.Printable(s.Unexpected))
	}
	f := rule.Finding{
		Loc: s.loc, Owner: rule.NodeOwner(node), Subject: s.Code, Remedy: s.Remedy, Fix: s.fix(variants),
		Message: fmt.Sprintf("The SQL of %q has a syntax error%s%s: %s.", facts.Label(node), when, said, facts.Printable(s.Message)),
	}
	switch origin := s.first.Origin(s.Span); {
	case strings.TrimSpace(node.File.Text) == "":
		f.Message = fmt.Sprintf("The file of %q is empty: it has no query, so dbt passes over it and builds nothing.", facts.Label(node))
	case s.Span.Len() == 0:
	case s.Unexpected == "{" && splitTag.MatchString(s.first.Script.Text[s.Span.Start:]):
		f.Remedy = "If this is Jinja, remove the space after the first brace."
	case origin.InLoop && slices.Contains([]string{"extra ,", "extra and", "extra or", "extra union", "extra union all"}, s.Code):
		f.Remedy = "If the loop writes it once too often, put it under {% if not loop.last %}."
	case !origin.StartLiteral && !origin.EndLiteral && !marker.In(s.first.Script.Slice(s.Span)):
		f.Remedy += " The text comes from this Jinja, so the mistake may be in a macro or its arguments."
	}
	return f
}

// fix offers the repair if the text that it changes is the file's own, and serves nowhere that is sound.
func (s *syntaxSlip) fix(variants []*graph.Variant) *rule.Fix {
	if s.Repair.Span.Len() == 0 {
		return nil
	}
	origin := s.first.Origin(s.Repair.Span)
	edits := edit.Replace(s.first, s.Repair.Span, s.Repair.Text)
	if edits == nil || origin.InLoop || origin.Captured {
		return nil
	}
	for _, v := range variants {
		if !v.Dormant && !slices.Contains(s.in, v.Variant) && len(v.Outputs(origin.Loc.Span)) > 0 {
			return nil
		}
	}
	fix := &rule.Fix{Title: s.Repair.Title, Edits: edits}
	if s.Code != semicolonCode {
		fix.Effect = "The SQL then parses here. Check that it says what you meant."
	}
	return fix
}
