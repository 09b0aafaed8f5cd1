package checklist

import (
	"context"
	"slices"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt"
)

// Glance is what can be said of a model's file while it is typed in, at a cost that does not grow with the project.
type Glance struct {
	// Project has the new text. What it says of the models below this one is out of date.
	Project *facts.Project
	// Findings are those in the file, without the fixes that need the rest of the project.
	Findings []*Finding

	of   *Snapshot
	path string
	// saved are the snapshot's findings in the file.
	saved []*Finding
}

// Glance checks another text of one file. The rules that compare it with other models do not run: what they said
// is moved with the text. It returns nil unless the edit leaves alone all that dbt itself makes of the model.
// last is the glance before, or nil. It is used up, whatever the result.
func (s *Snapshot) Glance(ctx context.Context, edited *source.File, last *Glance) *Glance {
	project := s.ProjectOf(edited.Path)
	if project == nil || s.focus != nil {
		return nil
	}
	nodes := project.DBT.NodesIn(edited.Path)
	if len(nodes) != 1 || project.Model(nodes[0].ID) == nil {
		return nil
	}
	var spent *facts.Project
	var spentDBT *dbt.Project
	var saved []*Finding
	whole := s.checkedIn(project.DBT.Dir)
	if last != nil && last.of == s && last.path == edited.Path {
		spent, spentDBT, saved = last.Project, last.Project.DBT, last.saved
	} else {
		saved = slices.DeleteFunc(slices.Clone(whole.kept.Findings), func(f *Finding) bool { return f.Path() != edited.Path })
	}
	was, retouched := nodes[0], s.workspace.Retouch(ctx, s.Tree, project.DBT, edited, spentDBT)
	if retouched == nil || !retouched.Node(was.ID).FailsLike(was) {
		return nil
	}
	c := &checked{project: project.Retouch(retouched, was.ID, spent), suppressions: map[string][]*Suppression{edited.Path: rule.Suppressions(edited)}}
	var own rule.Results
	settings, wanted := modelRules(s.Config), map[dbt.ID]bool{was.ID: true}
	c.project.Examine(ctx, wanted, nil, func(_ int, m *facts.Model) { c.checkModel(settings, m, &own) })
	if view := c.project.Catalogued; view != nil {
		view.Examine(ctx, wanted, nil, func(_ int, m *facts.Model) { own = c.recheck(settings, m, own) })
	}
	if ctx.Err() != nil || c.project.Overspent() {
		return nil
	}
	local := c.checkProject(s.Config, func(r *rule.Rule) bool { return r.Local && c.runs(r) })
	c.newFilter(s.Config).keep(&c.kept, append(local, own, refusals(c.project))...)
	findings := slices.DeleteFunc(c.kept.Findings, func(f *Finding) bool { return f.Loc.File != edited })
	for i, f := range findings {
		if whole.lowered[convention{s.Config.Setting(f.Rule), project.Model(was.ID).Layer}] {
			findings[i] = asNotice(f)
		}
	}
	ofModelRules := whole.withCatalog[project.Index(was.ID)].Findings
	for _, f := range saved {
		if r := s.Config.Setting(f.Rule).Rule; !r.Local && (r.Model == nil || (r.Project != nil && !slices.Contains(ofModelRules, f))) {
			findings = append(findings, movedTo(f, edited))
		}
	}
	return &Glance{c.project, s.arrange(findings), s, edited.Path, saved}
}

// movedTo is a finding in another text of its file.
func movedTo(f *Finding, edited *source.File) *Finding {
	moved := *f
	moved.Loc, moved.Fix, moved.Alternatives = f.Loc.In(edited), nil, nil
	if f.Related != nil && f.Related.Loc.File == f.Loc.File {
		moved.Related = &rule.Related{Loc: f.Related.Loc.In(edited), Message: f.Related.Message}
	}
	return &moved
}
