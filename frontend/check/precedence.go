package check

// Each release adds names to the framework. So that they do not change what a program means,
// they give way to its names and its dependencies', and the framework's own code sees none of these.

import (
	"slices"

	"wo/frontend/typed"
)

// isFrameworks reports whether f, which is nil for what is predeclared, is a file of the framework.
func (c *checker) isFrameworks(f *typed.File) bool {
	return f != nil && f.Dependency != "" && c.project.IsFramework(f.Dependency)
}

// givesWay reports whether code in f would rather mean any other declaration than this.
func (c *checker) givesWay(f *file, decl *typed.Named) bool {
	return c.isFrameworks(decl.File) != c.isFrameworks(f.File)
}

// nearest returns those of found, which share a name, that code in f may mean by it.
func nearest[D typed.Decl](c *checker, f *file, found []D) []D {
	givesWay := func(decl D) bool { return c.givesWay(f, decl.Declared()) }
	if !slices.ContainsFunc(found, givesWay) {
		return found
	}
	if near := slices.DeleteFunc(slices.Clone(found), givesWay); len(near) > 0 || c.isFrameworks(f.File) {
		return near
	}
	return found
}

func (b *body) variantsCalled(name string) []*typed.Variant {
	return nearest(b.checker, b.file, b.variants[name])
}

func (b *body) hasNearVariant(name string) bool {
	return slices.ContainsFunc(b.variants[name], func(v *typed.Variant) bool { return !b.givesWay(b.file, &v.Named) })
}
