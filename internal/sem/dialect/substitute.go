package dialect

import (
	"embed"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/il-review/il-review/internal/base/spelling"
)

// Below a [dialect], a line is `names = replacement` if the name alone need change,
// `names: what to write`, or only names if Snowflake has nothing like them.
// Those below [slips] are no dialect's: people guess them from Snowflake's own.
//
//go:embed foreign/*.txt
var foreign embed.FS

func substitutes(file string) func() map[string]Substitute {
	return sync.OnceValue(func() map[string]Substitute {
		all, owner := map[string]Substitute{}, ""
		for _, line := range lines(foreign, file) {
			if line[0] == '[' {
				owner = strings.TrimPrefix(strings.Trim(line, "[]"), "slips")
				continue
			}
			s := Substitute{Dialect: owner, Advice: "Snowflake has nothing like it: compute the value another way."}
			names, advice, explained := strings.Cut(line, ": ")
			if explained {
				s.Advice = "Write " + advice + "."
			} else if names, s.Name, _ = strings.Cut(line, " = "); s.Name != "" {
				s.Advice = "Write " + s.Name + "."
			}
			for name := range strings.FieldsSeq(names) {
				all[name] = s
			}
		}
		return all
	})
}

var foreignFunctions, foreignTypes = substitutes("foreign/functions.txt"), substitutes("foreign/types.txt")

// InsteadOf says what to write for a function that Snowflake lacks, if the name is
// another dialect's or a slip. Any other may be a UDF, or newer than the table.
func (d *Dialect) InsteadOf(lowerName string) (Substitute, bool) {
	if !d.IsSnowflake() || d.Function(lowerName) != nil {
		return Substitute{}, false
	}
	return substitute(lowerName, foreignFunctions(), func(yield func(string) bool) {
		for name := range snowflakeFunctions() {
			if !yield(name) {
				return
			}
		}
		// These are syntax, and look like functions.
		_ = yield("cast") && yield("try_cast")
	})
}

// typeNames are Snowflake's types, by their first word.
var typeNames = strings.Fields(`number decimal dec numeric int integer bigint smallint tinyint byteint float float4 float8 double real
	decfloat varchar char character nchar nvarchar nvarchar2 varchar2 string text binary varbinary boolean date datetime time
	timestamp timestamp_ltz timestamp_ntz timestamp_tz timestampltz timestampntz timestamptz interval period
	variant object array map file geography geometry ipaddress uuid vector`)

// KnowsType reports whether the name is one of the warehouse's own types.
func (d *Dialect) KnowsType(lowerName string) bool {
	first, _, _ := strings.Cut(lowerName, " ")
	return !d.IsSnowflake() || (slices.Contains(typeNames, first) && !strings.HasSuffix(lowerName, "]"))
}

// InsteadOfType is InsteadOf for a type. Users can define types too.
func (d *Dialect) InsteadOfType(lowerName string) (Substitute, bool) {
	switch {
	case d.KnowsType(lowerName):
		return Substitute{}, false
	case strings.HasSuffix(lowerName, "]"):
		return Substitute{Name: "array", Dialect: "PostgreSQL", Advice: "Write array."}, true
	}
	return substitute(lowerName, foreignTypes(), slices.Values(typeNames))
}

func substitute(name string, listed map[string]Substitute, own iter.Seq[string]) (Substitute, bool) {
	if s, found := listed[name]; found {
		return s, true
	}
	meant := map[string]bool{}
	for candidate := range own {
		if isSlip(name, candidate) {
			meant[candidate] = true
		}
	}
	if len(meant) == 0 {
		return Substitute{}, false
	}
	nearest := spelling.Nearest(name, maps.Keys(meant), len(name))
	return Substitute{Name: nearest, Advice: "Write " + nearest + "."}, true
}

// isSlip reports whether a name can only be the built-in mistyped. People also name
// functions after built-ins on purpose: array_avg, rsplit, md5_hex2, to_dates.
func isSlip(name, builtin string) bool {
	const shortestName, shortestWord = 4, 5
	if len(name) < shortestName || max(len(name)-len(builtin), len(builtin)-len(name)) > strings.Count(name, "_")+strings.Count(builtin, "_")+1 {
		return false
	}
	if strings.ReplaceAll(name, "_", "") == strings.ReplaceAll(builtin, "_", "") {
		return name[0] != '_' && name[len(name)-1] != '_'
	}
	if spelling.Slips(name, builtin, 1) != 1 {
		return false
	}
	at := 0
	for at < min(len(name), len(builtin)) && name[at] == builtin[at] {
		at++
	}
	if strings.ContainsAny(name[min(at, len(name)):min(at+1, len(name))]+builtin[at:min(at+1, len(builtin))], "0123456789") {
		return false
	}
	start := strings.LastIndexByte(builtin[:at], '_') + 1
	word, _, _ := strings.Cut(builtin[start:], "_")
	switch {
	case len(name) < len(builtin):
		return len(word) >= shortestWord-1
	case len(name) > len(builtin):
		doubled := at > 0 && name[at] == name[at-1]
		return doubled || (at > start && at < start+len(word) && len(word) >= shortestWord-1)
	}
	swapped := at+1 < len(name) && name[at+1] != builtin[at+1]
	return swapped || (at > start && len(word) >= shortestWord)
}
