package plan

// IsService reports whether the program is one that an operator may want to watch: it has
// a server, or tables and a second task. Others are spared linking the means to.
func (p *Planner) IsService() bool {
	return p.facts.Concurrent && (p.NeedsStore() || len(p.facts.Handlers) > 0)
}
