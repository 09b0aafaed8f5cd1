package checklist

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/il-review/il-review/checklist/config"
	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/parallel"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/sem/graph"
)

// Input is what a snapshot is made from.
type Input struct {
	Tree   source.Tree
	Config *config.Config
	// Dirs limits the work to the dbt projects in these folders; nil is all.
	Dirs []string
	// Previous, if set, is reused wherever nothing changed. The result is the same.
	Previous *Snapshot
	// Presumed is as in dbt.Options.
	Presumed map[string]string

	// revises says that Previous will be compared with the result.
	revises bool
}

// Snapshot is one tree, read and checked. It is immutable.
type Snapshot struct {
	Tree   source.Tree
	Config *config.Config
	// Projects holds, for each dbt project, its nodes, columns and facts.
	Projects []*facts.Project

	dirs      []string
	presumed  map[string]string
	workspace *dbt.Workspace
	// focus is nil if every node is examined.
	focus focus
	// checked runs parallel to Projects.
	checked []*checked
}

// checked is what the rules said of one project.
type checked struct {
	project *facts.Project
	// byModel runs parallel to the project's models. It is before suppression,
	// which depends on other files.
	byModel []rule.Results
	// byProject is what the rules about the whole project said, likewise.
	byProject []rule.Results
	// withCatalog is byModel with what the catalog adds.
	withCatalog []rule.Results
	// kept is everything that is neither excluded nor suppressed.
	kept rule.Results
	// silenced holds the other findings.
	silenced     []*Finding
	suppressions map[string][]*Suppression
	// notices holds the copy of each finding that lowerConventions made a notice.
	notices map[*Finding]*Finding
	lowered map[convention]bool
	// searched holds the files in which suppressions were looked for.
	searched map[*source.File]bool
}

// Load reads the dbt projects of a tree and runs every rule that needs no base.
func Load(ctx context.Context, in Input) (*Snapshot, error) {
	s, err := open(ctx, in)
	if err != nil {
		return nil, err
	}
	if previous := in.Previous; previous != nil && previous.workspace == s.workspace && previous.focus == nil && in.Config.Same(previous.Config) {
		s.Projects, s.checked = previous.Projects, previous.checked
		return s, nil
	}
	if err := s.examine(ctx, nil, in.Previous); !errors.Is(err, ErrTooNarrow) {
		return s, err
	}
	for i, c := range s.checked {
		if c.project.Overspent() {
			s.checked[i] = s.newChecked(c.project.Graph.Crowded(), nil, nil)
		} else {
			s.checked[i] = s.newChecked(c.project.Graph, nil, nil)
		}
		s.Projects[i] = s.checked[i].project
	}
	return s, s.examine(ctx, nil, nil)
}

// open reads the projects as far as their rendered SQL.
func open(ctx context.Context, in Input) (s *Snapshot, err error) {
	previous := cmp.Or(in.Previous, &Snapshot{Config: in.Config})
	s = &Snapshot{Tree: in.Tree, Config: in.Config, dirs: in.Dirs, presumed: in.Presumed}
	if s.workspace, err = dbt.Load(ctx, in.Tree, s.options(), previous.workspace); err != nil {
		return nil, err
	}
	revise := func(project *dbt.Project, old *facts.Project) *graph.Graph {
		switch {
		case old == nil:
			return graph.New(project, s.Config.Facts.Tests, nil)
		case in.revises:
			return old.Graph.Revise(project)
		}
		return graph.New(project, s.Config.Facts.Tests, old.Graph)
	}
	for _, project := range s.workspace.Projects {
		var old, known *facts.Project
		if before := previous.checkedIn(project.Dir); before != nil {
			old = before.project
		}
		if s.Config.Same(previous.Config) {
			known = old
		}
		var view *graph.Graph
		if project.Catalogued != nil && old != nil && old.Catalogued != nil {
			view = revise(project.Catalogued, old.Catalogued)
		}
		c := s.newChecked(revise(project, old), view, known)
		s.Projects, s.checked = append(s.Projects, c.project), append(s.checked, c)
	}
	return s, nil
}

// newChecked starts on a project. With no graph for its catalogued view, that shares
// with the project the models which the catalog does not reach.
func (s *Snapshot) newChecked(g, view *graph.Graph, known *facts.Project) *checked {
	project := facts.NewProject(g, &s.Config.Facts, known)
	if g.Project.Catalogued != nil {
		if view == nil {
			view = g.Revise(g.Project.Catalogued)
		}
		project.Catalogued = facts.NewProject(view, &s.Config.Facts, project)
	}
	return &checked{project: project}
}

// examine runs the rules, and takes from previous, which may be nil, what they said of the same models.
// The error is ErrTooNarrow if a project is past its limit.
func (s *Snapshot) examine(ctx context.Context, on focus, previous *Snapshot) error {
	s.focus = on
	for _, c := range s.checked {
		var before *checked
		if previous != nil && s.Config.Same(previous.Config) {
			before = previous.checkedIn(c.project.DBT.Dir)
		}
		c.checkModels(ctx, s.Config, on[c.project.DBT.Dir], before)
		if err := ctx.Err(); err != nil {
			return err
		}
		if c.project.Overspent() {
			return ErrTooNarrow
		}
		c.finish(s.Config, before)
	}
	return ctx.Err()
}

// With returns the snapshot of the same tree with some files replaced.
func (s *Snapshot) With(ctx context.Context, changed map[string]*source.File) (*Snapshot, error) {
	in := Input{Tree: source.Overlay(s.Tree, changed), Config: s.Config, Dirs: s.dirs, Previous: s, Presumed: s.presumed}
	if s.focus != nil {
		return s.refocused(ctx, in)
	}
	return Load(ctx, in)
}

func (s *Snapshot) options() dbt.Options {
	return dbt.Options{Target: s.Config.Target, Warehouse: s.Config.Dialect, Presumed: s.presumed, Dirs: s.dirs}
}

// Warehouses gives the warehouse of each project, by its folder.
func (s *Snapshot) Warehouses() map[string]string {
	warehouses := map[string]string{}
	for _, p := range s.workspace.Projects {
		warehouses[p.Dir] = p.Warehouse
	}
	return warehouses
}

// ProjectOf returns the project whose folder holds a path, or nil.
func (s *Snapshot) ProjectOf(path string) *facts.Project {
	if project := s.workspace.ProjectOf(path); project != nil {
		return s.checkedIn(project.Dir).project
	}
	return nil
}

func (s *Snapshot) checkedIn(dir string) *checked {
	if i := slices.IndexFunc(s.Projects, func(p *facts.Project) bool { return p.DBT.Dir == dir }); i >= 0 {
		return s.checked[i]
	}
	return nil
}

// finish runs the rules about the whole project, and keeps what is not excluded or suppressed.
func (c *checked) finish(cfg *config.Config, before *checked) {
	parallel.Both(func() {
		if before != nil && c.project.ExaminesLike(before.project) {
			c.byProject = before.byProject
		} else {
			c.byProject = c.checkProject(cfg, c.runs)
		}
	}, func() { c.findSuppressions(before) })
	filter := c.newFilter(cfg)
	filter.keep(&c.kept, slices.Concat(c.withCatalog, c.byProject, []rule.Results{refusals(c.project)})...)
	filter.keep(&c.kept, filter.audit())
	c.silenced = filter.dropped
	c.lowerConventions(cfg, before)
}

func (c *checked) runs(r *rule.Rule) bool { return c.project.HasIL || !r.Family.OnlyWithIL }

// checkProject runs those of the rules about the whole project that are wanted.
func (c *checked) checkProject(cfg *config.Config, wanted func(*rule.Rule) bool) []rule.Results {
	settings := running(cfg, func(r *rule.Rule) bool { return r.Project != nil && wanted(r) })
	return parallel.Map(settings, func(s *config.Setting) (out rule.Results) {
		p := c.pass(s, &out)
		p.Guard(c.project.DBT.Settings.File, func() { s.Rule.Project(p, c.project) })
		return out
	})
}

// checkModels runs the rules that need one model only, on those of the wanted models that changed.
func (c *checked) checkModels(ctx context.Context, cfg *config.Config, wanted map[dbt.ID]bool, before *checked) {
	var known *facts.Project
	if before != nil {
		known = before.project
	}
	settings := modelRules(cfg)
	c.byModel = make([]rule.Results, len(c.project.Models))
	c.project.Examine(ctx, wanted, known, func(at int, m *facts.Model) {
		if was := before.indexOf(m); was >= 0 {
			c.byModel[at] = before.byModel[was]
			return
		}
		c.checkModel(settings, m, &c.byModel[at])
	})
	c.checkCatalogued(ctx, cfg, wanted, before)
}

func modelRules(cfg *config.Config) []*config.Setting {
	return running(cfg, func(r *rule.Rule) bool { return r.Model != nil })
}

func (c *checked) checkModel(settings []*config.Setting, m *facts.Model, out *rule.Results) {
	p := &rule.Pass{Dir: c.project.DBT.Dir, Out: out}
	for _, s := range settings {
		p.Rule, p.Severity, p.Values = s.Rule, s.Severity, s.Options
		p.On(m, s.Rule.Model)
	}
}

// indexOf finds the very same model, which means that nothing in it changed.
func (c *checked) indexOf(m *facts.Model) int {
	if c == nil {
		return -1
	}
	if at := c.project.Index(m.Node.ID); at >= 0 && c.project.Models[at] == m {
		return at
	}
	return -1
}

func (c *checked) pass(s *config.Setting, out *rule.Results) *rule.Pass {
	return &rule.Pass{Rule: s.Rule, Severity: s.Severity, Values: s.Options, Dir: c.project.DBT.Dir, Out: out}
}

// running lists the rules that are on and have a certain kind of check.
func running(cfg *config.Config, has func(*rule.Rule) bool) []*config.Setting {
	return slices.DeleteFunc(slices.Clone(cfg.Rules), func(s *config.Setting) bool { return s.Severity == rule.Off || !has(s.Rule) })
}
