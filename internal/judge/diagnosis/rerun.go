package diagnosis

// This file has the rules that rerun the failing cases, or parts of them: for stale state, overflow, TLE and MLE.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/minimize"
	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/text"
)

const (
	uninitializedHint = "check for a variable or an array that is read before it is initialized."
	capacityHint      = "check for an array that is too small for the number of cases, " +
		"or for a container that grows with every case."
	staleStateHint = "check for a variable or an array (such as visited) that is not reset between cases, " +
		"or for a case whose input is only partly read."
)

// diagnoseNondeterminism applies if a rerun of the failed test gives a different result.
func (d *Diagnosis) diagnoseNondeterminism() string {
	o := d.getRerun()
	isSame := o.Verdict == d.failure.Verdict && (o.ExitError != "" || bytes.Equal(o.Stdout, d.failure.Stdout))
	if isSame || o.Verdict == "" || o.Verdict.IsResourceLimit() {
		return ""
	}
	return "The same input does not give the same output every time: " + uninitializedHint
}

// diagnoseStaleState applies if the failing case passes in isolation. A crash may discard buffered answers,
// so after one, every case must pass.
func (d *Diagnosis) diagnoseStaleState() string {
	const maxIsolatedRunCount = 12
	boards := d.failure.Test.Boards
	failingIndex := d.failure.FindFailingCase()
	subject := "Each case"
	switch {
	case len(boards) < 2 || d.failure.Difference.Line > len(boards):
		return ""
	case d.failure.Verdict == judge.WrongAnswer && failingIndex > 0:
		boards = boards[failingIndex : failingIndex+1]
		subject = fmt.Sprintf("Case %d of %s", failingIndex+1, text.Escape(d.failure.Test.Name))
	case d.failure.Minimized && len(boards) > minimize.MaxSeparateCases:
		return fmt.Sprintf("The program fails these %d cases together, "+
			"and no smaller failing subset was found: %s", len(boards), capacityHint)
	case d.failure.Verdict == judge.WrongAnswer || len(boards) > maxIsolatedRunCount:
		return ""
	}
	if d.findFailingIndex(boards) >= 0 || d.diagnoseNondeterminism() != "" {
		return ""
	}
	if failingIndex >= minimize.MaxSeparateCases {
		return subject + " passes on its own, but not after many other cases: " + capacityHint
	}
	return subject + " passes on its own, but not after other cases: " + staleStateHint
}

// diagnoseStaleBaseline finds stale state on the baseline, where a second bug in the failing case cannot mask it.
func (d *Diagnosis) diagnoseStaleBaseline() string {
	o := d.getBaseline()
	if !o.HasWrongValue(d.puzzle) || o.FindFailingCase() == 0 || d.findFailingIndex(o.Test.Boards[1:]) >= 0 {
		return ""
	}
	return "The second of two small boards passes on its own, but not after the first: " + staleStateHint
}

// findFailingIndex runs each board in isolation, and returns the index of the first that is not accepted, or -1.
func (d *Diagnosis) findFailingIndex(boards []board.Board) int {
	return slices.IndexFunc(boards, func(b board.Board) bool { return !isAccepted(d.runBoards(b)) })
}

// diagnoseOverflow applies if a long path is missed or its cost is too small, though both its halves are solved.
func (d *Diagnosis) diagnoseOverflow() string {
	const minCost = 128 // the first value that overflows a char
	expected, _ := strconv.Atoi(d.failure.Difference.Expected)
	actual, _ := strconv.Atoi(d.failure.Difference.Actual)
	if !d.failure.HasWrongValue(d.puzzle) || expected < minCost || actual > expected {
		return ""
	}
	// Moving a knight or a king changes the attacked squares, so a half may be no shorter. That ends the bisection.
	previousCost := expected + 1
	for b := d.getFailingBoard(); b != nil; {
		result, err := batch.SolveOne(d.ctx, b, board.WithPath)
		if err != nil || result.Cost < minCost || result.Cost >= previousCost {
			break
		}
		previousCost = result.Cost
		halves := splitPath(b, result.Path)
		if index := d.findFailingIndex(halves); index >= 0 {
			b = &halves[index]
			continue
		}
		o := d.runBoards(*b)
		if !isRejected(o) {
			break
		}
		d.citedTest = o.Test
		return fmt.Sprintf("The program is correct on each half of a long path, but wrong on the whole path, "+
			"whose answer is %d: the longest times (the largest answers) overflow a type or a bound. "+
			"Check the types (char, short), the value for infinity and the size of the queue.", result.Cost)
	}
	return ""
}

// splitPath returns two copies of b: one with its goal at the midpoint of path, and one with its start there.
func splitPath(b *board.Board, path []board.Point) []board.Board {
	var halves []board.Board
	midpoint := path[len(path)/2]
	for _, endpoint := range []board.Point{path[len(path)-1], path[0]} {
		half := b.Clone()
		half.Row(int(endpoint.Row))[endpoint.Col] = b.Puzzle.Blank
		half.Row(int(midpoint.Row))[midpoint.Col] = b.At(endpoint)
		halves = append(halves, half)
	}
	return halves
}

// isolatedRuns summarizes the runs of the failed test's cases, each in a file of its own.
type isolatedRuns struct {
	overLimitOutcome *judge.Outcome // on a case that exceeds the limit, or uses over half of the memory limit
	maxEstimate      stateEstimate  // of the case with the largest stateCount
	hasOverhead      bool           // CaseCount trivial cases exceed half the time limit, or the memory limit
	passedCount      int
	totalTime        time.Duration // of the passed cases, excluding the program's startup
}

type stateEstimate struct {
	board       *board.Board
	stateCount  int
	description string
}

// estimateStates returns no states if d.ctx is canceled. No other error is possible, as b has been solved before.
func (d *Diagnosis) estimateStates(b *board.Board) stateEstimate {
	const maxKnightStates = 50 * 50 << 13 // the statement's maximum; a BFS visits them all only if there is no path
	result, err := batch.SolveOne(d.ctx, b, board.WithFlags)
	if err != nil {
		return stateEstimate{board: b}
	}
	stateCount, description := b.Puzzle.EstimateStates(b, result)
	if b.Puzzle.Game == "knight" && stateCount == maxKnightStates && !result.Found {
		description += " This board is a constructed worst case within the statement, which may be harder than " +
			"the judge's own data. For techniques that pass it, see docs/faster-solutions.md."
	}
	return stateEstimate{b, stateCount, description}
}

// runIsolatedCases runs the cases by descending state count, until one of them or their total exceeds the limit.
func (d *Diagnosis) runIsolatedCases() isolatedRuns {
	boards := d.failure.Test.Boards
	switch {
	case len(boards) == 1:
		return isolatedRuns{overLimitOutcome: d.failure}
	case d.failure.Test.CaseCount > minimize.MaxSeparateCases:
		caseCount := min(d.failure.Test.CaseCount, judge.MaxCasesInMemory)
		trivialCases := slices.Repeat(gen.ListSimplestBoards(d.puzzle)[:1], caseCount)
		trivialOutcome := ignoreError(divideTimeLimit(d.judge, 2).RunBoards(d.ctx, trivialCases...))
		if trivialOutcome.Verdict == d.failure.Verdict || boards == nil {
			return isolatedRuns{hasOverhead: trivialOutcome.Verdict == d.failure.Verdict}
		}
		if o := d.runBoards(d.bisectCases(trivialOutcome.Time)); o.Verdict == d.failure.Verdict {
			return isolatedRuns{overLimitOutcome: o}
		}
		boards = boards[:minimize.MaxSeparateCases]
	case boards == nil:
		return isolatedRuns{}
	}
	var estimates []stateEstimate
	for i := range boards {
		estimates = append(estimates, d.estimateStates(&boards[i]))
	}
	slices.SortStableFunc(estimates, func(a, b stateEstimate) int { return cmp.Compare(b.stateCount, a.stateCount) })
	limits := d.judge.Program.Limits
	runs := isolatedRuns{maxEstimate: estimates[0]}
	for _, estimate := range estimates {
		o := d.runBoards(*estimate.board)
		if o.Verdict.IsResourceLimit() || d.failure.Verdict == judge.MemoryLimit && o.Memory > limits.Memory/2 {
			return isolatedRuns{overLimitOutcome: o}
		}
		if o.Verdict == "" {
			break
		}
		runs.passedCount++
		runs.totalTime += o.Time - d.getBaseline().Time
		if runs.totalTime > limits.Time {
			break
		}
	}
	return runs
}

// bisectCases returns the case that exceeds the limit, if there is just one. overhead is the time that the file
// would take if all its cases were trivial.
func (d *Diagnosis) bisectCases(overhead time.Duration) board.Board {
	j := limitTime(d.judge, 2*overhead+d.judge.Program.Limits.Time/probeTimeDivisor)
	boards := d.failure.Test.Boards
	for len(boards) > 1 {
		middleIndex := len(boards) / 2
		if ignoreError(j.RunBoards(d.ctx, boards[:middleIndex]...)).Verdict == d.failure.Verdict {
			boards = boards[:middleIndex]
		} else {
			boards = boards[middleIndex:]
		}
	}
	return boards[0]
}

// FindResourceLimitCase returns the outcome of a case that gets the same TLE or MLE alone, or else of the whole file.
func (d *Diagnosis) FindResourceLimitCase() *judge.Outcome {
	if o := d.getIsolatedRuns().overLimitOutcome; o != nil && o.Verdict == d.failure.Verdict {
		return o
	}
	return d.failure
}

// diagnoseResourceUsage attributes the time or memory to the startup, to one case, or to all cases together.
func (d *Diagnosis) diagnoseResourceUsage() string {
	if finding := d.diagnoseFixedUsage(); finding != "" {
		return finding
	}
	runs := d.getIsolatedRuns()
	caseCount := d.failure.Test.CaseCount
	timeLimit := d.judge.Program.Limits.Time
	switch {
	case runs.overLimitOutcome != nil:
		d.citedTest = runs.overLimitOutcome.Test
		return d.describeExpensiveBoard(&runs.overLimitOutcome.Test.Boards[0])
	case runs.hasOverhead:
		return fmt.Sprintf("The file has %d cases. Check for work that is done for every case, even a small one, "+
			"such as clearing a large array.", caseCount)
	case d.failure.Verdict == judge.TimeLimit && runs.totalTime > timeLimit/2:
		return fmt.Sprintf("The time limit of %v is for a whole file, and the time of its cases adds up: "+
			"%d of the %d take %.1fs together, though none exceeds the limit alone. In the hardest case, %s",
			timeLimit, runs.passedCount, caseCount, runs.totalTime.Seconds(), runs.maxEstimate.description)
	case runs.passedCount == caseCount:
		return "Each case is within the limits on its own, but not after other cases: " + staleStateHint
	}
	return "Two small boards with only a start and a goal are within the limits: " +
		"check the time and space complexity of the search."
}

func (d *Diagnosis) describeExpensiveBoard(b *board.Board) string {
	const minSlowStateCount = 5000 // no terminating search is slow on fewer states
	estimate := d.estimateStates(b)
	resource := map[judge.Verdict]string{judge.TimeLimit: "time", judge.MemoryLimit: "memory"}[d.failure.Verdict]
	finding := fmt.Sprintf("A %dx%d board takes too much %s", b.Rows, b.Cols, resource)
	if b.Case > 0 && d.failure.Test.CaseCount > 1 {
		finding += fmt.Sprintf(" (case %d)", b.Case)
	}
	if estimate.stateCount < minSlowStateCount {
		return finding + ", though it has few states to search: check for an infinite loop, " +
			"or for a search that revisits cells (a missing visited array)."
	}
	return finding + ": " + estimate.description
}

// diagnoseFixedUsage applies if the baseline exceeds the same limit, or uses most of it.
func (d *Diagnosis) diagnoseFixedUsage() string {
	const subject = "Even two small boards with only a start and a goal "
	o := d.getBaseline()
	program := d.judge.Program
	isMemoryLimit := d.failure.Verdict == judge.MemoryLimit
	switch {
	case isMemoryLimit && program.RuntimeMemory > program.Limits.Memory/2:
		return fmt.Sprintf("Java or Python itself uses %v of the %v limit, even for an empty program: "+
			"use another version of it, or a larger --memory-limit.", program.RuntimeMemory, program.Limits.Memory)
	case isMemoryLimit && (o.Verdict == judge.MemoryLimit || o.Memory > program.Limits.Memory*3/4):
		return subject + "take most of the memory limit, or more: check for a large array that is filled or " +
			"cleared for any input, or for an infinite loop or recursion."
	case isMemoryLimit || o.Verdict != judge.TimeLimit:
		return ""
	case o.ExitError != "" && (o.Difference.Line == 0 || o.Difference.Line > o.Difference.CaseCount):
		return "The program answers two small boards, but then does not exit: make it stop at the end of the input."
	}
	return subject + fmt.Sprintf("take over %v: check for an infinite loop or wait, such as "+
		"one that reads after the end of the input, or for a slow startup, such as clearing a huge array.",
		divideTimeLimit(d.judge, baselineTimeDivisor).Program.Limits.Time)
}

// diagnoseUnrelatedBug returns a sanitizer error or a warning, which may not affect the resource usage.
func (d *Diagnosis) diagnoseUnrelatedBug() string {
	finding := cmp.Or(d.getSanitizerRun().diagnostic, d.getSanitizerRun().benignDiagnostic, d.diagnoseWarning())
	if finding == "" {
		return ""
	}
	return "Also fix this, though it may not be the cause: " + finding
}
