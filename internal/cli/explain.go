package cli

import (
	"context"
	"fmt"
	"io"

	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// Explain prints shortest paths.
var Explain = &Command{
	Name:    "explain",
	Summary: "show the path, as text, JSON or SVG",
	Run:     runExplain,
	Help: `Usage: knightpath explain [--case N] [--json | --svg] [flags] [FILE...]

Prints a shortest path for each case, or why there is none. Rows and columns are
numbered from 1 at the top left.

  --case N       only case N, counting through all the files
  --json         one JSON object a line
  --svg          an image of one case, of up to a million cells
  --format F     knight, rescue or hdu, as for solving
  --output FILE  write to FILE; after an error it is left unchanged

Examples:
  knightpath explain input.txt
  knightpath explain --case 3 --svg --output path.svg input.txt

Exit status: 0 done, 1 bad input or no such case, 2 wrong usage.
`,
}

func printText(out *text.Output, b *board.Board, r *board.Result) { b.Puzzle.Text(out, b, r) }
func printJSON(out *text.Output, b *board.Board, r *board.Result) { b.Puzzle.JSON(out, b, r) }
func printSVG(out *text.Output, b *board.Board, r *board.Result)  { b.Puzzle.SVG(out, b, r) }

func runExplain(env *Env, args []string) error {
	var f flagSet
	caseNumber := f.defineInt("case", 0, 1)
	isJSON := f.Bool("json", false, "")
	isSVG := f.Bool("svg", false, "")
	formatPuzzle := f.defineFormat(env.Puzzles)
	outputPath := f.definePath("output")
	if err := f.parse(args); err != nil {
		return err
	}
	job := batch.Job{Detail: board.WithFlags, Print: printText, OnStatus: env.ShowStatus}
	switch {
	case *isJSON && *isSVG:
		return newUsageError("--json and --svg are mutually exclusive")
	case *isJSON:
		job.Detail = board.WithPath
		job.Print = printJSON
	case *isSVG:
		job.Detail = board.WithThreats
		job.Print = printSVG
	}

	inputPaths := f.getInputPaths()
	return env.WriteOutput(*outputPath, inputPaths, func(writer io.Writer) error {
		files := env.OpenInputs(*formatPuzzle, inputPaths)
		job.Boards = files
		job.Output = writer
		if *caseNumber > 0 || *isSVG {
			defer files.Close()
			b, err := readCase(files, *caseNumber)
			if err != nil {
				return err
			}
			const maxSVGCells = 1000 * 1000 // a size that common viewers can open
			if *isSVG && len(b.Cells) > maxSVGCells {
				return &format.Error{File: b.File, Line: b.Line, Case: b.Case, Message: fmt.Sprintf(
					"%dx%d is too large to draw; expected at most %d cells for --svg "+
						"(text and --json have no such limit)", b.Rows, b.Cols, maxSVGCells)}
			}
			job.Boards = format.NewSliceStream(b)
		}
		return batch.Solve(context.Background(), job)
	})
}

// readCase reads source up to the case numbered caseNumber and returns it. If caseNumber is 0, it expects one case.
func readCase(source format.Stream, caseNumber int) (board.Board, error) {
	var caseBoard board.Board
	caseCount := 0
	for b, err := range format.All(source) {
		caseCount++
		switch {
		case err != nil:
			return caseBoard, err
		case caseCount == caseNumber:
			return b.Clone(), nil
		case caseNumber == 0 && caseCount > 1:
			return caseBoard, newUsageError("--svg draws one case and the input has several; choose one with --case N")
		case caseNumber == 0:
			caseBoard = b.Clone()
		}
	}
	if targetCaseNumber := max(caseNumber, 1); caseCount < targetCaseNumber {
		return caseBoard, fmt.Errorf("knightpath explain: case %d is out of range; the input has %s",
			targetCaseNumber, text.FormatCount(caseCount, "case"))
	}
	return caseBoard, nil
}
