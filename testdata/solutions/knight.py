"""A correct solution to the knight puzzle, for Python 3.8 or later: a BFS over states (captured set, square).

A set of squares is a bitboard: an integer with bit row * width + column for each square. The BFS has one frontier
bitboard for each captured set, and moves all its squares at once by shifts. See docs/faster-solutions.md.
"""

import sys
from collections import defaultdict

# Each row ends with two unused bits, so that a move off the left or right edge does not wrap to another row.
PADDING = 2

ROOK_DIRECTIONS = [(-1, 0), (0, -1), (0, 1), (1, 0)]
BISHOP_DIRECTIONS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
ATTACK_DIRECTIONS = {
    "X": ROOK_DIRECTIONS + BISHOP_DIRECTIONS,
    "Q": ROOK_DIRECTIONS + BISHOP_DIRECTIONS,
    "C": ROOK_DIRECTIONS,
    "B": BISHOP_DIRECTIONS,
    "K": [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)],
    "P": [(1, -1), (1, 1)],
}


def compute_attacks(rows, piece_row, piece_column):
    """Return the bitboard of the squares that the piece on (piece_row, piece_column) attacks.

    The first piece on a ray is defended by the ray's owner and cannot be captured before it, so no ray ever grows.
    """
    size = len(rows)
    piece = rows[piece_row][piece_column]
    attacks = 0
    for row_step, column_step in ATTACK_DIRECTIONS[piece]:
        row, column = piece_row + row_step, piece_column + column_step
        while 0 <= row < size and 0 <= column < size:
            attacks |= 1 << (row * (size + PADDING) + column)
            if piece not in "QCB" or rows[row][column] not in ".O":
                break
            row, column = row + row_step, column + column_step
    return attacks


class Board:
    def __init__(self, rows):
        self.width = len(rows) + PADDING
        self.all_squares = 0
        self.piece_squares = 0
        self.piece_bits = {}  # square index -> the piece's bit in a captured set
        self.piece_attacks = {}  # the piece's bit -> bitboard
        for row, chars in enumerate(rows):
            for column, char in enumerate(chars):
                index = row * self.width + column
                square = 1 << index
                self.all_squares |= square
                if char == "O":
                    self.start = square
                if char == "X":
                    self.king = square
                if char in ATTACK_DIRECTIONS:
                    piece_bit = 1 << len(self.piece_bits)
                    self.piece_squares |= square
                    self.piece_bits[index] = piece_bit
                    self.piece_attacks[piece_bit] = compute_attacks(rows, row, column)

    def compute_safe_squares(self, captured):
        """Return the bitboard of the squares that no piece outside the set captured attacks."""
        attacked = 0
        for piece_bit, attacks in self.piece_attacks.items():
            if not captured & piece_bit:
                attacked |= attacks
        return self.all_squares & ~attacked


def compute_knight_moves(frontier, width):
    """Return the bitboard of the squares one knight's move from frontier. It may include bits outside the board."""
    one_column = frontier << 1 | frontier >> 1
    two_columns = frontier << 2 | frontier >> 2
    return one_column << 2 * width | one_column >> 2 * width | two_columns << width | two_columns >> width


def is_king_reachable(board):
    """Flood fill from the start and capture every reached piece, until no new square is reached."""
    reached = board.start
    captured = 0
    while True:
        targets = compute_knight_moves(reached, board.width)
        if targets & board.king:
            return True
        targets &= board.compute_safe_squares(captured) & ~reached
        if not targets:
            return False
        reached |= targets
        for index, piece_bit in board.piece_bits.items():
            if targets >> index & 1:
                captured |= piece_bit


def find_min_moves(board):
    """Return the minimum number of moves to capture the king, or -1 if there is no path."""
    safe_squares = board.compute_safe_squares(0)
    if not board.start & safe_squares:
        return -1
    if not is_king_reachable(board):  # optional: without a path, the BFS would visit every reachable state
        return -1
    # Each dictionary maps a captured set to a bitboard.
    frontiers = {0: board.start}
    unvisited = {0: safe_squares ^ board.start}
    remaining_pieces = {0: board.piece_squares}
    move_count = 0
    while frontiers:
        move_count += 1
        next_frontiers = defaultdict(int)
        for captured, frontier in frontiers.items():
            targets = compute_knight_moves(frontier, board.width)
            if targets & board.king:
                return move_count
            targets &= unvisited[captured]
            if not targets:
                continue
            unvisited[captured] ^= targets
            captures = targets & remaining_pieces[captured]
            next_frontiers[captured] |= targets ^ captures
            # A capture moves its square to the frontier of a larger captured set.
            while captures:
                index = captures.bit_length() - 1
                square = 1 << index
                captures ^= square
                next_captured = captured | board.piece_bits[index]
                if next_captured not in unvisited:
                    unvisited[next_captured] = board.compute_safe_squares(next_captured)
                    remaining_pieces[next_captured] = remaining_pieces[captured] ^ square
                if unvisited[next_captured] & square:
                    unvisited[next_captured] ^= square
                    next_frontiers[next_captured] |= square
        frontiers = next_frontiers
    return -1


def main():
    tokens = iter(sys.stdin.read().split())
    for size in tokens:
        rows = [next(tokens) for _ in range(int(size))]
        print(find_min_moves(Board(rows)))


if __name__ == "__main__":
    main()
