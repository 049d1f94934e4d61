// A correct solution to the knight puzzle, for JDK 8 or later: a BFS over states (captured set, square).
// Each square has a precomputed bitmask of its attackers, so the safety test is one AND.
// See docs/faster-solutions.md.

import java.util.Arrays;
import java.util.BitSet;
import java.util.Scanner;

class Main {
    public static void main(String[] args) {
        Scanner scanner = new Scanner(System.in);
        while (scanner.hasNextInt()) {
            String[] rows = new String[scanner.nextInt()];
            for (int row = 0; row < rows.length; row++) {
                rows[row] = scanner.next();
            }
            System.out.println(new Board(rows).findMinMoves());
        }
    }
}

/** A board with a border of two squares on each side, so that a knight's move needs no bounds check. */
class Board {
    private static final int BORDER = 2;
    private static final char OUTSIDE = '#';

    // A square is row * WIDTH + column, and a state is captured << SQUARE_BITS | square.
    // With n <= 50 and at most 15 pieces besides the king, a state has at most 27 bits.
    private static final int WIDTH = 64;
    private static final int SQUARE_BITS = 12;
    private static final int SQUARE_COUNT = 1 << SQUARE_BITS;

    /** The attacker bit of the king and of the border. It is never in a captured set. */
    private static final int PERMANENT_BIT = 1 << 30;

    private static final int[] KNIGHT_OFFSETS = {
        -2 * WIDTH - 1, -2 * WIDTH + 1, -WIDTH - 2, -WIDTH + 2, WIDTH - 2, WIDTH + 2, 2 * WIDTH - 1, 2 * WIDTH + 1,
    };
    private static final int[] PAWN_OFFSETS = {WIDTH - 1, WIDTH + 1};
    private static final int[] ROOK_OFFSETS = {-WIDTH, -1, 1, WIDTH};
    private static final int[] BISHOP_OFFSETS = {-WIDTH - 1, -WIDTH + 1, WIDTH - 1, WIDTH + 1};
    private static final int[] QUEEN_OFFSETS = {-WIDTH - 1, -WIDTH, -WIDTH + 1, -1, 1, WIDTH - 1, WIDTH, WIDTH + 1};

    private final char[] cells = new char[SQUARE_COUNT];
    private final int[] pieceBits = new int[SQUARE_COUNT]; // the bit of the black piece on each square, or 0
    private final int[] attackers = new int[SQUARE_COUNT]; // the bits of the pieces that attack each square
    private int startSquare;
    private int kingSquare;

    Board(String[] rows) {
        Arrays.fill(cells, OUTSIDE);
        for (int row = 0; row < rows.length; row++) {
            rows[row].getChars(0, rows.length, cells, (row + BORDER) * WIDTH + BORDER);
        }
        int pieceCount = 0;
        for (int square = 0; square < SQUARE_COUNT; square++) {
            if (cells[square] == OUTSIDE) {
                attackers[square] = PERMANENT_BIT;
            } else if (cells[square] == 'O') {
                startSquare = square;
                cells[square] = '.'; // the white knight blocks no ray
            } else if (cells[square] == 'X') {
                kingSquare = square;
                pieceBits[square] = PERMANENT_BIT;
            } else if (cells[square] != '.') {
                pieceBits[square] = 1 << pieceCount;
                pieceCount++;
            }
        }
        for (int square = 0; square < SQUARE_COUNT; square++) {
            if (pieceBits[square] != 0) {
                addAttacks(square);
            }
        }
    }

    /**
     * Adds the piece on pieceSquare to the mask of each square that it attacks.
     * The first piece on a ray is defended by the ray's owner and cannot be captured before it, so no ray ever grows.
     */
    private void addAttacks(int pieceSquare) {
        char piece = cells[pieceSquare];
        boolean isSliding = piece == 'Q' || piece == 'C' || piece == 'B';
        for (int offset : getAttackOffsets(piece)) {
            int target = pieceSquare + offset;
            while (isSliding && cells[target] == '.') {
                attackers[target] |= pieceBits[pieceSquare];
                target += offset;
            }
            attackers[target] |= pieceBits[pieceSquare];
        }
    }

    private static int[] getAttackOffsets(char piece) {
        switch (piece) {
            case 'P':
                return PAWN_OFFSETS;
            case 'K':
                return KNIGHT_OFFSETS;
            case 'C':
                return ROOK_OFFSETS;
            case 'B':
                return BISHOP_OFFSETS;
            default: // the queen and the king
                return QUEEN_OFFSETS;
        }
    }

    private boolean isSafe(int square, int captured) {
        return (attackers[square] & ~captured) == 0;
    }

    /** Flood fills from the start and captures every reached piece, until a pass captures nothing. */
    private boolean isKingReachable() {
        boolean[] visited = new boolean[SQUARE_COUNT];
        visited[startSquare] = true;
        IntList reached = new IntList();
        reached.add(startSquare);
        int captured = 0;
        int previousCaptured;
        do {
            previousCaptured = captured;
            for (int i = 0; i < reached.size; i++) {
                for (int offset : KNIGHT_OFFSETS) {
                    int target = reached.values[i] + offset;
                    if (target == kingSquare) {
                        return true;
                    }
                    if (!visited[target] && isSafe(target, captured)) {
                        visited[target] = true;
                        reached.add(target);
                        captured |= pieceBits[target];
                    }
                }
            }
        } while (captured != previousCaptured);
        return false;
    }

    /** Returns the minimum number of moves to capture the king, or -1 if there is no path. */
    int findMinMoves() {
        if (!isSafe(startSquare, 0)) {
            return -1;
        }
        if (!isKingReachable()) { // optional: without a path, the BFS would visit every reachable state
            return -1;
        }
        BitSet visited = new BitSet();
        visited.set(startSquare);
        IntList frontier = new IntList();
        frontier.add(startSquare);
        for (int moveCount = 1; frontier.size > 0; moveCount++) {
            IntList nextFrontier = new IntList();
            for (int i = 0; i < frontier.size; i++) {
                boolean isKingCaptured = expandState(frontier.values[i], visited, nextFrontier);
                if (isKingCaptured) {
                    return moveCount;
                }
            }
            frontier = nextFrontier;
        }
        return -1;
    }

    /** Adds the unvisited successors of state to nextFrontier, and returns whether a move captures the king. */
    private boolean expandState(int state, BitSet visited, IntList nextFrontier) {
        int captured = state >> SQUARE_BITS;
        int square = state & (SQUARE_COUNT - 1);
        for (int offset : KNIGHT_OFFSETS) {
            int target = square + offset;
            if (target == kingSquare) {
                return true;
            }
            if (!isSafe(target, captured)) {
                continue;
            }
            int nextState = (captured | pieceBits[target]) << SQUARE_BITS | target;
            if (!visited.get(nextState)) {
                visited.set(nextState);
                nextFrontier.add(nextState);
            }
        }
        return false;
    }
}

/** A growable int array. An ArrayList of Integer would allocate an object for each state. */
class IntList {
    int[] values = new int[16];
    int size;

    void add(int value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, 2 * size);
        }
        values[size] = value;
        size++;
    }
}
