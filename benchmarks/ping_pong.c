/* A runner that does the least possible: it sends each position, reads the answer, and checks nothing.

   ping_pong JOBS GAMES MOVES ENGINE [ARGUMENT]... */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int input, output;
} Engine;

static Engine start(char **command) {
    int to[2], from[2];
    if (pipe(to) || pipe(from)) exit(1);
    if (!fork()) {
        dup2(to[0], 0);
        dup2(from[1], 1);
        execv(command[0], command);
        _exit(1);
    }
    close(to[0]);
    close(from[1]);
    return (Engine){to[1], from[0]};
}

static void play(int games, int moves, char **command) {
    Engine engines[] = {start(command), start(command)};
    char request[4096], answer[64];
    for (int game = 0; game < games; game++) {
        int length = sprintf(request, "position startpos");
        for (int move = 0; move < moves; move++) {
            Engine engine = engines[(game + move) % 2];
            int size = length + sprintf(request + length, "\ngo movetime 1000\n");
            if (write(engine.input, request, size) != size || read(engine.output, answer, sizeof answer) < 10)
                exit(1);
            length += sprintf(request + length, move ? " %c" : " moves %c", answer[9]);
        }
    }
    for (int seat = 0; seat < 2; seat++)
        if (write(engines[seat].input, "quit\n", 5) < 0 || wait(NULL) < 0) exit(1);
}

int main(int count, char **arguments) {
    if (count < 5) return 2;
    int jobs = atoi(arguments[1]), status, failed = 0;
    for (int job = 0; job < jobs; job++)
        if (!fork()) return play(atoi(arguments[2]) / jobs, atoi(arguments[3]), arguments + 4), 0;
    while (wait(&status) > 0) failed |= status;
    return failed != 0;
}
