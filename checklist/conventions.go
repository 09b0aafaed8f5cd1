package checklist

import (
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/il-review/il-review/checklist/config"
	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/checklist/rule"
)

const (
	// fewestForConvention is how many models it takes to show what a layer's custom is.
	fewestForConvention = 10
	// mostRead is how many of a layer's models decide for a rule that reads their SQL.
	mostRead = 101
)

// convention is a rule as advice to one layer.
type convention struct {
	*config.Setting
	layer facts.Layer
}

// lowerConventions makes notices of the findings of a convention that most of a
// layer does not follow, unless the config asks for the rule or the layer. It takes
// the copies of the check before, which may be nil, so that they stay the same.
func (c *checked) lowerConventions(cfg *config.Config, before *checked) {
	advice := map[string]*config.Setting{}
	for _, s := range cfg.Rules {
		if family := s.Rule.Family; family != nil && family.Conventions && !s.Named && s.Severity > rule.Notice {
			advice[s.Rule.ID] = s
		}
	}
	places, breakers := map[convention][]int{}, map[convention]map[*facts.Model]bool{}
	for at, f := range c.kept.Findings {
		if advice[f.Rule] == nil {
			continue
		}
		if m := c.modelOf(f.Owner); m != nil {
			key := convention{advice[f.Rule], m.Layer}
			if breakers[key] == nil {
				breakers[key] = map[*facts.Model]bool{}
			}
			places[key], breakers[key][m] = append(places[key], at), true
		}
	}
	c.notices, c.lowered = map[*Finding]*Finding{}, map[convention]bool{}
	filter := c.newFilter(cfg)
	for key, all := range places {
		breaks := func(m *facts.Model) bool {
			// A model with no entry lacks what such a rule looks for there.
			if breakers[key][m] || (key.Rule.Needs&rule.Entry != 0 && m.Node.Entry == nil) {
				return true
			}
			var found, kept rule.Results
			if key.Rule.Model != nil && !c.project.Examines(m.Node.ID) {
				c.pass(key.Setting, &found).On(m, key.Rule.Model)
				filter.keep(&kept, found)
			}
			return len(kept.Findings) > 0
		}
		if _, named := cfg.Facts.Layers[key.layer]; named || !holdsOfMost(c.voters(key.Rule, key.layer), breaks) {
			continue
		}
		c.lowered[key] = true
		for _, at := range all {
			c.kept.Findings[at] = c.notice(c.kept.Findings[at], before)
		}
	}
}

// voters are the models that show whether a layer follows a rule. Where they are a sample, it is
// drawn by the hashes of their names, so that it hardly moves as models come and go.
func (c *checked) voters(r *rule.Rule, layer facts.Layer) []*facts.Model {
	models := slices.DeleteFunc(slices.Clone(c.project.Models), func(m *facts.Model) bool { return m.Layer != layer })
	if len(models) <= mostRead || r.Needs&^rule.Entry == 0 {
		return models
	}
	hashes := make(map[*facts.Model]uint32, len(models))
	for _, m := range models {
		hashes[m] = crc32.ChecksumIEEE([]byte(m.Label))
	}
	slices.SortStableFunc(models, func(a, b *facts.Model) int { return cmp.Compare(hashes[a], hashes[b]) })
	return models[:mostRead]
}

// holdsOfMost asks of no more models than it must.
func holdsOfMost(models []*facts.Model, holds func(*facts.Model) bool) bool {
	yes, no := 0, 0
	for _, m := range models {
		if len(models) < fewestForConvention || 2*yes > len(models) || 2*no >= len(models) {
			break
		}
		if holds(m) {
			yes++
		} else {
			no++
		}
	}
	return 2*yes > len(models)
}

func (c *checked) notice(f *Finding, before *checked) *Finding {
	if before != nil && before.notices[f] != nil {
		c.notices[f] = before.notices[f]
	} else {
		c.notices[f] = asNotice(f)
	}
	return c.notices[f]
}

func asNotice(f *Finding) *Finding {
	notice := *f
	notice.Severity = rule.Notice
	return &notice
}
