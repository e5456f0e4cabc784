/* An engine that costs as little as an engine can. It speaks UGI (Connect Four) and UCI (chess).

   instant script [MICROSECONDS]   plays its side of one game of 30 moves, thinking that long over each
   instant info [MICROSECONDS]     does so with an `info` line before each move, as it always does in chess
   instant talk                    does so with eight `info` lines before each move, each flushed, in either game
   instant assist SEED             plays any game at random, from the legal moves that Assist lists
   instant random SEED [FILE]      plays Connect Four at random, and notes in FILE when it was first in a game */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char CONNECT4[] = "b e g g g a c a d g d d f d g b a d a g d e f a e c b f a e ";
static const char CHESS[] =
    "a2a3 a7a6 a3a4 a6a5 b2b3 b7b6 b3b4 b6b5 c2c3 c7c6 c3c4 c6c5 b1a3 b8a6 a1b1 a8b8 "
    "c1b2 c8b7 b2a1 b7a8 a3c2 a6c7 b1b2 b8b7 b2b3 b7b6 f2f3 e7e5 g2g4 d8h4 ";

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void say(const char *text) {
    if (write(1, text, strlen(text)) < 0) exit(1);
}

static void think(double duration) {
    double until = seconds(CLOCK_THREAD_CPUTIME_ID) + duration;
    while (seconds(CLOCK_THREAD_CPUTIME_ID) < until) {}
}

static void note_the_time(const char *path) {
    FILE *file = fopen(path, "a");
    fprintf(file, "%f\n", seconds(CLOCK_MONOTONIC));
    fclose(file);
}

static int random_column(const char *moves) {
    int heights[7] = {0}, column;
    for (; *moves; moves++)
        if (*moves >= 'a' && *moves <= 'g') heights[*moves - 'a']++;
    while (heights[column = rand() % 7] == 6) {}
    return column;
}

static const char *random_word(char *words) {
    const char *chosen = NULL;
    int seen = 0;
    for (char *word = strtok(words, " \n"); word; word = strtok(NULL, " \n"))
        if (rand() % ++seen == 0) chosen = word;
    return chosen;
}

int main(int count, char **arguments) {
    int scripted = strcmp(arguments[1], "random"), number = count > 2 ? atoi(arguments[2]) : 0;
    int chess = 0, black = 0, turns = 0;
    const char *info = "info depth 1 score cp 0\n", *remark = strcmp(arguments[1], "info") ? "" : info;
    int talks = !strcmp(arguments[1], "talk");
    if (talks) info = "";
    int assisted = !strcmp(arguments[1], "assist");
    const char *bell = count > 3 ? arguments[3] : NULL;
    char line[4096], moves[4096] = "", answer[128];
    srand(number);
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "position", 8)) {
            const char *found = strstr(line, "moves ");
            strcpy(moves, found ? found + 6 : "");
            if (chess && !turns) black = found || strstr(line, " b ");
        } else if (!strncmp(line, "legal ", 6)) {
            sprintf(answer, "bestmove %s\n", random_word(line + 6));
        } else if (assisted && !strncmp(line, "go", 2)) {
            say(answer);
        } else if (!strncmp(line, "go", 2)) {
            if (bell && *moves) note_the_time(bell), bell = NULL;
            if (scripted && number) think(number / 1e6);
            for (int depth = 1; talks && depth <= 8; depth++) {
                sprintf(answer, "info depth %d score cp %d nodes %d time 0 pv %s\n", depth, rand() % 99,
                        rand() % 9999, chess ? "a2a3" : "d");
                say(answer);
            }
            if (!scripted) sprintf(answer, "bestmove %c\n", 'a' + random_column(moves));
            else if (!chess) sprintf(answer, "%sbestmove %c\n", remark, CONNECT4[strlen(moves)]);
            else sprintf(answer, "%sbestmove %.4s\n", info, CHESS + 5 * (2 * turns++ + black));
            say(answer);
        } else if (!strcmp(line, "isready\n")) say("readyok\n");
        else if (!strcmp(line, "ucinewgame\n")) turns = 0;
        else if (assisted && !strcmp(line, "ugi\n")) say("option name Assist type check default true\nugiok\n");
        else if (!strcmp(line, "ugi\n")) say("id name instant\nugiok\n");
        else if (!strcmp(line, "uci\n")) chess = 1, say("id name instant\nuciok\n");
        else if (!strcmp(line, "quit\n")) break;
    }
    return 0;
}
