package stats_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

func TestCountsOfAPrunedScan(t *testing.T) {
	store := rawStore(t)
	delete(store, "s/v/5.0.0")
	p := profileOf(t, newEngine(t, store), "SELECT t, COUNT(*) FROM s WHERE t BETWEEN 4 AND 9 AND v >= 192 GROUP BY t")

	reads := stats.Reads{ChunksRead: 5, ChunksAbsent: 1, BytesRead: 5 * chunkBytes, BytesDecoded: 5 * chunkBytes, BytesUsed: 5 * chunkBytes}
	scan, filter, aggregate := operator(t, p, "Scan"), operator(t, p, "Filter"), operator(t, p, "Aggregate")
	equal(t, "the query's reads", p.Reads, reads)
	equal(t, "the scan's reads", scan.Scan.Reads, reads)
	equal(t, "chunks in all, and pruned", [2]int64{p.ChunksTotal, p.ChunksPruned}, [2]int64{16, 10})
	equal(t, "the first axis", scan.Scan.Axes[0], stats.Axis{Name: "t", Length: 16, Planned: 6, Selected: 6, Spanned: 6})
	equal(t, "rows into the filter", filter.RowsIn, 6*chunkCells)
	equal(t, "rows into the aggregate", aggregate.RowsIn, 5*chunkCells/4)
	equal(t, "rows of the result", p.Operators[0].RowsOut, 5)
	equal(t, "the strategy", aggregate.Strategy, "dense")
	if pushed := strings.Join(scan.Scan.Pushed, " "); !strings.Contains(pushed, "t ") || strings.Contains(pushed, "v ") {
		t.Errorf("pushed down: %s", pushed)
	}
	if rest := scan.Scan.NotPushed; len(rest) != 1 || !strings.HasPrefix(rest[0], "v >= 192") {
		t.Errorf("not pushed down: %q", rest)
	}
	var rows, bytes int64
	for _, part := range p.Partitions {
		if p.Operators[part.Operator].Scan != nil {
			rows, bytes = rows+part.Rows, bytes+part.BytesRead
		}
		equal(t, "the sum of a partition's phases", part.Phases.Total(), part.Time)
	}
	equal(t, "the partitions' rows and bytes", [2]int64{rows, bytes}, [2]int64{6 * chunkCells, 5 * chunkBytes})
	if parts := p.Parsing + p.Opening + p.Planning + p.Parallel + p.Serial; parts > p.Wall {
		t.Errorf("the parts of %v add up to %v", p.Wall, parts)
	}
}

func TestJoinNarrowsAScanAtRunTime(t *testing.T) {
	engine := newEngine(t, rawStore(t))
	check(t, engine.RegisterGrid("k", ravel.Variable{Name: "n", Dims: []string{"i"}, Values: []int64{2, 7, 14}}))
	p := profileOf(t, engine, "SELECT SUM(v) FROM s JOIN k ON s.t = k.n WHERE t < 10")
	scan := operator(t, p, "Scan").Scan
	equal(t, "the axis", scan.Axes[0], stats.Axis{Name: "t", Length: 16, Planned: 10, Selected: 2, Spanned: 2})
	equal(t, "chunks read and pruned", [2]int64{scan.ChunksRead, scan.ChunksPruned}, [2]int64{2, 14})
	equal(t, "rows out of the join", operator(t, p, "Join").RowsOut, 2*chunkCells)
	if text := p.String(); !strings.Contains(text, "t 2 of 16 (10 before a join)") {
		t.Error(text)
	}
}

func TestEachScanHasItsOwnReads(t *testing.T) {
	engine := newEngine(t, rawStore(t))
	check(t, engine.Register(t.Context(), "r", "s", ravel.WithFS(rawStore(t))))
	p := profileOf(t, engine, "SELECT SUM(s.v - r.v) FROM s JOIN r ON r.t = s.t + 1 AND r.y = s.y AND r.x = s.x WHERE s.t < 3")
	for _, o := range p.Operators {
		if o.Scan != nil {
			equal(t, "chunks read by "+o.Detail, o.Scan.ChunksRead, 3)
		}
	}
	equal(t, "chunks read", p.ChunksRead, 6)
}

func TestMemoryAndSpilling(t *testing.T) {
	const limit = 8 << 20
	engine := ravel.New(ravel.Options{Threads: 2, MemoryLimit: limit, TempDir: t.TempDir()})
	defer engine.Close()
	check(t, engine.Register(t.Context(), "s", "s", ravel.WithFS(rawStore(t))))
	p := profileOf(t, engine, "SELECT v FROM s ORDER BY v")
	sort := operator(t, p, "Sort")
	if sort.BytesSpilled == 0 || sort.PeakMemory == 0 || sort.PeakMemory > p.PeakMemory || p.PeakMemory > limit {
		t.Error(p)
	}
}

func TestExplainAnalyze(t *testing.T) {
	result, err := newEngine(t, rawStore(t)).Query(t.Context(), "EXPLAIN ANALYZE SELECT AVG(v) FROM s WHERE t < 4")
	check(t, err)
	defer result.Release()
	equal(t, "the column", result.Schema().Field(0).Name, "plan")
	var lines []string
	for result.Next() {
		for column, i := result.RecordBatch().Column(0), 0; i < column.Len(); i++ {
			lines = append(lines, column.ValueStr(i))
		}
	}
	check(t, result.Err())
	equal(t, "the text", strings.Join(lines, "\n"), result.Profile().String())
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, "4 read of 16, 12 pruned") }) {
		t.Error(result.Profile())
	}
}

func TestEachStatementOfAScriptHasItsOwnProfile(t *testing.T) {
	statements := []string{"SELECT SUM(v) FROM s WHERE t = 1", "WITH a AS (SELECT 1) SELECT * FROM a", "(SELECT 1) UNION SELECT 2", "SELECT 'https://me:secret@host/a?token=secret'"}
	var texts []string
	ctx := ravel.WithHooks(t.Context(), stats.Hooks{Done: func(p *stats.Profile) { texts = append(texts, p.SQL) }})
	for _, err := range newEngine(t, rawStore(t)).Script(ctx, strings.Join(statements, ";\n")) {
		check(t, err)
	}
	statements[3] = "SELECT 'https://**********host/a*************'"
	equal(t, "the statements", strings.Join(texts, "\n"), strings.Join(statements, "\n"))
}
