/* A sound UGI engine that needs a fixed amount of processor time a move.
   Usage: thinker MILLISECONDS [thread|threads|process], where the work is done by a new thread, by two at once,
   or by a new process. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double needed;

static double used(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void *work(void *unused) {
    for (double until = used() + needed; used() < until;) {}
    return unused;
}

static void think(const char *how) {
    pthread_t helper;
    if (!strncmp(how, "thread", 6)) {
        pthread_create(&helper, NULL, work, NULL);
        if (!strcmp(how, "threads")) work(NULL);
        pthread_join(helper, NULL);
    } else if (!strcmp(how, "process")) {
        if (!fork()) work(NULL), _exit(0);
        wait(NULL);
    } else {
        work(NULL);
    }
}

int main(int count, char **words) {
    char line[1024];
    int heights[7] = {0};
    needed = atof(words[1]);
    setvbuf(stdout, NULL, _IONBF, 0);
    while (fgets(line, sizeof line, stdin) && strncmp(line, "quit", 4)) {
        if (!strcmp(line, "ugi\n")) printf("ugiok\n");
        if (!strcmp(line, "isready\n")) printf("readyok\n");
        if (!strncmp(line, "position", 8)) {
            memset(heights, 0, sizeof heights);
            for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n"))
                if (!word[1] && *word >= 'a' && *word <= 'g') heights[*word - 'a']++;
        }
        if (!strncmp(line, "go", 2)) {
            int column = 0;
            while (heights[column] == 6) column++;
            think(count > 2 ? words[2] : "");
            printf("bestmove %c\n", 'a' + column);
        }
    }
}
