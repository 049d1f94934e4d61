// Package gen builds input files from a puzzle's kinds of board: a single file with given parameters,
// a judge's test set, or the stages of a stress run.
package gen

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// MinSide is the smallest side of a square board that can hold both a start and a goal.
const MinSide = 2

// A Generator generates boards. The same seed and calls give the same boards on every
// platform, as PCG is a fixed algorithm and no kind uses floating point.
type Generator struct {
	puzzle             *board.Puzzle
	rng                *rand.Rand
	fullSubtask        board.Subtask
	pendingKindIndexes []int // the rest of the current random permutation of the kinds' indexes
}

// New returns a Generator for p, seeded with seed.
func New(p *board.Puzzle, seed uint64) *Generator {
	subtasks := p.Generator.Subtasks
	return &Generator{puzzle: p, rng: rand.New(rand.NewPCG(seed, 0)), fullSubtask: subtasks[len(subtasks)-1]}
}

// WriteFile writes an input file of caseCount boards to w. kind and size are as for GenerateBoard.
func (g *Generator) WriteFile(w io.Writer, kind *board.Kind, size, caseCount int) error {
	out := text.Output{Writer: w}
	format.WriteCaseCount(&out.Buffer, g.puzzle, caseCount)
	for i := 0; i < caseCount && out.Err() == nil; i++ {
		b := g.GenerateBoard(kind, size)
		format.WriteBoard(&out.Buffer, &b)
		out.FlushIfFull()
	}
	return out.Flush()
}

// GenerateBoard returns a board of the given kind and side length. A nil kind selects the kinds in
// random order, and size 0 selects a random size within the statement's limit.
func (g *Generator) GenerateBoard(kind *board.Kind, size int) board.Board {
	if kind == nil {
		kind = g.sampleNextKind()
	}
	if size == 0 {
		return g.generateRandomSize(kind, 5, g.fullSubtask)
	}
	return g.generateWithSize(kind, size, size, g.fullSubtask)
}

// sampleNextKind samples the kinds without replacement, and restarts when all have been returned.
func (g *Generator) sampleNextKind() *board.Kind {
	kinds := g.puzzle.Generator.Kinds
	if len(g.pendingKindIndexes) == 0 {
		g.pendingKindIndexes = g.rng.Perm(len(kinds))
	}
	kind := &kinds[g.pendingKindIndexes[0]]
	g.pendingKindIndexes = g.pendingKindIndexes[1:]
	return kind
}

// generateRandomSize returns a board whose sides are uniform in [minSide, subtask.MaxSide].
func (g *Generator) generateRandomSize(kind *board.Kind, minSide int, subtask board.Subtask) board.Board {
	rows := minSide + g.rng.IntN(subtask.MaxSide-minSide+1)
	cols := minSide + g.rng.IntN(subtask.MaxSide-minSide+1)
	if g.puzzle.Shape == board.Square {
		cols = rows
	}
	return g.generateWithSize(kind, rows, cols, subtask)
}

func (g *Generator) generateWithSize(kind *board.Kind, rows, cols int, subtask board.Subtask) board.Board {
	b := g.puzzle.NewBoard(rows, cols)
	kind.Fill(g.rng, &b, subtask.Pieces)
	return b
}

// HasRepeatedStart reports whether b contains the puzzle's AssumedUnique char more than once.
func HasRepeatedStart(b board.Board) bool { return b.Count(b.Puzzle.Generator.AssumedUnique) > 1 }

// removeRepeatedStarts keeps only the first AssumedUnique char on each board of file, and returns file.
func removeRepeatedStarts(file File) File {
	for _, b := range file {
		char := b.Puzzle.Generator.AssumedUnique
		for HasRepeatedStart(b) {
			b.Cells[b.Find(char, b.Find(char, 0)+1)] = b.Puzzle.Blank
		}
	}
	return file
}

// A Level ranks the complexity of a board. Level 0 has only a start and a goal, level i+1 adds
// Puzzle.Obstacles[i], and the highest level has several obstacle types or several starts.
type Level int

// GetMixedLevel returns the highest Level of p.
func GetMixedLevel(p *board.Puzzle) Level { return Level(len(p.Obstacles) + 1) }

// ClassifyLevel returns the Level of b.
func ClassifyLevel(b *board.Board) Level {
	extraTypes := FindExtraCellTypes(b)
	switch {
	case len(extraTypes) == 0:
		return 0
	case len(extraTypes) > 1 || extraTypes[0].Char == b.Puzzle.Start:
		return GetMixedLevel(b.Puzzle)
	}
	return Level(1 + strings.IndexByte(b.Puzzle.Obstacles, extraTypes[0].Char))
}

// FindExtraCellTypes returns the non-blank cell types whose count in b exceeds their Min.
func FindExtraCellTypes(b *board.Board) []board.CellType {
	return slices.DeleteFunc(slices.Clone(b.Puzzle.CellTypes), func(cellType board.CellType) bool {
		return cellType.Char == b.Puzzle.Blank || b.Count(cellType.Char) <= cellType.Min
	})
}

// GenerateLevel returns boards of the given level, from 3x3 to 6x6. allowRepeatedStart is as for GenerateSmall.
func (g *Generator) GenerateLevel(level Level, allowRepeatedStart bool) []board.Board {
	p := g.puzzle
	if level == GetMixedLevel(p) {
		return append(g.GenerateSmallFile(5, allowRepeatedStart), g.GenerateSmallFile(6, allowRepeatedStart)...)
	}
	var boards []board.Board
	for _, size := range [][2]int{{3, 3}, {4, 3}, {4, 5}, {5, 4}, {5, 5}} {
		if p.Shape == board.Square {
			size[1] = size[0]
		}
		b := p.NewBoard(size[0], size[1])
		chars := []byte{p.Start, p.Goal}
		if level > 0 {
			maxCount := min(p.CellType(p.Obstacles[level-1]).StatementMax, len(b.Cells)/2)
			chars = append(chars, strings.Repeat(p.Obstacles[level-1:level], 1+g.rng.IntN(maxCount))...)
		}
		for i, cellIndex := range g.rng.Perm(len(b.Cells))[:len(chars)] {
			b.Cells[cellIndex] = chars[i]
		}
		boards = append(boards, b)
	}
	return boards
}
