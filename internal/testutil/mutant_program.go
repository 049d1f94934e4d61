package testutil

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"knightpath/internal/judge/mutant"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/reference"
)

var noPathTextByFormat = map[string]string{
	"knight": "-1",
	"rescue": "Impossible",
	"hdu":    "Poor ANGEL has to stay in the prison all his life.",
}

var (
	knightMutants = mutant.List("knight")
	rescueMutants = mutant.List("rescue")
)

func getMutants(format string) []mutant.Mutant {
	if format == "knight" {
		return knightMutants
	}
	return rescueMutants
}

// ListMutantNames returns the names that RunMutant accepts for format: those of mutant.List, and those of bugs in
// input handling, output or capacity, which this file simulates.
func ListMutantNames(format string) []string {
	names := []string{"no-path-is-zero", "reads-one-case", "stale-visited", "array-one-too-small"}
	switch format {
	case "knight":
		names = append(names, "ray-length-48", "int8-overflow")
	case "hdu":
		names = append(names, "rescuer-capacity-100")
		fallthrough
	default:
		names = append(names, "int16-overflow", "infinity-too-small")
	}
	for _, m := range getMutants(format) {
		if !slices.Contains(names, m.Name) && (format == "hdu" || !strings.Contains(m.Name, "rescuer")) {
			names = append(names, m.Name)
		}
	}
	return names
}

// FindMutant returns the first mutant of format with name, or the correct solver if there is none.
func FindMutant(format, name string) mutant.Mutant {
	if name == "ray-length-48" {
		return mutant.Mutant{AttackRange: 48}
	}
	for _, m := range getMutants(format) {
		if m.Name == name {
			return m
		}
	}
	return mutant.Mutant{}
}

// RunMutant returns the output of the named mutant for a well-formed input. An empty name selects the correct solver.
func RunMutant(format, name string, input []byte) string {
	var (
		tokens         = strings.Fields(string(input))
		output         strings.Builder
		m              = FindMutant(format, name)
		isStaleVisited = make(map[reference.Point]bool) // for stale-visited
	)
	sizeTokenCount, maxSize := 2, 200
	switch format {
	case "knight":
		sizeTokenCount, maxSize = 1, 50
	case "rescue":
		tokens = tokens[min(1, len(tokens)):]
	}
	for len(tokens) > 0 {
		rowCount, err := strconv.Atoi(tokens[0])
		if err != nil || rowCount == 0 || len(tokens) < sizeTokenCount+rowCount {
			break
		}
		g := reference.Grid(tokens[sizeTokenCount:][:rowCount])
		tokens = tokens[sizeTokenCount+rowCount:]
		switch name {
		case "array-one-too-small":
			g = g[:min(rowCount, maxSize-1)]
		case "rescuer-capacity-100":
			limitRescuers(g, 100)
		}

		answer := reference.NoPath
		isRagged := slices.ContainsFunc(g, func(row string) bool { return len(row) != len(g[0]) })
		switch {
		case isRagged || len(g.FindPoints("Or")) == 0 || len(g.FindPoints("Xa")) == 0:
		case name == "stale-visited" && isStaleVisited[g.FindPoints("Xa")[0]]: // visited in a previous case
		default:
			answer = m.Solve(&board.Board{Rows: len(g), Cols: len(g[0]), Cells: []byte(strings.Join(g, ""))})
			isStaleVisited[g.FindPoints("Xa")[0]] = true
		}
		fmt.Fprintln(&output, formatAnswer(format, name, answer))
		if name == "reads-one-case" {
			break
		}
	}
	return output.String()
}

func limitRescuers(g reference.Grid, limit int) {
	rescuers := g.FindPoints("r")
	for _, p := range rescuers[min(limit, len(rescuers)):] {
		g[p.Row] = g[p.Row][:p.Col] + "." + g[p.Row][p.Col+1:]
	}
}

func formatAnswer(format, name string, answer int) string {
	switch {
	case answer == reference.NoPath && name == "no-path-is-zero":
		return "0"
	case answer == reference.NoPath, answer >= 40000 && name == "infinity-too-small":
		return noPathTextByFormat[format]
	case name == "int8-overflow":
		return strconv.Itoa(int(int8(answer)))
	case name == "int16-overflow":
		return strconv.Itoa(int(int16(answer)))
	}
	return strconv.Itoa(answer)
}
