/* A wheel can hold no symbolic link, so it has a copy of this program for each. It becomes the
 * file `ctxpipe` beside it, with the arguments, the environment and the signals as they came. */

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char SELF[] = "/proc/self/exe";
static const char ALL_IN_ONE[] = "ctxpipe";

int main(int argc, char **argv) {
    char path[PATH_MAX + sizeof ALL_IN_ONE] = "";
    const char *place = SELF;
    if (readlink(SELF, path, PATH_MAX) > 0) {
        strcpy(strrchr(path, '/') + 1, ALL_IN_ONE);
        execv(path, argv);
        place = path;
    }
    fprintf(stderr, "%s: %s: %m\n", argc > 0 ? argv[0] : ALL_IN_ONE, place);
    return 127;
}
