package statement

// Knobs let tests change how a statement runs, to show that its answer stays the same.
// The zero value changes nothing.
type Knobs struct {
	BatchCells int
	// FanIn is how many results one task of a split query combines.
	FanIn int
	// SpillFault is called before each write to a temporary file, which fails if it does.
	SpillFault func() error
	// DecodeFault is called before a chunk is decoded, and may panic.
	DecodeFault func()
	// Verify has the plan checked after binding and after each rule.
	Verify bool
	// SkipRule reports whether to leave out the planner rule, or the shortcut, of that name.
	SkipRule func(name string) bool
}
