// Package fswalk lists files in natural sort order, and skips hidden and system files.
package fswalk

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"knightpath/internal/text"
)

// IsDir reports whether path resolves to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsRegularFile reports whether path resolves to a regular file.
func IsRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsHidden reports whether name is a dotfile, or a metadata file of an operating system or of Microsoft Office.
func IsHidden(name string) bool {
	switch strings.ToLower(name) {
	case "__macosx", "icon\r", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information":
		return true
	}
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
}

// ListEntries returns the paths in dir that are not hidden.
func ListEntries(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, text.NewFileError(dir, "read", err)
	}
	sortNaturally(entries)
	var paths []string
	for _, entry := range entries {
		if !IsHidden(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}

// A LinkPolicy specifies how ListFiles handles a symlink to a directory below the root.
type LinkPolicy bool

const (
	FollowLinks LinkPolicy = true  // visit each directory once, so that cycles terminate
	SkipLinks   LinkPolicy = false // list the link as a file
)

// ListFiles is a recursive ListEntries that returns only files, or root itself if it is not a directory.
func ListFiles(ctx context.Context, root string, linkPolicy LinkPolicy) ([]string, error) {
	var files []string
	isVisited := make(map[string]bool)
	for stack := []string{root}; len(stack) > 0 && ctx.Err() == nil; {
		path := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		info, err := os.Lstat(path)
		if err != nil || !info.IsDir() && !((path == root || linkPolicy == FollowLinks) && IsDir(path)) {
			files = append(files, path) // the caller reports any error when it opens path
			continue
		}
		resolvedPath, _ := filepath.EvalSymlinks(path)
		resolvedPath, _ = filepath.Abs(cmp.Or(resolvedPath, path))
		if isVisited[resolvedPath] {
			continue
		}
		isVisited[resolvedPath] = true
		entries, err := ListEntries(path)
		if err != nil {
			return nil, err
		}
		slices.Reverse(entries)
		stack = append(stack, entries...)
	}
	return files, ctx.Err()
}

// sortNaturally sorts entries by name with each number prefixed by its length, so that "2" sorts before "10".
func sortNaturally(entries []os.DirEntry) {
	digitPattern := regexp.MustCompile(`[0-9]+`)
	encodeNumber := func(digits string) string {
		number := strings.TrimLeft(digits, "0")
		return fmt.Sprintf("%03d%s", len(number), number)
	}
	computeKey := func(e os.DirEntry) string { return digitPattern.ReplaceAllStringFunc(e.Name(), encodeNumber) }
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(computeKey(a), computeKey(b)) })
}
