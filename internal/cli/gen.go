package cli

import (
	"fmt"
	"io"

	"knightpath/internal/judge"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/text"
)

// Gen generates test inputs.
var Gen = &Command{
	Name:    "gen",
	Summary: "write an input file or a whole test set",
	Run:     runGen,
	Help: `Usage: knightpath gen knight|rescue|hdu [--kind K] [--size N] [--cases N] [--seed S]
       knightpath gen knight|rescue|hdu --suite DIR [--icpc] [--seed S]

Writes a valid input file to standard output, or a judge's test set into DIR.

  --kind K       one of the kinds below (default: a mix)
  --size N       the side length of every board, from 2 up to 200 for knight
                 and 5000 for the others (default: a mix within the statement)
  --cases N      the number of boards (default 5)
  --seed S       the same seed gives the same bytes (default: random, printed
                 on standard error)
  --output FILE  write to FILE; after an error it is left unchanged
  --suite DIR    write 20 pairs of .in and .out files; nothing is overwritten
  --icpc         put the set in data/secret and the samples in data/sample, with
                 .ans files, as problemtools and DOMjudge expect

{kinds}Examples:
  knightpath gen knight --kind capture --size 8 --seed 1
  knightpath gen rescue --suite tests

Exit status: 0 done, 1 a failed write, 2 wrong usage.
`,
}

func (env *Env) formatKinds() string {
	var kinds text.Buffer
	for _, p := range env.Puzzles {
		if p.Name != p.Game {
			continue
		}
		kinds.Printf("Kinds of %s:\n", p.DisplayName)
		for _, kind := range p.Generator.Kinds {
			kinds.Printf("  %-9s %s\n", kind.Name, kind.Description)
		}
		kinds.Byte('\n')
	}
	return string(kinds)
}

func runGen(env *Env, args []string) error {
	var f flagSet
	kindName := f.String("kind", "", "")
	size := f.defineInt("size", 0, gen.MinSide)
	caseCount := f.defineInt("cases", 5, 1)
	seed := f.defineSeed()
	outputPath := f.definePath("output")
	suiteDir := f.definePath("suite")
	isICPC := f.Bool("icpc", false, "")
	if err := f.parse(args); err != nil {
		return err
	}
	p, err := f.consumePuzzle(env.Puzzles)
	switch {
	case err != nil:
		return err
	case len(f.getOperands()) > 0:
		return newUsageError("unexpected argument %q", f.getOperands()[0])
	case *suiteDir != "" && f.isAnyFlagSet("kind", "size", "cases"):
		return newUsageError("--suite cannot be combined with --kind, --size or --cases")
	case *suiteDir != "" && *outputPath != "":
		return newUsageError("--suite writes into its directory, so --output does not apply")
	case *suiteDir == "" && *isICPC:
		return newUsageError("--icpc sets the layout of a test set, so it requires --suite DIR")
	case *size > p.MaxSide:
		return newUsageError("--size %d is out of range; expected %d to %d", *size, gen.MinSide, p.MaxSide)
	}
	var kind *board.Kind
	if f.isAnyFlagSet("kind") {
		namedKind, ok := findByName(*kindName, p.Generator.Kinds, getKindName)
		if !ok {
			return newUsageError("unknown kind %q; expected one of %s",
				*kindName, joinNames(p.Generator.Kinds, getKindName))
		}
		kind = &namedKind
	}

	if !f.isAnyFlagSet("seed") {
		fmt.Fprintln(env.Stderr, "seed", *seed)
	}
	if *suiteDir != "" {
		return env.writeSuite(p, *seed, *suiteDir, *isICPC)
	}
	return env.WriteOutput(*outputPath, nil, func(writer io.Writer) error {
		return gen.New(p, *seed).WriteFile(writer, kind, *size, *caseCount)
	})
}

// writeSuite writes a test set into dir: flat, or as an ICPC problem package if isICPC is set.
func (env *Env) writeSuite(p *board.Puzzle, seed uint64, dir string, isICPC bool) error {
	ctx, stop := newInterruptContext()
	defer stop()
	oracle := env.newOracle(p)
	tests, err := oracle.GenerateTestSet(ctx, seed)
	if err != nil {
		return err
	}
	var entries []gen.Entry
	prefix, answerExtension := "", ".out"
	addTest := func(stem string, test *judge.Test) {
		// The boards are encoded again, because a sample as the statement gives it may fail the validator.
		entries = append(entries, gen.Entry{Path: stem + ".in", Data: format.Encode(p, test.Boards)})
		entries = append(entries, gen.Entry{Path: stem + answerExtension, Data: test.Answers})
	}
	if isICPC {
		prefix, answerExtension = "data/secret/", ".ans"
		for i, sample := range p.Statement.Samples {
			test, err := oracle.ParseTest(ctx, "sample", []byte(sample))
			if err != nil {
				return err
			}
			addTest(fmt.Sprintf("data/sample/%d", i+1), test)
		}
	}
	for i, test := range tests {
		addTest(prefix+gen.FormatStem(p, i), test)
	}
	if err := gen.WriteSet(ctx, dir, entries); err != nil {
		return err
	}
	fmt.Fprintf(env.Stderr, "wrote %d pairs to %s\n", len(entries)/2, text.Escape(dir))
	return nil
}
