package judge

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"knightpath/internal/fswalk"
	"knightpath/internal/judge/process"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/text"
)

// FindInputs returns the .in files under path recursively, or path itself if it is not a directory.
func FindInputs(ctx context.Context, path string) ([]string, error) {
	if !fswalk.IsDir(path) {
		return []string{path}, nil
	}
	files, err := fswalk.ListFiles(ctx, path, fswalk.FollowLinks)
	files = slices.DeleteFunc(files, func(file string) bool { return !strings.EqualFold(filepath.Ext(file), ".in") })
	if err == nil && len(files) == 0 {
		return nil, fmt.Errorf("%s: the directory contains no test; expected files named *.in", text.Escape(path))
	}
	return files, err
}

// FindAnswerFiles returns the existing .out and .ans files with the same stem as input.
func FindAnswerFiles(inputPath string) []string {
	var paths []string
	stem := strings.TrimSuffix(inputPath, filepath.Ext(inputPath))
	for _, extension := range []string{".out", ".ans"} {
		if filepath.Ext(inputPath) == ".IN" {
			extension = strings.ToUpper(extension)
		}
		if _, err := os.Lstat(stem + extension); err == nil && stem+extension != inputPath {
			paths = append(paths, stem+extension)
		}
	}
	return paths
}

// LoadTestSet returns the tests at path, which is name or a copy of it, with any normalized copies in tempDir.
// It writes to warnings the number of those copies, and a line for each answer file that is unreadable or wrong.
func (o *Oracle) LoadTestSet(ctx context.Context, name, path, tempDir string, warnings io.Writer) ([]*Test, error) {
	inputPaths, err := FindInputs(ctx, path)
	if err != nil {
		return nil, err
	}
	var tests []*Test
	normalizedCount := 0
	for _, inputPath := range inputPaths {
		test, err := o.LoadTest(ctx, strings.Replace(inputPath, path, name, 1), inputPath)
		if err != nil {
			return nil, err
		}
		if err := o.normalizeTest(ctx, test, tempDir); err != nil {
			return nil, err
		}
		if test.isNormalizedCopy {
			normalizedCount++
		}
		tests = append(tests, test)
		for _, answerPath := range FindAnswerFiles(inputPath) {
			d, err := o.CheckFile(test, answerPath, answerPath)
			switch {
			case err != nil:
				fmt.Fprintf(warnings, "an error in the test set: %v\n", err)
			case d.Line > 0:
				fmt.Fprintf(warnings, "an error in the test set: %s: %v; "+
					"this answer file is ignored, and knightpath's answers are used\n", text.Escape(answerPath), d)
			}
		}
	}
	if normalizedCount > 0 {
		fmt.Fprintf(warnings, "note: the clean form differs from the saved file for %d of %s; "+
			"programs get the clean form\n", normalizedCount, text.FormatCount(len(tests), "test"))
	}
	return tests, nil
}

// NormalizeBoards returns copies of boards in which each char that the statement does not allow is Puzzle.Blank.
func NormalizeBoards(boards ...board.Board) []board.Board {
	normalizedBoards := make([]board.Board, len(boards))
	for i, b := range boards {
		normalizedBoards[i] = b.Clone()
		for cellIndex, char := range b.Cells {
			if b.Puzzle.CellType(char).StatementMax == 0 {
				normalizedBoards[i].Cells[cellIndex] = b.Puzzle.Blank
			}
		}
	}
	return normalizedBoards
}

// normalizeTest sets t.Path to a canonically encoded copy in dir, unless the file is already canonical.
func (o *Oracle) normalizeTest(ctx context.Context, t *Test, dir string) error {
	originalHash, canonicalHash := fnv.New128a(), fnv.New128a()
	if err := cmp.Or(t.WriteInput(originalHash), o.writeCanonicalInput(ctx, t, canonicalHash)); err != nil {
		return err
	}
	if bytes.Equal(originalHash.Sum(nil), canonicalHash.Sum(nil)) {
		return nil
	}
	file, err := os.CreateTemp(dir, "test")
	if err != nil {
		return process.NewTempDirError(err)
	}
	if err := cmp.Or(o.writeCanonicalInput(ctx, t, file), file.Close()); err != nil {
		return cmp.Or(ctx.Err(), process.NewTempDirError(err))
	}
	t.Path = file.Name()
	t.isNormalizedCopy = true
	return nil
}

func (o *Oracle) writeCanonicalInput(ctx context.Context, t *Test, w io.Writer) error {
	out := text.Output{Writer: w}
	format.WriteCaseCount(&out.Buffer, o.Options.Format, t.CaseCount)
	return o.WithReader(t, func(r *format.Reader) error {
		for b, err := range format.All(r) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			format.WriteBoard(&out.Buffer, &NormalizeBoards(*b)[0])
			out.FlushIfFull()
		}
		return out.Flush()
	})
}

// GenerateTestSet returns the suite that gen generates from seed.
func (o *Oracle) GenerateTestSet(ctx context.Context, seed uint64) ([]*Test, error) {
	var tests []*Test
	p := o.Options.Format
	for i, boards := range gen.New(p, seed).GenerateSuite() {
		test, err := o.NewTest(ctx, gen.FormatStem(p, i)+".in", boards)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, nil
}
