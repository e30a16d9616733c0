// Package docs holds the manual, and the tests that keep it true.
//
// Every wo block of a page, the README included, is compiled. A block may mix
// declarations with statements, which are gathered into a main. Then:
//
//   - A line that ends in a comment such as "-- WO-E301" must get that
//     diagnostic, and no other line may get any.
//   - If the next block is marked output, the program is run and must print that.
//   - A block in an HTML comment is compiled like any other, which lets it declare
//     unseen what the next one needs.
//
// More words may follow wo on the opening fence, where readers do not see them:
//
//	continued   the block also has the declarations of the one before it
//	file=PATH   the block is that file of the project, not a part of main.wo
//	signatures  the block lists declarations without bodies, and is not compiled
//
// The tutorial is instead followed from top to bottom; see tutorial_test.go.
package docs
