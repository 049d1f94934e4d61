package gen

import (
	"slices"

	"knightpath/internal/puzzle/board"
)

// A File is the cases of one input file.
type File = []board.Board

// Stages are the files that every stress run tests. All satisfy the statement's constraints.
type Stages struct {
	EdgeCases      []File
	IncreasingSize []File // in increasing board size, followed by the max tests
	// Atypical holds valid files that are atypical of a judge: the StressOnly max tests, followed by all files
	// that repeat the AssumedUnique char.
	Atypical []File
}

// GenerateStages returns the fixed files of a stress run.
func (g *Generator) GenerateStages() Stages {
	stages := Stages{EdgeCases: g.splitIntoFiles(g.selectEdgeCases(false))}
	for _, side := range g.listSides(2) {
		stages.IncreasingSize = append(stages.IncreasingSize, g.GenerateMixedFile(side))
	}
	repeatedStartFiles := g.splitIntoFiles(g.selectEdgeCases(true))
	if len(repeatedStartFiles) > 0 {
		for _, side := range g.listSides(1) {
			repeatedStartFiles = append(repeatedStartFiles, g.generateMixedWithRepeats(side))
		}
	}
	for _, maxTest := range g.puzzle.Generator.MaxTests {
		file := maxTest.Generate(g.rng, g.puzzle)
		switch {
		case slices.ContainsFunc(file, HasRepeatedStart):
			repeatedStartFiles = append(repeatedStartFiles, file)
		case maxTest.StressOnly:
			stages.Atypical = append(stages.Atypical, file)
		default:
			stages.IncreasingSize = append(stages.IncreasingSize, file)
		}
	}
	stages.Atypical = append(stages.Atypical, repeatedStartFiles...)
	return stages
}

// ListRoundSides returns the maximum side of each file in one round of random testing. Most are small,
// because small boards run fastest and expose most bugs.
func (g *Generator) ListRoundSides() []int { return g.listSides(8) }

// listSides returns each side from 3 to the first subtask's MaxSide repeatCount times, followed by a
// geometric progression up to the statement's maximum.
func (g *Generator) listSides(repeatCount int) []int {
	var sides []int
	maxSmallSide := g.puzzle.Generator.Subtasks[0].MaxSide
	for side := 3; side <= maxSmallSide; side++ {
		sides = append(sides, slices.Repeat([]int{side}, repeatCount)...)
	}
	for side := maxSmallSide + 2; side < g.fullSubtask.MaxSide; side += side / 2 {
		sides = append(sides, side)
	}
	return append(sides, g.fullSubtask.MaxSide)
}

// GenerateMixedFile returns a file of mixed kinds, with sides of at most maxSide.
func (g *Generator) GenerateMixedFile(maxSide int) File {
	return removeRepeatedStarts(g.generateMixedWithRepeats(maxSide))
}

// GenerateSmallFile returns one board of each kind that is not Expensive, with sides of maxSide or
// maxSide-1. A board repeats the AssumedUnique char only if allowRepeatedStart is set.
func (g *Generator) GenerateSmallFile(maxSide int, allowRepeatedStart bool) File {
	subtask := g.fullSubtask
	subtask.MaxSide = maxSide
	var file File
	for i := range g.puzzle.Generator.Kinds {
		if kind := &g.puzzle.Generator.Kinds[i]; !kind.Expensive {
			file = append(file, g.generateRandomSize(kind, maxSide-1, subtask))
		}
	}
	if !allowRepeatedStart {
		removeRepeatedStarts(file)
	}
	return file
}

func (g *Generator) generateMixedWithRepeats(maxSide int) File {
	subtask := g.fullSubtask
	subtask.MaxSide = maxSide
	firstSubtask := g.puzzle.Generator.Subtasks[0]
	if maxSide <= firstSubtask.MaxSide {
		subtask.CaseCount = firstSubtask.CaseCount
		return g.padAndShuffleFile(nil, subtask, true)
	}
	// Large Expensive boards are deferred to the max tests, so that a slow program is first tested at every size.
	return g.padAndShuffleFile(File{g.generateMaxSizeBoard(&g.puzzle.Generator.Kinds[0], subtask)}, subtask, false)
}

// GenerateOversizeFile returns a file of boards with side OversizeSide, or nil if the puzzle has none.
func (g *Generator) GenerateOversizeFile() File {
	subtask := g.fullSubtask
	subtask.MaxSide = g.puzzle.Generator.OversizeSide
	var file File
	for subtask.MaxSide > 0 && len(file) < subtask.CaseCount {
		file = append(file, g.generateMaxSizeBoard(&g.puzzle.Generator.Kinds[0], subtask))
	}
	return file
}

func (g *Generator) generateMaxSizeBoard(kind *board.Kind, subtask board.Subtask) board.Board {
	return g.generateWithSize(kind, subtask.MaxSide, subtask.MaxSide, subtask)
}

// padAndShuffleFile appends boards of mixed kinds to file until it has subtask.CaseCount cases, and
// shuffles it. It uses Expensive kinds only if allowExpensive is set.
func (g *Generator) padAndShuffleFile(file File, subtask board.Subtask, allowExpensive bool) File {
	for len(file) < subtask.CaseCount {
		kind := g.sampleNextKind()
		if allowExpensive || !kind.Expensive {
			file = append(file, g.generateRandomSize(kind, max(3, subtask.MaxSide/2), subtask))
		}
	}
	g.rng.Shuffle(len(file), func(i, j int) { file[i], file[j] = file[j], file[i] })
	return file
}

// splitIntoFiles splits cases, in order, into files of the first subtask's CaseCount.
func (g *Generator) splitIntoFiles(cases File) []File {
	return slices.Collect(slices.Chunk(cases, g.puzzle.Generator.Subtasks[0].CaseCount))
}
