package bind

import "strings"

// Names is a list in which to find a name without regard to case. Short lists,
// which most are, go without a map. The zero value is empty.
type Names struct {
	// List is only to be read, or given a capacity while it is empty.
	List []string
	// first is by lower-case name, and next leads from each position to the next of that name.
	first map[string]chain
	next  []int32
}

type chain struct{ head, tail int32 }

const shortList = 48

// NamesOf lists some names.
func NamesOf(names []string) *Names {
	x := &Names{List: make([]string, 0, len(names))}
	for _, name := range names {
		x.Add(name)
	}
	return x
}

// Add appends a name.
func (x *Names) Add(name string) {
	if x.List = append(x.List, name); len(x.List) <= shortList {
		return
	}
	if x.first == nil {
		x.first = make(map[string]chain, cap(x.List))
	}
	for i := int32(len(x.next)); int(i) < len(x.List); i++ {
		key := strings.ToLower(x.List[i])
		same, taken := x.first[key]
		if x.next = append(x.next, -1); taken {
			x.next[same.tail] = i
		} else {
			same.head = i
		}
		x.first[key] = chain{same.head, i}
	}
}

// Find returns the first position of a name, or -1. The empty name is never found.
func (x *Names) Find(name string) int {
	if x.first == nil {
		return x.scan(name, 0)
	}
	if same, found := x.first[strings.ToLower(name)]; found && name != "" {
		return int(same.head)
	}
	return -1
}

// Next returns the next position of the name that stands at a position, or -1.
func (x *Names) Next(at int) int {
	if x.first == nil {
		return x.scan(x.List[at], at+1)
	}
	return int(x.next[at])
}

func (x *Names) scan(name string, from int) int {
	for i := from; i < len(x.List) && name != ""; i++ {
		if Alike(x.List[i], name) {
			return i
		}
	}
	return -1
}

// Alike reports whether two names differ at most in letter case.
func Alike(a, b string) bool { return len(a) == len(b) && (a == b || strings.EqualFold(a, b)) }

// word is a name as the text gives it.
type word struct {
	text   string
	quoted bool
}

// same reports whether the warehouse takes two names for one.
func (b *binder) same(x, y word) bool {
	if !Alike(x.text, y.text) {
		return false
	}
	return (!x.quoted && !y.quoted) || !b.quotesMatter() || x.folded() == y.folded()
}

func (b *binder) quotesMatter() bool { return b.Dialect.ExactQuotedNames && !b.FoldsQuoted }

// folded is the name as Snowflake stores it.
func (w word) folded() string {
	if w.quoted {
		return w.text
	}
	return strings.ToUpper(w.text)
}

// written is the name as SQL must spell it.
func (w word) written() string {
	if w.quoted {
		return `"` + strings.ReplaceAll(w.text, `"`, `""`) + `"`
	}
	return w.text
}
