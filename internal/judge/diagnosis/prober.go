package diagnosis

// This file runs the program on small boards, the probes, and records its answers.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/mutant"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
)

// crashAnswer is recorded for a probe on which the program crashes.
const crashAnswer = "\x00"

func formatAnswer(answer int, noPathText string) string {
	if answer == mutant.NoPath {
		return noPathText
	}
	return strconv.Itoa(answer)
}

// A probe is a small board with its expected answer.
type probe struct {
	board    board.Board
	level    gen.Level
	expected string
}

func newProbe(b board.Board) *probe {
	return &probe{b, gen.ClassifyLevel(&b), formatAnswer(mutant.Mutant{}.Solve(&b), b.Puzzle.NoPath)}
}

// A prober runs probes on one program, and caches the answers.
type prober struct {
	diagnosis *Diagnosis
	// allowsRepeatedStart is set only if the failing board repeats the start, as accepted programs may not handle that.
	allowsRepeatedStart bool
	edgeCases           []*probe
	answers             map[*probe]string
	failedProbes        []*probe                       // tested first, as they exclude most mutants
	randomOutcomes      map[gen.Level][]*judge.Outcome // cached results of runRandomBoards
	maxCaseCount        int                            // for each file
	crashCount          int
	timeBudget          time.Duration // remaining run time; probing stops at 0
}

func (d *Diagnosis) newProber() *prober {
	const maxBatchSize = 60
	p := &prober{diagnosis: d, answers: map[*probe]string{}, randomOutcomes: map[gen.Level][]*judge.Outcome{}}
	p.allowsRepeatedStart = d.getFailingBoard() != nil && gen.HasRepeatedStart(*d.getFailingBoard())
	for _, b := range gen.New(d.puzzle, 1).ListEdgeCases() {
		if p.allowsRepeatedStart || !gen.HasRepeatedStart(b) {
			p.edgeCases = append(p.edgeCases, newProbe(b))
		}
	}
	o := d.getBaseline()
	isSilent := o.Verdict == judge.WrongAnswer && len(o.Stdout) == 0
	if !isSilent && !o.Verdict.IsResourceLimit() && !toolchain.ReportsStackOverflow(o.Stderr) {
		p.timeBudget = 10 * d.judge.Program.Limits.Time
	}
	// A runtime's startup costs more than a probe, so its files have more cases. The baseline has two,
	// so such a file takes at most 3/4 of the time limit.
	p.maxCaseCount = p.getLegalCaseCount()
	if !d.judge.Program.IsExecutable() {
		budgetCaseCount := d.judge.Program.Limits.Time * 3 / 2 / max(o.Time, time.Millisecond)
		p.maxCaseCount = max(p.maxCaseCount, min(int(budgetCaseCount), maxBatchSize))
	}
	p.runProbes(p.edgeCases)
	return p
}

func (p *prober) getLegalCaseCount() int { return p.diagnosis.puzzle.Generator.Subtasks[0].CaseCount }

var poolCache sync.Map // results of getPool, which are independent of the program

// getPool returns a fixed list of random probes of level.
func (p *prober) getPool(level gen.Level) []*probe {
	const poolSize = 600
	key := fmt.Sprint(p.diagnosis.puzzle.Name, level, p.allowsRepeatedStart)
	generatePool, _ := poolCache.LoadOrStore(key, sync.OnceValue(func() []*probe {
		var pool []*probe
		generator := gen.New(p.diagnosis.puzzle, 1)
		for len(pool) < poolSize {
			for _, b := range generator.GenerateLevel(level, p.allowsRepeatedStart) {
				pool = append(pool, newProbe(b))
			}
		}
		return pool
	}))
	return generatePool.(func() []*probe)()
}

// runProbes runs the probes that have no cached answer, and reports whether any time budget remains. Neither side
// decreases within a file, so that no stale cells of an earlier case lie just outside a later one.
func (p *prober) runProbes(probes []*probe) bool {
	compareSize := func(a, b *probe) int { return cmp.Or(a.board.Rows-b.board.Rows, a.board.Cols-b.board.Cols) }
	pendingProbes := slices.DeleteFunc(slices.Clone(probes), func(test *probe) bool {
		_, isCached := p.answers[test]
		return isCached
	})
	slices.SortStableFunc(pendingProbes, compareSize)
	for len(pendingProbes) > 0 && p.timeBudget > 0 {
		caseCount := 1
		for caseCount < min(len(pendingProbes), p.maxCaseCount) &&
			pendingProbes[caseCount].board.Cols >= pendingProbes[caseCount-1].board.Cols {
			caseCount++
		}
		p.runFile(pendingProbes[:caseCount])
		pendingProbes = pendingProbes[caseCount:]
	}
	return p.timeBudget > 0
}

// runFile runs probes as one file, and then in smaller files if the output lines cannot be matched with them.
func (p *prober) runFile(probes []*probe) {
	const maxCrashCount = 15 // the narrowest boards come first, and an out-of-bounds step may crash on all of them
	var boards []board.Board
	for _, test := range probes {
		boards = append(boards, test.board)
	}
	o := p.diagnosis.runBoards(boards...)
	p.timeBudget -= o.Time
	actual := judge.SplitOutput(o.Stdout)
	isMisaligned := o.Verdict == judge.RuntimeError || len(actual) != len(probes)
	switch {
	case !isAccepted(o) && !slices.Contains(probeVerdicts, o.Verdict), p.crashCount > maxCrashCount+len(p.answers)/2:
		p.timeBudget = 0
		return
	case len(probes) > p.getLegalCaseCount() && isMisaligned:
		p.maxCaseCount = p.getLegalCaseCount()
		p.runProbes(probes)
		return
	case len(probes) > 1 && isMisaligned:
		for i := range probes {
			p.runProbes(probes[i : i+1])
		}
		return
	case o.Verdict == judge.RuntimeError:
		p.crashCount++
		actual = []string{crashAnswer}
	case len(probes) == 1:
		actual = []string{strings.Join(actual, "\n")}
	}
	for i, test := range probes {
		p.answers[test] = actual[i]
		if actual[i] != test.expected {
			p.failedProbes = append(p.failedProbes, test)
		}
	}
}
