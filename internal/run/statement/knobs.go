package statement

// Knobs change how a statement runs, but not its answer. Most are for tests, to show just that.
// The zero value changes nothing.
type Knobs struct {
	BatchCells int
	// FanIn is how many results one task of a split query combines.
	FanIn int
	// SpillFault is called before each write to a temporary file, which fails if it does.
	SpillFault func() error
	// OutputFault is called before each change that an append makes on disk, which fails if it does.
	OutputFault func() error
	// DecodeFault is called before a chunk is decoded, and may panic.
	DecodeFault func()
	// OneShot says that no statement will follow, so that nothing is cached for one. The command sets it.
	OneShot bool
	// Verify has the plan checked after binding and after each rule.
	Verify bool
	// SkipRule reports whether to leave out the planner rule, or the shortcut, of that name.
	SkipRule func(name string) bool
}
