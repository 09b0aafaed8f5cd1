package dbt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/il-review/il-review/internal/base/parallel"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt/schema"
	"github.com/il-review/il-review/internal/lang/jinja"
)

// ProjectFile is the name of the file that makes a folder a dbt project.
const ProjectFile = "dbt_project.yml"

const varsName = "vars.yml"

// Options adjust how projects are read.
type Options struct {
	// Target is target.name. It is "prod" if empty.
	Target string
	// Warehouse is the config's `dialect`. If it is empty, each project's own evidence decides.
	Warehouse string
	// Presumed gives, by folder, the warehouse of a project that states none. With the
	// base's, a change cannot turn Snowflake's rules off by breaking enough of them.
	Presumed map[string]string
	// Dirs, if not empty, restricts Load to the projects in these folders; "" is the root.
	Dirs []string
}

// Load reads the dbt projects of a tree, reusing from prev, which may be nil.
// Faults in files are Problems. The error is for a tree that cannot be read, or
// a project past ErrTooLarge's limits.
func Load(ctx context.Context, tree source.Tree, opts Options, prev *Workspace) (*Workspace, error) {
	if prev == nil {
		prev = &Workspace{}
	} else if w, err := prev.retouched(ctx, tree, opts); w != nil || err != nil {
		return w, err
	}
	files := newShelf(ctx, tree, prev.files)
	finder := &finder{files: files, target: cmp.Or(opts.Target, "prod"), options: opts, budget: jinja.NewBudget()}
	loaders, err := finder.projects(opts.Dirs)
	if err != nil {
		return nil, err
	}
	w := &Workspace{files: files.read, entries: tree.Entries(), options: opts}
	for _, l := range loaders {
		var before *Project
		if i := slices.IndexFunc(prev.Projects, func(p *Project) bool { return p.Dir == l.root.dir }); i >= 0 {
			before = prev.Projects[i]
		}
		project, err := l.load(before)
		if err == nil && l.budget.Strained() {
			project, err = l.orderly().load(before)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path.Join(l.root.dir, ProjectFile), err)
		}
		w.Projects = append(w.Projects, project)
	}
	return w, nil
}

// ProjectDirs lists the folders of a tree's root projects, without reading a file.
func ProjectDirs(tree source.Tree) []string { return slices.DeleteFunc(settingsDirs(tree), isVendored) }

// settingsDirs lists each folder that holds a dbt_project.yml.
func settingsDirs(tree source.Tree) []string {
	var dirs []string
	for _, e := range tree.Entries() {
		if dir, found := strings.CutSuffix(e.Path, ProjectFile); found && (dir == "" || strings.HasSuffix(dir, "/")) {
			dirs = append(dirs, strings.TrimSuffix(dir, "/"))
		}
	}
	slices.Sort(dirs)
	return dirs
}

func isVendored(dir string) bool {
	for part := range strings.SplitSeq(dir, "/") {
		switch part {
		case "dbt_packages", "dbt_modules", "dbt_internal_packages", "site-packages", "node_modules":
			return true
		}
	}
	return false
}

// loader reads one project. Templates see the project through it.
type loader struct {
	*finder
	outlook
	// fixtures are the root's fixture files by name, once a unit test asks.
	fixtures map[string]*source.File
	budget   *jinja.Budget
	problems []*Problem
	// refused are the drafts that met a limit in this Load, and hooks the parsed hooks.
	refused map[*draft]bool
	hooks   sync.Map
	// trials are what is known of the project's own ref and source macros.
	trials sync.Map
	// sameAnswers says that nothing a template can ask has changed since the previous Load.
	sameAnswers bool
	// inOrder makes templates be rendered one after another.
	inOrder bool
}

// outlook is all of a project that a node's reading rests on, besides its own file and entry.
type outlook struct {
	root    *pkg
	adapter adapter
	// tallied says that the SQL of the models had a say in the adapter.
	tallied bool
	// packages are those that could be read, the root first.
	packages []*pkg
	declared []Package
	runtime  schema.Runtime
	// hosted says that another project of the tree has this one as a package.
	hosted bool
	// broken may hide nodes, sources and entries, and brokenDocs doc blocks.
	broken     *brokenFiles
	brokenDocs *brokenFiles
	// sourceNames and aliases are the names that templates can ask relations for.
	sourceNames map[string]RelationName
	aliases     map[string]string
}

// orderly is a loader that starts afresh and renders in order. Past the shared
// budget, that makes the same templates be refused on every run.
func (l *loader) orderly() *loader {
	fresh := outlook{root: l.root, packages: l.packages, declared: l.declared, hosted: l.hosted, broken: &brokenFiles{}, brokenDocs: &brokenFiles{}}
	return &loader{finder: l.finder, outlook: fresh, budget: jinja.NewBudget(), inOrder: true}
}

// renderEach does work that draws on the shared budget.
func (l *loader) renderEach(n int, work func(i int)) {
	if !l.inOrder {
		parallel.For(n, work)
		return
	}
	for i := range n {
		work(i)
	}
}

// memory is what a project keeps for the next Load to reuse.
type memory struct {
	// outline is what templates can see of the project without it being recorded.
	outline    string
	properties map[string]*properties
	// drafts run parallel to the nodes.
	drafts []*draft
	// loader is at rest, and has what templates were told.
	loader *loader
	// strained says that the shared budget ran short.
	strained bool
}

func (l *loader) load(prev *Project) (*Project, error) {
	if err := l.readInputs(); err != nil {
		return nil, err
	}
	if err := l.settleAdapter(); err != nil {
		return nil, err
	}
	l.runtime = schema.Runtime{Versions: l.root.versions(), Snowflake: l.adapter == snowflake}
	outline := l.outline()
	if prev == nil || prev.memory.outline != outline {
		prev = &Project{memory: memory{loader: &loader{}}}
	}
	before := &prev.memory
	p := &Project{Name: l.root.name, Dir: l.root.dir, Settings: l.root.settings, Paths: l.root.paths, Packages: l.declared, broken: l.broken}
	p.Warehouse = l.adapter.warehouse()
	p.Versions = l.runtime.Versions
	p.supply = l.macroSupply()
	l.readBlocks(p)
	p.Faults = append(p.Faults, l.settingsFaults()...)
	l.sameAnswers = slices.EqualFunc(l.packages, before.loader.packages, (*pkg).answersLike)
	described := l.readProperties(before.properties)
	l.sameAnswers = l.sameAnswers && maps.Equal(l.sourceNames, before.loader.sourceNames)
	plans := l.plan(p, described)

	// A template may ask for another node's alias, which only rendering reveals.
	l.aliases = before.loader.aliases
	drafts := l.draftAll(plans, byKey(before.drafts))
	if aliases := aliasesOf(drafts); !maps.Equal(aliases, l.aliases) {
		l.aliases, l.sameAnswers = aliases, false
		drafts = l.draftAll(plans, byKey(drafts))
	}
	if err := l.files.ctx.Err(); err != nil {
		return nil, err
	}
	linked := l.link(p, prev, described, drafts)
	p.memory = memory{outline, linked, drafts, l.resume(nil), l.inOrder}
	p.Problems = distinct(l.problems)
	l.spareStrayFunctionFiles(p)
	parallel.Both(func() { p.ConfigFaults = l.configFaults(p, described) }, func() {
		p.Duplicates = duplicates(p.Nodes, p.Flag("require_unique_project_resource_names"))
		if p.graph = prev.graph; p.graph == nil || !sameEdges(p, prev) {
			p.graph = &graph{}
		}
	})
	l.forgetNodeFiles()
	l.readCatalog(p, prev)
	return p, nil
}

func (l *loader) outline() string {
	parts := []string{l.target, string(l.adapter), fmt.Sprint(l.root.dispatch, l.root.flatTestArguments(), l.runtime)}
	for _, k := range l.packages {
		parts = append(parts, k.name, k.dir, k.varsText)
	}
	for _, d := range l.declared {
		parts = append(parts, d.Name, d.Spec, d.Version)
	}
	return strings.Join(parts, "\x00")
}

func (l *loader) pkg(name string) *pkg {
	for _, k := range l.packages {
		if k.name == name {
			return k
		}
	}
	return nil
}

// searchOrder lists the packages in which a name is looked for, as dbt does.
func (l *loader) searchOrder(from, named string) []string {
	if named != "" {
		return []string{named}
	}
	order := append(make([]string, 0, len(l.packages)+1), l.root.name)
	if from != l.root.name {
		order = append(order, from)
	}
	for _, k := range l.packages[1:] {
		order = append(order, k.name)
	}
	return order
}

// report notes problems, unless they are in a package, which is not ours to mend.
func (l *loader) report(k *pkg, problems ...*Problem) {
	if !k.installed {
		l.problems = append(l.problems, problems...)
	}
}

// distinct sorts problems and drops repeats, which YAML aliases make.
func distinct(problems []*Problem) []*Problem {
	slices.SortStableFunc(problems, func(a, b *Problem) int {
		return cmp.Or(strings.Compare(a.Loc.File.Path, b.Loc.File.Path), cmp.Compare(a.Loc.Span.Start, b.Loc.Span.Start))
	})
	return slices.CompactFunc(problems, func(a, b *Problem) bool { return *a == *b })
}
