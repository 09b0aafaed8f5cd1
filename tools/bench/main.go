//go:build unix

// Bench measures il-review on dbt projects, and prints the tables of
// docs/performance.md. It works on copies, and needs a Unix with git and tar.
//
//	go run ./tools/bench [-runs 9] [-only PARTS] [-bin FILE] DIR...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// bench is one run of the tool.
type bench struct {
	bin     string
	scratch string
	runs    int
	parts   []string
	shapes  *regexp.Regexp
}

func main() {
	b := &bench{shapes: &regexp.Regexp{}}
	flag.StringVar(&b.bin, "bin", "", "measure this il-review `binary` in place of building one")
	flag.IntVar(&b.runs, "runs", 9, "how often to run each command")
	only := flag.String("only", "commands,lsp,webhook,peers,scaling", "the `parts` to run")
	flag.TextVar(b.shapes, "shapes", regexp.MustCompile(""), "scale only the generated projects whose names match this `pattern`")
	flag.Parse()
	b.parts = strings.Split(*only, ",")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, os.Stdout, flag.Args())
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func (b *bench) wants(part string) bool { return slices.Contains(b.parts, part) }

func (b *bench) run(ctx context.Context, out io.Writer, dirs []string) (err error) {
	if (len(dirs) == 0 && !b.wants("scaling")) || b.runs < 1 {
		return errors.New("name at least one folder with a dbt_project.yml, and at least one run")
	}
	if b.scratch, err = os.MkdirTemp("", "il-review-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.findBinary(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s/%s, %d processors, %s, medians of %d runs.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.runs)

	// Scaling is first: a child's peak memory is never counted below its parent's.
	scaling, typing := &table{}, &table{}
	if b.wants("scaling") {
		if scaling, err = b.scale(ctx); err != nil {
			return err
		}
	}
	if b.wants("scaling") && b.wants("lsp") {
		if typing, err = b.scaleKeystrokes(ctx); err != nil {
			return err
		}
	}
	figures := &table{head: []string{"Work", "Target"}}
	for _, dir := range dirs {
		if err := b.measure(ctx, dir, figures); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
	}
	_, err = fmt.Fprint(out, figures, "\n", scaling, "\n", typing)
	return err
}

func (b *bench) findBinary(ctx context.Context) (err error) {
	if b.bin != "" {
		b.bin, err = filepath.Abs(b.bin)
		return err
	}
	b.bin = filepath.Join(b.scratch, "il-review")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.bin, "github.com/il-review/il-review/cmd/il-review")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr // as every release is built
	return build.Run()
}

// measure adds a project's column to the table.
func (b *bench) measure(ctx context.Context, dir string, t *table) error {
	p, err := b.copyProject(ctx, dir)
	if err != nil {
		return err
	}
	t.head = append(t.head, p.name)
	t.set("Model files", "", "%d", len(p.models))
	check, err := b.commands(ctx, p, t)
	if err == nil && b.wants("lsp") {
		err = b.keystrokes(ctx, p, check, t)
	}
	if err == nil && b.wants("webhook") {
		err = b.reviews(ctx, p, t)
	}
	if err == nil && b.wants("peers") {
		err = b.peers(ctx, p, check, t)
	}
	return err
}
