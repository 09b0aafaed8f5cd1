package style

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/internal/dbt"
	"github.com/il-review/il-review/internal/lang/sql"
)

// mostIntroduction is how many lines of prose may introduce a block of code.
const mostIntroduction = 2

// codeIn narrows a run of comments to those that hold code. It is pure if no
// prose stands among them.
func codeIn(m *facts.Model, run []facts.Comment) (code []facts.Comment, pure bool) {
	lines := make([]string, len(run))
	for i, c := range run {
		lines[i] = withoutJinja(c.Text)
	}
	if listsValues(m, lines) {
		return nil, false
	}
	for skip := range min(mostIntroduction+1, len(run)) {
		// A heading of one word would parse as the first of a list of columns.
		if heading := isPlainWord(strings.TrimSpace(lines[skip])); !heading && (isCode(lines[skip:]...) || listsColumns(lines[skip:])) {
			return run[skip:], isBeyondDoubt(m, lines[skip:])
		}
	}
	if len(run) == 1 {
		// A block may begin with a line that says why the rest is off.
		_, rest, several := strings.Cut(strings.TrimSpace(lines[0]), "\n")
		if several && isCode(rest) {
			return run, false
		}
		return nil, false
	}
	first, last, count := -1, -1, 0
	for i, line := range lines {
		if isCode(line) {
			if last, count = i, count+1; first < 0 {
				first = i
			}
		}
	}
	// A line or two of SQL in the midst of an explanation is an example.
	if count == 0 || (first > 0 && last < len(run)-1 && 2*count < len(run)) {
		return nil, false
	}
	return run[first : last+1], (count == last+1-first || isCode(lines[first:last+1]...)) && isBeyondDoubt(m, lines[first:last+1])
}

func isCode(lines ...string) bool {
	if slices.Equal(strings.Fields(strings.ToLower(strings.Join(lines, " "))), []string{"from", jinjaValue}) {
		return true
	}
	// An abbreviation parses as a qualified name.
	first := strings.ToLower(strings.TrimSpace(lines[0]))
	return !strings.HasPrefix(first, "e.g.") && !strings.HasPrefix(first, "i.e.") && !slices.ContainsFunc(lines, isNote) && sql.LooksLikeCode(strings.Join(lines, "\n"))
}

// noteTag matches what begins a note such as TODO(platform), which parses as a call.
var noteTag = regexp.MustCompile(`^[\s*]*(?i:todo|fixme|note|nb|hack|xxx|bug|warning|deprecated|see|ticket)\s*[(:]`)

func isNote(line string) bool { return noteTag.MatchString(line) }

// valueLine matches an item of a list in prose: `open,`, `'N/A',` or `1 = active,`.
var valueLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s,]*(?:(?:\d+|'[^']*'|\w)\s*=\s*)?([\pL\d_]+|'[^']*'|"[^"]*")[\s,.]*$`)
})

// listsValues reports whether a line that ends in a colon introduces bare words,
// none of which is known to be a column.
func listsValues(m *facts.Model, lines []string) bool {
	lines = strings.Split(strings.TrimSpace(strings.Join(lines, "\n")), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), ":") })
	if at < 0 || at == len(lines)-1 || (at > 0 && isCode(lines[:at]...)) {
		return false
	}
	return !slices.ContainsFunc(lines[at+1:], func(line string) bool {
		value := valueLine().FindStringSubmatch(line)
		return value == nil || isSourceColumn(m, value[1])
	})
}

func isSourceColumn(m *facts.Model, name string) bool {
	return slices.ContainsFunc(m.Sources(), func(t *dbt.SourceTable) bool { return t.Column(name) != nil })
}

// loneCall matches `price(usd)` as well as `trim(name)`.
var loneCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\pL+\([\pL\d\s#@/-]*\)\s*$`) })

// isBeyondDoubt reports whether some line could not be a word of prose. Only then
// is it safe to delete them unread.
func isBeyondDoubt(m *facts.Model, lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		if value := valueLine().FindStringSubmatch(line); value != nil {
			return isSourceColumn(m, value[1]) || (strings.Contains(value[1], "_") && !strings.ContainsAny(line, "'="))
		}
		return strings.TrimSpace(line) != "" && !loneCall().MatchString(line)
	})
}

func isPlainWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) && !sql.IsReserved(text) && !strings.EqualFold(text, "case")
}

// listsColumns reports whether each line is `email,` or `, price * 2 as total`, which
// has no sign of code but its comma.
func listsColumns(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		item := strings.Trim(line, ",")
		if item == line || isNote(line) {
			return true
		}
		script := sql.Parse("select " + item)
		s, parsed := script.Query.Body.(*sql.Select)
		// Two plain words are a phrase, though they parse as a column and its alias.
		return !parsed || !script.Sound() || len(s.Items) != 1 || len(s.From) > 0 ||
			(s.Items[0].As.Len() == 0 && !s.Items[0].Alias.IsZero() && !strings.Contains(s.Items[0].Alias.Text, "_"))
	})
}

const jinjaValue = "jinja_value"

// withoutJinja puts a name in place of each {{ }}, and drops each {% %}.
func withoutJinja(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '{')
		if at < 0 || at+1 == len(text) {
			break
		}
		closer, stand := "", ""
		switch text[at+1] {
		case '{':
			closer, stand = "}}", jinjaValue
		case '%':
			closer = "%}"
		}
		n := strings.Index(text[at+1:], closer)
		if n < 0 {
			break
		}
		if closer == "" {
			stand = "{"
		}
		out.WriteString(text[:at] + stand)
		text = text[at+1+n+len(closer):]
	}
	if out.Len() == 0 {
		return text
	}
	return out.String() + text
}
