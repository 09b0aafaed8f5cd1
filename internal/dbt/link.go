package dbt

import (
	"maps"
	"slices"
	"strconv"

	"github.com/il-review/il-review/internal/base/parallel"
)

// linker resolves the references of a project. It copies only what comes out
// differently, so that all else stays the same pointer.
type linker struct {
	resolver
	entries map[*Entry]*Entry
	// sameTargets says that a name which was found before leads where it did.
	sameTargets bool
}

// link fills in the project. It puts the linked drafts in place of those given,
// and returns the linked properties.
func (l *loader) link(p, prev *Project, described []*properties, drafts []*draft) map[string]*properties {
	k := &linker{resolver{loader: l, targets: make(map[name]target, len(drafts)), order: l.searchOrder(l.root.name, "")}, map[*Entry]*Entry{}, false}
	ids := uniqueIDs(drafts)
	k.index(described, drafts, ids)
	k.sameTargets = maps.Equal(k.targets, prev.targets)

	linked := make(map[string]*properties, len(described))
	p.tables = map[ID]*SourceTable{}
	for _, props := range described {
		props = k.properties(props)
		linked[propertiesKey(props.pkg, props.file.Path)] = props
		p.Sources, p.Exposures = append(p.Sources, props.sources...), append(p.Exposures, props.exposures...)
		p.Resources = append(p.Resources, props.resources...)
		if props.pkg == l.root.name {
			p.YAML = append(p.YAML, props.file.asYAML())
			p.Faults = append(p.Faults, props.faults...)
			for _, d := range props.macroDocs {
				d.Docs = k.refs(d.Docs, props.pkg, "", new(false))
				p.MacroDocs = append(p.MacroDocs, d)
			}
			for _, t := range props.unitTests {
				p.UnitTests = append(p.UnitTests, k.unitTest(t))
			}
		}
	}
	for _, s := range p.Sources {
		for _, t := range s.Tables {
			if old := p.tables[t.ID]; old == nil || (t.Enabled && !old.Enabled) {
				p.tables[t.ID] = t
			}
		}
	}
	for _, entries := range [][]*Entry{p.Orphans, p.RepeatedEntries} {
		for i, e := range entries {
			entries[i] = k.entries[e]
		}
	}
	p.Nodes, p.index = make([]*Node, len(drafts)), make(map[ID]int, len(drafts))
	parallel.For(len(drafts), func(i int) {
		if n := k.node(drafts[i].node, ids[i]); n != drafts[i].node {
			drafts[i] = new(*drafts[i])
			drafts[i].node = n
		}
	})
	for i, d := range drafts {
		p.Nodes[i], p.index[ids[i]] = d.node, i
		if !d.node.Installed {
			l.problems = append(l.problems, d.problems...)
		}
	}
	p.targets, p.packageOrder = k.targets, k.order
	return linked
}

// uniqueIDs gives dbt's ID to the first enabled node that has it.
func uniqueIDs(drafts []*draft) []ID {
	ids, taken := make([]ID, len(drafts)), make(map[ID]bool, len(drafts))
	for _, enabled := range []bool{true, false} {
		for i, d := range drafts {
			if d.node.Enabled != enabled {
				continue
			}
			ids[i] = d.node.plainID
			if taken[ids[i]] {
				ids[i] += ID("@" + d.file.Path)
			}
			if taken[ids[i]] {
				ids[i] += ID(":" + strconv.Itoa(d.node.Loc.Line()))
			}
			taken[ids[i]] = true
		}
	}
	return ids
}

func (k *linker) index(described []*properties, drafts []*draft, ids []ID) {
	for i, d := range drafts {
		if n := d.node; n.Kind.Refable() {
			if k.offer(name{ToNode, n.Package, n.Version, n.Name}, target{ids[i], n.Enabled}); n.Latest {
				k.offer(name{ToNode, n.Package, "", n.Name}, target{ids[i], n.Enabled})
			}
		} else if n.Kind == Function {
			k.offer(name{ToFunction, n.Package, "", n.Name}, target{ids[i], n.Enabled})
		}
	}
	for _, props := range described {
		for _, s := range props.semantic {
			k.offer(name{s.kind, props.pkg, "", s.name}, target{makeID(Kind(s.kind.function()), props.pkg, s.name), true})
		}
		for _, s := range props.sources {
			for _, t := range s.Tables {
				k.offer(name{ToSource, s.Package, s.Name, t.Name}, target{t.ID, t.Enabled})
			}
		}
	}
	for _, pkg := range k.packages {
		for doc := range pkg.docs {
			k.offer(name{ToDoc, pkg.name, "", doc}, target{enabled: true})
		}
	}
}

// duplicates groups the nodes whose names dbt cannot tell apart.
func duplicates(nodes []*Node, strict bool) [][]*Node {
	first := make(map[string][]*Node, len(nodes))
	groups := map[*Node][]*Node{}
	for _, n := range nodes {
		if !n.Enabled || n.MaybeDisabled || n.Installed || n.Kind == Operation || (n.Kind == Function && n.Entry == nil) {
			continue
		}
		namesakes := first[n.Name]
		if at := slices.IndexFunc(namesakes, func(other *Node) bool { return clash(n, other, strict) }); at >= 0 {
			groups[namesakes[at]] = append(groups[namesakes[at]], n)
		} else {
			first[n.Name] = append(namesakes, n)
		}
	}
	var all [][]*Node
	for _, n := range nodes {
		if others := groups[n]; others != nil {
			all = append(all, append([]*Node{n}, others...))
		}
	}
	return all
}

// clash reports whether dbt refuses two nodes of one name. Unless told to be strict,
// it only warns of a model and a seed, say, that are built in different places.
func clash(a, b *Node, strict bool) bool {
	built := func(n *Node) bool { return n.Kind.Refable() && !n.Ephemeral() }
	switch {
	case a.Kind == b.Kind && a.Version == b.Version:
		return true
	case !built(a) || !built(b) || (a.Version != "" && b.Version != ""):
		return false
	}
	return strict || a.Version != b.Version || a.Relation == b.Relation
}

// relink applies link to each item, and sets changed if it had to copy the slice.
func relink[T any](items []T, changed *bool, link func(item T, changed *bool) T) []T {
	copied := false
	for i := range items {
		differs := false
		if linked := link(items[i], &differs); differs {
			if !copied {
				items, copied, *changed = slices.Clone(items), true, true
			}
			items[i] = linked
		}
	}
	return items
}

// relinkAll is relink for pointers; link works on a copy of what they point at.
func relinkAll[T any](items []*T, changed *bool, link func(item T, changed *bool) T) []*T {
	return relink(items, changed, func(item *T, changed *bool) *T {
		if linked := link(*item, changed); *changed {
			return new(linked)
		}
		return item
	})
}

func (k *linker) refs(refs []Ref, from string, self ID, changed *bool) []Ref {
	copied := false
	for i := range refs {
		resolution, id := Resolved, self
		if refs[i].Kind != ToThis {
			if k.sameTargets && refs[i].Resolution == Resolved && refs[i].Target != "" {
				continue
			}
			resolution, id = k.resolve(&refs[i], from)
		}
		if refs[i].Resolution == resolution && refs[i].Target == id {
			continue
		}
		if !copied {
			refs, copied, *changed = slices.Clone(refs), true, true
		}
		refs[i].Resolution, refs[i].Target = resolution, id
	}
	return refs
}

func (k *linker) variants(old []*Variant, from string, self ID, changed *bool) []*Variant {
	return relinkAll(old, changed, func(v Variant, changed *bool) Variant {
		v.Relations = k.refs(v.Relations, from, self, changed)
		return v
	})
}

func (k *linker) node(old *Node, id ID) *Node {
	entry := k.entries[old.Entry]
	changed := id != old.ID || entry != old.Entry
	refs := k.refs(old.Refs, old.Package, id, &changed)
	variants := k.variants(old.Variants, old.Package, id, &changed)
	if !changed {
		return old
	}
	n := *old
	n.ID, n.Entry, n.Refs, n.Variants = id, entry, refs, variants
	return &n
}

func (k *linker) properties(old *properties) *properties {
	props, from, changed := *old, old.pkg, false
	props.entries = relink(old.entries, &changed, func(e *Entry, changed *bool) *Entry {
		k.entries[e] = k.entry(e, from, changed)
		return k.entries[e]
	})
	props.sources = relinkAll(old.sources, &changed, func(s Source, changed *bool) Source {
		s.Description.Docs = k.refs(s.Description.Docs, from, "", changed)
		s.Tables = relinkAll(s.Tables, changed, func(t SourceTable, changed *bool) SourceTable {
			t.Entry = k.entry(t.Entry, from, changed)
			return t
		})
		return s
	})
	props.exposures = relinkAll(old.exposures, &changed, func(e Exposure, changed *bool) Exposure {
		e.Refs, e.Docs = k.refs(e.Refs, from, "", changed), k.refs(e.Docs, from, "", changed)
		return e
	})
	if !changed {
		return old
	}
	return new(props)
}

func (k *linker) entry(old *Entry, from string, changed *bool) *Entry {
	test := func(t Test, changed *bool) Test {
		t.Refs, t.Variants = k.refs(t.Refs, from, "", changed), k.variants(t.Variants, from, "", changed)
		return t
	}
	constraint := func(c Constraint, changed *bool) Constraint {
		c.Refs = k.refs(c.Refs, from, "", changed)
		return c
	}
	e := *old
	e.Description.Docs = k.refs(e.Description.Docs, from, "", changed)
	e.Tests, e.Constraints = relinkAll(e.Tests, changed, test), relink(e.Constraints, changed, constraint)
	e.Columns = relinkAll(e.Columns, changed, func(c Column, changed *bool) Column {
		c.Description.Docs = k.refs(c.Description.Docs, from, "", changed)
		c.Tests, c.Constraints = relinkAll(c.Tests, changed, test), relink(c.Constraints, changed, constraint)
		return c
	})
	if !*changed {
		return old
	}
	return new(e)
}
