#include <stdlib.h>
#include <string.h>

#include "wordlist.h"

node *append(node *list, const char *word) {
    if (list != NULL) {
        list->next = append(list->next, word);
        return list;
    }
    node *last = malloc(sizeof *last);
    last->word = malloc(strlen(word) + 1);
    strcpy(last->word, word);
    last->next = NULL;
    return last;
}

void free_list(node *list) {
    while (list != NULL) {
        node *next = list->next;
        free(list->word);
        free(list);
        list = next;
    }
}
