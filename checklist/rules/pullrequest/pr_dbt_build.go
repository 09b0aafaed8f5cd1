package pullrequest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
)

var _ = Family.Add(rule.Rule{ID: "pr-dbt-build", Severity: rule.Warning, Section: "19.3", Concerns: concernsIL, Change: checkBuildConfirmed})

func checkBuildConfirmed(p *rule.Pass, change *facts.Change) {
	if !concernsIL(change) {
		return
	}
	lines, message := visibleLines(*change.Description), `The pull request's description does not confirm a "dbt build".`
	if lastRunFailed(lines) {
		message = "The run that is pasted in the pull request's description has errors."
	} else if slices.ContainsFunc(answered(lines, "build"), confirmsBuild) {
		return
	}
	models := change.Noted()
	selectors := make([]string, len(models))
	for i, m := range models {
		selectors[i] = m.Label + "+"
	}
	p.Report(rule.Finding{
		Loc: models[0].Node.Loc, Owner: rule.Owner{Kind: rule.OwnerFile, Name: change.After.DBT.Settings.File.Path},
		Message: message,
		Remedy:  fmt.Sprintf(`Run "%s", and say there that it passed.`, facts.BuildCommand(selectors)),
	})
}

// runOutcome matches the lines with which dbt ends a run, and any count of errors in them.
var runOutcome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bERRORS? ?= ?(\d+)|\b(?:completed|finished '?\w+'?) with (?:\d+ warnings? and )?(\d+) errors?\b|\| (\d+) errors?\b|\bcompleted successfully`)
})

// lastRunFailed goes by the last run, since an author may show the failure that they mend.
func lastRunFailed(lines []string) bool {
	outcomes := runOutcome().FindAllStringSubmatch(strings.Join(lines, "\n"), -1)
	return len(outcomes) > 0 && strings.Trim(strings.Join(outcomes[len(outcomes)-1][1:], ""), "0") != ""
}

func confirmsBuild(line string) bool {
	_, ticked, isBox := box(line)
	if (isBox && !ticked) || (!isBox && isOpenPrompt(line)) {
		return false
	}
	all := clauses(line)
	for i, clause := range all {
		if !strings.Contains(" "+strings.Join(words(clause), " ")+" ", " dbt build ") {
			continue
		}
		// "I ran dbt build, but it failed."
		failedAfter := i+1 < len(all) && hasAny(words(all[i+1]), "fails", "failed", "failing", "errored") && denies(all[i+1])
		// "Run dbt build before merging."
		instructs := !ticked && words(clause)[0] == "run" && !affirms(line)
		if !denies(bearing(withoutArguments(clause), "build")) && !failedAfter && !instructs {
			return true
		}
	}
	return false
}

// withoutArguments drops flags and names, in which any word may stand.
func withoutArguments(clause string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(clause), func(word string) bool {
		return strings.HasPrefix(word, "--") || strings.ContainsAny(strings.Trim(word, "_:"), "_+:")
	}), " ")
}
