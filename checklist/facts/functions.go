package facts

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/il-review/il-review/internal/base/parallel"
	"github.com/il-review/il-review/internal/dbt"
)

var createsFunction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\bcreate\s[\w\s]{0,60}?\bfunction\s+(?:if\s+not\s+exists\s+)?(?:\{\{.*?\}\}|[^\s({]|\s*\.\s*)*?(\w*)"?\s*\(`)
})

// Creates reports whether the project makes a warehouse function of a name: in a macro,
// a hook or a header, or as a node.
func (p *Project) Creates(function string) bool {
	made := p.functions.get(p.findFunctions)
	// A name that Jinja puts together was written somewhere as text.
	return made.names[function] || (made.computed && slices.ContainsFunc(p.DBT.Macros, func(m *dbt.Macro) bool {
		text := strings.ToLower(m.Loc.Text())
		return strings.Contains(text, function+"'") || strings.Contains(text, function+`"`)
	}))
}

type ownFunctions struct {
	names map[string]bool
	// computed says that Jinja names one of them.
	computed bool
}

func (p *Project) findFunctions() ownFunctions {
	made := ownFunctions{names: map[string]bool{}}
	texts := []string{p.DBT.Settings.File.Text}
	for _, macro := range p.DBT.Macros {
		texts = append(texts, macro.Loc.Text())
	}
	for _, node := range p.DBT.Nodes {
		if node.Language == dbt.SQL {
			texts = append(texts, node.File.Text)
		}
		if isFunction(node) {
			made.names[strings.ToLower(node.Name)], made.names[strings.ToLower(node.Relation.Identifier)] = true, true
		}
	}
	for _, match := range slices.Concat(parallel.Map(texts, functionsCreatedIn)...) {
		made.names[strings.ToLower(match[1])], made.computed = true, made.computed || match[1] == ""
	}
	return made
}

func functionsCreatedIn(text string) (matches [][]string) {
	if !saysFunction(text) {
		return nil
	}
	return createsFunction().FindAllStringSubmatch(text, -1)
}

// AltersFunctions reports whether Creates may answer otherwise after the change.
func (r *Reach) AltersFunctions() bool {
	before, after := r.Before.DBT, r.After.DBT
	sameMacros := slices.EqualFunc(before.Macros, after.Macros, func(a, b *dbt.Macro) bool { return a.Loc == b.Loc })
	mayCreate := func(n *dbt.Node) bool { return n != nil && (isFunction(n) || saysFunction(n.File.Text)) }
	byNode := func(id dbt.ID) bool {
		return before.Node(id) != after.Node(id) && (mayCreate(before.Node(id)) || mayCreate(after.Node(id)))
	}
	if sameMacros && before.Settings == after.Settings && !slices.ContainsFunc(r.IDs(), byNode) {
		return false
	}
	was, is := r.Before.functions.get(r.Before.findFunctions), r.After.functions.get(r.After.findFunctions)
	return !maps.Equal(was.names, is.names) || was.computed != is.computed || (is.computed && !sameMacros)
}

func saysFunction(text string) bool {
	return strings.Contains(text, "unction") || strings.Contains(text, "UNCTION")
}

func isFunction(node *dbt.Node) bool {
	kind := strings.ToLower(string(node.Kind) + " " + node.Materialized())
	return strings.Contains(kind, "function") || strings.Contains(kind, "udf")
}
