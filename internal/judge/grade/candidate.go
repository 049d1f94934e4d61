package grade

// This file decides which program of a submission is scored. Every candidate is run, and is excluded
// only on evidence that it is not a solution attempt. Any remaining ambiguity leaves Score.HasMark false.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"knightpath/internal/judge"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/text"
)

const maxCandidateCount = 8

func (c *fileCollection) listSources() []*toolchain.Source {
	var sources []*toolchain.Source
	for _, file := range c.files {
		if toolchain.IsSource(file.Path) {
			s := toolchain.NewSource(path.Base(file.Path), file.Data)
			s.Project = c.files
			s.Path = file.Path
			sources = append(sources, s)
		}
	}
	return sources
}

// listCandidates returns the distinct sources that have an entry point or, if none has, all distinct sources.
func (c *fileCollection) listCandidates() []*toolchain.Source {
	sources := c.listSources()
	if len(sources) < 2 {
		return sources
	}
	programs := slices.DeleteFunc(slices.Clone(sources), func(s *toolchain.Source) bool { return !s.HasEntryPoint() })
	if len(programs) == 0 {
		programs = sources
	}
	conflictingNames := findConflictingNames(c.files)
	seenKeys := make(map[string]bool)
	return slices.DeleteFunc(programs, func(s *toolchain.Source) bool {
		key := strings.ToLower(path.Ext(s.Path)) + hashIgnoringCR(s.Code)
		if slices.ContainsFunc(conflictingNames, func(name string) bool { return name != s.Name }) {
			key += path.Dir(s.Path) // a copy elsewhere may use another version of that file
		}
		isDuplicate := seenKeys[key]
		seenKeys[key] = true
		return isDuplicate
	})
}

// findConflictingNames returns the base names shared by files with different data, except those like __init__.py.
func findConflictingNames(files []process.File) []string {
	var names []string
	hashes := make(map[string]string)
	for _, file := range files {
		name, hash := path.Base(file.Path), hashIgnoringCR(file.Data)
		if hashes[name] != "" && hashes[name] != hash && !strings.HasPrefix(name, "__") {
			names = append(names, name)
		}
		hashes[name] = hash
	}
	return names
}

func hashIgnoringCR(code []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(code, []byte("\r"), nil)))
}

func (g *Grader) gradeClassEntry(ctx context.Context, root string) (*Score, error) {
	c, err := collectFiles(ctx, root)
	if err != nil {
		return newNotRunScore(err), ctx.Err()
	}
	candidates := c.listCandidates()
	switch {
	case len(candidates) == 0 && len(c.unreadableFiles) == 0:
		return newNotRunScore(fmt.Errorf("no source among %s; expected one of %s",
			text.FormatCount(len(c.files)+c.otherFileCount, "file"), toolchain.FormatExtensions())), nil
	case len(candidates) > maxCandidateCount:
		err := fmt.Errorf("%d distinct programs exceed the limit of %d", len(candidates), maxCandidateCount)
		return newNotRunScore(err), nil
	}

	var attempts []*gradingRun
	var attemptResults, excludedResults []string
	for _, source := range candidates {
		r := g.newGradingRun(&Submission{Source: source})
		defer r.removeProgram()
		r.isDiagnosisAsync = !g.FailFast && len(c.files) == 1 && len(c.unreadableFiles) == 0
		if err := r.buildAndTest(ctx, nil); err != nil {
			return r.score, err
		}
		result := text.Escape(source.Path) + " " + r.score.formatRatioOrVerdict()
		// A source with input code and no entry point may be the solution, so a program beside it is not the sole one.
		libraries := *source
		libraries.Code = nil
		isSoleProgram := len(c.files) == 1 || len(candidates) == 1 && !libraries.MayReadInput(false)
		if !isSoleProgram && !r.isSolutionAttempt(ctx, candidates) {
			excludedResults = append(excludedResults, result)
			continue
		}
		attempts = append(attempts, r)
		attemptResults = append(attemptResults, result)
	}
	var score *Score
	if ambiguityErr := c.findAmbiguity(attempts, candidates); ambiguityErr != nil {
		score = newNotRunScore(ambiguityErr)
		score.addListNote("found ", attemptResults)
	} else {
		score = attempts[0].finalizeScore(ctx)
		if len(c.files) > 1 {
			score.SourcePath = attempts[0].submission.Source.Path
		}
	}
	score.addListNote("dropped as no attempt: ", excludedResults)
	return score, ctx.Err()
}

func (s *Score) addListNote(prefix string, items []string) {
	if len(items) > 0 {
		s.Notes = append(s.Notes, prefix+strings.Join(items, ", "))
	}
}

// findAmbiguity returns the reason why the score of attempts[0] may not be that of the submission, or nil.
func (c *fileCollection) findAmbiguity(attempts []*gradingRun, candidates []*toolchain.Source) error {
	if len(c.unreadableFiles) > 0 && (len(attempts) == 0 || attempts[0].score.Verdict != judge.Accepted) {
		return fmt.Errorf("cannot read %s, which could be the solution", formatList(c.unreadableFiles))
	}
	if len(attempts) == 0 {
		return errors.New("no program is left to mark")
	}
	for _, r := range attempts {
		switch {
		case r.score.IsToolMissing():
			return r.score.Err
		case len(attempts) > 1 && (!r.score.HasMark || r.score.CountPassed() != attempts[0].score.CountPassed()):
			return errors.New("cannot tell which program is the solution")
		case !r.score.HasMark || !r.judge.Program.IsProject():
			continue
		case r.judge.Program.HasUnusedUnits && r.score.Verdict != judge.Accepted:
			return errors.New("a source that was not needed for linking could be the solution")
		}
		// A version of a file that is nearer to another program belongs to that one.
		source := r.submission.Source
		names := findConflictingNames(slices.DeleteFunc(slices.Clone(c.files), func(file process.File) bool {
			return slices.ContainsFunc(candidates, func(candidate *toolchain.Source) bool {
				distance := toolchain.MeasureDistance(candidate.Path, file.Path)
				return candidate.Path == file.Path || distance < toolchain.MeasureDistance(source.Path, file.Path)
			})
		}))
		if len(names) > 0 {
			return fmt.Errorf("cannot tell which version of %s belongs to the project", text.Escape(names[0]))
		}
	}
	return nil
}

func formatList(items []string) string {
	const maxItems = 4
	if len(items) > maxItems {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxItems], ", "), len(items)-maxItems)
	}
	return strings.Join(items, ", ")
}

// isSolutionAttempt reports whether the source of r, which is in candidates, may be a solution attempt.
func (r *gradingRun) isSolutionAttempt(ctx context.Context, candidates []*toolchain.Source) bool {
	source := r.submission.Source
	outcomes := r.score.Outcomes
	hasReadStdin := slices.ContainsFunc(outcomes, func(o *judge.Outcome) bool { return o.ReadStdin })
	exitedNormally := r.score.Err == nil && !slices.ContainsFunc(outcomes, func(o *judge.Outcome) bool {
		return o.ExitError != ""
	})
	switch {
	case r.score.CountPassed() > 0:
		return true
	case !hasReadStdin && !source.MayReadInput(exitedNormally):
		return false
	}
	// A directory that contains every candidate does not distinguish them, so remove it from the path.
	name := source.Path
	for dir := path.Dir(name); dir != "." && name == source.Path; dir = path.Dir(dir) {
		isOutsideDir := func(s *toolchain.Source) bool { return !strings.HasPrefix(s.Path, dir+"/") }
		if !slices.ContainsFunc(candidates, isOutsideDir) {
			name = name[len(dir):]
		}
	}
	name = strings.ReplaceAll(strings.ToLower(name), "knightpath", "")
	options := r.grader.Oracle.Options
	hasPuzzleName := func(p *board.Puzzle) bool { return strings.Contains(name, p.Name) }
	hasGameName := slices.ContainsFunc(options.Puzzles, func(p *board.Puzzle) bool {
		return p.Game == options.Format.Game && hasPuzzleName(p)
	})
	return !slices.ContainsFunc(options.Puzzles, func(p *board.Puzzle) bool {
		return p != options.Format && (hasPuzzleName(p) && !hasGameName || r.solvesPuzzle(ctx, p))
	})
}

// solvesPuzzle reports whether the program is accepted on small boards of puzzle.
func (r *gradingRun) solvesPuzzle(ctx context.Context, puzzle *board.Puzzle) bool {
	if r.score.Err != nil {
		return false
	}
	oracle := *r.judge.Oracle
	oracle.Options.Format = puzzle
	o, err := runProbeBoards(ctx, &judge.Judge{Oracle: &oracle, Runner: r.judge.Runner, Program: r.judge.Program})
	return err == nil && !o.HasFailed()
}

// runProbeBoards runs the program on boards that are in no test set.
func runProbeBoards(ctx context.Context, j *judge.Judge) (*judge.Outcome, error) {
	const sideLength = 6
	return j.RunBoards(ctx, gen.New(j.Puzzle(), 1).GenerateMixedFile(sideLength)...)
}
