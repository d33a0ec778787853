package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ravelsql/ravel/internal/base/suggest"
)

type command struct {
	name, usage, help string
	run               func(s *shell, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{".open", "[NAME=]SOURCE", "register a path, a glob or a URL", (*shell).open},
		{".tables", "", "list the tables, with their shapes and variables", (*shell).tables},
		{".describe", "[TABLE]", "list the columns, with their types, units and chunks", (*shell).describe},
		{".attrs", "[TABLE]", "list the attributes of a dataset and its columns", (*shell).attrs},
		{".format", "[FORMAT]", "print as table, csv, json, jsonl or markdown", (*shell).format},
		{".timer", "[on|off]", "print how long each statement takes", (*shell).setTimer},
		{".help", "", "print this list", (*shell).help},
		{".quit", "", "leave, as Ctrl-D does", (*shell).quit},
	}
}

func commandNames() (names []string) {
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

// asCommand recognises a line that is not SQL, and the bare words that newcomers try.
func asCommand(line string) (string, bool) {
	line = strings.TrimRight(strings.TrimSpace(line), "; ")
	switch strings.ToLower(line) {
	case "help", "?", `\?`:
		return ".help", true
	case "quit", "exit", ".exit", ".q", `\q`:
		return ".quit", true
	default:
		return line, strings.HasPrefix(line, ".")
	}
}

func (s *shell) runCommand(ctx context.Context, line string) error {
	name, argument, _ := strings.Cut(line, " ")
	for _, c := range commands() {
		if strings.EqualFold(c.name, name) {
			if argument != "" && c.usage == "" {
				return fmt.Errorf("%s takes no argument", c.name)
			}
			return c.run(s, ctx, strings.TrimSpace(argument))
		}
	}
	return fmt.Errorf("there is no command %s%s", name, suggest.HintOrList(name, "commands", commandNames()))
}

func (s *shell) open(ctx context.Context, argument string) error {
	name, location, named := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !named || strings.TrimFunc(name, isNamePart) != "" {
		name, location = "", argument
	}
	if location = expandHome(strings.Trim(location, `'"`)); location == "" {
		return errors.New(".open takes a source, as in .open air.nc or .open era5=data/*.nc")
	}
	name, err := s.Open(ctx, name, location)
	if err == nil {
		s.introduce(ctx, name)
	}
	return err
}

// expandHome does for ~/ what the system's shell does on the command line.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// introduce says what a source holds, and what to try first.
func (s *shell) introduce(ctx context.Context, name string) {
	const mostTables = 6
	var lines []string
	for _, t := range s.catalog.tables(ctx) {
		if t.name == name || strings.HasPrefix(t.name, name+".") {
			lines = append(lines, t.summary())
		}
	}
	if more := len(lines) - mostTables; more > 1 {
		lines = append(lines[:mostTables], fmt.Sprintf("and %d more, which .tables lists", more))
	}
	quoted := quoteName(name)
	s.Note("\nOpened %s:\n  %s\nTry .describe %s, or SELECT * FROM %s LIMIT 5;\n", name, strings.Join(lines, "\n  "), quoted, quoted)
}

func (s *shell) tables(ctx context.Context, _ string) error { return s.Run(ctx, "SHOW TABLES") }

func (s *shell) describe(ctx context.Context, table string) error {
	return s.runAbout(ctx, "DESCRIBE ", table)
}

func (s *shell) attrs(ctx context.Context, table string) error {
	return s.runAbout(ctx, "SHOW ATTRIBUTES FROM ", table)
}

// runAbout runs a statement about a table, which can be left out while one source is open.
func (s *shell) runAbout(ctx context.Context, statement, table string) error {
	if table != "" {
		return s.Run(ctx, statement+table)
	}
	switch names := s.catalog.sources(ctx); len(names) {
	case 0:
		return errors.New("nothing is open; use .open PATH")
	case 1:
		return s.Run(ctx, statement+quoteName(names[0]))
	default:
		return fmt.Errorf("name a table: %s", suggest.List(names))
	}
}

func (s *shell) format(_ context.Context, name string) error {
	if name != "" {
		return s.SetFormat(name)
	}
	s.Note("The format is %s.", s.Format())
	return nil
}

func (s *shell) setTimer(_ context.Context, state string) error {
	switch strings.ToLower(state) {
	case "on":
		s.timer = true
	case "off":
		s.timer = false
	case "":
		s.timer = !s.timer
	default:
		return fmt.Errorf(".timer takes on or off, not %q", state)
	}
	if s.timer {
		s.Note("The timer is on.")
	} else {
		s.Note("The timer is off.")
	}
	return nil
}

func (s *shell) help(context.Context, string) error {
	for _, c := range commands() {
		s.Note("%-21s%s", c.name+" "+c.usage, c.help)
	}
	s.Note(`
SQL may span lines, and ends with a semicolon:
  SELECT lat, AVG(air) FROM 'air.zarr' GROUP BY lat;

Tab completes names and paths. Up and Ctrl-R recall earlier statements.
Ctrl-C cancels a query, or drops what you have typed.`)
	return nil
}

func (s *shell) quit(context.Context, string) error {
	s.done = true
	return nil
}
