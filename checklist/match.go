package checklist

import (
	"slices"
	"strings"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
	"github.com/il-review/il-review/internal/base/parallel"
	"github.com/il-review/il-review/internal/base/source"
)

// identity is what makes a finding the same before and after. Lines play no part.
type identity struct {
	rule            string
	kind            rule.OwnerKind
	owner           string
	column, subject string
	// catalogued keeps what a catalog shows from deciding whether an error is old.
	catalogued bool
}

// place is the one mistake that several findings may show: those of a rule's
// variants and loop passes at one location.
type place struct {
	identity
	path string
	span source.Span
}

func identityOf(f *Finding) identity {
	return identity{f.Rule, f.Owner.Kind, f.Owner.Name, strings.ToLower(f.Column), strings.ToLower(f.Subject), f.RestsOnCatalog}
}

// match pairs the findings with those of the base, and finds those that are gone.
func (c *comparison) match() (old, unmatched, fixed []*Finding) {
	old, found, gone := separateShared(c.before.kept.Findings, c.after.kept.Findings)
	var base *baseline
	parallel.Both(func() { base = c.newBaseline(distinct(gone)) }, func() { found = distinct(found) })
	matched, unmatched := base.sort(found)
	return append(old, matched...), unmatched, c.fixed(base.left())
}

// separateShared sets apart the findings that one snapshot reused from another: most of them.
func separateShared(before, after []*Finding) (shared, onlyAfter, onlyBefore []*Finding) {
	reused := make(map[*Finding]bool, len(before))
	for _, f := range before {
		reused[f] = false
	}
	for _, f := range after {
		if _, had := reused[f]; had {
			reused[f], shared = true, append(shared, f)
		} else {
			onlyAfter = append(onlyAfter, f)
		}
	}
	return shared, onlyAfter, slices.DeleteFunc(slices.Clone(before), func(f *Finding) bool { return reused[f] })
}

// sort pairs findings, one to one, with those of the baseline.
func (b *baseline) sort(findings []*Finding) (old, unmatched []*Finding) {
	var rest []*Finding
	for _, f := range addedLast(b.comparison, findings, func(f *Finding) source.Loc { return f.Loc }) {
		if b.take(f) {
			old = append(old, f)
		} else {
			rest = append(rest, f)
		}
	}
	oldPlaces := placesShared(old, rest)
	byOther := map[source.Loc]string{}
	for _, f := range rest {
		// One old finding may have stood for several conditions at one place.
		if other := f.Rule + " " + f.OtherSubject; byOther[f.Loc] == other || b.takeByOtherSubject(f) {
			old, byOther[f.Loc] = append(old, f), other
			continue
		}
		// One more pass of a loop repeats a mistake; it does not make a new one.
		repeats := f.Column == "" && oldPlaces[mistakeAt(f)] && !b.ruleOf(f).Separate
		if repeats || b.hasAnywhere(f) {
			old = append(old, f)
		} else {
			unmatched = append(unmatched, f)
		}
	}
	return old, unmatched
}

// placesShared holds the places of those old findings that are in a file with one of the rest.
func placesShared(old, rest []*Finding) map[place]bool {
	files, places := map[string]bool{}, map[place]bool{}
	for _, f := range rest {
		files[f.Path()] = true
	}
	for _, f := range old {
		if files[f.Path()] {
			places[mistakeAt(f)] = true
		}
	}
	return places
}

// atChange moves a finding to the alternative place that the change adds, if any.
func (c *comparison) atChange(f *Finding) *Finding {
	i := slices.IndexFunc(f.Alternatives, c.onAddedLine)
	if i < 0 || c.onAddedLine(f.Loc) {
		return f
	}
	moved := *f
	if moved.Loc = f.Alternatives[i]; f.Related != nil && f.Related.Loc == moved.Loc {
		moved.Related = &rule.Related{Loc: f.Loc, Message: f.Related.Message}
	}
	return &moved
}

func mistakeAt(f *Finding) place {
	return place{identity{rule: f.Rule, kind: f.Owner.Kind, owner: f.Owner.Name, subject: f.Condition}, f.Path(), f.Loc.Span}
}

// distinct drops the repeats that variants of one model give.
func distinct(findings []*Finding) []*Finding {
	seen := make(map[place]bool, len(findings))
	return slices.DeleteFunc(findings, func(f *Finding) bool {
		known := len(seen)
		seen[place{identityOf(f), f.Path(), f.Loc.Span}] = true
		return len(seen) == known
	})
}

// addedLast puts what stands on added lines after the rest, keeping the order.
func addedLast[T any](c *comparison, items []T, loc func(T) source.Loc) []T {
	var kept, added []T
	for _, item := range items {
		if c.onAddedLine(loc(item)) {
			added = append(added, item)
		} else {
			kept = append(kept, item)
		}
	}
	return append(kept, added...)
}

func (c *comparison) onAddedLine(loc source.Loc) bool {
	return c.diff.Added != nil && c.diff.Changed[loc.File.Path] && c.diff.Added(loc.File.Path, loc.Line())
}

// baseline holds findings of the base until each is matched, once.
type baseline struct {
	*comparison
	findings []*Finding
	waiting  map[identity][]*Finding
	taken    map[*Finding]bool
	// byRule has those with an OtherSubject. It ignores the subject, and is never emptied.
	byRule map[identity][]*Finding
	// subjects has the rule and subject of all that the base has or silences. It is filled when first needed.
	subjects map[identity]bool
}

// newBaseline files each finding under its own names, and again under the names
// that renames gave. A shim keeps the old name, so both may be matched.
func (c *comparison) newBaseline(findings []*Finding) *baseline {
	size := len(findings)
	b := &baseline{
		comparison: c, findings: findings,
		waiting: make(map[identity][]*Finding, size), taken: make(map[*Finding]bool, size), byRule: map[identity][]*Finding{},
	}
	if len(findings) == 0 {
		return b
	}
	renamed, sources := c.newNames()
	for _, f := range findings {
		id := identityOf(f)
		owner := id.owner
		if to, moved := c.diff.Renames[owner]; moved && id.kind == rule.OwnerFile {
			owner = to
		} else if to, moved := renamed[strings.ToLower(owner)]; moved && id.kind == rule.OwnerNode {
			owner = to
		} else if to, moved := sources[owner]; moved && id.kind == rule.OwnerSource {
			owner = to
		}
		for _, owner := range slices.Compact([]string{id.owner, owner}) {
			if loose := (identity{rule: id.rule, kind: id.kind, owner: owner}); f.OtherSubject != "" {
				b.byRule[loose] = append(b.byRule[loose], f)
			}
			for _, subject := range slices.Compact([]string{id.subject, renameWords(id.subject, renamed)}) {
				for _, column := range slices.Compact([]string{id.column, c.columnNow(f, owner)}) {
					key := identity{id.rule, id.kind, owner, column, subject, id.catalogued}
					b.waiting[key] = append(b.waiting[key], f)
				}
			}
		}
	}
	return b
}

// columnNow is what the column of a base's finding is called after the change.
// For any rule it is the same one when "ownerId" is respelt "owner_id".
func (c *comparison) columnNow(f *Finding, owner string) string {
	if f.Column == "" {
		return ""
	}
	before, after := c.before.modelOf(f.Owner), c.after.project.Labelled(owner)
	family := c.ruleOf(f).Family
	judgesName := family != nil && family.JudgesNames
	if !judgesName && before != nil && after != nil && before.Lineage().Has(f.Column) && !after.Lineage().Has(f.Column) {
		if renamed := c.change.Successor(after, f.Column); renamed != nil {
			return strings.ToLower(renamed.Name)
		}
	}
	return facts.SnakeCase(f.Column)
}

func (b *baseline) take(f *Finding) bool {
	id := identityOf(f)
	waiting := b.waiting[id]
	if len(waiting) == 0 {
		return false
	}
	b.taken[waiting[0]], b.waiting[id] = true, waiting[1:]
	return f.Extent <= waiting[0].Extent
}

// takeByOtherSubject is for what is left once every Subject has been matched.
func (b *baseline) takeByOtherSubject(f *Finding) bool {
	if f.OtherSubject == "" {
		return false
	}
	for _, was := range b.byRule[identity{rule: f.Rule, kind: f.Owner.Kind, owner: f.Owner.Name}] {
		if !b.taken[was] && was.OtherSubject == f.OtherSubject {
			b.taken[was] = true
			return true
		}
	}
	return false
}

// hasAnywhere reports whether the base has, in any model, a finding that is about the whole project.
func (b *baseline) hasAnywhere(f *Finding) bool {
	if !b.ruleOf(f).ProjectWide {
		return false
	}
	about := func(f *Finding) identity { return identity{rule: f.Rule, subject: strings.ToLower(f.Subject)} }
	if b.subjects == nil {
		b.subjects = map[identity]bool{}
		for _, was := range slices.Concat(b.before.kept.Findings, b.before.silenced) {
			b.subjects[about(was)] = true
		}
	}
	return b.subjects[about(f)]
}

func (b *baseline) left() []*Finding {
	return slices.DeleteFunc(slices.Clone(b.findings), func(f *Finding) bool { return b.taken[f] })
}

// fixed keeps, of the findings that are gone, those that were not merely hidden.
func (c *comparison) fixed(gone []*Finding) []*Finding {
	if len(gone) == 0 {
		return nil
	}
	doubted := map[identity]bool{}
	for _, u := range c.after.kept.Unverified {
		doubted[identity{rule: u.Rule, owner: u.Owner.Name}] = true
	}
	return slices.DeleteFunc(gone, func(f *Finding) bool {
		return doubted[identity{rule: f.Rule, owner: f.Owner.Name}] || c.after.project.Unreadable(f.Path()) ||
			slices.ContainsFunc(c.after.suppressions[f.Path()], func(s *Suppression) bool { return slices.Contains(s.Rules, f.Rule) })
	})
}
