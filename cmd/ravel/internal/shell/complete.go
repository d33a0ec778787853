package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
)

const keywords = `ALL ANALYZE AND AS ASC ATTRIBUTES BETWEEN BIGINT BOOLEAN BY CASE CAST COPY CREATE CROSS DATE DESC DESCRIBE
DISTINCT DOUBLE DROP ELSE END EXCEPT EXCLUDE EXISTS EXPLAIN EXTRACT FALSE FILTER FIRST FLOAT FOLLOWING FROM FULL GROUP HAVING
ILIKE IN INNER INTEGER INTERSECT INTERVAL IS JOIN LAST LEFT LIKE LIMIT NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER PARTITION
PRECEDING QUALIFY RANGE REPLACE RIGHT ROWS SELECT SHOW TABLES THEN TIMESTAMP TO TRUE UNBOUNDED UNION USING VALUES VARCHAR VIEW
WHEN WHERE WINDOW WITH`

// planned are the functions that the planner provides itself.
const planned = "nearest row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value"

// completionPatience bounds how long Tab may spend opening a source to learn its columns.
const completionPatience = time.Second

// complete returns the choices for the word that ends at the cursor, and the text before that word.
// The cursor is between before and after, on the line that follows those of pending.
func (c *catalog) complete(ctx context.Context, pending, before, after string) (head string, choices []string) {
	if strings.TrimSpace(before) == "" {
		return before, []string{"  "} // an indent, as in pasted SQL
	}
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	if pending == "" && strings.HasPrefix(before, ".") {
		return c.completeCommand(ctx, before)
	}
	quote := scan(pending+before).open - len(pending)
	switch {
	case quote >= 0 && before[quote] == '\'':
		return before[:quote+1], paths(before[quote+1:])
	case quote >= 0:
		head = before[:quote]
	default:
		head = strings.TrimRightFunc(before, isNamePart)
	}
	word, statement := strings.TrimPrefix(before[len(head):], `"`), pending+before+after
	if qualified, ok := strings.CutSuffix(head, "."); ok {
		source := qualified[len(strings.TrimRightFunc(qualified, isNamePart)):]
		if choices = c.tablesOf(ctx, source); !expectsTable(pending + strings.TrimSuffix(qualified, source)) {
			choices = c.allColumns(ctx, statement)
		}
		return head, names(choices, word)
	}
	if expectsTable(pending + head) {
		if choices = names(c.sources(ctx), word); len(choices) > 0 {
			return head, choices
		}
	}
	// The data's own names are the likeliest, and so are offered alone.
	if choices = names(c.allColumns(ctx, statement), word); len(choices) > 0 && strings.TrimSpace(pending+head) != "" {
		return head, choices
	}
	return head, vocabulary(word, strings.TrimSpace(pending+head) == "")
}

func (c *catalog) completeCommand(ctx context.Context, before string) (head string, choices []string) {
	name, _, hasArgument := strings.Cut(before, " ")
	if !hasArgument {
		return "", matching(commandNames(), name)
	}
	head = before[:strings.LastIndexAny(before, " ='")+1]
	word := before[len(head):]
	switch name {
	case ".open":
		return head, paths(word)
	case ".format":
		choices = []string{"table", "csv", "json", "jsonl", "markdown"}
	case ".timer":
		choices = []string{"on", "off"}
	case ".describe", ".attrs":
		choices = c.sources(ctx)
		for _, t := range c.tables(ctx) {
			if strings.Contains(word, ".") {
				choices = append(choices, t.name)
			}
		}
	}
	return head, matching(choices, word)
}

func expectsTable(before string) bool {
	words := strings.Fields(strings.ToUpper(before))
	return len(words) > 0 && slices.Contains([]string{"FROM", "JOIN", "DESCRIBE"}, words[len(words)-1])
}

func (c *catalog) tablesOf(ctx context.Context, source string) (tables []string) {
	for _, t := range c.tables(ctx) {
		if owner, table, ok := strings.Cut(t.name, "."); ok && strings.EqualFold(owner, source) {
			tables = append(tables, table)
		}
	}
	return tables
}

// allColumns returns the columns of the sources and local paths that a statement names, or of all sources if it names none.
func (c *catalog) allColumns(ctx context.Context, statement string) (columns []string) {
	for _, text := range scan(statement).strings {
		if _, err := os.Stat(text); err == nil {
			columns = append(columns, c.columns(ctx, "'"+strings.ReplaceAll(text, "'", "''")+"'")...)
		}
	}
	words := strings.FieldsFunc(strings.ToLower(statement), func(r rune) bool { return !isNamePart(r) })
	sources := slices.DeleteFunc(c.sources(ctx), func(name string) bool { return !slices.Contains(words, strings.ToLower(name)) })
	if len(sources) == 0 && columns == nil {
		sources = c.sources(ctx)
	}
	for _, source := range sources {
		columns = append(columns, c.columns(ctx, quoteName(source))...)
	}
	return columns
}

// names returns the names that begin with a prefix, as SQL needs them written.
func names(all []string, prefix string) []string {
	found := matching(all, prefix)
	for i, name := range found {
		found[i] = quoteName(name)
	}
	return found
}

// vocabulary returns the keywords and functions that begin with a prefix, in its letter case.
func vocabulary(prefix string, startsStatement bool) []string {
	words := strings.Fields("COPY CREATE DESCRIBE DROP EXPLAIN FROM SELECT SHOW VALUES WITH")
	if !startsStatement {
		words = strings.Fields(keywords)
		for _, name := range slices.Concat(function.Names(), aggregate.Names(), strings.Fields(planned)) {
			if unicode.IsLetter(rune(name[0])) && !slices.Contains(words, strings.ToUpper(name)) {
				words = append(words, name+"(")
			}
		}
	}
	recase := strings.ToUpper
	if prefix != strings.ToUpper(prefix) {
		recase = strings.ToLower
	}
	for i, word := range words {
		words[i] = recase(word)
	}
	return matching(words, prefix)
}

// paths returns the files and folders that begin with a prefix. A folder ends in a slash, unless it is a store.
func paths(prefix string) (found []string) {
	folder, base := filepath.Split(prefix)
	entries, _ := os.ReadDir(filepath.Clean(expandHome(folder))) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, base) || base == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(expandHome(folder) + name); err == nil && info.IsDir() && filepath.Ext(name) != ".zarr" {
			name += "/"
		}
		found = append(found, folder+name)
	}
	return matching(found, "")
}

// matching returns the choices that begin with a prefix in any letter case, and that are safe to print.
func matching(choices []string, prefix string) (found []string) {
	for _, choice := range choices {
		if strings.HasPrefix(strings.ToLower(choice), strings.ToLower(prefix)) && !strings.ContainsFunc(choice, unicode.IsControl) {
			found = append(found, choice)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
