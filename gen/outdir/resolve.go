package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"wo/gen"
)

// Resolve loads packages in the module files, with the mode, positions and further
// environment of config. The go command fetches what it lacks, and completes the
// go.mod and go.sum in files.
func Resolve(files gen.Files, config *packages.Config, patterns ...string) (loaded []*packages.Package, err error) {
	err = inScratch(files, func(dir string) error {
		if loaded, err = load(dir, *config, completing, patterns...); err != nil {
			return err
		}
		for _, name := range []string{goMod, goSum} {
			if files[name], err = os.ReadFile(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
	return loaded, err
}

func load(dir string, config packages.Config, modFlag string, patterns ...string) ([]*packages.Package, error) {
	config.Dir, config.BuildFlags = dir, append(slices.Clone(buildFlags), modFlag)
	config.Env = slices.Concat(os.Environ(), buildEnv, []string{"GOPACKAGESDRIVER=off"}, config.Env)
	return packages.Load(&config, patterns...)
}
