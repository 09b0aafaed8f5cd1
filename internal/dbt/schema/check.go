package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/base/spelling"
	"github.com/il-review/il-review/internal/lang/jinja"
	"github.com/il-review/il-review/internal/lang/yamldoc"
)

// maxFaults bounds what is said of one file, and maxVisits what its aliases may cost.
const (
	maxFaults = 1000
	maxVisits = 1 << 22
)

// Runtime is what may run a project.
type Runtime struct {
	Versions  Versions
	Snowflake bool
}

// Unknown stands for a value that cannot be known. So does any text with Jinja in it.
const Unknown = "{{ unknown }}"

func isUnknown(n *yamldoc.Node) bool { return n.Is(yamldoc.String) && jinja.HasTags(n.Text) }

// CheckFile lists the faults of a YAML file of some type.
func (r Runtime) CheckFile(doc *yamldoc.Document, t *Type) []Fault {
	if !doc.Root.Is(yamldoc.Map) {
		return nil
	}
	c := &checker{Runtime: r, hasEntries: t == Properties}
	c.value(nil, doc.Root, t, nil)
	for _, d := range doc.Duplicates {
		key := d.Hidden.Key
		if d.Hidden.Value.IsNull() || d.Hidden.Value.Loc.Text() == d.Later.Value.Loc.Text() {
			continue // Nothing is lost.
		}
		c.add(Fault{
			Outcome: Ignored, Loc: key.Loc, Subject: "twice " + key.Text,
			Message: fmt.Sprintf("%q is given again at line %d, so dbt ignores what stands here.", key.Text, d.Later.Key.Loc.Line()),
			Remedy:  "Merge the two, or delete one.",
		})
	}
	return c.faults
}

// CheckCall lists the faults in the arguments of config(), given as a map.
func (r Runtime) CheckCall(arguments *yamldoc.Node, config *Type) []Fault {
	c := &checker{Runtime: r}
	c.value(nil, arguments, config, nil)
	return c.faults
}

// CheckEffective lists what the settings of a node demand of each other in vain, once
// all levels are merged. owner is where to point at the node.
func (r Runtime) CheckEffective(settings *yamldoc.Node, config *Type, owner source.Loc) []Fault {
	c := &checker{Runtime: r}
	c.demands(settings, config, owner)
	return c.faults
}

// checker walks a value beside its type.
type checker struct {
	Runtime
	faults []Fault
	// path has the keys, and the names of the items, that lead to the value in hand.
	path       []string
	hasEntries bool
	item       string
	setting    source.Loc
	visits     int
}

func (c *checker) add(f Fault) {
	// What came before 1.8 is not described.
	if len(c.faults) >= maxFaults || (f.Outcome != Ignored && !c.Versions.AnySince(V1_8)) {
		return
	}
	path := c.path
	if c.hasEntries && len(path) >= 2 {
		f.Section, f.Entry, path = path[0], path[1], path[2:]
	}
	f.Subject, f.Item, f.Setting = strings.TrimSpace(strings.Join(path, ".")+" "+f.Subject), c.item, c.setting
	c.faults = append(c.faults, f)
}

func (c *checker) refuse(loc source.Loc, subject, message, remedy string) {
	c.add(Fault{Outcome: Refused, Loc: loc, Subject: subject, Message: message, Remedy: remedy})
}

// fits reports whether a value is of a type, apart from what it holds.
func (c *checker) fits(n *yamldoc.Node, t *Type) bool {
	if isUnknown(n) || t.alsoTaken.has(n.Kind) {
		return true
	}
	if !t.kinds.has(n.Kind) {
		// dbt 2 takes null for an absent key, and converts between scalars.
		converts := n.Kind == yamldoc.Null || (scalarKinds.has(n.Kind) && t.kinds&scalarKinds != 0 && t.Values == nil)
		return converts && c.Versions.AllSince(V2)
	}
	if n.Kind != yamldoc.String {
		return true
	}
	among := t.Values == nil || slices.ContainsFunc(t.Values, func(v string) bool { return v == n.Text || (t.anyCase && strings.EqualFold(v, n.Text)) })
	return among && (t.format == nil || c.Versions.AllSince(V2) || t.format.pattern().MatchString(n.Text))
}

// value checks what stands under key, or is an item of the list under it. outer is the map around it.
func (c *checker) value(key, n *yamldoc.Node, t, outer *Type) {
	if c.visits++; t == anything || c.visits > maxVisits {
		return
	}
	switch {
	case !c.fits(n, t):
		c.unfit(key, n, t)
	case n.Kind == yamldoc.List && t.Item != nil && !t.unchecked:
		c.list(key, n, t)
	case n.Kind != yamldoc.Map || t.Keys == nil || (t.exempting != "" && n.Get(t.exempting) != nil):
	case t.former != nil && n.Get(t.former.key) != nil:
		c.refuse(n.Pair(t.former.key).Key.Loc, "former", t.former.message, t.former.remedy)
	case t.role == testUse:
		c.test(n, t)
	case t.role == configTree:
		c.tree(n, t)
	default:
		c.keys(n, t, outer)
		if t.role != configBlock {
			c.lacks(key, n, t)
		}
	}
}

func (c *checker) unfit(key, n *yamldoc.Node, t *Type) {
	name := strings.TrimPrefix(key.Str(), "+")
	f := Fault{Outcome: Refused, Loc: place(key, n), Subject: "value", Key: name, Remedy: remedyFor(n, t), Meant: nearestValue(n, t)}
	if isItem := c.path[len(c.path)-1] != name; isItem {
		f.Loc, f.Message = firstLine(n.Loc), fmt.Sprintf("dbt wants each item of %q to be %s, but this one is %s.", name, t, shown(n))
		if n.Kind == yamldoc.Null {
			f.Remedy = "Fill it in, or delete the item."
		}
	} else {
		f.Empty, f.Message = n.Kind == yamldoc.Null, fmt.Sprintf("dbt wants %q to be %s, but it is %s.", name, t, shown(n))
	}
	if t.unchecked {
		if n.Kind != yamldoc.String || t.Values == nil || n.Text == "" {
			return
		}
		f.Outcome, f.Message = Ignored, fmt.Sprintf("dbt knows no %s %s, and goes on as if it were not set.", name, shown(n))
	}
	c.add(f)
}

func (c *checker) list(key, n *yamldoc.Node, t *Type) {
	var seen map[string]*yamldoc.Node
	outerItem := c.item
	for _, item := range n.Items {
		name := nameOf(item)
		if c.path = append(c.path, name); name != "" {
			c.item = name
		}
		if t.repeated != 0 && name != "" && len(n.Items) > 1 {
			if seen == nil {
				seen = make(map[string]*yamldoc.Node, len(n.Items))
			}
			if earlier := seen[name]; earlier != nil && (t.repeated != Ignored || hides(item, earlier)) {
				c.repeat(key, item, t.repeated)
			}
			seen[name] = item
		}
		c.value(key, item, t.Item, nil)
		c.path, c.item = c.path[:len(c.path)-1], outerItem
	}
}

// naming is the key and value that name an item of a list.
func naming(item *yamldoc.Node) yamldoc.Pair {
	if p := item.Pair("name"); p.Key != nil {
		return p
	}
	return item.Pair("v")
}

func nameOf(item *yamldoc.Node) string { return naming(item).Value.Str() }

// hides reports whether the later of two entries for a column takes away its description, changes its type, or does not show its tests.
func hides(later, earlier *yamldoc.Node) bool {
	typed := earlier.Get("data_type").Str()
	retyped := typed != "" && !strings.EqualFold(typed, later.Get("data_type").Str())
	tested := func(n *yamldoc.Node) bool {
		return len(n.Get("tests").Elements())+len(n.Get("data_tests").Elements()) > 0
	}
	return retyped || (tested(earlier) && !tested(later)) || (earlier.Get("description").Str() != "" && later.Get("description").Str() == "")
}

func (c *checker) repeat(list, item *yamldoc.Node, outcome Outcome) {
	f := Fault{Outcome: outcome, Loc: naming(item).Value.Loc, Subject: "twice", Remedy: "Merge the two, or rename one."}
	if item.Alias {
		f.Loc = item.Loc
	}
	consequence := "which dbt refuses"
	if outcome == Ignored {
		consequence = "and dbt runs the tests of both but keeps only the later description and data type"
	}
	f.Message = fmt.Sprintf("%q is listed twice under %q, %s.", nameOf(item), list.Text, consequence)
	c.add(f)
}

func (c *checker) keys(n *yamldoc.Node, t, outer *Type) {
	for _, p := range n.Pairs {
		c.pair(p, p.Key.Text, n, t, outer)
	}
}

func (c *checker) pair(p yamldoc.Pair, name string, in *yamldoc.Node, t, outer *Type) {
	setting := c.setting
	if c.path = append(c.path, name); t.role == configBlock || t.role == configTree {
		c.setting = p.Key.Loc
	}
	switch k := t.Key(name); {
	case k == nil:
		c.unknownKey(p, name, in, t, outer)
	case !c.Versions.AnySince(k.Since):
		c.tooNew(p, k, t)
	default:
		// A project that writes a key means to run on a version that knows it.
		before := len(c.faults)
		c.value(p.Key, p.Value, k.Type, t)
		for i := before; k.applied && i < len(c.faults); i++ {
			c.faults[i].NeedsNode = true
		}
		for i := before; k.forgiven && i < len(c.faults); i++ {
			if f := &c.faults[i]; f.Outcome == Refused {
				f.Outcome, f.Empty, f.Message = Ignored, false, fmt.Sprintf("dbt cannot read this part of %q, and skips it with a warning.", name)
			}
		}
	}
	c.path, c.setting = c.path[:len(c.path)-1], setting
}

func (c *checker) lacks(key, n *yamldoc.Node, t *Type) {
	owner := func() source.Loc {
		if name := naming(n); name.Key != nil {
			return place(name.Key, name.Value)
		}
		if isItem := len(c.path) == 0 || c.path[len(c.path)-1] != key.Str(); isItem {
			return firstLine(n.Loc)
		}
		return key.Loc
	}
	for _, k := range t.Keys {
		if !k.Required || n.Get(k.Name) != nil {
			continue
		}
		loc := owner()
		if slipped := slipFor(n, t, k.Name); slipped != nil && t.closed {
			continue
		} else if slipped != nil {
			loc = slipped.Loc
		}
		c.refuse(loc, "no "+k.Name, fmt.Sprintf("dbt needs %q here, and refuses the file without it.", k.Name), "Add it. "+k.Doc)
	}
	if len(t.demands) > 0 {
		c.demands(n, t, owner())
	}
}

func (c *checker) tooNew(p yamldoc.Pair, k *Key, t *Type) {
	f := Fault{
		Outcome: Ignored, Loc: p.Key.Loc, Subject: "too new", Key: k.Name,
		Message: fmt.Sprintf("%q came with dbt %s, which require-dbt-version does not allow.", k.Name, k.Since),
		Remedy:  "Remove it, or require a later dbt.",
	}
	if t.closed {
		f.Outcome = Refused
	}
	c.add(f)
}

func (c *checker) unknownKey(p yamldoc.Pair, name string, in *yamldoc.Node, t, outer *Type) {
	f := Fault{Outcome: Ignored, Loc: p.Key.Loc, Subject: "key", Key: name}
	f.Message = fmt.Sprintf("dbt knows no key %q here, and ignores it.", name)
	setting, slip := t.Key("config").typeOrNil().Key(name), Slip(name, t.keyNames())
	bare, hasPlus := strings.CutPrefix(name, "+")
	switch {
	case setting != nil && setting.Doc != "":
		f.Message = fmt.Sprintf("%q is a config, which dbt ignores outside \"config:\".", name)
		f.Remedy = `Move it under "config:".`
	case hasPlus && t.Key(bare) != nil:
		f.Meant, f.Remedy = bare, `Drop the "+", which belongs in dbt_project.yml only.`
	case t.role == configBlock && outer.Key(name) != nil && outer.Key(name).Doc != "" && name != "name":
		f.Message = fmt.Sprintf("%q is no config, so dbt ignores it under \"config:\".", name)
		f.Remedy = `Move it up a level, beside "config:".`
	case slip != "" && (t.closed || mayBe(p.Value, t.Key(slip).Type)):
		f.Remedy = fmt.Sprintf("The nearest is %q.", slip)
		if in.Get(slip) == nil {
			f.Meant = strings.Replace(p.Key.Text, name, slip, 1)
		}
	case t.closed:
		f.Remedy = `Remove it, or check its indentation.`
		if nearest := spelling.Suggest(name, slices.Values(t.keyNames())); nearest != "" {
			f.Remedy = fmt.Sprintf("The nearest is %q.", nearest)
		}
	case t == Properties && in.Get("models") != nil && len(p.Value.Items) > 0 && model.Key(name) != nil:
		f.Remedy = "Indent it under its model."
	default:
		return // The team's own.
	}
	if t.closed {
		f.Outcome, f.Message = Refused, fmt.Sprintf("dbt takes no key %q here, and refuses the file.", name)
	}
	c.add(f)
}

// mayBe reports whether a value has roughly the shape of a type.
func mayBe(n *yamldoc.Node, t *Type) bool {
	return n.Kind == yamldoc.Null || t.kinds.has(n.Kind) || (scalarKinds.has(n.Kind) && t.kinds&scalarKinds != 0)
}

func (k *Key) typeOrNil() *Type {
	if k == nil {
		return nil
	}
	return k.Type
}

// tree checks one level of a block such as `models:` in dbt_project.yml.
func (c *checker) tree(n *yamldoc.Node, t *Type) {
	for _, p := range n.Pairs {
		name, isSetting := strings.CutPrefix(p.Key.Text, "+")
		name = strings.TrimSpace(name)
		switch {
		case !isSetting && p.Value.Kind == yamldoc.Map:
			c.path = append(c.path, name)
			c.tree(p.Value, t)
			c.path = c.path[:len(c.path)-1]
		case isSetting && t.Key(name) == nil && slices.ContainsFunc(p.Value.Pairs, func(p yamldoc.Pair) bool { return strings.HasPrefix(p.Key.Text, "+") }):
			c.add(Fault{
				Outcome: Ignored, Loc: p.Key.Loc, Subject: "folder " + name, Meant: name, Remedy: `Drop the "+".`,
				Message: fmt.Sprintf(`The "+" makes %q a config and no folder, so dbt ignores the settings under it.`, name),
			})
		case isSetting || p.Value.Kind != yamldoc.Null:
			c.pair(p, name, n, t, nil)
		}
	}
}

// test checks a generic test that is written as a map.
func (c *checker) test(n *yamldoc.Node, t *Type) {
	name, options := n.Get("test_name"), n
	if name == nil && len(n.Pairs) == 1 {
		name, options = n.Pairs[0].Key, n.Pairs[0].Value
	}
	if name == nil {
		return
	}
	c.path = append(c.path, name.Text)
	defer func() { c.path = c.path[:len(c.path)-1] }()
	if !c.fits(options, freeMap) {
		c.refuse(name.Loc, "options", fmt.Sprintf("dbt wants a map of options after the test %q, but finds it %s.", name.Text, shown(options)),
			"Remove the colon if the test needs none, or indent them further.")
	}
	for _, p := range options.Pairs {
		// Any other key is an argument of the test.
		if t.Key(p.Key.Text) != nil {
			c.pair(p, p.Key.Text, options, t, nil)
		}
	}
	c.demands(options, t, name.Loc)
}
