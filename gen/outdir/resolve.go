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

// Resolve loads packages in the module files. The go command fetches what it
// lacks, and completes the go.mod and go.sum in files.
func Resolve(files gen.Files, mode packages.LoadMode, patterns ...string) (loaded []*packages.Package, err error) {
	err = inScratch(files, func(dir string) error {
		// Of two values for a flag, the later one counts.
		if loaded, err = load(dir, mode, append(slices.Clone(buildFlags), "-mod=mod"), patterns...); err != nil {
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

func load(dir string, mode packages.LoadMode, flags []string, patterns ...string) ([]*packages.Package, error) {
	return packages.Load(&packages.Config{
		Mode:       mode,
		Dir:        dir,
		Env:        slices.Concat(os.Environ(), buildEnv, []string{"GOPACKAGESDRIVER=off"}),
		BuildFlags: flags,
	}, patterns...)
}
