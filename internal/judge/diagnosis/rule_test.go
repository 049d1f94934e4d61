package diagnosis

import (
	"slices"
	"strings"
	"testing"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/judge/mutant"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

// isEquivalent reports whether two mutants agree on small boards wherever both are deterministic.
func isEquivalent(p *board.Puzzle, firstMutant, secondMutant mutant.Mutant) bool {
	generator := gen.New(p, 11)
	for range 40 {
		for _, b := range generator.GenerateSmallFile(6, false) {
			if firstMutant.Solve(&b) != secondMutant.Solve(&b) && firstMutant.IsDeterministic(&b) &&
				secondMutant.IsDeterministic(&b) {
				return false
			}
		}
	}
	return true
}

func TestRuleMatchesMutant(t *testing.T) {
	for _, p := range []*board.Puzzle{judgetest.Puzzles[0], rescue.HDU} {
		mutants := mutant.List(p.Game)
		for i, name := range testutil.ListMutantNames(p.Name) {
			m := testutil.FindMutant(p.Name, name)
			isSampled := testing.Short() || strings.HasPrefix(name, "mistypes") // which differ only in a parameter
			if m.Rule == "" || isSampled && i%12 != 0 {
				continue
			}
			t.Run(p.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				j := judgetest.New(p, judgetest.NewMutantProgram(p, name))
				actual, _, _ := strings.Cut(diagnoseFirstFailure(t, j), "\n")
				matchesCause := func(otherMutant mutant.Mutant) bool {
					return actual == "rule: "+otherMutant.Rule && isEquivalent(p, otherMutant, m)
				}
				hasOwnRule := actual != "" && strings.HasPrefix("rule: "+m.Rule, actual)
				if !hasOwnRule && !slices.ContainsFunc(mutants, matchesCause) {
					t.Errorf("cause is %q, expected %q", actual, m.Rule)
				}
			})
		}
	}
}

// Each of these fails an edge case that some mutant fails too.
func TestUnknownBugsMatchNoRule(t *testing.T) {
	for _, p := range judgetest.Puzzles[:2] {
		// replaceChar returns a correct solver that reads the first oldText in its input as newText.
		replaceChar := func(oldText, newText string) func(*fakeRun) {
			return func(run *fakeRun) {
				run.Output = testutil.RunMutant(p.Name, "", []byte(strings.Replace(run.Input, oldText, newText, 1)))
			}
		}
		for name, program := range map[string]func(*fakeRun){
			"constant":          func(run *fakeRun) { run.Output = strings.Repeat("1\n", len(run.Boards)) },
			"no path":           func(run *fakeRun) { run.Output = strings.Repeat(p.NoPath+"\n", len(run.Boards)) },
			"5 for 3":           func(run *fakeRun) { run.ReplaceOutput("3\n", "5\n") },
			"drops an obstacle": replaceChar(map[string]string{"knight": "Q", "rescue": "#"}[p.Name], string(p.Blank)),
		} {
			t.Run(p.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				testutil.AssertPhrases(t, diagnoseFirstFailure(t, judgetest.New(p, program)), "!rule:")
			})
		}
	}
}

func TestRuleIsFoundDespiteCrashes(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.Puzzle, func(run *fakeRun) {
		judgetest.NewMutantProgram(rescue.Puzzle, "wraps-around")(run)
		if strings.Contains(run.Output, "Impossible") || len(run.Boards) == 0 || run.Boards[0].Rows == 1 {
			run.Crash("")
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), "wrap around to the opposite edge", "negative index")
}

// The program agrees with a mutant on one board that kills the mutant, and crashes on the others.
func TestSingleKillingBoardMatchesNoRule(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		correctOutput := run.Output
		judgetest.NewMutantProgram(rescue.HDU, "cell-count-as-infinity")(run)
		if run.Output != correctOutput && !strings.Contains(run.Input, "\nrxxxxa\n") {
			run.Crash("")
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), "!rule:")
}

// The judge accepts programs that expect one rescuer, so that rule must not be reported for a single-rescuer board.
func TestRescuerRuleRequiresRepeatedStart(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		judgetest.NewMutantProgram(rescue.HDU, "first-rescuer-only")(run)
		run.ReplaceOutput("31\n", "30\n")
	})
	file := parseBoards(rescue.HDU, "r"+strings.Repeat(".", 30)+"a")
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, file), "!rescuers")
}

// The program agrees with a mutant on matchCount of the boards that kill the mutant, and crashes on the others.
func TestRuleRequiresSixKillingBoards(t *testing.T) {
	const name = "only-down-and-right"
	for matchCount, expected := range map[int]string{5: "", 6: "rule: " + testutil.FindMutant("hdu", name).Rule} {
		var matchedProbes []*probe
		j := judgetest.New(rescue.HDU, func(run *fakeRun) {
			correctOutput := run.Output
			judgetest.NewMutantProgram(rescue.HDU, name)(run)
			isMatched := func(test *probe) bool { return len(run.Boards) == 1 && test.board.Equal(run.Boards[0]) }
			if run.Output != correctOutput && !slices.ContainsFunc(matchedProbes, isMatched) {
				run.Crash("")
			}
		})
		o, _ := j.RunBoards(t.Context(), parseBoards(rescue.HDU, "ar")...)
		c := candidate{testutil.FindMutant("hdu", name), rescue.HDU.NoPath, gen.GetMixedLevel(rescue.HDU)}
		matchedProbes = New(t.Context(), j, o).getProber().findKillingTests(c)[:matchCount]
		if actual := New(t.Context(), j, o).diagnoseRule(); actual != expected {
			t.Errorf("rule on %d matching boards is %q, expected %q", matchCount, actual, expected)
		}
	}
}

// newHybridProgram returns the named mutant, except that replaceAnswer may change its answer on a board.
func newHybridProgram(name string, replaceAnswer func(b *board.Board, answer int) int) func(*fakeRun) {
	m := testutil.FindMutant("hdu", name)
	return func(run *fakeRun) {
		run.Output = ""
		for i := range run.Boards {
			b := &run.Boards[i]
			run.Output += formatAnswer(replaceAnswer(b, m.Solve(b)), rescue.HDU.NoPath) + "\n"
		}
	}
}

// The program differs from the mutant only on boards that are larger than any probe with a guard.
func TestRandomBoardsRefuteRule(t *testing.T) {
	t.Parallel()
	program := newHybridProgram("fifo-queue", func(b *board.Board, answer int) int {
		if min(b.Rows, b.Cols) > 8 && b.Count('x') > 0 && answer != mutant.NoPath {
			return answer + 1
		}
		return answer
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, judgetest.New(rescue.HDU, program)), "!rule:", "with a guard")
}

func TestOtherOutcomesRefuteRule(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		board    string
		answer   int
		expected []string
	}{
		{"rx.x..x.a", 8, []string{"rule: a guard", "!second bug"}},            // the mutant's answer
		{"rx.x..x.a", 99, []string{"!rule:"}},                                 // another wrong answer
		{"rx.x..x............a", 22, []string{"!rule:"}},                      // the correct answer
		{"rx.x..x............a", 99, []string{"rule: a guard", "second bug"}}, // wrong only when large
	} {
		otherBoard := rescue.HDU.ParseBoard(test.board)
		j := judgetest.New(rescue.HDU, newHybridProgram("guards-are-free", func(b *board.Board, answer int) int {
			if b.Equal(otherBoard) {
				return test.answer
			}
			return answer
		}))
		failedOutcome, _ := j.RunBoards(t.Context(), rescue.HDU.ParseBoard("rxa"))
		otherOutcome, _ := j.RunBoards(t.Context(), otherBoard)
		d := New(t.Context(), j, failedOutcome)
		d.OtherOutcomes = func() []*judge.Outcome { return []*judge.Outcome{otherOutcome} }
		testutil.AssertPhrases(t, formatCause(d), test.expected...)
	}
}

// The program's answers are wrong after a larger board, as with stale cells beyond the edge.
func TestMismatchMustRecurInIsolation(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		judgetest.NewMutantProgram(rescue.HDU, "guards-are-free")(run)
		if !slices.IsSortedFunc(run.Boards, func(a, b board.Board) int { return a.Cols - b.Cols }) {
			run.ReplaceOutput("5\n", "6\n")
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, "rxa")), "rule: a guard")
}

func TestOtherOutcomesIsNotCalledWithoutRule(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, newTimesTenProgram(newCharsPredicate("x")))
	failedOutcome, _ := j.RunBoards(t.Context(), rescue.HDU.ParseBoard("rxa"))
	d := New(t.Context(), j, failedOutcome)
	d.OtherOutcomes = func() []*judge.Outcome {
		t.Error("OtherOutcomes was called, expected no call when no mutant matches")
		return nil
	}
	d.FindCause()
}

// Each run of a Java or Python program includes the runtime's startup.
func TestRuleDiagnosisBoundsRunCount(t *testing.T) {
	t.Parallel()
	const maxRunCount = 12
	runCount := 0
	j := judgetest.New(knight.Puzzle, func(run *fakeRun) {
		runCount++
		judgetest.NewMutantProgram(knight.Puzzle, "start-not-checked")(run)
	})
	actual := diagnoseFirstFailure(t, j, parseBoards(knight.Puzzle, ".X./O../..K"))
	testutil.AssertPhrases(t, actual, "rule: if the start is attacked")
	if runCount > maxRunCount {
		t.Errorf("run count is %d, expected at most %d", runCount, maxRunCount)
	}
}

// The rule would hold at the guard level, but larger boards of the wall level, which is lower, contradict it.
func TestLowerLevelRefutesLevelRule(t *testing.T) {
	t.Parallel()
	program := newHybridProgram("fifo-queue", func(b *board.Board, answer int) int {
		if min(b.Rows, b.Cols) > 8 && b.Count('#') > 0 && answer != mutant.NoPath {
			return answer + 2
		}
		return answer
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, judgetest.New(rescue.HDU, program)), "!rule:")
}
