// arena: a main for this bot. It speaks UGI, and is compiled with the bot's own files.
// Finish the place that is marked EDIT HERE, and give this file with --adapter.
@PREAMBLE@
class ArenaMain {
    // These calls may pick the move, the likeliest first:
@CALLS@
    //
    // Columns count from 0 on the left. The position `p` has:
    //   p.rows(empty, mine, theirs)     [row][column] with the top row first, of the ints or chars given
    //   p.rowsUp(empty, mine, theirs)   the same with the bottom row first
    //   p.columns(empty, mine, theirs)  [column][row] with the bottom row first
    //   p.heights, p.moves, p.legal     the discs in each column, the columns played so far, the free columns
    //   p.me, p.opponent                1 for the side that began, and 2 for the other
    //   p.millis                        the time for this move
    //   p.columnOf(cells, empty)        the column in which a [row][column] board has one disc more than `p`
    // call(object or Name.class, "method", arguments...) and set(object, "field", value) reach what is private.
    static int choose(ArenaPosition p) throws Exception {
        // EDIT HERE: replace the `throw` with code that returns the bot's column. A guess, to be checked:
@GUESS@
        throw new UnsupportedOperationException("This draft is not finished.");
    }

    // Nothing below needs an edit.

    static class ArenaPosition {
        final int[] heights = new int[7], moves, legal;
        final int me, opponent;
        final int millis;

        ArenaPosition(int[] moves, int millis) {
            this.moves = moves.clone();
            this.millis = millis;
            for (int column : moves) heights[column]++;
            legal = java.util.stream.IntStream.range(0, 7).filter(column -> heights[column] < 6).toArray();
            me = moves.length % 2 + 1;
            opponent = 3 - me;
        }

        int[][] columns(int empty, int mine, int theirs) {
            int[][] cells = new int[7][6];
            int[] filled = new int[7];
            for (int[] column : cells) java.util.Arrays.fill(column, empty);
            for (int i = 0; i < moves.length; i++)
                cells[moves[i]][filled[moves[i]]++] = i % 2 + 1 == me ? mine : theirs;
            return cells;
        }

        int[][] rowsUp(int empty, int mine, int theirs) {
            int[][] columns = columns(empty, mine, theirs), cells = new int[6][7];
            for (int i = 0; i < 42; i++) cells[i / 7][i % 7] = columns[i % 7][i / 7];
            return cells;
        }

        int[][] rows(int empty, int mine, int theirs) {
            int[][] cells = rowsUp(empty, mine, theirs);
            java.util.Collections.reverse(java.util.Arrays.asList(cells));
            return cells;
        }

        char[][] columns(char empty, char mine, char theirs) { return chars(columns(+empty, +mine, +theirs)); }
        char[][] rowsUp(char empty, char mine, char theirs) { return chars(rowsUp(+empty, +mine, +theirs)); }
        char[][] rows(char empty, char mine, char theirs) { return chars(rows(+empty, +mine, +theirs)); }

        int columnOf(Object[] cells, int empty) {
            for (int column : legal) {
                int discs = 0;
                for (Object row : cells) discs += java.lang.reflect.Array.getInt(row, column) == empty ? 0 : 1;
                if (discs == heights[column] + 1) return column;
            }
            throw new IllegalStateException("the bot's board has no new disc");
        }

        static char[][] chars(int[][] cells) {
            char[][] result = new char[cells.length][];
            for (int i = 0; i < cells.length; i++) result[i] = new String(cells[i], 0, cells[i].length).toCharArray();
            return result;
        }
    }

    @SuppressWarnings("unchecked")
    static <T> T call(Object target, String name, Object... arguments) throws Exception {
        Class<?> owner = target instanceof Class ? (Class<?>) target : target.getClass();
        for (java.lang.reflect.Method method : owner.getDeclaredMethods())
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                method.setAccessible(true);
                return (T) method.invoke(target, arguments);
            }
        throw new NoSuchMethodException(name);
    }

    static void set(Object target, String name, Object value) throws Exception {
        java.lang.reflect.Field field = (target instanceof Class ? (Class<?>) target : target.getClass()).getDeclaredField(name);
        field.setAccessible(true);
        field.set(target, value);
    }

    static int valueOf(java.util.List<String> words, String key, int otherwise) {
        return words.contains(key) ? Integer.parseInt(words.get(words.indexOf(key) + 1)) : otherwise;
    }

    public static void main(String[] arguments) throws Exception {
        java.io.BufferedReader input = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        java.io.PrintStream output = System.out;
        // What the bot prints or reads must not get into the conversation.
        System.setOut(System.err);
        System.setIn(new java.io.ByteArrayInputStream(new byte[0]));
        int[] moves = {};
        for (String line; (line = input.readLine()) != null && !line.equals("quit"); output.flush()) {
            java.util.List<String> words = java.util.Arrays.asList(line.trim().split(" +"));
            if (line.equals("ugi")) output.println("ugiok");
            else if (line.equals("isready")) output.println("readyok");
            else if (words.get(0).equals("position"))
                moves = words.stream().skip(3).mapToInt(word -> word.charAt(0) - 'a').toArray();
            else if (words.get(0).equals("go")) {
                int clock = valueOf(words, moves.length % 2 == 0 ? "p1time" : "p2time", 20000);
                int column = choose(new ArenaPosition(moves, valueOf(words, "movetime", clock / 20)));
                if (column < 0 || column > 6)
                    throw new IllegalStateException("choose returned " + column + ", and not a column from 0 to 6");
                output.println("bestmove " + (char) ('a' + column));
            }
        }
        System.exit(0);
    }
}
