#include <stdlib.h>
#include <string.h>

#include "wordlist.h"

node *append(node *list, const char *word) {
    return list;
}

void free_list(node *list) {
}
