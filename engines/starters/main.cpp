// A Connect Four bot for the arena, which compiles it for you.
// Try it with `arena check FILE`, then `arena run FILE greedy`.
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

using Board = std::vector<std::string>;  // Rows from the top. A cell is '.', '1' or '2'.
std::mt19937 rng;
std::string game = "connect4";

// Would a disc of `player`, dropped into `column`, make four in a row?
bool wins(const Board& board, int column, char player) {
    int height = board.size(), width = board[0].size(), row = height - 1;
    while (board[row][column] != '.') row--;
    auto run = [&](int down, int right) {
        int length = 0, r = row + down, c = column + right;
        for (; r >= 0 && r < height && c >= 0 && c < width && board[r][c] == player; r += down, c += right)
            length++;
        return length;
    };
    auto line = [&](int down, int right) { return 1 + run(down, right) + run(-down, -right) >= 4; };
    return line(0, 1) || line(1, 0) || line(1, 1) || line(1, -1);
}

// Your ideas go here. This one wins if it can, blocks if it must, and otherwise plays at random.
// A move is a column, from "a" on the left. In any other game it plays at random.
std::string choose(const Board& board, char me, const std::vector<std::string>& legal) {
    for (char player : {me, me == '1' ? '2' : '1'})
        for (const std::string& move : legal)
            if (game == "connect4" && wins(board, move[0] - 'a', player)) return move;
    return legal[rng() % legal.size()];
}

// The conversation with the arena. std::endl flushes each answer; debug on std::cerr.
int main() {
    Board board;
    std::vector<std::string> legal;
    char me = '1';
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string command, word;
        words >> command >> std::ws;
        if (command == "ugi") {
            // Assist asks for the board, the seat and the legal moves before each `go`.
            std::cout << "option name Assist type check default true\n"
                      << "option name Game type string default connect4\n"
                      << "option name Seed type spin default 0 min 0 max 2147483647\n"
                      << "ugiok" << std::endl;
        } else if (command == "isready") {
            std::cout << "readyok" << std::endl;
        } else if (line.rfind("setoption name Game value ", 0) == 0) {
            game = line.substr(line.rfind(' ') + 1);
        } else if (line.rfind("setoption name Seed value ", 0) == 0) {
            rng.seed(std::stoul(line.substr(line.rfind(' '))));
        } else if (command == "board") {
            for (board.clear(); std::getline(words, word, '/');) board.push_back(word);
        } else if (command == "seat") {
            words >> me;
        } else if (command == "legal") {
            for (legal.clear(); words >> word;) legal.push_back(word);
        } else if (command == "go") {  // The rest of the line is the limit, such as `movetime 100`.
            std::cout << "bestmove " << choose(board, me, legal) << std::endl;
        } else if (command == "quit") {
            break;
        }
    }
}
