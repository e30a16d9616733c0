package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tutorialPage = "tutorial.md"

// A page is a Markdown file, parted into prose and fenced blocks.
type page struct {
	path     string
	prose    string
	headings []string
	blocks   []*block
}

type block struct {
	place    string // FILE:LINE of the opening fence
	heading  string // the last one before it
	language string
	words    []string // what follows the language on the fence
	text     string
	output   *block // the next block, if it is marked output
}

func (b *block) has(word string) bool { return slices.Contains(b.words, word) }

// file returns the PATH of the word file=PATH, or "".
func (b *block) file() string {
	for _, word := range b.words {
		if path, ok := strings.CutPrefix(word, "file="); ok {
			return path
		}
	}
	return ""
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func readPage(t *testing.T, path string) *page {
	p := &page{path: path}
	var open *block
	var heading string
	for i, line := range slices.Collect(strings.Lines(readFile(t, path))) {
		info, isFence := strings.CutPrefix(line, "```")
		switch {
		case isFence && open != nil:
			open = nil
		case isFence:
			language, words, _ := strings.Cut(strings.TrimSpace(info), " ")
			open = &block{place: fmt.Sprintf("%s:%d", filepath.Base(path), i+1), heading: heading, language: language, words: strings.Fields(words)}
			if language == "output" {
				require.NotEmpty(t, p.blocks, "%s: the output of nothing", open.place)
				p.blocks[len(p.blocks)-1].output = open
			} else {
				p.blocks = append(p.blocks, open)
			}
		case open != nil:
			open.text += line
		case strings.HasPrefix(line, "#"):
			heading = strings.TrimSpace(strings.TrimLeft(line, "#"))
			p.headings = append(p.headings, heading)
		default:
			p.prose += line
		}
	}
	require.Nil(t, open, "%s: a block is not closed", path)
	return p
}

func allPages(t *testing.T) (pages []*page) {
	for _, pattern := range []string{"*.md", "../*.md"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

var (
	localLink   = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func (p *page) anchors() (anchors []string) {
	for _, heading := range p.headings {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, from := range allPages(t) {
		for _, link := range localLink.FindAllStringSubmatch(from.prose, -1) {
			target, anchor := from.path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(from.path), link[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, "a link in %s", from.path) && anchor != "" {
				assert.Contains(t, readPage(t, target).anchors(), anchor, "a link from %s to %s", from.path, target)
			}
		}
	}
}
