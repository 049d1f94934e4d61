// Package scratch resizes slices in place, so that a reused solver or reader does not allocate.
package scratch

// Resize returns s with length n and unspecified contents, allocating only if n > cap(s).
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	const (
		minCapacity = 128     // avoids false sharing with the slices of other cores
		maxGrowth   = 1 << 20 // bounds the unused capacity of large slices
	)
	return make([]T, n, max(n, minCapacity, cap(s)+min(cap(s)/2, maxGrowth)))
}

// ResizeZeroed is like Resize, but sets every element to zero.
func ResizeZeroed[T any](s []T, n int) []T {
	if n > cap(s) {
		return Resize(s, n) // new memory is already zero, and untouched pages are not resident
	}
	clear(s[:n])
	return s[:n]
}
