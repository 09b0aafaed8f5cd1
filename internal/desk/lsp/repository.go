package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/il-review/il-review/checklist"
	"github.com/il-review/il-review/checklist/config"
	"github.com/il-review/il-review/checklist/facts"
	"github.com/il-review/il-review/internal/base/source"
	"github.com/il-review/il-review/internal/desk/checkout"
)

// repository is one checkout with the editor's buffers laid over it. It reads
// only the dbt projects in which a file has been opened.
type repository struct {
	disk *checkout.Checkout
	// spelling is the root as the editor names it.
	spelling  string
	userName  string
	creations func() (map[string]checkout.Creation, error)
	scanTime  time.Duration

	open map[string]*document // by path
	// policy is the last config that could be read, or nil. badConfig says what
	// is wrong with the present one.
	policy    *config.Config
	badConfig *config.Error
	// baseline is the disk before the user's edits. It shares with snapshot all
	// that they did not change.
	snapshot, baseline *checklist.Snapshot
	// broken holds, by path, the fingerprints of the findings that edits
	// brought. A closed file is shown while it has one of them.
	broken map[string]map[string]bool

	// glance stands in for the snapshot in the one file that has been typed in since, until settle.
	glance  *checklist.Glance
	glanced string

	findings    map[string][]*checklist.Finding // of the files that are shown
	diagnostics []publishParams
	trouble     error
}

func openRepository(root, spelling string) (*repository, error) {
	disk, err := checkout.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	return &repository{
		disk: disk, spelling: spelling, userName: disk.UserName(context.Background()), broken: map[string]map[string]bool{},
		creations: sync.OnceValues(func() (map[string]checkout.Creation, error) { return disk.Creations(context.Background()) }),
	}, nil
}

func (r *repository) author() checklist.Author {
	return checklist.Author{Name: r.userName, Today: time.Now()}
}

// update brings the findings up to date. It costs nothing if nothing changed.
func (r *repository) update(ctx context.Context, documents map[string]*document, rescan bool) {
	open := map[string]*document{}
	for _, doc := range documents {
		if doc != nil && doc.repo == r {
			open[doc.file.Path] = doc
		}
	}
	var changed []string
	var err error
	if rescan && r.open != nil {
		started := time.Now()
		changed, err = r.disk.Rescan()
		r.scanTime = time.Since(started)
	}
	if err == nil && len(changed) == 0 && maps.Equal(open, r.open) {
		return
	}
	if err == nil && len(changed) == 0 && r.glanceAt(ctx, open) {
		return
	}
	r.refresh(ctx, open, changed, err)
}

// fewNodes is the size below which a whole check is as good as instant.
const fewNodes = 100

// glanceAt checks only the file that is being typed in, and reports whether that was possible.
func (r *repository) glanceAt(ctx context.Context, open map[string]*document) bool {
	var typed []*document
	for path, doc := range open {
		if doc != r.open[path] {
			typed = append(typed, doc)
		}
	}
	if r.snapshot == nil || r.policy == nil || len(open) != len(r.open) || len(typed) != 1 {
		return false
	}
	file := typed[0].file
	project := r.snapshot.ProjectOf(file.Path)
	if r.open[file.Path] == nil || (r.glance != nil && r.glanced != file.Path) || project == nil || len(project.DBT.Nodes) < fewNodes {
		return false
	}
	var glance *checklist.Glance
	func() {
		defer recoverAs(new(error)) // The whole check will meet the fault again, and tell of it.
		glance = r.snapshot.Glance(ctx, file, r.glance)
	}()
	if glance == nil {
		return false
	}
	r.open, r.glance, r.glanced, r.findings[file.Path] = open, glance, file.Path, glance.Findings
	r.diagnose()
	return true
}

// settle does the whole check that glances have put off, if any.
func (r *repository) settle(ctx context.Context) {
	if r.glance != nil {
		r.refresh(ctx, r.open, nil, nil)
	}
}

// projectOf is the latest reading of the project that holds a file, or nil.
func (r *repository) projectOf(path string) *facts.Project {
	if r.glance != nil && r.glanced == path {
		return r.glance.Project
	}
	return r.snapshot.ProjectOf(path)
}

// refresh checks everything. The error is that of the scan which found the changed files.
func (r *repository) refresh(ctx context.Context, open map[string]*document, changed []string, err error) {
	if r.glance = nil; err == nil {
		err = r.analyse(ctx, open, slices.ContainsFunc(changed, func(path string) bool { return open[path] == nil && r.open[path] == nil }))
	}
	r.open = open
	if r.trouble = r.configTrouble(); err != nil {
		r.snapshot, r.trouble = nil, fmt.Errorf("nothing is checked: %w", err)
	}
	r.report()
}

func (r *repository) analyse(ctx context.Context, open map[string]*document, changedOutside bool) (err error) {
	defer recoverAs(&err)
	projects, policy := r.disk.Projects, r.policy
	names := slices.DeleteFunc(slices.Collect(maps.Keys(open)), func(name string) bool { return name == config.Path })
	if err := r.disk.Take(names); err != nil {
		return err
	}
	if err := r.readConfig(open[config.Path]); err != nil {
		return err
	}
	if len(r.disk.Projects) == 0 {
		r.snapshot = nil
		return nil
	}
	// What a pull, a switch of branch or a new policy brings is no edit's doing.
	if r.snapshot == nil || changedOutside || policy != r.policy || !slices.Equal(projects, r.disk.Projects) {
		if err := r.load(ctx, nil); err != nil {
			return err
		}
		r.baseline = r.snapshot
	}
	if err := r.load(ctx, open); err != nil {
		return err
	}
	for _, f := range r.snapshot.NewSince(r.baseline) {
		if r.broken[f.Path()] == nil {
			r.broken[f.Path()] = map[string]bool{}
		}
		r.broken[f.Path()][f.Fingerprint()] = true
	}
	return nil
}

// load lays the buffers over the disk afresh, so that overlays never pile up.
func (r *repository) load(ctx context.Context, open map[string]*document) (err error) {
	files := make(map[string]*source.File, len(open))
	for path, doc := range open {
		files[path] = doc.file
	}
	policy := r.policy
	if policy == nil {
		policy, _ = checklist.ParseConfig(nil) // for hovers and definitions
	}
	in := checklist.Input{Tree: source.Overlay(r.disk.Tree, files), Config: policy, Dirs: r.disk.Projects, Previous: r.snapshot}
	r.snapshot, err = checklist.Load(ctx, in)
	return err
}

// readConfig takes the policy from its buffer, if it is open, else from disk.
func (r *repository) readConfig(open *document) error {
	file, err := source.ReadOne(r.disk.Tree, config.Path)
	if err != nil {
		return err
	}
	if open != nil {
		file = open.file
	}
	if r.badConfig = nil; r.policy != nil && r.policy.File.Same(file) {
		return nil
	}
	policy, err := checklist.ParseConfig(file)
	if errors.As(err, &r.badConfig) {
		return nil
	}
	r.policy = policy
	return err
}

func (r *repository) configTrouble() error {
	switch {
	case r.badConfig == nil || r.open[config.Path] != nil: // Its diagnostic is in sight.
		return nil
	case r.policy == nil:
		return fmt.Errorf("nothing is checked until the config is mended: %w", r.badConfig)
	}
	return fmt.Errorf("the last good config is used until this one is mended: %w", r.badConfig)
}
