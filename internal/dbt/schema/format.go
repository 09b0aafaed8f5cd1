package schema

import (
	"regexp"
	"sync"
)

// format is a form that a text must have.
type format struct {
	name    string
	pattern func() *regexp.Regexp
}

func newFormat(name, pattern string) *format {
	return &format{name, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const (
	semanticVersion = `\d+\.\d+\.\d+(-?[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?`
	versionBound    = `(>=|<=|>|<|=)?` + semanticVersion
)

var (
	// Python takes more forms of a date with each release, so only the start is held to.
	isoDate        = newFormat("a date such as 2025-01-31", `^\d{4}(-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])|-?W\d\d)`)
	anyDate        = newFormat(isoDate.name, `\d`)
	strictBounds   = newFormat(`bounds with no spaces, such as ">=1.10.0,<3.0.0"`, `^`+versionBound+`(,`+versionBound+`)*$`)
	digits         = newFormat("a number", `^\s*[-+]?[\d_]+\s*$`)
	identifier     = newFormat("a name of letters, digits and underscores", `^[\pL_][\pL\pN_]*$`)
	metricName     = newFormat("a name of letters, digits and underscores", `^[A-Za-z][\pL\pN_]*$`)
	projectVersion = newFormat("a version such as 1.0.0", `^(0|[1-9]\d*)\.(0|[1-9]\d*)(\.(0|[1-9]\d*)([-+].+)?)?$`)
	oneBound       = newFormat(`a version or bound of three numbers, such as ">=1.10.0"`, `^`+versionBound+`$`)
	hubName        = newFormat(`a name such as "dbt-labs/dbt_utils"`, `/`)
	color          = newFormat(`a colour's name or a code such as "#cd7f32"`, `^(#([0-9A-Fa-f]{3}){1,2}|[A-Za-z]*)$`)
	call           = newFormat("a call such as ref('orders')", `\(`)
	relationCall   = newFormat("a call of ref() or source()", `(ref|source)\s*\(`)
	notBlank       = newFormat("text that is not empty", `(?s).`)
)
