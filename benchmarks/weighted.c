/* A small UGI alpha-beta for Connect Four, whose evaluation weights are options with spoilt defaults. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CENTRE, EDGE, ONE, TWO, THREE, PARITY, WEIGHTS, DEPTH = 4, WON = 1000000 };
static const char *NAMES[WEIGHTS] = {"Centre", "Edge", "One", "Two", "Three", "Parity"};
static int weights[WEIGHTS] = {0, 30, 20, 5, 10, -20};

/* A bitboard has seven bits for each column, counted from the bottom. */
static const uint64_t BOTTOM = 0x40810204081, COLUMN = 63;
static uint64_t lines[69];

static int has_four(uint64_t discs) {
    for (int step = 1; step <= 8; step += step == 1 ? 5 : 1) {
        uint64_t pairs = discs & discs >> step;
        if (pairs & pairs >> 2 * step) return 1;
    }
    return 0;
}

static int worth(uint64_t own, uint64_t other, int is_first) {
    int total = weights[CENTRE] * __builtin_popcountll(own & COLUMN << 21) +
                weights[EDGE] * __builtin_popcountll(own & (COLUMN | COLUMN << 42));
    for (int line = 0; line < 69; line++) {
        if (lines[line] & other || !(lines[line] & own)) continue;
        int count = __builtin_popcountll(lines[line] & own);
        total += weights[ONE + count - 1];
        if (count == 3 && lines[line] & ~own & BOTTOM * (is_first ? 21 : 42)) total += weights[PARITY];
    }
    return total;
}

static int search(uint64_t own, uint64_t other, int depth, int alpha, int beta, int *best) {
    int played = __builtin_popcountll(own | other), ignored;
    if (has_four(other)) return -WON - depth;
    if (played == 42) return 0;
    if (!depth) return worth(own, other, played % 2 == 0) - worth(other, own, played % 2);
    for (const char *column = "3241506"; *column && alpha < beta; column++) {
        uint64_t cell = ((own | other) + BOTTOM) & COLUMN << 7 * (*column - '0');
        if (!cell) continue;
        int score = -search(other, own | cell, depth - 1, -beta, -alpha, &ignored);
        if (score > alpha) alpha = score, *best = *column - '0';
    }
    return alpha;
}

int main(void) {
    char line[1024], name[32];
    uint64_t own = 0, other = 0;
    int found = 0, value;
    for (int start = 0; start < 49; start++)
        for (int step = 1; step <= 8; step += step == 1 ? 5 : 1) {
            uint64_t cells = (1 | 1 << step | 1 << 2 * step | 1ull << 3 * step) << start;
            if (__builtin_popcountll(cells & BOTTOM * COLUMN) == 4) lines[found++] = cells;
        }
    for (; fgets(line, sizeof line, stdin) && strncmp(line, "quit", 4); fflush(stdout)) {
        if (!strcmp(line, "ugi\n")) {
            for (int each = 0; each < WEIGHTS; each++)
                printf("option name %s type spin default %d min -100 max 100\n", NAMES[each], weights[each]);
            printf("ugiok\n");
        } else if (!strcmp(line, "isready\n")) {
            printf("readyok\n");
        } else if (sscanf(line, "setoption name %31s value %d", name, &value) == 2) {
            for (int each = 0; each < WEIGHTS; each++)
                if (!strcmp(name, NAMES[each])) weights[each] = value;
        } else if (!strncmp(line, "position", 8)) {
            own = other = 0;
            for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n")) {
                if (word[1]) continue;
                uint64_t moved = own | (((own | other) + BOTTOM) & COLUMN << 7 * (*word - 'a'));
                own = other, other = moved;
            }
        } else if (!strncmp(line, "go", 2)) {
            search(own, other, DEPTH, -2 * WON, 2 * WON, &value);
            printf("bestmove %c\n", 'a' + value);
        }
    }
}
