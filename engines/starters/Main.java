// A Connect Four bot for the arena, which compiles it for you.
// Try it with `arena check FILE`, then `arena run FILE greedy`.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Random;

class Main {
    static final Random random = new Random();
    static String game = "connect4";

    // Would a disc of `player`, dropped into `column`, make four in a row?
    // `board` is the rows from the top. A cell is '.', '1' or '2'.
    static boolean wins(String[] board, int column, char player) {
        int row = board.length - 1;
        while (board[row].charAt(column) != '.') row--;
        for (int[] step : new int[][] {{0, 1}, {1, 0}, {1, 1}, {1, -1}}) {
            int length = 1;
            for (int sign : new int[] {1, -1}) {
                int down = sign * step[0], right = sign * step[1];
                for (int r = row + down, c = column + right; holds(board, r, c, player); r += down, c += right)
                    length++;
            }
            if (length >= 4) return true;
        }
        return false;
    }

    static boolean holds(String[] board, int r, int c, char player) {
        return r >= 0 && r < board.length && c >= 0 && c < board[r].length() && board[r].charAt(c) == player;
    }

    // Your ideas go here. This one wins if it can, blocks if it must, and otherwise plays at random.
    // A move is a column, from "a" on the left. In any other game it plays at random.
    static String choose(String[] board, char me, String[] legal) {
        for (char player : new char[] {me, me == '1' ? '2' : '1'})
            for (String move : legal)
                if (game.equals("connect4") && wins(board, move.charAt(0) - 'a', player)) return move;
        return legal[random.nextInt(legal.length)];
    }

    // The conversation with the arena. Debug on System.err.
    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        String[] board = {}, legal = {};
        char me = '1';
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.trim().split(" ");
            switch (words[0]) {
                case "ugi":
                    // Assist asks for the board, the seat and the legal moves before each `go`.
                    System.out.println("option name Assist type check default true");
                    System.out.println("option name Game type string default connect4");
                    System.out.println("option name Seed type spin default 0 min 0 max 2147483647");
                    System.out.println("ugiok");
                    break;
                case "isready": System.out.println("readyok"); break;
                case "setoption":
                    if (words[2].equals("Seed")) random.setSeed(Long.parseLong(words[4]));
                    if (words[2].equals("Game")) game = words[4];
                    break;
                case "board": board = line.substring("board".length()).trim().split("/"); break;
                case "seat": me = words[1].charAt(0); break;
                case "legal": legal = Arrays.copyOfRange(words, 1, words.length); break;
                case "go":  // The other words are the limit, such as `movetime 100`.
                    System.out.println("bestmove ".concat(choose(board, me, legal)));
                    break;
                case "quit": return;
            }
        }
    }
}
