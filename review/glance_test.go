package review_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/il-review/il-review/checklist"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/review/reviewtest"
)

// typings are what gets typed into a select list.
var typings = []string{"", "nope, ", "1 as Camel, ", "(", "count(*) as n, ", "colaesce(1, 2) as c, ", "created::timestamp_tz as created, ", "{{ tidy('name') }} as t, ", "{{ 1 +"}

func TestAGlanceSaysWhatAWholeCheckSaysOfTheFile(t *testing.T) {
	all := maps.Clone(versions)
	maps.Copy(all, farReaching)
	names, glances := slices.Sorted(maps.Keys(all)), 0
	rapid.Check(t, func(t *rapid.T) {
		files := reviewtest.Files{}
		for i, name := range rapid.Permutation(names).Draw(t, "order") {
			if files[name] = all[name][0]; i < len(names)/3 {
				files[name] = rapid.SampledFrom(all[name]).Draw(t, name)
			}
		}
		files = files.With(nil)
		before := snapshotOf(t, files, nil)
		// The other rules keep what they said before the edit.
		local := func(findings []*checklist.Finding) (text string) {
			for _, f := range findings {
				if r := before.Config.Setting(f.Rule).Rule; r.Local || (r.Model != nil && r.Project == nil) {
					text += fmt.Sprintln(f.Rule, f.Loc.Span, f.Severity, f.Message)
				}
			}
			return text
		}
		var glance *checklist.Glance
		for _, name := range slices.Sorted(slices.Values(slices.Repeat(names, 2))) {
			if !strings.Contains(files[name], "select ") {
				continue
			}
			text := strings.Replace(files[name], "select ", "select "+rapid.SampledFrom(typings).Draw(t, "typed"), 1)
			if glance = before.Glance(t.Context(), source.New(name, text), glance); glance == nil {
				continue
			}
			glances++
			whole := snapshotOf(t, files.With(reviewtest.Files{name: text}), before).ReportOn(func(path string) bool { return path == name }, checklist.Author{})
			if diff := udiff.Unified("whole", "glance", local(whole.Findings), local(glance.Findings)); diff != "" {
				t.Fatal(name, text, diff)
			}
		}
	})
	if glances == 0 {
		t.Error("no edit could be glanced at")
	}
}
