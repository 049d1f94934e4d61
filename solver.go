package main

// The two solvers are in internal/puzzle/knight and internal/puzzle/rescue. Each starts
// with a description of its algorithm:
//
//   - knight/solve.go: the breadth-first search keyed on the set of captured
//     pieces, with the attacks recomputed for each set (knight/search.go).
//   - rescue/search.go: the breadth-first search in which entering a guard cell costs 2.

import (
	"context"
	"io"

	"knightpath/internal/cli"
	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
)

// puzzles lists every format with its solver. Unless --format is set, a size line selects the first puzzle of its
// shape: one number means a knight board, and two a rescue grid.
var puzzles = []*board.Puzzle{
	knight.Puzzle,
	rescue.Puzzle,
	rescue.HDU,
}

// solveCommand is the default command.
var solveCommand = &cli.Command{Help: cli.MainHelp, Run: runSolve}

// runSolve reads the input files, passes each board to the solver of its puzzle, and prints one answer per case, in
// input order and up to the first error.
func runSolve(env *cli.Env, args []string) error {
	files, err := env.ParseSolveArgs(args)
	if err != nil {
		return err
	}
	return env.WriteOutput(files.Output, files.Inputs, func(answers io.Writer) error {
		return batch.Solve(context.Background(), batch.Job{
			Boards:   env.OpenInputs(files.Format, files.Inputs),
			Detail:   board.AnswerOnly,
			Print:    format.PrintAnswer,
			Output:   answers,
			OnStatus: env.ShowStatus,
		})
	})
}
