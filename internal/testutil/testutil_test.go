package testutil_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
)

func TestVerifyPathRejectsInvalidExplanations(t *testing.T) {
	rescueGrid := reference.Grid{"rx", "#a"}
	knightGrid := reference.Grid{"O..", "..X", "..."}
	for _, test := range []struct {
		g              reference.Grid
		line, expected string
	}{
		{rescueGrid, `{"answer":2,"route":[[1,1],[2,1],[2,2]]}`, "illegal step 1"},
		{rescueGrid, `{"answer":1,"route":[[1,1],[2,2]]}`, "illegal step 1"},
		{rescueGrid, `{"answer":2,"route":[[1,1],[1,2],[2,2]]}`, "guards are"},
		{rescueGrid, `{"answer":2,"route":[[1,1],[1,2],[2,2]],"guards":[[1,2]]}`, "cost is 3, but the answer is 2"},
		{rescueGrid, `{"answer":2,"route":[[1,1],[1,3]]}`, "out of bounds"},
		{rescueGrid, `{"answer":null}`, "expected a reason"},
		{knightGrid, `{"puzzle":"knight","answer":3,"route":[[1,1],[3,2],[1,1],[2,3]]}`,
			"illegal position or jump at move 1"},
		{knightGrid, `{"puzzle":"knight","reason":"the start is attacked by the king at row 2, column 3"}`,
			"contradicts the attacks on the start"},
	} {
		_, err := testutil.VerifyPath(test.g, []byte(test.line))
		if err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s: error is %v, expected it to contain %q", test.line, err, test.expected)
		}
	}
}

// A failureRecorder records a call to Fatalf instead of ending the test.
type failureRecorder struct {
	*testing.T
	hasFailed bool
}

func (r *failureRecorder) Fatalf(string, ...any) { r.hasFailed = true }

func TestCheckerFailsOnlyOnWrongAnswer(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	r := &failureRecorder{T: t}
	c := testutil.NewChecker(r, knight.Puzzle)
	for range 50 {
		b := knight.Puzzle.NewBoard(6, 6)
		testutil.PlaceRandomly(rng, &b, "OX"+testutil.GenerateRandomChars(rng, "PBK", 3), reference.Point{}, 6)
		c.CheckAgainstReference(&b)
	}
	if r.hasFailed {
		t.Fatal("Checker rejected a correct solver")
	}

	// The solver reads '!' as a wall and the reference solver as a road, so their answers differ.
	b := rescue.Puzzle.ParseBoard("r!a")
	testutil.NewChecker(r, rescue.Puzzle).CheckAgainstReference(&b)
	if !r.hasFailed {
		t.Error("Checker accepted a wrong answer")
	}
}

func TestMain(m *testing.M) { testutil.Main(m) }

func TestHelperProcessRunsStepsInChild(t *testing.T) {
	command := testutil.HelperProcess("stdout=a", "run", "solve=hdu:answer-plus-one")
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin = strings.NewReader("1 2 ra")
	actual, err := cmd.Output()
	if string(actual) != "a2\n" || err != nil {
		t.Errorf(`output is %q with error %v, expected "a2\n" and no error`, actual, err)
	}
}
