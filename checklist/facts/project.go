package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/parallel"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/sem/graph"
)

// Project is one dbt project at one revision.
type Project struct {
	DBT   *dbt.Project
	Graph *graph.Graph
	Env   *Env
	// Models are the project's own enabled models, in path order.
	Models []*Model
	// Examined are the project's own enabled nodes that the rules which read SQL judge, in path order:
	// all, or those that a change reaches. Any other is bound only if something asks for its Lineage.
	Examined []*dbt.Node
	// HasIL says that at least one of them is in the integration layer.
	HasIL bool
	// Catalogued is the view of DBT.Catalogued, or nil. Its Models run parallel to these. The
	// catalog may be stale, so no error and no proof may rest on it.
	Catalogued *Project

	index           map[dbt.ID]int
	wanted          map[dbt.ID]bool
	examinedModels  lazy[[]*Model]
	prefixes        map[string]string
	keyed           lazy[map[systemKey][]*Model]
	labels          *lazy[map[string]int]
	suspects        lazy[[]*graph.Model]
	functions       *lazy[ownFunctions]
	possibleReaders lazy[[]*dbt.Node]
	namedElsewhere  lazy[map[string]bool]
}

// EmptyProject is the base of a project that a change creates.
func EmptyProject() *Project {
	empty := &dbt.Project{}
	return &Project{DBT: empty, Graph: &graph.Graph{Project: empty}, labels: &lazy[map[string]int]{}, functions: &lazy[ownFunctions]{}}
}

// NewProject works out the facts of a project, but binds nothing: see Examine. What did not
// change is taken from known, which may be nil, and must have had the same settings.
func NewProject(g *graph.Graph, settings *Settings, known *Project) *Project {
	if known == nil {
		known = EmptyProject()
	}
	p := EmptyProject()
	p.DBT, p.Graph, p.Env = g.Project, g, newEnv(g.Project, settings, known.Env)
	if known.Env == p.Env && p.DBT.SameFrame(known.DBT) && slices.Equal(p.DBT.Sources, known.DBT.Sources) {
		p.HasIL, p.index, p.labels, p.prefixes, p.Models = known.HasIL, known.index, known.labels, known.prefixes, make([]*Model, len(known.Models))
		parallel.For(len(p.Models), func(at int) { p.Models[at] = known.Models[at].in(g) })
		return p
	}
	drafts := p.draft(known)
	parallel.For(len(drafts), func(at int) { p.Models[at] = p.model(drafts[at], drafts) })
	return p
}

// Retouch is NewProject for a retouch of one model. It shares all others, even those that read the model.
// spent, if not nil, is an earlier result for the same model. Its list of models is taken over, to save a copy.
func (p *Project) Retouch(project *dbt.Project, id dbt.ID, spent *Project) *Project {
	if spent == nil {
		spent = &Project{Models: slices.Clone(p.Models)}
	}
	next := &Project{
		DBT: project, Graph: p.Graph.Retouch(project, id), Env: p.Env, HasIL: p.HasIL, Models: spent.Models,
		index: p.index, labels: p.labels, prefixes: p.prefixes, functions: p.functions,
	}
	if next.Models[p.Index(id)] = p.Model(id).in(next.Graph); p.Catalogued != nil {
		next.Catalogued = p.Catalogued.Retouch(project.Catalogued, id, spent.Catalogued)
	}
	return next
}

// Overspent is as for its graph, or that of its Catalogued view.
func (p *Project) Overspent() bool { return p.Graph.Overspent() || p.view().Graph.Overspent() }

// in is a model as it is, unbound, in a project of the same frame.
func (m *Model) in(g *graph.Graph) *Model {
	again := &Model{Node: g.Project.Node(m.Node.ID), Label: m.Label, Place: m.Place, Identity: m.Identity, Inputs: m.Inputs, EntryHidden: m.EntryHidden, Env: m.Env}
	again.unbound.Store(g)
	return again
}

func (p *Project) model(d draft, drafts []draft) *Model {
	if d.Layer == Integration && d.Role != Dimension {
		d.Prefix = p.Prefix(d.System)
	}
	m := &Model{
		Node: d.node, Label: Label(d.node), Place: d.Place, Identity: d.Identity,
		Inputs: p.inputsOf(d.node, drafts), EntryHidden: p.DBT.MayHideEntry(d.node), Env: p.Env,
	}
	m.unbound.Store(p.Graph)
	return m
}

// draft is what is known of a model before its neighbours are.
type draft struct {
	node *dbt.Node
	Place
	Identity
}

func (p *Project) draft(known *Project) []draft {
	drafts := make([]draft, 0, len(p.DBT.Nodes))
	names := map[string][]string{}
	p.index = make(map[dbt.ID]int, len(p.DBT.Nodes))
	for _, n := range p.DBT.Nodes {
		if n.Kind != dbt.Model || !n.Enabled || n.Installed {
			continue
		}
		d := draft{node: n}
		if m := known.Model(n.ID); m != nil && m.Env == p.Env && m.Node.Path == n.Path {
			d.Place = m.Place
		} else {
			d.Place = p.Env.place(n.Path, p.DBT.Paths.Models)
		}
		if d.Layer == Integration {
			d.Identity, p.HasIL = p.Env.identify(n, d.Folders), true
			names[d.System] = append(names[d.System], n.Name)
		}
		p.index[n.ID], drafts = len(drafts), append(drafts, d)
	}
	p.Models, p.prefixes = make([]*Model, len(drafts)), map[string]string{}
	for system, all := range names {
		if system != "" {
			p.prefixes[strings.ToLower(system)] = sharedPrefix(all)
		}
	}
	return drafts
}

func (s *Settings) identify(n *dbt.Node, folders []string) Identity {
	id := Identity{Role: Business, Generated: HasSuffix(n.Name, "formula")}
	if len(folders) > 0 && folders[0] != s.CleansingFolder && folders[0] != s.BusinessFolder {
		id.System = folders[0]
	}
	switch {
	case id.System == s.DimensionFolder:
		id.Role = Dimension
	case slices.Contains(folders, s.CleansingFolder):
		id.Role = Cleansing
	case slices.Contains(folders, s.BusinessFolder):
	case slices.ContainsFunc(n.Refs, func(r dbt.Ref) bool { return r.Kind == dbt.ToSource && Reads(r) }):
		id.Role = Cleansing
	}
	return id
}

// Reads reports whether a reference is made by a model's SQL, not by a hook.
func Reads(r dbt.Ref) bool { return r.Origin != dbt.InHook }

func (p *Project) inputsOf(n *dbt.Node, drafts []draft) (inputs []Input) {
	for _, ref := range n.Refs {
		if ref.Resolution != dbt.Resolved || !Reads(ref) || slices.ContainsFunc(inputs, func(in Input) bool { return in.ID == ref.Target }) {
			continue
		}
		in := Input{ID: ref.Target}
		if i, own := p.index[ref.Target]; own {
			d := &drafts[i]
			in.Name, in.Layer, in.Role, in.System = Label(d.node), d.Layer, d.Role, d.System
			in.Built = !d.node.Ephemeral()
		} else if table := p.DBT.SourceTable(ref.Target); table != nil {
			in.Name, in.Source = table.SourceName+"."+table.Name, table
		} else if node := p.DBT.Node(ref.Target); node != nil {
			in.Name = Label(node)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// Prefix is a source system's abbreviation: the config's or the standard's, else
// the first word that most of its models share, else "".
func (p *Project) Prefix(system string) string {
	return cmp.Or(p.Env.Abbreviation(system), p.prefixes[strings.ToLower(system)])
}

// Index is the position of a model in Models, or -1.
func (p *Project) Index(id dbt.ID) int {
	if i, found := p.index[id]; found {
		return i
	}
	return -1
}

// Model returns one of the project's own enabled models, or nil.
func (p *Project) Model(id dbt.ID) *Model {
	if i := p.Index(id); i >= 0 {
		return p.Models[i]
	}
	return nil
}

// Labelled returns the first model with this Label, or nil.
func (p *Project) Labelled(label string) *Model {
	at, found := p.labels.get(func() map[string]int {
		labels := make(map[string]int, len(p.Models))
		for at, m := range slices.Backward(p.Models) {
			labels[m.Label] = at
		}
		return labels
	})[label]
	if !found {
		return nil
	}
	return p.Models[at]
}

// Unreadable reports whether a file of the tree could not be read or parsed.
func (p *Project) Unreadable(path string) bool {
	return slices.ContainsFunc(p.DBT.Problems, func(problem *dbt.Problem) bool { return problem.Loc.File.Path == path })
}
