// arena: a main for this bot. It speaks UGI, and is compiled with the bot's own files.
// Finish the place that is marked EDIT HERE, and give this file with --adapter.
#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>
#include <unistd.h>

// Columns count from 0 on the left. The cells of a board are of the type that you give.
struct ArenaPosition {
    int heights[7] = {};     // The discs in each column.
    std::vector<int> moves;  // The columns played so far.
    std::vector<int> legal;  // The free columns.
    int me = 1, opponent = 2;  // 1 is the side that began, and 2 the other.
    int millis = 1000;       // The time for this move.

    // [column][row], with the bottom row first.
    template <class T> std::vector<std::vector<T>> columns(T empty, T mine, T theirs) const {
        std::vector<std::vector<T>> cells(7);
        for (size_t i = 0; i < moves.size(); i++) cells[moves[i]].push_back(int(i % 2) + 1 == me ? mine : theirs);
        for (auto &column : cells) column.resize(6, empty);
        return cells;
    }
    // [row][column], with the bottom row first.
    template <class T> std::vector<std::vector<T>> rowsUp(T empty, T mine, T theirs) const {
        std::vector<std::vector<T>> cells(6);
        for (auto &column : columns(empty, mine, theirs))
            for (int row = 0; row < 6; row++) cells[row].push_back(column[row]);
        return cells;
    }
    // [row][column], with the top row first.
    template <class T> std::vector<std::vector<T>> rows(T empty, T mine, T theirs) const {
        auto cells = rowsUp(empty, mine, theirs);
        std::reverse(cells.begin(), cells.end());
        return cells;
    }
    // This fills an array, as in: int board[6][7]; p.copy(p.rows(0, 1, 2), board);
    template <class Cells, class Array> static void copy(const Cells &cells, Array &&array) {
        for (size_t i = 0; i < cells.size(); i++)
            for (size_t j = 0; j < cells[i].size(); j++) array[i][j] = cells[i][j];
    }
};

// These calls may pick the move, the likeliest first. Private members can be used too.
@CALLS@
//
// Include the header of your call, or its source if it has none. Other sources are linked as needed.
#define main its_own_main
@PREAMBLE@
namespace arena_main {
int choose(ArenaPosition &p) {
    // EDIT HERE: replace the `throw` with code that returns the bot's column. A guess, to be checked:
@GUESS@
    throw std::logic_error("This draft is not finished.");
}
}

// Nothing below needs an edit.
#undef main

int main() {
    // What the bot prints or reads must not get into the conversation.
    FILE *arena_input = fdopen(dup(0), "r"), *arena_output = fdopen(dup(1), "w");
    dup2(2, 1);
    freopen("/dev/null", "r", stdin);
    std::vector<int> arena_moves;
    for (char arena_line[4096]; fgets(arena_line, sizeof arena_line, arena_input); fflush(arena_output)) {
        std::istringstream words(arena_line);
        std::string command, word;
        words >> command;
        if (command == "quit") break;
        if (command == "ugi") fputs("ugiok\n", arena_output);
        if (command == "isready") fputs("readyok\n", arena_output);
        if (command == "position")
            for (arena_moves.clear(); words >> word;)
                if (word.size() == 1) arena_moves.push_back(word[0] - 'a');
        if (command != "go") continue;
        ArenaPosition p;
        p.moves = arena_moves;
        p.me = p.moves.size() % 2 + 1;
        p.opponent = 3 - p.me;
        for (int played : p.moves) p.heights[played]++;
        for (int i = 0; i < 7; i++)
            if (p.heights[i] < 6) p.legal.push_back(i);
        for (long long amount; words >> word >> amount;) {
            if (word == "movetime") p.millis = amount;
            if (word == (p.me == 1 ? "p1time" : "p2time")) p.millis = amount / 20;
        }
        int chosen = arena_main::choose(p);
        if (chosen < 0 || chosen > 6) {
            fprintf(stderr, "Error: choose returned %d, and not a column from 0 to 6\n", chosen);
            return 1;
        }
        fprintf(arena_output, "bestmove %c\n", 'a' + chosen);
    }
}
