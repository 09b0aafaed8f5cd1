package mend

import (
	"maps"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
)

// Loader reads the base's project with some files replaced.
type Loader func(files map[string]*source.File) (*dbt.Project, error)

// Stage is a kind of file. What those of one stage say decides how those of the next are read.
type Stage uint8

// The stages, in order.
const (
	ProjectFile Stage = iota
	MacrosAndYAML
	Nodes
)

func stageOf(project *dbt.Project, file *source.File) Stage {
	switch {
	case file.Path == project.Settings.File.Path:
		return ProjectFile
	case source.IsYAML(file.Path) || len(project.NodesIn(file.Path)) == 0:
		return MacrosAndYAML
	}
	return Nodes
}

// mostTrials bounds the loads of one search. It finds one step among some thousands.
const mostTrials = 24

// Syntax mends the files of a stage whose YAML, Jinja or SQL did not parse. It takes each as the
// change leaves it, and undoes every step that can be undone without an error coming back.
// What is left is the mend. All files are tried at once.
func Syntax(change *facts.Change, stage Stage, load Loader) (Patch, error) {
	d := newDraft(change)
	searches, err := d.startSearches(stage)
	if err != nil {
		return Patch{}, err
	}
	for trial := 0; trial <= mostTrials; trial++ {
		open := slices.DeleteFunc(slices.Clone(searches), func(s *search) bool { return !s.hasTrial() })
		if len(open) == 0 {
			break
		}
		files := map[string]*source.File{}
		for _, s := range searches {
			files[s.was.Path] = s.candidate()
		}
		project, err := load(files)
		if err != nil {
			return Patch{}, err
		}
		problems := problemsByPath(project)
		for _, s := range open {
			s.judge(errorsOf(project, problems[s.was.Path], s.nodes))
		}
	}
	for _, s := range searches {
		if s.made > 0 {
			s.addTo(d)
		}
	}
	return d.finish(), nil
}

// syntaxErrors counts a file's errors by what they say.
type syntaxErrors map[string]int

func (e syntaxErrors) within(other syntaxErrors) bool {
	for message, count := range e {
		if count > other[message] {
			return false
		}
	}
	return true
}

func problemsByPath(project *dbt.Project) map[string][]*dbt.Problem {
	byPath := map[string][]*dbt.Problem{}
	for _, problem := range project.Problems {
		byPath[problem.Loc.File.Path] = append(byPath[problem.Loc.File.Path], problem)
	}
	return byPath
}

// errorsOf counts the problems of a file, and the errors of the nodes that get their SQL from it.
func errorsOf(project *dbt.Project, problems []*dbt.Problem, nodes []dbt.ID) syntaxErrors {
	found := syntaxErrors{}
	for _, problem := range problems {
		found[problem.Message]++
	}
	for _, id := range nodes {
		node := project.Node(id)
		if node == nil {
			continue
		}
		if node.Problem != nil {
			found[node.Problem.Message]++
		}
		for _, v := range node.Variants {
			for _, err := range sql.Parse(v.Text).Errors {
				found[err.Message]++
			}
		}
	}
	return found
}

// brokenFiles finds the changed files that have a part in an error of the base.
func (d *draft) brokenFiles() map[*source.File]*search {
	// Any few of a macro's callers show whether it is mended.
	const mostCallers = 3
	base, broken := d.Before.DBT, map[*source.File]*search{}
	blame := func(at source.Loc, node *dbt.Node) {
		if !d.Changed[at.File.Path] {
			return
		}
		if broken[at.File] == nil {
			broken[at.File] = &search{was: at.File, lines: map[int]bool{}}
		}
		s := broken[at.File]
		s.lines[at.Line()] = true
		if node != nil && !slices.Contains(s.nodes, node.ID) && (node.File == at.File || len(s.nodes) < mostCallers) {
			s.nodes = append(s.nodes, node.ID)
		}
	}
	for _, problem := range base.Problems {
		blame(problem.Loc, nil)
	}
	for _, node := range base.Nodes {
		if node.Installed || (node.Problem == nil && !d.Before.Examines(node.ID)) {
			continue
		}
		m := d.Before.Graph.Model(node.ID)
		if node.Problem == nil && m.Errors == 0 {
			continue
		}
		if node.Problem != nil {
			blame(node.Problem.Loc, node)
		} else if d.Changed[node.File.Path] {
			for _, v := range m.Variants() {
				for _, err := range v.Script.Errors {
					blame(v.Loc(err.Span), node)
				}
			}
		}
		for _, name := range node.Macros {
			if macro := base.Macro(strings.TrimPrefix(name, base.Name+".")); macro != nil {
				blame(macro.Loc, node)
			}
		}
	}
	return broken
}

// startSearches begins one for each file that has lost an error.
func (d *draft) startSearches(stage Stage) (searches []*search, err error) {
	broken := d.brokenFiles()
	maps.DeleteFunc(broken, func(file *source.File, _ *search) bool { return stageOf(d.Before.DBT, file) != stage })
	files := slices.SortedFunc(maps.Keys(broken), byPath)
	edited, err := d.filesAfter(files)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	before, after := problemsByPath(d.Before.DBT), problemsByPath(d.After.DBT)
	for i, file := range files {
		s := broken[file]
		if s.is = edited[i]; s.is.Err != nil {
			continue
		}
		if file.Err != nil {
			// Nothing is known of what it said.
			d.Files[file.Path] = source.New(file.Path, s.is.Text)
			d.wrote(whole(s.is))
			continue
		}
		for _, node := range d.Before.DBT.NodesIn(file.Path) {
			if !slices.Contains(s.nodes, node.ID) {
				s.nodes = append(s.nodes, node.ID)
			}
		}
		if s.had = errorsOf(d.Before.DBT, before[file.Path], s.nodes); !s.had.within(errorsOf(d.After.DBT, after[s.is.Path], s.nodes)) {
			s.begin()
			searches = append(searches, s)
		}
	}
	return searches, nil
}

// search looks, by halving, for the steps of one file's edit that are needed for it to parse.
type search struct {
	was, is *source.File
	// lines are where the errors were, and nodes those whose SQL had them.
	lines map[int]bool
	nodes []dbt.ID

	steps  []step
	undone []bool
	made   int
	// untried holds groups of steps, as indexes, that may yet be undone.
	untried [][]int
	// had are the errors of the base, and left those with every step made, or nil until that is tried.
	had, left syntaxErrors
}

// begin puts first the hunks that are far from every error, which one trial is likely to undo.
func (s *search) begin() {
	s.steps = stepsBetween(s.was, s.is)
	s.undone, s.made = make([]bool, len(s.steps)), len(s.steps)
	isNear := map[int]bool{}
	for _, step := range s.steps {
		line := s.was.LineOf(step.old.Start)
		isNear[step.hunk] = isNear[step.hunk] || s.lines[line-1] || s.lines[line] || s.lines[line+1]
	}
	var far, near []int
	for i, step := range s.steps {
		if isNear[step.hunk] {
			near = append(near, i)
		} else {
			far = append(far, i)
		}
	}
	s.untried = slices.DeleteFunc([][]int{far, near}, func(group []int) bool { return len(group) == 0 })
}

// hasTrial passes over a group that holds every step still made: to undo it gives the base.
func (s *search) hasTrial() bool {
	if s.left == nil {
		return true
	}
	for len(s.untried) > 0 && len(s.untried[0]) == s.made {
		s.halve()
	}
	return len(s.untried) > 0
}

// halve replaces the first group by its halves. It cuts between hunks while it can.
func (s *search) halve() {
	group := s.untried[0]
	if s.untried = s.untried[1:]; len(group) == 1 {
		return
	}
	var cuts []int
	for i := 1; i < len(group); i++ {
		if s.steps[group[i]].hunk != s.steps[group[i-1]].hunk {
			cuts = append(cuts, i)
		}
	}
	at := len(group) / 2
	if len(cuts) > 0 {
		at = cuts[len(cuts)/2]
	}
	s.untried = append(s.untried, group[:at], group[at:])
}

// candidate is the file to try next.
func (s *search) candidate() *source.File {
	undone := slices.Clone(s.undone)
	if s.left != nil && len(s.untried) > 0 {
		for _, i := range s.untried[0] {
			undone[i] = true
		}
	}
	return s.without(undone)
}

func (s *search) without(undone []bool) *source.File {
	var text strings.Builder
	at := int32(0)
	for i, step := range s.steps {
		if !undone[i] {
			text.WriteString(s.was.Text[at:step.old.Start])
			text.WriteString(s.is.Slice(step.new))
			at = step.old.End
		}
	}
	return source.New(s.was.Path, text.String()+s.was.Text[at:])
}

// judge takes the errors of the candidate.
func (s *search) judge(found syntaxErrors) {
	switch {
	case s.left == nil && s.had.within(found):
		// The mend is in another file.
		s.left, s.made, s.untried = found, 0, nil
		for i := range s.undone {
			s.undone[i] = true
		}
	case s.left == nil:
		s.left = found
	case found.within(s.left):
		for _, i := range s.untried[0] {
			s.undone[i] = true
		}
		s.made, s.untried = s.made-len(s.untried[0]), s.untried[1:]
	default:
		s.halve()
	}
}

func (s *search) addTo(d *draft) {
	d.Files[s.was.Path] = s.without(s.undone)
	erased, written := map[string]bool{}, map[string]bool{}
	note := func(set map[string]bool, text string) {
		for _, word := range words().FindAllString(strings.ToLower(text), -1) {
			set[word] = true
		}
	}
	for i, step := range s.steps {
		if !s.undone[i] {
			note(erased, s.was.Slice(step.old))
			note(written, s.is.Slice(step.new))
			d.wrote(s.is.At(step.new))
		}
	}
	maps.DeleteFunc(erased, func(word string, _ bool) bool { return written[word] })
	d.Erased[s.is.Path] = erased
	// A step that the trials did not reach may be any kind of edit.
	for _, i := range slices.Concat(s.untried...) {
		d.wrote(lineOf(s.is, s.steps[i].new))
	}
}

func lineOf(file *source.File, span source.Span) source.Loc {
	return file.At(file.Line(file.LineOf(span.Start)))
}
