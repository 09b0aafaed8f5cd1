package facts

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Layer is a part of the project that has its own rules.
type Layer string

// A model that is in none of them has NoLayer, and answers only to the rules
// for every model.
const (
	NoLayer      Layer = ""
	Integration  Layer = "integration"
	Presentation Layer = "presentation"
	Staging      Layer = "staging"
	Intermediate Layer = "intermediate"
	Marts        Layer = "marts"
)

// Layers lists the layers in the order in which they claim a model.
func Layers() []Layer { return []Layer{Integration, Presentation, Staging, Intermediate, Marts} }

// Role is what an IL model is for.
type Role string

// Models of other layers have no role.
const (
	Cleansing Role = "cleansing"
	Business  Role = "business"
	Dimension Role = "dimension"
)

// Place is where a model lives.
type Place struct {
	Layer Layer
	// Root is the layer's folder, relative to the dbt project.
	Root string
	// Folders leads from Root to the model.
	Folders []string
}

// place finds the layer of a path, which is relative to the dbt project.
func (s *Settings) place(file string, modelPaths []string) Place {
	for _, layer := range Layers() {
		for _, glob := range s.Layers[layer] {
			if doublestar.MatchUnvalidated(glob, file) {
				root, _ := doublestar.SplitPattern(glob)
				return placeUnder(layer, root, file)
			}
		}
	}
	for _, layer := range Layers() {
		if _, configured := s.Layers[layer]; configured || !strings.Contains(file, string(layer)) {
			continue
		}
		for _, dir := range modelPaths {
			if root, found := defaultRoot(layer, dir, file); found {
				return placeUnder(layer, root, file)
			}
		}
	}
	return Place{}
}

func defaultRoot(layer Layer, modelPath, file string) (string, bool) {
	if layer == Integration || layer == Presentation {
		root := path.Join(modelPath, string(layer)+"_layer")
		return root, strings.HasPrefix(file, root) && strings.HasPrefix(file[len(root):], "/")
	}
	rest, inside := relative(modelPath, file)
	folders, _, found := strings.Cut("/"+rest, "/"+string(layer)+"/")
	if !inside || !found {
		return "", false
	}
	return path.Join(modelPath, folders, string(layer)), true
}

func placeUnder(layer Layer, root, file string) Place {
	rest, _ := relative(root, file)
	folders := strings.Split(rest, "/")
	return Place{Layer: layer, Root: root, Folders: folders[:len(folders)-1]}
}

// relative strips a folder from the front of a path; "" and "." are the top.
func relative(dir, file string) (string, bool) {
	if dir == "" || dir == "." {
		return file, true
	}
	return strings.CutPrefix(file, dir+"/")
}
