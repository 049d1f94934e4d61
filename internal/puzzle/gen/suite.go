package gen

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// GenerateSuite returns a judge's test set, in subtask order. It ends with the max tests, which set their own sizes
// and case counts, and then a file that repeats the AssumedUnique char. Every other file has a board of its subtask's
// maximum size. It contains every listed edge case, and their symmetries as far as the first subtask has capacity.
func (g *Generator) GenerateSuite() []File {
	spec := &g.puzzle.Generator
	var finalFiles []File
	for _, maxTest := range spec.MaxTests {
		if !maxTest.StressOnly {
			finalFiles = append(finalFiles, maxTest.Generate(g.rng, g.puzzle))
		}
	}
	if spec.AssumedUnique != 0 {
		file := append(File{g.generateMaxSizeBoard(&spec.Kinds[0], g.fullSubtask)}, g.selectEdgeCases(true)...)
		finalFiles = append(finalFiles, g.padAndShuffleFile(file, g.fullSubtask, true))
	}

	edgeCases := g.selectEdgeCases(false)
	var files []File
	for subtaskIndex, subtask := range spec.Subtasks {
		if subtaskIndex == len(spec.Subtasks)-1 {
			subtask.FileCount -= len(finalFiles)
		}
		for i := range subtask.FileCount {
			file := File{g.generateMaxSizeBoard(&spec.Kinds[i%len(spec.Kinds)], subtask)}
			file, edgeCases = moveEdgeCases(file, edgeCases, subtask, false)
			if subtaskIndex == 0 { // only the first subtask has spare capacity
				file, edgeCases = moveEdgeCases(file, edgeCases, subtask, true)
			}
			files = append(files, removeRepeatedStarts(g.padAndShuffleFile(file, subtask, true)))
		}
	}
	return append(files, finalFiles...)
}

// FormatStem returns the name, without extension, of the suite's file at zero-based index.
func FormatStem(p *board.Puzzle, index int) string { return fmt.Sprintf("%s%02d", p.Name, index+1) }

// moveEdgeCases appends to file those edgeCases that subtask allows and whose isSymmetryVariant equals
// selectVariants, up to two thirds of subtask.CaseCount. It returns file and the remaining edge cases.
func moveEdgeCases(file, edgeCases File, subtask board.Subtask, selectVariants bool) (File, File) {
	var remainingEdgeCases File
	for _, edgeCase := range edgeCases {
		hasCapacity := len(file) <= (2*subtask.CaseCount+2)/3
		if isSymmetryVariant(edgeCase) == selectVariants && hasCapacity && isWithinLimits(&edgeCase, subtask) {
			file = append(file, edgeCase)
		} else {
			remainingEdgeCases = append(remainingEdgeCases, edgeCase)
		}
	}
	return file, remainingEdgeCases
}

// An Entry is one file of a test set.
type Entry struct {
	Path string // relative to the directory of the test set
	Data []byte
}

// WriteSet writes all entries to dir or none, and never overwrites a file. The entries are written to
// a hidden staging directory and then renamed into dir; ctx is ignored once renaming has begun.
func WriteSet(ctx context.Context, dir string, entries []Entry) error {
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Path)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s: already exists, so nothing was written; expected a directory without a suite",
				text.Escape(path))
		}
	}
	existingDir, missingPath := splitAtExistingDir(filepath.Clean(dir))
	stagingDir, err := os.MkdirTemp(existingDir, ".knightpath-")
	if err != nil {
		return text.NewFileError(dir, "write", err)
	}
	defer os.RemoveAll(stagingDir)

	for _, entry := range entries {
		path := filepath.Join(stagingDir, missingPath, entry.Path)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, entry.Data, 0o666))
		if err != nil {
			return text.NewFileError(filepath.Join(dir, entry.Path), "write", err)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var movedPaths []string
	if err := mergeTree(stagingDir, existingDir, &movedPaths); err != nil {
		for _, path := range movedPaths {
			os.RemoveAll(path)
		}
		return text.NewFileError(dir, "write", err)
	}
	return nil
}

// splitAtExistingDir splits the clean path dir into its longest prefix that exists, and the remaining path.
func splitAtExistingDir(dir string) (existingDir, missingPath string) {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return dir, ""
	}
	existingDir, missingPath = splitAtExistingDir(filepath.Dir(dir))
	return existingDir, filepath.Join(missingPath, filepath.Base(dir))
}

// mergeTree moves the file tree at source into target with minimal renames, and appends the new paths to movedPaths.
func mergeTree(sourcePath, targetPath string, movedPaths *[]string) error {
	if _, err := os.Lstat(targetPath); err != nil {
		if err := os.Rename(sourcePath, targetPath); err != nil {
			return err
		}
		*movedPaths = append(*movedPaths, targetPath)
		return nil
	}
	entries, err := os.ReadDir(sourcePath)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		err = mergeTree(filepath.Join(sourcePath, name), filepath.Join(targetPath, name), movedPaths)
	}
	return err
}
