package facts

import (
	"context"
	"maps"
	"slices"

	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/sem/graph"
)

// Reach is the nodes of which the rules that read SQL may say something else after a change than before.
type Reach struct {
	Before, After *Project
	// Nodes has them by their IDs on either side.
	Nodes map[dbt.ID]bool

	ctx context.Context
}

// ReachOf follows a change from what it edits to the readers that can tell.
// After's graph must be a revision of before's.
func ReachOf(ctx context.Context, before, after *Project) *Reach {
	r := &Reach{Before: before, After: after, Nodes: map[dbt.ID]bool{}, ctx: ctx}
	graph.Reach(ctx, before.Graph, after.Graph, r.Nodes)
	if then, now := before.view(), after.view(); then != before || now != after {
		graph.Reach(ctx, then.Graph, now.Graph, r.Nodes)
	}
	for _, m := range after.Models {
		was := before.Model(m.Node.ID)
		if was == nil || !was.sameFacts(m) || before.HasIL != after.HasIL {
			r.Add(m.Node.ID)
		}
		// A review says whether the readers of new SQL still compile.
		if !sameRendering(m.Node, before.DBT.Node(m.Node.ID)) {
			r.Add(after.DBT.Children(m.Node.ID)...)
		}
	}
	return r
}

// view is the project with its catalog, if it has one.
func (p *Project) view() *Project {
	if p.Catalogued != nil {
		return p.Catalogued
	}
	return p
}

// Add adds some nodes.
func (r *Reach) Add(ids ...dbt.ID) {
	for _, id := range ids {
		r.Nodes[id] = true
	}
}

// AddParents adds the nodes that match, and that a reached one reads on either side.
func (r *Reach) AddParents(match func(*dbt.Node) bool) {
	for _, id := range r.IDs() {
		for _, parent := range slices.Concat(r.Before.DBT.Parents(id), r.After.DBT.Parents(id)) {
			if node := r.After.DBT.Node(parent); node != nil && match(node) {
				r.Add(parent)
			}
		}
	}
}

// AddBelow adds the models that read some nodes, at any distance, through those that follows accepts.
func (r *Reach) AddBelow(roots []dbt.ID, follows func(*Model) bool) {
	seen := map[dbt.ID]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		for _, child := range r.After.DBT.Children(queue[0]) {
			if m := r.After.Model(child); !seen[child] && (m == nil || follows(m)) {
				seen[child], r.Nodes[child], queue = true, true, append(queue, child)
			}
		}
	}
}

// IDs lists the nodes so far, in no order.
func (r *Reach) IDs() []dbt.ID { return slices.Collect(maps.Keys(r.Nodes)) }

// AddAll adds every node.
func (r *Reach) AddAll() {
	for _, node := range slices.Concat(r.Before.DBT.Nodes, r.After.DBT.Nodes) {
		r.Nodes[node.ID] = true
	}
}

// Rewritten binds, on each side, the project's own nodes that have other SQL on the other, or are not there.
func (r *Reach) Rewritten() (before, after []*graph.Model) {
	on := func(side, other *Project) (models []*graph.Model) {
		var nodes []*dbt.Node
		for id := range r.Nodes {
			if n := side.DBT.Node(id); n != nil && n.Enabled && !n.Installed && !sameRendering(n, other.DBT.Node(id)) {
				nodes = append(nodes, n)
			}
		}
		side.Graph.Bind(r.ctx, nodes, nil)
		for _, n := range nodes {
			if r.ctx.Err() == nil {
				models = append(models, side.Graph.Model(n.ID))
			}
		}
		return models
	}
	return on(r.Before, r.After), on(r.After, r.Before)
}

func sameRendering(n, other *dbt.Node) bool {
	return other != nil && n.Enabled == other.Enabled && n.File == other.File && slices.Equal(n.Variants, other.Variants)
}
