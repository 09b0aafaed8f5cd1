package dbt

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt/schema"
	"github.com/il-review/il-review/internal/lang/jinja"
)

// Most edits change the SQL of a few models and nothing that the rest of the project can see:
// no ref, no config, no name. Such an edit is a *retouch*, and costs only those models.

// mostRetouched is where a whole Load, which is parallel, is as quick.
const mostRetouched = 32

// Retouch returns one of the workspace's projects with another text for a file, or nil if that is more than a retouch.
// The tree must list the same paths as the workspace's own. spent, if not nil, is an earlier result for
// the same project and file. Its list of nodes is taken over, to save a copy. No Load can start from the result.
func (w *Workspace) Retouch(ctx context.Context, tree source.Tree, p *Project, edited *source.File, spent *Project) *Project {
	switch d := w.redraft(&shelf{ctx: ctx, tree: tree, read: w.files}, p, &file{File: edited}); {
	case d == nil:
		return nil
	case spent != nil:
		return p.withNode(d.node, spent.Nodes)
	default:
		return p.withNode(d.node, slices.Clone(p.Nodes))
	}
}

func (w *Workspace) redraft(files *shelf, p *Project, now *file) *draft {
	was, l := w.files[now.Path].file, p.memory.loader
	switch {
	case was == nil, was.Err != nil, now.Err != nil, !slices.Equal(l.rolesOf(now.Path), []role{asNode}):
		return nil
	case l.tallied && readSigns(was.Text, false) != readSigns(now.Text, false):
		return nil
	}
	if d := p.redraft(files, now); files.ctx.Err() == nil {
		return d
	}
	return nil
}

// retouchAll is Load for a tree that differs in nothing but the text of some files. It returns nil if that is more than a retouch.
func (w *Workspace) retouchAll(ctx context.Context, tree source.Tree, edited []*source.File) *Workspace {
	next := &Workspace{Projects: slices.Clone(w.Projects), files: maps.Clone(w.files), entries: tree.Entries(), options: w.options}
	files := &shelf{ctx: ctx, tree: tree, read: next.files}
	for _, f := range edited {
		entry, _ := source.Find(tree, f.Path)
		now, read := &file{File: f}, false
		next.files[f.Path] = shelved{now, entry.ID}
		for i, p := range next.Projects {
			if len(p.memory.loader.rolesOf(f.Path)) == 0 {
				continue
			}
			d := w.redraft(files, p, now)
			if d == nil {
				return nil
			}
			p, read = p.withNode(d.node, slices.Clone(p.Nodes)), true
			p.memory.drafts = slices.Clone(p.memory.drafts)
			p.memory.drafts[p.Index(d.node.ID)], next.Projects[i] = d, p
		}
		if !read {
			return nil
		}
	}
	return next
}

// retouched is Load, if the tree differs by a retouch at most. Otherwise it returns nil.
func (w *Workspace) retouched(ctx context.Context, tree source.Tree, opts Options) (*Workspace, error) {
	entries := tree.Entries()
	if !w.readsAlike(opts) || !slices.EqualFunc(entries, w.entries, func(a, b source.Entry) bool { return a.Path == b.Path }) {
		return nil, nil
	}
	var doubtful []string
	changed := 0
	for _, e := range entries {
		if old, read := w.files[e.Path]; read && (e.ID == "" || e.ID != old.blob || old.Err != nil) {
			doubtful = append(doubtful, e.Path)
			if e.ID != "" && e.ID != old.blob {
				changed++
			}
		}
	}
	if changed > mostRetouched {
		return nil, nil
	}
	files, err := tree.Read(doubtful)
	files = slices.DeleteFunc(files, func(f *source.File) bool {
		was := w.files[f.Path]
		return was.Same(f) || (was.Err != nil && f.Err != nil && was.Err.Error() == f.Err.Error())
	})
	switch {
	case err != nil, len(files) > mostRetouched:
		return nil, err
	case len(files) == 0:
		return w, nil
	}
	return w.retouchAll(ctx, tree, files), nil
}

// readsAlike reports whether other options would give the same projects.
func (w *Workspace) readsAlike(opts Options) bool {
	presumesOtherwise := func(p *Project) bool {
		presumed := opts.Presumed[p.Dir]
		return presumed != w.options.Presumed[p.Dir] && adapter(presumed) != p.memory.loader.adapter
	}
	return opts.Warehouse == w.options.Warehouse && opts.Target == w.options.Target && slices.Equal(opts.Dirs, w.options.Dirs) &&
		!slices.ContainsFunc(w.Projects, presumesOtherwise)
}

// rolesOf lists the ways in which the project and its packages read a file.
func (l *loader) rolesOf(path string) (roles []role) {
	for _, k := range l.packages {
		at, _ := slices.BinarySearchFunc(k.inputs, path, func(in input, path string) int { return strings.Compare(in.entry.Path, path) })
		for ; at < len(k.inputs) && k.inputs[at].entry.Path == path; at++ {
			roles = append(roles, k.inputs[at].role)
		}
	}
	return roles
}

// redraft reads a node again from another text of its file. It returns nil if more than that node would change.
func (p *Project) redraft(files *shelf, edited *file) *draft {
	indexes := p.edges().byFile[edited.Path]
	if len(indexes) != 1 || p.memory.strained {
		return nil
	}
	old := p.memory.drafts[indexes[0]]
	if (old.kind != Model && old.kind != SingularTest) || old.language != SQL || len(old.problems) > 0 || slices.Contains(slices.Concat(p.Duplicates...), old.node) {
		return nil
	}
	l := p.memory.loader.resume(files)
	l.budget.Grant(len(edited.Text))
	again := plan{pkg: l.pkg(old.key.pkg), identity: old.identity, entry: old.node.Entry, entryHidden: old.entryHidden}
	again.file = edited
	d := l.draft(&again, nil)
	k := &linker{resolver: resolver{loader: l, targets: p.targets, order: p.packageOrder}, entries: map[*Entry]*Entry{again.entry: again.entry}}
	if d.node = k.node(d.node, old.node.ID); len(d.problems) > 0 || l.budget.Strained() || !looksAlike(old.node, d.node) {
		return nil
	}
	return d
}

// withNode is the project with a node that looks like the one of its ID, written into a copy of its nodes.
func (p *Project) withNode(n *Node, nodes []*Node) *Project {
	next, at := *p, p.Index(n.ID)
	next.Nodes, nodes[at] = nodes, n
	if len(p.Nodes[at].configFaults)+len(n.configFaults) > 0 {
		ofFiles := slices.DeleteFunc(slices.Clone(p.ConfigFaults), func(f ConfigFault) bool { return f.Node != nil })
		next.ConfigFaults = withNodeFaults(ofFiles, next.Nodes)
	}
	if p.Catalogued != nil {
		view := next
		view.Sources, view.tables, view.Catalogued = p.Catalogued.Sources, p.Catalogued.tables, nil
		next.Catalogued = &view
	}
	return &next
}

// looksAlike reports whether the rest of the project sees no difference between two readings of a node.
func looksAlike(a, b *Node) bool {
	sameLevel := func(x, y *Setting) bool { return x.Level == y.Level }
	sameUse := func(x, y Ref) bool { return x.Kind == y.Kind && (x.Origin == InHook) == (y.Origin == InHook) }
	return sameNodeEdges(a, b) && slices.EqualFunc(a.Refs, b.Refs, sameUse) && a.Relation == b.Relation && a.Config.sameValues(b.Config) && slices.EqualFunc(a.Config.Settings, b.Config.Settings, sameLevel)
}

// FailsLike reports whether dbt would find the same faults in two readings of a node, wherever they stand.
func (n *Node) FailsLike(other *Node) bool {
	return slices.EqualFunc(n.Refs, other.Refs, func(a, b Ref) bool { return a.String() == b.String() }) &&
		slices.EqualFunc(n.Faults, other.Faults, func(a, b *Fault) bool { return a.Message == b.Message }) &&
		slices.EqualFunc(n.configFaults, other.configFaults, func(a, b schema.Fault) bool { return a.Message == b.Message })
}

// SameFrame reports whether two projects are known to differ by retouches at most.
func (p *Project) SameFrame(other *Project) bool {
	return p.memory.loader != nil && p.memory.loader == other.memory.loader && (p.Catalogued == nil) == (other.Catalogued == nil)
}

// forgetNodeFiles keeps a loader at rest from holding texts that retouches replace.
func (l *loader) forgetNodeFiles() {
	for _, k := range l.packages {
		for i := range k.inputs {
			if k.inputs[i].role == asNode {
				k.inputs[i].file = nil
			}
		}
	}
}

// resume returns a loader that knows all that this one learnt of the project, and has spent nothing.
// With no files, it keeps nothing of the Load alive.
func (l *loader) resume(files *shelf) *loader {
	found := *l.finder
	found.files, found.budget = files, nil
	return &loader{finder: &found, outlook: l.outlook, budget: jinja.NewBudget(), sameAnswers: true}
}
