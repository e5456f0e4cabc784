/* A plain UGI engine: it drops into the leftmost column that has room. */
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[4096];
    int heights[7] = {0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    while (fgets(line, sizeof line, stdin)) {
        char *word = strtok(line, " \n");
        if (!word) continue;
        if (!strcmp(word, "quit")) break;
        if (!strcmp(word, "ugi")) puts("id name first_fit\nugiok");
        if (!strcmp(word, "isready")) puts("readyok");
        if (!strcmp(word, "position")) {
            memset(heights, 0, sizeof heights);
            while ((word = strtok(NULL, " \n")))
                if (!word[1]) heights[word[0] - 'a']++;
        } else if (!strcmp(word, "go")) {
            int column = 0;
            while (heights[column] == 6) column++;
            printf("bestmove %c\n", 'a' + column);
        }
    }
    return 0;
}
