package sql

import (
	"iter"
	"strconv"
	"strings"

	"github.com/il-review/il-review/internal/base/marker"
	"github.com/il-review/il-review/internal/base/source"
)

// TokenKind is the kind of a Token.
type TokenKind uint8

// The kinds of token.
const (
	// TokenSymbol is an operator, a bracket or a stage.
	TokenSymbol TokenKind = iota
	// TokenWord is a keyword, an unquoted name or a `$` variable.
	TokenWord
	TokenQuoted
	TokenString
	TokenNumber
	// TokenMarker is a marker, or a word that holds one.
	TokenMarker
	TokenComment
	// TokenInvalid is a character that SQL has no use for, text in backticks, or
	// a string or comment that is never closed.
	TokenInvalid
)

var tokenKinds = [tOther + 1]TokenKind{
	tWord: TokenWord, tDollar: TokenWord, tQuoted: TokenQuoted, tString: TokenString, tBytes: TokenString,
	tNumber: TokenNumber, tHole: TokenMarker, tRelation: TokenMarker, tHoledWord: TokenMarker,
	tComment: TokenComment, tUnclosed: TokenInvalid, tForeign: TokenInvalid, tInvalid: TokenInvalid,
}

// Token is one token or comment.
type Token struct {
	Text string
	Span source.Span
	Kind TokenKind
}

// Is reports whether the token is the given word, in any letter case, or symbol.
func (t Token) Is(text string) bool { return strings.EqualFold(t.Text, text) }

// Key is equal for two tokens that differ only in the letter case of a word.
func (t Token) Key() string {
	if t.Kind == TokenWord || t.Kind == TokenMarker {
		return strings.ToLower(t.Text)
	}
	return t.Text
}

// Tokens yields all of any text but its white space, whether or not it is SQL.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := newLexer(text)
		for t := l.next(); t.kind != tEOF; t = l.next() {
			if !yield(Token{text[t.start:t.end], t.span(), tokenKinds[t.kind]}) {
				return
			}
		}
	}
}

// Code is Tokens without the comments.
func Code(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for t := range Tokens(text) {
			if t.Kind != TokenComment && !yield(t) {
				return
			}
		}
	}
}

// SameCode reports whether two texts differ only in layout, comments and the
// letter case of unquoted words.
func SameCode(a, b string) bool {
	if a == b {
		return true
	}
	left, right := newLexer(a), newLexer(b)
	// The keys of a path, as in payload:Foo[0].Bar, keep their letter case.
	for previous, inPath := "", false; ; {
		x, y := left.nextCode(), right.nextCode()
		inPath = previous == ":" || (previous == "]" && x.Text == ".") || (inPath && (previous == "." || x.Text == "."))
		if previous = x.Text; x.Key() != y.Key() || (inPath && x.Text != y.Text) {
			return false
		}
		if x.Text == "" {
			return true
		}
	}
}

func (l *lexer) nextCode() Token {
	t := l.next()
	for t.kind == tComment {
		t = l.next()
	}
	return Token{l.text[t.start:t.end], t.span(), tokenKinds[t.kind]}
}

// holePrefix begins the marker of every hole.
const holePrefix = string(rune(marker.Start)) + string(rune(marker.Hole))

// holdsHole reports whether a hole stands in text outside its strings and comments.
func holdsHole(text string) bool {
	if !strings.Contains(text, holePrefix) {
		return false
	}
	for t := range Code(text) {
		if t.Kind != TokenString && strings.Contains(t.Text, holePrefix) {
			return true
		}
	}
	return false
}

// unquote returns the content of a string token.
func unquote(text string) string {
	if text[0] == '$' {
		return text[2 : len(text)-2]
	}
	text = text[1 : len(text)-1]
	if !strings.ContainsAny(text, `'\`) {
		return text
	}
	var out strings.Builder
	for text != "" {
		switch {
		case text[0] == '\'':
			out.WriteByte('\'')
			text = text[min(2, len(text)):]
		case text[0] != '\\' || len(text) == 1:
			out.WriteByte(text[0])
			text = text[1:]
		default:
			r, _, rest, err := strconv.UnquoteChar(text, '\'')
			switch {
			case err == nil && !strings.ContainsRune("avU", rune(text[1])):
				out.WriteRune(r)
				text = rest
			case text[1] == '0':
				out.WriteByte(0)
				text = text[2:]
			default: // Snowflake drops a backslash that begins no escape.
				text = text[1:]
			}
		}
	}
	return out.String()
}
