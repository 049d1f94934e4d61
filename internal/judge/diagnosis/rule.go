package diagnosis

// This file identifies a bug by mutation analysis. One failed edge case is inconclusive, as many bugs fail it.
// A mutant's rule is reported only if the program gives the mutant's wrong answers on several boards that kill the
// mutant, and the mutant's answers, correct or wrong, on every other probe up to some level, with no counterexample.

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/mutant"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
)

const (
	minKillingCount   = 6  // probes on which the program must give the mutant's wrong answer
	maxKillingCount   = 15 // killing probes run for each candidate
	controlProbeCount = 15 // random probes that are run with them
)

// diagnoseRule returns the rule of a mutant that matches the answers at all levels.
func (d *Diagnosis) diagnoseRule() string {
	return d.getProber().findRule(gen.GetMixedLevel(d.puzzle), "")
}

// diagnoseLevelRule returns the rule of a mutant that matches the answers up to the lowest level with a failure.
func (d *Diagnosis) diagnoseLevelRule() string {
	if len(d.getLowestLevel().failedProbes) == 0 {
		return ""
	}
	return d.getProber().findRule(d.getLowestLevel().level, "; confirmed only on the simplest boards that fail")
}

func (p *prober) findRule(maxLevel gen.Level, suffix string) string {
	for _, c := range p.listCandidates(maxLevel) {
		if p.timeBudget <= 0 || !p.matchesMutant(c) {
			continue
		}
		tests := p.findKillingTests(c)
		if len(tests) < minKillingCount || !p.runProbes(slices.Concat(tests, p.getPool(maxLevel)[:controlProbeCount])) {
			continue
		}
		tests = slices.DeleteFunc(tests, func(test *probe) bool { return p.answers[test] == crashAnswer })
		if len(tests) < minKillingCount || !p.matchesMutant(c) {
			continue
		}
		switch test := p.findCounterexample(c); {
		case test == nil:
			return "rule: " + c.mutant.Rule + suffix
		case max(test.board.Rows, test.board.Cols) > maxProbeSide && p.answers[test] != test.expected:
			return "rule: " + c.mutant.Rule + "; a larger board fails in another way, so there may be a second bug"
		}
	}
	return ""
}

// A candidate is the hypothesis that the program behaves as mutant on all boards up to maxLevel.
type candidate struct {
	mutant     mutant.Mutant
	noPathText string
	maxLevel   gen.Level
}

// excludesAnswer reports whether c covers test, and all variants of its mutant agree on something other than answer.
func (c candidate) excludesAnswer(test *probe, answer string) bool {
	return test.level <= c.maxLevel && answer != crashAnswer &&
		formatAnswer(c.mutant.Solve(&test.board), c.noPathText) != answer && c.mutant.IsDeterministic(&test.board)
}

// listCandidates returns one candidate for each mutant, after one for a wrong no-path text if the program prints one.
func (p *prober) listCandidates(maxLevel gen.Level) []candidate {
	var candidates []candidate
	noPathText := p.diagnosis.puzzle.NoPath
	index := slices.IndexFunc(p.failedProbes, func(test *probe) bool {
		return test.level <= maxLevel && test.expected == noPathText && p.answers[test] != crashAnswer
	})
	if index >= 0 {
		actual := p.answers[p.failedProbes[index]]
		rule := fmt.Sprintf("with no path, the answer is %q; the program prints %s",
			noPathText, cmp.Or(judge.FormatLine(actual), "nothing"))
		candidates = append(candidates, candidate{mutant.Mutant{Rule: rule}, actual, maxLevel})
	}
	for _, m := range mutant.List(p.diagnosis.puzzle.Game) {
		candidates = append(candidates, candidate{m, noPathText, maxLevel})
	}
	return candidates
}

// matchesMutant reports whether c excludes none of the cached answers. It tests the failures first, for speed.
func (p *prober) matchesMutant(c candidate) bool {
	tests := slices.AppendSeq(slices.Clone(p.failedProbes), maps.Keys(p.answers))
	return !slices.ContainsFunc(tests, func(test *probe) bool { return c.excludesAnswer(test, p.answers[test]) })
}

// findKillingTests returns probes on which c excludes the expected answer. If the edge cases and the pool have
// too few, it derives more by swapping random cells of those found.
func (p *prober) findKillingTests(c candidate) []*probe {
	const maxEdgeCaseCount, maxAttemptCount = 5, 3000 // the edge cases are correlated
	var tests []*probe
	addKillingTest := func(test *probe, maxCount int) {
		isDuplicate := func(otherTest *probe) bool { return test.board.Equal(otherTest.board) }
		if len(tests) < maxCount && !slices.ContainsFunc(tests, isDuplicate) && c.excludesAnswer(test, test.expected) {
			tests = append(tests, test)
		}
	}
	for _, test := range p.edgeCases {
		addKillingTest(test, maxEdgeCaseCount)
	}
	for _, test := range p.getPool(c.maxLevel) {
		addKillingTest(test, maxKillingCount)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for attempt := 0; attempt < maxAttemptCount && len(tests) > 0 && len(tests) < maxKillingCount; attempt++ {
		b := tests[rng.IntN(len(tests))].board.Clone()
		for range 1 + rng.IntN(4) {
			i, j := rng.IntN(len(b.Cells)), rng.IntN(len(b.Cells))
			b.Cells[i], b.Cells[j] = b.Cells[j], b.Cells[i]
		}
		addKillingTest(newProbe(b), maxKillingCount)
	}
	return tests
}

// maxProbeSide bounds the random boards. A failure on larger boards alone is evidence of a second bug.
const maxProbeSide = 12

// findCounterexample returns a probe on which c excludes the program's answer, or nil. The earlier probes were chosen
// to kill the mutant, so they may miss the boards on which only the program is wrong.
func (p *prober) findCounterexample(c candidate) *probe {
	if p.randomOutcomes[c.maxLevel] == nil {
		p.randomOutcomes[c.maxLevel] = p.runRandomBoards(c.maxLevel)
	}
	if test := p.searchOutcomes(c, p.randomOutcomes[c.maxLevel]); test != nil {
		return test
	}
	return p.searchOutcomes(c, append([]*judge.Outcome{p.diagnosis.failure}, p.diagnosis.OtherOutcomes()...))
}

// searchOutcomes returns the smallest counterexample to c among the cases of outcomes, or nil. An answer may depend
// on earlier cases, or be on the wrong line, so a mismatch counts only if it recurs in isolation.
func (p *prober) searchOutcomes(c candidate, outcomes []*judge.Outcome) *probe {
	var tests []*probe
	answers := make(map[*probe]string)
	for _, o := range outcomes {
		// A run without a Test has no output.
		file, err := p.diagnosis.judge.Oracle.LoadIntoMemory(cmp.Or(o.Test, p.diagnosis.failure.Test))
		if err != nil {
			continue
		}
		expected, actual := judge.SplitOutput(file.Answers), judge.SplitOutput(o.Stdout)
		for i, b := range file.Boards[:min(len(file.Boards), len(actual))] {
			if hasSmallStateSpace(&b) && (p.allowsRepeatedStart || !gen.HasRepeatedStart(b)) {
				b = judge.NormalizeBoards(b)[0]
				test := &probe{b, gen.ClassifyLevel(&b), expected[i]}
				tests = append(tests, test)
				answers[test] = actual[i]
			}
		}
	}
	slices.SortStableFunc(tests, func(a, b *probe) int { return len(a.board.Cells) - len(b.board.Cells) })
	runBudget, cellBudget := 3, 40_000
	for _, test := range tests {
		cellBudget -= len(test.board.Cells)
		if runBudget == 0 || cellBudget < 0 || !c.excludesAnswer(test, answers[test]) {
			continue
		}
		runBudget--
		if p.runProbes([]*probe{test}) && c.excludesAnswer(test, p.answers[test]) {
			return test
		}
	}
	return nil
}

// hasSmallStateSpace reports whether a mutant solves b within milliseconds. Each piece may double the state count.
func hasSmallStateSpace(b *board.Board) bool {
	const maxCellCount, maxStateCount = 50 * 50, 1 << 16
	stateLimit := maxStateCount
	for _, cellType := range b.Puzzle.CellTypes {
		if cellType.IsPiece {
			stateLimit >>= b.Count(cellType.Char)
		}
	}
	return len(b.Cells) <= min(maxCellCount, stateLimit) || max(b.Rows, b.Cols) <= 6
}

// runRandomBoards runs the program on random boards, half of maxLevel and half of any level up to it. It takes two
// runs, as a runtime starts slowly: the first measures how many boards the second can have within timeBudget.
func (p *prober) runRandomBoards(maxLevel gen.Level) []*judge.Outcome {
	const sampleSize, maxBoardCount, timeBudget = 30, 500, 300 * time.Millisecond
	d := p.diagnosis
	generator := gen.New(d.puzzle, 2)
	var boards []board.Board
	for round := 0; len(boards) < maxBoardCount; round++ {
		for _, b := range generator.GenerateSmallFile(5+round%(maxProbeSide-4), p.allowsRepeatedStart) {
			level := maxLevel
			if len(boards)%2 == 1 {
				level = gen.Level(len(boards)/2) % (maxLevel + 1)
			}
			for index, char := range b.Cells {
				obstacleLevel := gen.Level(1 + strings.IndexByte(d.puzzle.Obstacles, char))
				if obstacleLevel > 0 && obstacleLevel != level && level != gen.GetMixedLevel(d.puzzle) {
					b.Cells[index] = d.puzzle.Blank
				}
			}
			if hasSmallStateSpace(&b) {
				boards = append(boards, b)
			}
		}
	}
	j := limitTime(d.judge, d.getBaseline().Time*2+timeBudget*2)
	sample := ignoreError(j.RunBoards(d.ctx, boards[:sampleSize]...))
	timePerBoard := max(sample.Time-d.getBaseline().Time, time.Millisecond) / sampleSize
	endIndex := min(len(boards), sampleSize+1+int(timeBudget/timePerBoard))
	return []*judge.Outcome{sample, ignoreError(j.RunBoards(d.ctx, boards[sampleSize:endIndex]...))}
}
