package checklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/english"
)

// Builds is what was established of the models that a change edits or reaches.
type Builds struct {
	// Compiling counts those in which nothing was found, or left in doubt, that stops a build.
	Compiling int
	// Partial says that the config turns off a rule that looks for such things.
	Partial bool
	// Broken and Unverified are the others, those that the change edits first.
	Broken, Unverified []Build
}

// Build is one model that is not known to compile.
type Build struct {
	Model string
	// Changed is false for a model that the change only reaches.
	Changed bool
	// Doubt says why an unverified one is that.
	Doubt string
}

// UnverifiedChanges counts the models that the change itself edits and that were not verified.
func (b Builds) UnverifiedChanges() (count int) {
	for _, build := range b.Unverified {
		if build.Changed {
			count++
		}
	}
	return count
}

// Sentence says it in one line, or is empty if the change reaches no model. name
// and text write a model's name and a doubt for the place where it is read.
func (b Builds) Sentence(name, text func(string) string) string {
	total := b.Compiling + len(b.Broken) + len(b.Unverified)
	names := func(builds []Build) string {
		const most = 5
		return english.Some(builds, most, func(build Build) string { return name(build.Model) })
	}
	compiles := verbFor(b.Compiling, "compiles", "compile") + " as far as the files show"
	if b.Partial {
		compiles = verbFor(b.Compiling, "passes", "pass") + " the build rules that are on"
	}
	switch total {
	case 0:
		return ""
	case b.Compiling:
		return fmt.Sprintf("The %s that this changes or reaches %s.", verbFor(total, "model", english.Count(total, "model")), compiles)
	}
	var parts []string
	if b.Compiling > 0 {
		parts = append(parts, fmt.Sprintf("%d %s", b.Compiling, compiles))
	}
	if n := len(b.Broken); n > 0 {
		parts = append(parts, names(b.Broken)+verbFor(n, " does not compile", " do not compile"))
	}
	if n := len(b.Unverified); n > 0 {
		first := b.Unverified[0]
		parts = append(parts, fmt.Sprintf("%s could not be verified (%s%s)", names(b.Unverified), verbFor(n, "", name(first.Model)+": "), text(first.Doubt)))
	}

	return fmt.Sprintf("Of the %s that this changes or reaches, %s.", english.Count(total, "model"), strings.Join(parts, "; "))
}

func verbFor(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

// addBuilds judges the models that a change edits, their readers, and those further on whose inputs it changes.
func (c *comparison) addBuilds(b *Builds, ofChange []*Finding) {
	stops := map[string]bool{}
	for _, s := range c.config.Rules {
		stops[s.Rule.ID] = s.Rule.StopsBuild()
		b.Partial = b.Partial || (stops[s.Rule.ID] && s.Severity == rule.Off)
	}
	broken, doubts := map[rule.Owner]bool{}, map[rule.Owner]string{}
	for _, f := range slices.Concat(c.after.kept.Findings, ofChange) {
		if stops[f.Rule] {
			broken[f.Owner] = true
		}
	}
	for _, u := range c.after.kept.Unverified {
		if stops[u.Rule] && doubts[u.Owner] == "" {
			doubts[u.Owner] = u.Reason
		}
	}
	readers := c.change.Readers()
	for _, m := range c.after.project.ExaminedModels() {
		change, was := c.change.Of(m), c.change.Was(m)
		build := Build{Model: m.Label, Changed: change != nil && (change.FileEdited || change.SQLChanged)}
		reached := change != nil || readers[m] || !m.Lineage().SeesAlike(was.Lineage())
		if !reached || c.config.Exclude.Match(m.Node.Path) {
			continue
		}
		owner := rule.Owner{Project: c.after.project.DBT.Dir, Kind: rule.OwnerNode, Name: m.Label}
		switch build.Doubt = cmp.Or(m.SQLDoubt(), doubts[owner], foreignDoubt(m)); {
		case broken[owner]:
			b.Broken = append(b.Broken, build)
		case build.Doubt != "":
			b.Unverified = append(b.Unverified, build)
		default:
			b.Compiling++
		}
	}
	for _, builds := range [][]Build{b.Broken, b.Unverified} {
		slices.SortStableFunc(builds, func(x, y Build) int { return changedFirst(x) - changedFirst(y) })
	}
}

func changedFirst(b Build) int {
	if b.Changed {
		return 0
	}
	return 1
}

func foreignDoubt(m *facts.Model) string {
	if m.Lineage().Dialect.IsSnowflake() {
		return ""
	}
	return "only Snowflake's SQL is checked in full"
}
