package diagnosis

// This file finds the simplest board that a program fails, so that one bug does not mask another, and its answer map:
// the distance table that a student would print to debug, from one run for each cell with the start moved there.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/minimize"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/text"
)

// A levelFailure describes the lowest level at which the program fails a probe.
type levelFailure struct {
	level           gen.Level      // all lower levels passed
	failedProbes    []*probe       // empty if this level passed too, or if the time budget is exhausted
	isolatedOutcome *judge.Outcome // on one of failedProbes in isolation, if that fails too
}

func (d *Diagnosis) findLowestLevel() levelFailure {
	const probesPerLevel, maxIsolatedRunCount = 60, 6
	p := d.getProber()
	var f levelFailure
	for ; f.level <= gen.GetMixedLevel(d.puzzle); f.level++ {
		isComplete := p.runProbes(p.getPool(f.level)[:probesPerLevel])
		isAboveLevel := func(test *probe) bool { return test.level > f.level }
		f.failedProbes = slices.DeleteFunc(slices.Clone(p.failedProbes), isAboveLevel)
		if len(f.failedProbes) > 0 || !isComplete {
			break
		}
	}
	slices.SortStableFunc(f.failedProbes, func(a, b *probe) int { return scoreMap(&b.board) - scoreMap(&a.board) })
	for _, test := range f.failedProbes[:min(maxIsolatedRunCount, len(f.failedProbes))] {
		if o := d.runBoards(test.board); isRejected(o) {
			f.isolatedOutcome = o
			break
		}
	}
	return f
}

// FindSmallFailure returns a failed outcome on one small board of the lowest level that has any, or nil.
func (d *Diagnosis) FindSmallFailure() *judge.Outcome { return d.getLowestLevel().isolatedOutcome }

// findExample returns a minimized failure on a single board, or nil.
func (d *Diagnosis) findExample() *judge.Outcome {
	const minimizeTimeout = 2 * time.Second
	o := cmp.Or(d.getLowestLevel().isolatedOutcome, d.failure)
	if o.Test.Boards != nil && !o.Minimized && (o != d.failure || !d.KeepsFailedTest) {
		ctx, cancel := context.WithTimeout(d.ctx, minimizeTimeout)
		defer cancel()
		o = minimize.ReduceFailure(ctx, d.judge, o, func(string) {})
	}
	if len(o.Test.Boards) != 1 {
		return nil
	}
	return o
}

// describeExample returns the example's cell types, its board on one line, and how the program fails it.
func (d *Diagnosis) describeExample() string {
	o := d.getExample()
	if o == nil {
		return ""
	}
	d.citedTest = o.Test
	detail := o.Detail
	if o.Verdict == judge.WrongAnswer {
		expected := judge.FormatLine(judge.SplitOutput(o.Test.Answers)[0])
		actual := judge.FormatLine(strings.Join(judge.SplitOutput(o.Stdout), "\n"))
		detail = fmt.Sprintf("expected %s, got %s", expected, cmp.Or(actual, "no output"))
	}
	detail = strings.TrimSuffix(detail+"; "+d.describeCrash(o), "; ")
	return fmt.Sprintf("The program is %s. On %s: %s.%s",
		d.describeLevel(o), formatBoard(&o.Test.Boards[0]), detail, d.getProber().diagnoseOverestimates())
}

// formatBoard returns the cells of b on one line or, if a side exceeds maxProbeSide, how to save Cause.Test.
func formatBoard(b *board.Board) string {
	if max(b.Rows, b.Cols) > maxProbeSide {
		return fmt.Sprintf("the %dx%d board that --save FILE writes when this program is run alone", b.Rows, b.Cols)
	}
	rows := slices.Collect(slices.Chunk(b.Cells, b.Cols))
	return fmt.Sprintf("%s (/ separates the rows)", bytes.Join(rows, []byte("/")))
}

// describeLevel contrasts the board of example with the simpler boards that the program passes.
func (d *Diagnosis) describeLevel(example *judge.Outcome) string {
	b := &example.Test.Boards[0]
	var obstacles []string
	for _, cellType := range gen.FindExtraCellTypes(b) {
		countPhrase := text.FormatCount(b.Count(cellType.Char), cellType.Name)
		obstacles = append(obstacles, fmt.Sprintf("%s (%c)", countPhrase, cellType.Char))
	}
	condition := strings.ReplaceAll(" with "+strings.Join(obstacles, " and "), " 1 ", " a ")
	if obstacles == nil {
		condition = " " + b.Puzzle.NoObstaclePhrase
	}
	isLarge := max(b.Rows, b.Cols) > 8
	if isLarge {
		condition += fmt.Sprintf(" at %dx%d", b.Rows, b.Cols)
	}
	switch passesEmptyLevel := d.getLowestLevel().level > 0; {
	case obstacles == nil && passesEmptyLevel && isLarge && example.Minimized:
		return fmt.Sprintf("correct in small tests, but fails from %dx%d, the smallest failure found", b.Rows, b.Cols)
	case obstacles == nil:
		return "wrong even" + condition
	case passesEmptyLevel:
		return "correct " + b.Puzzle.NoObstaclePhrase + " in small tests, but wrong" + condition
	}
	return "wrong" + condition
}

// diagnoseOverestimates applies if several probes fail, and each wrong answer exceeds the expected one.
func (p *prober) diagnoseOverestimates() string {
	isOtherFailure := func(test *probe) bool {
		expected, err := strconv.Atoi(test.expected)
		actual, _ := strconv.Atoi(p.answers[test])
		return err != nil || expected < 0 || actual <= expected
	}
	if len(p.failedProbes) < minKillingCount || slices.ContainsFunc(p.failedProbes, isOtherFailure) {
		return ""
	}
	return " Every wrong answer in small tests is too large: check the search order, pruning and the cost of a step."
}

// describeBaselineFailure uses the cached baseline, so a lineKind finding does not suppress it.
func (d *Diagnosis) describeBaselineFailure() string {
	o := d.getBaseline()
	if !isRejected(o) || o.Verdict.IsResourceLimit() {
		return ""
	}
	d.citedTest = cmp.Or(d.citedTest, o.Test)
	firstBoard, secondBoard := o.Test.Boards[0], o.Test.Boards[1]
	return fmt.Sprintf("The program fails even the simplest input: two boards, %dx%d and %dx%d, "+
		"with only a start and a goal.", firstBoard.Rows, firstBoard.Cols, secondBoard.Rows, secondBoard.Cols)
}

const (
	maxMapSide    = 10
	mapTimeBudget = 3500 * time.Millisecond // for the sum of all runs
)

// BuildMap returns the lines of an answer map, or nil unless c has only the simplest board with a wrong answer.
func (d *Diagnosis) BuildMap(c Cause) []string {
	if c.kinds&boardKind == 0 || c.kinds&causeKinds != 0 || d.failure.Verdict != judge.WrongAnswer {
		return nil
	}
	// The minimized example is the fallback: it has fewer cells, and each cell takes one run.
	o := cmp.Or(d.getLowestLevel().isolatedOutcome, d.getExample())
	if o.Time*time.Duration(len(o.Test.Boards[0].Cells)) > mapTimeBudget {
		o = d.getExample()
	}
	b := &o.Test.Boards[0]
	if max(b.Rows, b.Cols) > maxMapSide {
		return nil
	}
	expected, actual, outcomes := d.runFromEachCell(b)
	if d.ctx.Err() != nil {
		return nil
	}
	lines := formatTable("expected", expected, b.Cols)
	for i, line := range formatTable("got", actual, b.Cols) {
		lines[i] = strings.TrimRight(lines[i]+"   "+line, " ")
	}
	lines = append(lines, fmt.Sprintf("Each cell shows the answer when the start (%c) is put there: "+
		`"-" is no path, "*" marks a wrong answer, and "?" is a crash or other text.`, b.Puzzle.Start))
	if !b.Equal(d.getExample().Test.Boards[0]) {
		lines = append(lines, "The map's board differs from the one in the cause: "+formatBoard(b)+".")
	}
	hasCrashed := func(o *judge.Outcome) bool { return o != nil && o.Verdict == judge.RuntimeError }
	if index := slices.IndexFunc(outcomes, hasCrashed); index >= 0 {
		row, col := b.Locate(index)
		crash := cmp.Or(d.describeCrash(outcomes[index]), outcomes[index].Detail)
		lines = append(lines, fmt.Sprintf("The crash from row %d, column %d: %s", row+1, col+1, crash))
	}
	return lines
}

// scoreMap is highest for the boards with the most readable maps: 5x5, nearly empty, and the goal not on an edge.
func scoreMap(b *board.Board) int {
	const idealCellCount, edgePenalty = 5 * 5, 6
	penalty := max(len(b.Cells)-idealCellCount, idealCellCount-len(b.Cells)) + len(b.Cells) - b.Count(b.Puzzle.Blank)
	row, col := b.Locate(b.Find(b.Puzzle.Goal, 0))
	if row == 0 || col == 0 || row == b.Rows-1 || col == b.Cols-1 {
		penalty += edgePenalty
	}
	return -penalty
}

// runFromEachCell returns the cells of both tables of b's map and their outcomes, in row-major order.
func (d *Diagnosis) runFromEachCell(b *board.Board) (expected, actual []string, outcomes []*judge.Outcome) {
	// The timeout is short, as the program may hang from some cells.
	j := limitTime(d.judge, max(2*d.getExample().Time, mapTimeBudget/time.Duration(len(b.Cells))))
	expected = strings.Split(string(b.Cells), "")
	actual = slices.Clone(expected)
	outcomes = make([]*judge.Outcome, len(b.Cells))
	startIndex := b.Find(b.Puzzle.Start, 0)
	var waitGroup sync.WaitGroup
	for index, char := range b.Cells {
		if char != b.Puzzle.Blank && index != startIndex {
			continue
		}
		movedBoard := b.Clone()
		movedBoard.Cells[startIndex] = b.Puzzle.Blank
		movedBoard.Cells[index] = b.Puzzle.Start
		expected[index] = formatCell(b.Puzzle, []byte(newProbe(movedBoard).expected))
		waitGroup.Go(func() {
			outcomes[index] = ignoreError(j.RunBoards(d.ctx, movedBoard))
			actual[index] = formatCell(b.Puzzle, outcomes[index].Stdout)
			if actual[index] != expected[index] {
				actual[index] += "*"
			}
		})
	}
	waitGroup.Wait()
	return expected, actual, outcomes
}

func formatCell(p *board.Puzzle, output []byte) string {
	lines := judge.SplitOutput(output)
	switch {
	case len(lines) != 1 || !judge.IsAnswer(p, lines[0]):
		return "?"
	case lines[0] == p.NoPath:
		return "-"
	}
	return lines[0]
}

// formatTable returns heading and then the rows of cells, all padded to one width.
func formatTable(heading string, cells []string, colCount int) []string {
	longestCell := slices.MaxFunc(cells, func(a, b string) int { return len(a) - len(b) })
	cellWidth := max(3, len(longestCell)+1)
	lines := []string{fmt.Sprintf("%-*s", cellWidth*colCount, heading)}
	for row := range slices.Chunk(cells, colCount) {
		var line text.Buffer
		for _, cell := range row {
			line.Printf("%-*s", cellWidth, cell)
		}
		lines = append(lines, fmt.Sprintf("%-*s", len(heading), line))
	}
	return lines
}
