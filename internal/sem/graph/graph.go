package graph

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/il-review/il-review/internal/base/parallel"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/sem/bind"
	"github.com/il-review/il-review/internal/sem/declared"
)

// Graph holds a Model for each node of a project. One is bound when it is first
// asked for, after those that it reads.
type Graph struct {
	Project *dbt.Project
	setting setting
	// slots run parallel to the project's nodes.
	slots []slot
	// rest, if set, answers for every node but the retouched one, whose slot is the only one.
	rest      *Graph
	retouched int
	// base, if set, is another revision. Both bind what either is asked for, so that they share all that is alike.
	base *Graph
	// contested has the nodes that a ref() may or may not mean.
	contested map[dbt.ID]bool
	// placed finds source tables by their names in the warehouse.
	placed  func() map[dbt.RelationName]dbt.ID
	sources sync.Map // dbt.ID to *bind.Schema
	rows    sync.Map // dbt.ID to func() *props.Table
	steps   atomic.Int64
	// strained is shared with the base, and with all other revisions of that.
	strained *atomic.Bool
}

// slot holds a node's model. Until that is bound, it holds an earlier revision's, if any.
type slot struct {
	once  sync.Once
	bound atomic.Bool
	model atomic.Pointer[Model]
	// inherited says that it held one.
	inherited bool
}

// New binds nothing yet. It will reuse what prev, which may be nil, has bound by now, and does not keep prev.
func New(project *dbt.Project, tests declared.Tests, prev *Graph) *Graph {
	if prev == nil {
		prev = &Graph{Project: &dbt.Project{}}
	}
	g := &Graph{Project: project, slots: make([]slot, len(project.Nodes)), strained: new(atomic.Bool)}
	inherit := func(at int, held *Model) {
		g.slots[at].model.Store(held)
		g.slots[at].inherited = held != nil
	}
	if project.SameFrame(prev.Project) && tests.Equal(prev.setting.reader.Tests()) {
		g.setting, g.contested, g.placed = prev.setting, prev.contested, prev.placed
		g.setting.limit = maxSteps
		for at := range g.slots {
			inherit(at, prev.slot(at).model.Load())
		}
		return g
	}
	sources := project.Sources
	g.setting, g.contested = settingOf(project, declared.NewReader(project, tests, prev.setting.reader)), contestedNodes(project)
	g.placed = sync.OnceValue(func() map[dbt.RelationName]dbt.ID { return placeSources(sources) })
	for at, node := range project.Nodes {
		inherit(at, prev.Held(node.ID))
	}
	return g
}

// Revise is New for a revision that is to be compared with this one, which it keeps.
func (g *Graph) Revise(project *dbt.Project) *Graph {
	revised := New(project, g.setting.reader.Tests(), g)
	revised.base, revised.strained, revised.setting.limit = g, g.strained, g.setting.limit
	return revised
}

// Retouch is New for a retouch of one node in a graph that is bound throughout, which it keeps.
// All other models are shared, so those below the node are out of date.
func (g *Graph) Retouch(project *dbt.Project, id dbt.ID) *Graph {
	return &Graph{
		Project: project, setting: g.setting, slots: make([]slot, 1), rest: g, retouched: project.Index(id),
		contested: g.contested, placed: g.placed, strained: new(atomic.Bool),
	}
}

func (g *Graph) slot(at int) *slot {
	switch {
	case g.rest == nil:
		return &g.slots[at]
	case at == g.retouched:
		return &g.slots[0]
	}
	return g.rest.slot(at)
}

// Crowded starts again with a limit for each node, for a project that is Overspent.
func (g *Graph) Crowded() *Graph {
	crowded := New(g.Project, g.setting.reader.Tests(), nil)
	crowded.setting = g.setting.crowded(len(g.Project.Order()))
	return crowded
}

// Overspent reports whether the models that were asked for, here or in a revision made by Revise, are
// together past the project's limit. Which ones were then refused is chance, so none may be used.
func (g *Graph) Overspent() bool { return g.strained.Load() }

// Analyze binds every node of a project, reusing from prev, which may be nil.
// The only error is the context's.
func Analyze(ctx context.Context, project *dbt.Project, tests declared.Tests, prev *Graph) (*Graph, error) {
	g := New(project, tests, prev)
	if g.Bind(ctx, project.Nodes, nil); g.Overspent() {
		g = g.Crowded()
		g.Bind(ctx, project.Nodes, nil)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return g, nil
}

// Model returns the model of a node, or nil if the project has no such node.
func (g *Graph) Model(id dbt.ID) *Model {
	at := g.Project.Index(id)
	if at < 0 {
		return nil
	}
	if !g.slot(at).bound.Load() {
		g.Bind(context.Background(), g.Project.Nodes[at:at+1], nil)
	}
	return g.modelAt(at)
}

// Held returns what is in memory of a node, which may be an earlier revision's model, or nil. It binds nothing.
func (g *Graph) Held(id dbt.ID) *Model {
	if at := g.Project.Index(id); at >= 0 {
		return g.slot(at).model.Load()
	}
	return nil
}

// Inherits reports whether another revision has a model of a node, which may be this one's too.
func (g *Graph) Inherits(id dbt.ID) bool {
	return g.slot(g.Project.Index(id)).inherited || (g.base != nil && g.base.Project.Node(id) != nil)
}

// Bind binds some nodes and all above them, on all processors. Each of the former is given to visit,
// which may be nil, as soon as it is there. It stops short if the context ends or the graph is Overspent.
func (g *Graph) Bind(ctx context.Context, nodes []*dbt.Node, visit func(*Model)) {
	queue := g.queue(nodes)
	parallel.For(len(queue), func(i int) {
		if ctx.Err() != nil || g.Overspent() {
			return
		}
		if m := g.modelAt(queue[i].at); queue[i].wanted && visit != nil {
			visit(m)
		}
	})
}

// task is a node to bind, by its index.
type task struct {
	at, rank, depth int
	wanted          bool
}

// queue lists some nodes and the unbound ones above them by their depth in the graph.
// In graph order a node tends to follow its parent, and would wait for it.
func (g *Graph) queue(nodes []*dbt.Node) []task {
	tasks, depths := make([]task, len(nodes)), make(map[int]int, len(nodes))
	for i, node := range nodes {
		tasks[i] = task{at: g.Project.Index(node.ID), wanted: true}
		depths[tasks[i].at] = 0
	}
	for i := 0; i < len(tasks); i++ {
		tasks[i].rank = g.Project.Rank(tasks[i].at)
		for _, parent := range g.Project.ParentsAt(tasks[i].at) {
			if _, queued := depths[parent]; !queued && !g.slot(parent).bound.Load() {
				tasks, depths[parent] = append(tasks, task{at: parent}), 0
			}
		}
	}
	slices.SortFunc(tasks, func(a, b task) int { return a.rank - b.rank })
	for i := range tasks {
		t := &tasks[i]
		for _, parent := range g.Project.ParentsAt(t.at) {
			t.depth = max(t.depth, depths[parent]+1)
		}
		depths[t.at] = t.depth
	}
	slices.SortFunc(tasks, func(a, b task) int { return cmp.Or(a.depth-b.depth, a.at-b.at) })
	return tasks
}

// modelAt binds a node unless that is done. One waits only for those of a lower rank, so a cycle cannot block.
func (g *Graph) modelAt(at int) *Model {
	s := g.slot(at)
	s.once.Do(func() {
		m := g.work(at, s.model.Load())
		if g.steps.Add(int64(m.steps)) > maxProjectSteps && g.setting.limit == maxSteps {
			g.strained.Store(true)
		}
		s.model.Store(m)
		s.bound.Store(true)
	})
	return s.model.Load()
}

// work returns the old model of a node, which may be nil, if that is still true, and else a new one.
func (g *Graph) work(at int, old *Model) *Model {
	node := g.Project.Nodes[at]
	if g.base != nil && node.Enabled && g.base.Project.Node(node.ID) == node {
		old = g.base.Model(node.ID)
	}
	switch {
	case g.current(old, at):
		return old
	case !node.Enabled:
		return unread(node, g.setting, bind.Gap{Reason: "it is disabled", Loc: node.Loc})
	case g.Overspent():
		// No graph has this setting, so none will reuse the model.
		return unread(node, g.setting.crowded(1), bind.Gap{Reason: g.setting.crowded(1).refusal(), Loc: node.Loc})
	}
	var before []*Variant
	if old != nil {
		before = old.CachedVariants()
	}
	m := build(node, g.setting, before, func(read target) *bind.Schema { return g.seenBy(at, read) })
	m.sketchRows(g.isRead(node))
	if old != nil && old.schema.Equal(m.schema) {
		m.schema = old.schema
	}
	return m
}

func (g *Graph) isRead(node *dbt.Node) bool { return len(g.Project.Children(node.ID)) > 0 }

// current reports whether building a model again would give the same.
func (g *Graph) current(old *Model, at int) bool {
	if old == nil || old.Node != g.Project.Nodes[at] || old.setting != g.setting || (old.Node.Enabled && old.sketched != g.isRead(old.Node)) {
		return false
	}
	return !slices.ContainsFunc(old.inputs, func(in input) bool { return !in.schema.Equal(g.seenBy(at, in.target)) })
}
