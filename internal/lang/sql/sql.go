// Package sql reads Snowflake's query language from rendered text, which may
// hold the markers of package marker.
//
// A tree is immutable, and its spans are offsets into the text that was parsed.
// Wherever the text is unknown or unreadable the tree says so, with a Hole, a
// Bad, a Spliced, a holed Name or an open Item: look for those before claiming
// that a list is complete or that something is absent.
package sql

import "github.com/il-review/il-review/internal/base/source"

// Past these limits a text is refused whole. They also bound how deep a
// recursive reader of a tree has to go.
const (
	// MaxDepth is how deep brackets, queries and expressions may nest.
	MaxDepth = 500
	// MaxChain is how many operators may be applied one to the result of another.
	MaxChain = 50_000
	// MaxTokens is how many tokens and comments a text may have.
	MaxTokens = 1_000_000
)

// Script is one parsed text.
type Script struct {
	Text string
	// Query is never nil. If nothing could be read, its Body is a *Bad.
	Query    *Query
	Comments []Comment
	// Errors is in the order of the text. Each is covered by a Bad in the tree.
	Errors []Error
	// Slips are the mistakes that cost the tree nothing, in the order of the text:
	// it is the tree of what was plainly meant. A word or a comma that had to be
	// supplied has an empty span.
	Slips []Error
	// Terminator is the semicolon that ends the query, or is empty.
	Terminator source.Span
	// Omitted is the first text that bears on the result and is in no node, such as the keys of `distinct on`. It may be empty.
	Omitted source.Span
	Census  Census
}

// Census says about how many of the commonest nodes a tree has.
type Census struct{ Columns, Literals, Binaries, Calls, Items, Selects, Tables int }

// Sound reports whether the text is Snowflake's SQL as it stands.
func (s *Script) Sound() bool { return len(s.Errors)+len(s.Slips) == 0 }

// Slice returns the text of a span.
func (s *Script) Slice(span source.Span) string { return s.Text[span.Start:span.End] }

// Proof says who is certain to refuse a text.
type Proof uint8

// The degrees of proof.
const (
	// Unproven may be syntax that we do not know, or the fault of a hole.
	Unproven Proof = iota
	// Foreign is valid on another warehouse, and not on Snowflake.
	Foreign
	// OnSnowflake may be valid on another warehouse.
	OnSnowflake
	// Everywhere is valid in no SQL.
	Everywhere
)

// Error is a mistake, or a place that could not be read.
type Error struct {
	Span    source.Span
	Message string
	// Limit says that the SQL may be sound, but is past what we read.
	Limit bool
	// Proof is Unproven if the fields below are empty.
	Proof Proof
	// Code names the sort of mistake. It outlasts a change of wording.
	Code string
	// Unexpected is the token that Snowflake would name, if that is known.
	Unexpected string
	// Remedy is a sentence that says what to write.
	Remedy string
	// Repair mends the mistake, as far as its meaning can be guessed. It may be zero.
	Repair Edit

	// token is the index of the token at which reading failed, and wanted what should have stood there.
	token  int
	wanted string
}

// Edit puts Text in the place of a span, which is never empty.
type Edit struct {
	Span source.Span
	Text string
	// Title starts with a verb: `Add ","`.
	Title string
}

func (e Error) Error() string { return e.Message }

// Comment is one `--`, `//` or `/* */` comment, or a line that begins with `#`.
type Comment struct {
	// Span includes the delimiters, but not the end of the line.
	Span source.Span
	// Text is what stands between the delimiters.
	Text  string
	Block bool
}

// Node is any part of a tree. Every node is a pointer.
type Node interface {
	Span() source.Span
}

type extent struct{ span source.Span }

// Span is the text that the node was read from.
func (e *extent) Span() source.Span { return e.span }

// Hole is text that rendering could not know. It is an Expr, a Body and a Source.
type Hole struct {
	extent
	// Index is that of its marker.
	Index int
}

// Bad is text that could not be read. It is an Expr and a Body.
type Bad struct{ extent }
