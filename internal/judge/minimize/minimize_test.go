package minimize

import (
	"context"
	"strings"
	"testing"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
)

func minimizeBoard(ctx context.Context, b board.Board, program func(*judgetest.FakeRun)) *judge.Outcome {
	j := judgetest.New(b.Puzzle, program)
	o, _ := j.RunBoards(context.WithoutCancel(ctx), b)
	return ReduceFailure(ctx, j, o, func(string) {})
}

func TestReduceFailurePreservesVerdict(t *testing.T) {
	program := func(run *judgetest.FakeRun) {
		run.Output = "0\n"
		if strings.Contains(run.Input, "x") {
			run.ExitError = "exit status 1"
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	o := minimizeBoard(ctx, rescue.HDU.ParseBoard("r.x#a"), program)
	if o.Verdict != judge.RuntimeError || string(o.Test.Input) != "1 3\nrxa\n" || !o.Minimized {
		t.Errorf("verdict is %s on %q, expected RE on the minimized rxa", o.Verdict, o.Test.Input)
	}
	cancel()
	if minimizeBoard(ctx, rescue.HDU.ParseBoard("r.x#a"), program).Minimized {
		t.Error("Minimized is true after cancellation, expected false")
	}
}

// The failure requires a 9x9 board, so only compactPieces can simplify it.
func TestReduceFailureCompactsPieces(t *testing.T) {
	b := knight.Puzzle.NewBoard(9, 9)
	for i, char := range []byte("X.O.....P") {
		b.Row(i)[i*4%9] = char
	}
	o := minimizeBoard(t.Context(), b, func(run *judgetest.FakeRun) {
		if run.Boards[0].Rows == 9 && run.Boards[0].Count('P') == 1 {
			run.Output = "0\n"
		}
	})
	minimizedBoard := &o.Test.Boards[0]
	rowDistance, colDistance := computeDistance(minimizedBoard, minimizedBoard.Find('X', 0),
		minimizedBoard.Find('P', 0))
	if max(rowDistance, colDistance) > 2 {
		t.Errorf("expected X and P at most 2 apart in\n%s", o.Test.Input)
	}
}
