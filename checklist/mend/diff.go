package mend

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/il-review/il-review/internal/base/linediff"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/base/spelling"
)

// step is the smallest part of an edit: some tokens within a line, or one whole line
// that comes or goes. So a mend can be told from a mistake on the same line or the next.
type step struct {
	old, new source.Span
	// hunk numbers the run of changed lines that it is in.
	hunk   int
	inLine bool
}

// pieces is a text cut up, with the offset of each piece and of the end.
type pieces struct {
	texts   []string
	offsets []int32
}

func cut(texts []string, start int32) pieces {
	offsets := append(make([]int32, 0, len(texts)+1), start)
	for i, text := range texts {
		offsets = append(offsets, offsets[i]+int32(len(text)))
	}
	return pieces{texts, offsets}
}

func (p pieces) span(start, end int) source.Span {
	return source.Span{Start: p.offsets[start], End: p.offsets[end]}
}

func (p pieces) text(r linediff.Range) string { return strings.Join(p.texts[r.Start:r.End], "") }

var (
	tokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)[\pL\pN_]+|[ \t]+|.`) })
	words  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_]+`) })
)

// differ lists the steps from one text to another.
type differ struct {
	old, new pieces
	hunk     int
	steps    []step
	sorted   map[string][]string
}

// stepsBetween lists, in order, the steps that turn one file's text into another's.
func stepsBetween(was, is *source.File) []step {
	d := &differ{old: cut(linediff.Split(was.Text), 0), new: cut(linediff.Split(is.Text), 0), sorted: map[string][]string{}}
	for _, hunk := range linediff.Diff(d.old.texts, d.new.texts) {
		old, unpaired := hunk.Old.Start, hunk.New.Start
		for line := hunk.New.Start; line < hunk.New.End; line++ {
			if like := d.likeliest(line, old, hunk.Old.End); like >= 0 {
				d.replace(linediff.Range{Start: old, End: like}, linediff.Range{Start: unpaired, End: line})
				d.within(like, line)
				old, unpaired = like+1, line+1
			}
		}
		d.replace(linediff.Range{Start: old, End: hunk.Old.End}, linediff.Range{Start: unpaired, End: hunk.New.End})
		d.hunk++
	}
	return d.steps
}

// likeliest finds, among the next few old lines, the one that a new line is an edit of, or -1.
func (d *differ) likeliest(line, start, end int) int {
	const lookAhead = 16
	found, best := -1, 0.5
	is := strings.TrimSpace(d.new.texts[line])
	for old := start; old < min(end, start+lookAhead); old++ {
		was := strings.TrimSpace(d.old.texts[old])
		if share := max(sharedEnds(was, is), sharedTokens(d.tokensOf(was), d.tokensOf(is))); share > best {
			found, best = old, share
		}
	}
	return found
}

// tokensOf sorts the tokens of a line, less its white space.
func (d *differ) tokensOf(line string) []string {
	if _, known := d.sorted[line]; !known {
		d.sorted[line] = slices.Sorted(slices.Values(slices.DeleteFunc(tokens().FindAllString(line, -1), isBlank)))
	}
	return d.sorted[line]
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// sharedTokens is the share of the longer of two sorted lists that both have.
func sharedTokens(a, b []string) float64 {
	longer, shared := max(len(a), len(b), 1), 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			a, b, shared = a[1:], b[1:], shared+1
		case a[0] < b[0]:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return float64(shared) / float64(longer)
}

// sharedEnds is the share of the longer line that both begin or end with.
func sharedEnds(a, b string) float64 {
	shorter, start, end := min(len(a), len(b)), 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return float64(start+end) / float64(max(len(a), len(b), 1))
}

// replace takes lines that are not alike: as edits of each other if there are as many, else as whole lines.
func (d *differ) replace(was, is linediff.Range) {
	if was.End-was.Start == is.End-is.Start {
		for i := range was.End - was.Start {
			d.within(was.Start+i, is.Start+i)
		}
		return
	}
	for line := was.Start; line < was.End; line++ {
		d.steps = append(d.steps, step{old: d.old.span(line, line+1), new: d.new.span(is.Start, is.Start), hunk: d.hunk})
	}
	for line := is.Start; line < is.End; line++ {
		d.steps = append(d.steps, step{old: d.old.span(was.End, was.End), new: d.new.span(line, line+1), hunk: d.hunk})
	}
}

func (d *differ) within(oldLine, newLine int) {
	was := cut(tokens().FindAllString(d.old.texts[oldLine], -1), d.old.offsets[oldLine])
	is := cut(tokens().FindAllString(d.new.texts[newLine], -1), d.new.offsets[newLine])
	for _, c := range joinRewrites(linediff.Diff(was.texts, is.texts), was, is) {
		s := step{was.span(c.Old.Start, c.Old.End), is.span(c.New.Start, c.New.End), d.hunk, true}
		// Where several words give way to others, what goes and what comes may be two edits.
		if s.new.Len() > 0 && len(words().FindAllString(was.text(c.Old), 2)) > 1 {
			d.steps = append(d.steps, step{s.old, is.span(c.New.Start, c.New.Start), d.hunk, true})
			s.old = was.span(c.Old.End, c.Old.End)
		}
		d.steps = append(d.steps, s)
	}
}

// joinRewrites makes one of replacements that only spaces part: two texts share those by chance.
func joinRewrites(changes []linediff.Change, was, is pieces) (joined []linediff.Change) {
	follows := false
	for _, c := range changes {
		gone, come := was.text(c.Old), is.text(c.New)
		rewrites := gone != "" && come != "" && !isSlipFor(gone, come)
		if last := len(joined) - 1; follows && rewrites && isBlank(was.text(linediff.Range{Start: joined[last].Old.End, End: c.Old.Start})) {
			joined[last].Old.End, joined[last].New.End = c.Old.End, c.New.End
		} else {
			joined = append(joined, c)
		}
		follows = rewrites
	}
	return joined
}

func isSlipFor(written, meant string) bool {
	return strings.EqualFold(written, meant) || (words().MatchString(meant) && spelling.Suggest(written, slices.Values([]string{meant})) != "")
}
